"""Where tasks run. Each backend yields outcomes as they come, and turns a worker's death into a failure."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from multiprocessing import resource_tracker

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from mlcbench.errors import InputError
from mlcbench.runner.overrides import Node, listing
from mlcbench.runner.tasks import Outcome, Task, failed, run_task

Outcomes = Generator[tuple[Task, Outcome], None, None]
_KEYS = {"local": {"name"}, "inline": {"name"}, "dask": {"name", "address", "timeout"}}
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


def check_backend(backend: Node) -> None:
    """Refuse settings that no backend could run with."""
    if backend["name"] not in _KEYS:
        raise InputError(f"backend.name must be one of {listing(_KEYS)}.")
    if set(backend) != _KEYS[backend["name"]]:
        raise InputError(f"The keys of backend {backend['name']} are: {listing(_KEYS[backend['name']])}.")
    if backend["name"] == "dask":
        if not isinstance(backend["address"], str):
            raise InputError("backend=dask needs its scheduler: backend.address=tcp://HOST:PORT.")
        if type(backend["timeout"]) not in (int, float) or backend["timeout"] <= 0:
            raise InputError("backend.timeout must be a positive number of seconds.")


def execute(tasks: Sequence[Task], backend: Node, n_jobs: int) -> Outcomes:
    """Run the tasks, starting them in order. Closing the generator stops the workers."""
    if backend["name"] == "dask":
        from mlcbench.runner.cluster import run_on_dask

        return run_on_dask(tasks, backend, n_jobs)
    if backend["name"] == "inline":
        return ((task, run_task(task)) for task in tasks)
    return _run_locally(tasks, n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs))


def _run_locally(tasks: Sequence[Task], n_workers: int) -> Outcomes:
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
