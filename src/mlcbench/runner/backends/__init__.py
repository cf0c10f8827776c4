"""Where tasks run. Each backend yields outcomes as they come, and turns a worker's death into a failure."""

from collections.abc import Sequence

from joblib import cpu_count

from mlcbench.config.overrides import Node, listing
from mlcbench.errors import InputError
from mlcbench.runner.backends.local import run_locally
from mlcbench.runner.tasks import Outcomes, Task, run_task

_KEYS = {"local": {"name"}, "inline": {"name"}, "dask": {"name", "address", "timeout"}}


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
        from mlcbench.runner.backends.dask import run_on_dask

        return run_on_dask(tasks, backend, n_jobs)
    if backend["name"] == "inline":
        return ((task, run_task(task)) for task in tasks)
    return run_locally(tasks, n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs))
