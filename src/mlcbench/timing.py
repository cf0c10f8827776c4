"""Where the time of a fit goes, with compilation left out."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from time import perf_counter

from numba.core import event


class _Compilation(event.Listener):
    """The seconds that numba has spent in compiling, or in loading what it compiled before."""

    seconds, depth = 0.0, 0

    def on_start(self, event: event.Event) -> None:
        if self.depth == 0:
            self.start = perf_counter()
        self.depth += 1

    def on_end(self, event: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += perf_counter() - self.start


_COMPILATION = _Compilation()
event.register("numba:compiler_lock", _COMPILATION)


def clock() -> float:
    """Wall-clock seconds that stand still while numba compiles."""
    return perf_counter() - _COMPILATION.seconds


class Stopwatch:
    """Seconds by account, so that work which methods share can be charged to each that needs it."""

    def __init__(self) -> None:
        self.seconds: dict[Hashable, float] = defaultdict(float)
        self._last = clock()

    def lap(self, account: Hashable) -> float:
        """Charge the time since the last lap to this account, and return it."""
        last, self._last = self._last, clock()
        self.seconds[account] += self._last - last
        return self._last - last

    def total(self, accounts: Iterable[Hashable]) -> float:
        return sum(self.seconds.get(account, 0.0) for account in set(accounts))
