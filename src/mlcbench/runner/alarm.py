"""A worker's clock for `timeout`. It needs no interpreter lock, so no compiled loop can stop it."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


@contextmanager
def alarm(seconds: float | None, descriptor: int | None) -> Iterator[None]:
    """Write each thread's stack to a file after so many seconds. Time spent on compiling does not count."""
    if seconds is None or descriptor is None:
        yield
        return
    clock = _Clock(seconds, descriptor)
    try:
        with event.install_listener("numba:compiler_lock", clock):
            yield
    finally:
        faulthandler.cancel_dump_traceback_later()


class _Clock(event.Listener):
    def __init__(self, seconds: float, descriptor: int) -> None:
        self.left, self.descriptor, self.depth = min(seconds, 1e9), descriptor, 1
        self.on_end(None)

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            faulthandler.cancel_dump_traceback_later()
            self.left -= time.monotonic() - self.since

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.since: float = time.monotonic()
            faulthandler.dump_traceback_later(max(self.left, 0.001), file=self.descriptor)
