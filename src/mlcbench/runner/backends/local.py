"""`backend=local`: worker processes on this machine."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from multiprocessing import resource_tracker

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from mlcbench.runner.tasks import Outcomes, Task, failed, run_task

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


def run_locally(tasks: Sequence[Task], n_workers: int) -> Outcomes:
    """Yield outcomes as they come."""
    # One joblib pool per worker: a death breaks its whole pool, and in a shared pool that would throw away
    # the other workers' folds and hide which fold was to blame.
    waiting = deque(tasks)
    pools = [_new_pool() for _ in range(min(n_workers, len(tasks)))]
    running: dict[Future, tuple[int, Task]] = {}

    def start(slot: int) -> None:
        if waiting:
            task = waiting.popleft()
            try:
                future = _submit(pools[slot], task)
            except BrokenProcessPool:
                pools[slot].shutdown(kill_workers=True)
                pools[slot] = _new_pool()
                future = _submit(pools[slot], task)
            running[future] = slot, task

    try:
        for slot in range(len(pools)):
            start(slot)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, task = running.pop(future)
                try:
                    outcome = future.result()
                except BrokenProcessPool as error:
                    outcome = failed(task, "The worker died. " + " ".join(str(error).split()))
                start(slot)
                yield task, outcome
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, initializer=_end_with, initargs=(os.getpid(),), env=_ONE_THREAD)


def _submit(pool: ProcessPoolExecutor, task: Task) -> Future:
    # The first task starts the worker, which inherits the mask and so leaves Ctrl-C to the parent.
    resource_tracker.ensure_running()  # or it would start with the worker, and lift the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(run_task, task)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _end_with(parent: int) -> None:
    """Do not outlive the parent if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
