"""Dask's scheduler and worker, made fit for machines that other people use too.

Dask's own always open an HTTP port, which asks for no key even under TLS. They also import modules from
below /tmp/dask-scratch-space, which belongs to whichever user made it first.
"""

import os
import tempfile
from typing import Any

import dask
import distributed


class _Private:
    """Opens no HTTP port, and keeps its scratch files in a new folder of mode 0700."""

    def __init__(self, *args: Any, local_directory: str | None = None, **kwargs: Any) -> None:
        parent = local_directory or dask.config.get("temporary-directory") or tempfile.gettempdir()
        os.makedirs(parent, exist_ok=True)
        self._scratch = tempfile.TemporaryDirectory(prefix="mlcbench-", dir=parent)  # removed at exit
        kwargs["local_directory"] = self._scratch.name
        super().__init__(*args, **kwargs)

    def start_http_server(self, *args: Any, **kwargs: Any) -> None:
        """Start none. With no routes configured, Dask would still listen and serve /sitemap.json."""


class PrivateScheduler(_Private, distributed.Scheduler):
    """The scheduler in the command's own process."""


class PrivateWorker(_Private, distributed.Worker):
    """The worker in a Slurm job."""
