"""`backend=dask`: joblib feeds the tasks to a Dask scheduler. Workers need none of this machine's files."""

import tempfile
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import ParallelBackendBase

from mlcbench.config.overrides import Node
from mlcbench.datasets import Dataset
from mlcbench.errors import InputError
from mlcbench.runner.keys import is_installed, locate, sources
from mlcbench.runner.tasks import Outcome, Outcomes, Task, failed, run_task

try:
    import distributed
except ImportError as error:
    raise InputError("backend=dask needs Dask: pip install distributed") from error


def run_on_dask(tasks: Sequence[Task], backend: Node, n_jobs: int) -> Outcomes:
    """Yield outcomes as they come, with `n_jobs` tasks under way; by default two per worker thread."""
    address, timeout = backend["address"], backend["timeout"]
    try:
        client = distributed.Client(address, timeout=min(timeout, 30), set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError as error:
            raise InputError(f"No worker joined {address} in {timeout} s. Raise backend.timeout.") from error
        _send_own_code(client, {name for task in tasks for name in task.code})
        bridge = _Bridge(client)

        def run(some: Sequence[Task], at_once: int) -> Any:
            parallel = Parallel(2, bridge, "generator_unordered", batch_size=1, pre_dispatch=at_once)
            return parallel(delayed(run_task)(task) for task in some)

        suspects = []
        for task, outcome in run(tasks, n_jobs if n_jobs > 0 else 2 * sum(client.nthreads().values())):
            if outcome is None:
                suspects.append(task)
            else:
                yield task, outcome
        # Dask gives up on every task that was waiting at a worker when it died, guilty or not.
        for task, outcome in run(suspects, 1):
            yield task, outcome or failed(task, "The worker died each time that Dask gave it this fold.")


class _Bridge(ParallelBackendBase):
    """A joblib backend that answers `run_task(task)` with the task and its outcome: None if workers died.

    joblib's own Dask backend waits forever for a task that kills its workers, computes on the client when
    the cluster has one thread, and loses large arguments with the worker that holds them.
    """

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client
        self.datasets: dict[int, Any] = {}

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, batch: Any, callback: Callable[[Any], None]) -> Any:
        ((_, (task,), _),) = batch.items
        if id(task.data) not in self.datasets:
            # As a task and not by `scatter`, so that the scheduler can hand it out again.
            self.datasets[id(task.data)] = self.client.submit(_Parcel(task.data), pure=False)
        parcel = _Parcel(replace(task, data=None))
        future = self.client.submit(_run, parcel, self.datasets[id(task.data)], pure=False)
        future.add_done_callback(lambda done: callback((task, done)))
        return future

    apply_async = submit  # its name before joblib 1.5

    def retrieve_result_callback(self, out: tuple[Task, Any]) -> list[tuple[Task, Outcome | None]]:
        task, future = out
        try:
            return [(task, future.result())]
        except distributed.KilledWorker:
            return [(task, None)]
        except (CancelledError, OSError) as error:
            raise ConnectionError(f"Lost the Dask scheduler. {error}") from error
        except Exception as error:  # as from a worker that cannot import mlcbench
            return [(task, failed(task, f"Dask could not run the fold: {error!r}"))]


class _Parcel:
    """Keeps Dask from searching a dataclass for futures and rebuilding it. Calling it gives the content."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __call__(self) -> Any:
        return self.content


def _run(task: _Parcel, data: Dataset) -> Outcome:
    return run_task(replace(task(), data=data))


def _send_own_code(client: Any, names: set[str]) -> None:
    """Upload the user's modules to the workers, also to those that join later."""
    for name in sorted(names):
        place = locate(name)
        if place is None or is_installed(place):
            continue
        if place.is_file():
            client.upload_file(str(place), load=False)
            continue
        with tempfile.TemporaryDirectory() as folder:
            with zipfile.ZipFile(Path(folder, f"{name}.zip"), "w") as archive:
                for path in sources(place):
                    archive.write(path, path.relative_to(place.parent))
            client.upload_file(archive.filename, load=False)
