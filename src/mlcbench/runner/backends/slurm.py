"""`backend=slurm`: a Dask scheduler in this process, and one Dask worker in each of its Slurm jobs."""

import getpass
import logging
import math
import shlex
import signal
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from mlcbench.config.overrides import Node
from mlcbench.errors import InputError
from mlcbench.runner.display import Display
from mlcbench.runner.tasks import Outcomes, Task

_on_interrupt = signal.getsignal(signal.SIGINT)
try:
    import distributed
    from dask_jobqueue.slurm import SLURMJob
except ImportError as error:
    raise InputError("backend=slurm needs dask-jobqueue: pip install dask-jobqueue") from error
else:
    from mlcbench.runner.backends.dask import Feed

signal.signal(signal.SIGINT, _on_interrupt)  # importing dask-jobqueue makes Ctrl-C exit with 0

_FALSE_STARTS = 3  # rounds of jobs that end or are refused without any worker joining
_LONGEST_PAUSE = 30  # seconds between two questions to Slurm while a job is awaited
# Prints the address by which a node reaches the scheduler. A worker would otherwise listen on all of them.
_OWN_ADDRESS = (
    "import socket, sys; s = socket.socket(type=socket.SOCK_DGRAM); "
    "s.connect((sys.argv[1], int(sys.argv[2]))); print(s.getsockname()[0])"
)


def run_on_slurm(tasks: Sequence[Task], config: Node, display: Display) -> Outcomes:
    """Yield outcomes as they come. The jobs end with the generator."""
    host = config["backend"]["host"] or socket.gethostname()
    try:
        cluster = distributed.LocalCluster(
            n_workers=0,
            host=host,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        )
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"Cannot listen on {host} ({error}). Set backend.host to this machine's name."
        ) from None
    logs = Path(str(config["output"])).expanduser().absolute() / "logs"
    with (
        cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        closing(_Jobs(config, cluster.scheduler, logs, display)) as jobs,
    ):
        yield from Feed(client, tasks, config, display).outcomes(jobs.tend)


class _Jobs:
    """Keeps as many jobs as the remaining tasks can use.

    dask-jobqueue writes their scripts. Its `adapt` would not notice a job that ends before its worker joins.
    """

    def __init__(self, config: Node, scheduler: Any, logs: Path, display: Display) -> None:
        self.settings, self.scheduler, self.logs, self.display = config["backend"], scheduler, logs, display
        self.most_tasks = config["n_jobs"] if config["n_jobs"] > 0 else math.inf
        self.name = f"mlcbench-{uuid.uuid4().hex[:8]}"
        self.ids: dict[str, str] = {}  # of the living jobs, by their workers' names
        self.joined: set[str] = set()
        self.n_submitted = self.false_starts = 0
        self.next_look, self.pause, self.said = 0.0, 1.0, ""

    def tend(self, workers: Collection[str], idle: Collection[str], unfinished: int) -> None:
        addresses = {worker.name: worker.address for worker in list(self.scheduler.workers.values())}
        if addresses.keys() - self.joined:
            self.joined |= addresses.keys()
            self.false_starts, self.said = 0, ""
        if lost := (self.joined & self.ids.keys()) - addresses.keys():
            self._cancel(lost)  # at its walltime, cancelled, or cut off from us
            self.next_look, self.pause = 0, 1
        cores = self.settings["cores"]
        wanted = min(self.settings["max_jobs"], math.ceil(min(unfinished, self.most_tasks) / cores))
        queued = [name for name in self.ids if name not in addresses]
        spare = [*reversed(queued), *(name for name in self.ids if addresses.get(name) in idle)]
        self._cancel(spare[: max(0, len(self.ids) - wanted)])
        if time.monotonic() < self.next_look or len(self.ids) == len(addresses) >= wanted:
            return
        self.pause = min(1.5 * self.pause, _LONGEST_PAUSE)
        self.next_look = time.monotonic() + self.pause
        self._look(self.ids.keys() - addresses.keys(), bool(workers), wanted)
        while len(self.ids) < wanted and self._submit():
            pass

    def _look(self, awaited: Collection[str], has_workers: bool, wanted: int) -> None:
        """Forget the jobs that ended before their workers joined, and say what the others wait for."""
        if not awaited:
            return
        listed = _slurm("squeue", *self._ours(), "--noheader", "--format=%i %T %r")
        if listed.returncode:
            return self._say(f"Waiting for Slurm to answer: {_last_line(listed.stderr)}")
        states = {words[0]: words[1:] for words in map(str.split, listed.stdout.splitlines())}
        for name in awaited:
            state, *reason = states.get(self.ids[name], ["gone"])
            if reason == ["PartitionTimeLimit"]:
                raise InputError("backend.walltime is more than this queue allows, so no job would start.")
            if state == "PENDING" and not has_workers and reason != ["None"]:
                self._say(f"Waiting for Slurm to start a job; its reason is {' '.join(reason)}.")
            if state in ("gone", "COMPLETING"):
                log = self.logs / f"slurm-{self.ids.pop(name)}.log"
                last = _last_line(log.read_text(errors="replace")) if log.exists() else "it has no log"
                self.display.say(f"A Slurm job ended before its worker joined: {last}")
                self.false_starts += 1
                if self.false_starts >= _FALSE_STARTS * wanted and not has_workers:
                    raise ConnectionError(
                        f"No job's worker joins {self.scheduler.address}. See {log}. If the nodes cannot "
                        "reach that address, set backend.host."
                    )

    def _submit(self) -> bool:
        name, settings = f"{self.name}-{self.n_submitted}", self.settings
        place = map(str, (self.scheduler.ip, self.scheduler.port))
        own_address = shlex.join([sys.executable, "-c", _OWN_ADDRESS, *place])
        job = SLURMJob(
            self.scheduler.address,
            name,
            **{key: settings[key] for key in ("queue", "account", "cores", "walltime")},
            memory=str(settings["memory"]),
            job_name=self.name,
            job_extra_directives=list(settings["directives"]),
            job_script_prologue=list(settings["prologue"]),
            # Dask can hang as it closes. Once the shell had died, Slurm might not find it to kill it.
            python=f"exec {shlex.quote(sys.executable)}",
            processes=1,  # each of its threads runs a process of ours
            nanny=False,
            interface="",  # not that of Dask's own config, as we give the address
            worker_extra_args=[
                "--host",
                f'"$({own_address})"',
                "--no-dashboard",
                "--dashboard-address=127.0.0.1:0",
            ],
        )
        self.logs.mkdir(parents=True, exist_ok=True)
        log = f"{str(self.logs).replace('%', '%%')}/slurm-%j.log"
        options = [
            "--parsable",
            "--no-requeue",
            f"--job-name={self.name}",
            f"--output={log}",
            f"--error={log}",
        ]
        answer = _slurm("sbatch", *options, script=job.job_script())
        if answer.returncode:
            refusal = f"Slurm refuses the job: {' '.join(answer.stderr.split())}"
            self.false_starts += not self.ids
            if not self.n_submitted:
                raise InputError(f"{refusal}. Check backend.queue, cores, memory, walltime and account.")
            if self.false_starts > 10 * _FALSE_STARTS:  # some minutes, which outlasts a restart of Slurm
                raise ConnectionError(refusal)
            self._say(refusal)
            return False
        self.ids[name] = _last_line(answer.stdout).partition(";")[0]
        self.n_submitted += 1
        self.display.say(f"Submitted Slurm job {self.ids[name]}.")
        return True

    def _cancel(self, names: Collection[str]) -> None:
        if names:
            _slurm("scancel", *(self.ids.pop(name) for name in names))

    def _say(self, text: str) -> None:
        if text != self.said:
            self.display.say(text)
            self.said = text

    def _ours(self) -> list[str]:
        return [f"--name={self.name}", f"--user={getpass.getuser()}"]

    def close(self) -> None:
        """By name, which also finds a job whose submission was interrupted."""
        with suppress(InputError):
            _slurm("scancel", *self._ours())


def _slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, input=script, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise InputError(f"backend=slurm needs Slurm's {command[0]}. Run it on a login node.") from None


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
