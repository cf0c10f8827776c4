"""Slurm's commands, run so that the variables in a user's shell cannot change what they do."""

import math
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from mlcbench.errors import InputError

# Each of these narrows or redirects squeue or scancel, even when they are given a job's ID.
_FILTERS = ("SQUEUE_", "SCANCEL_", "SLURM_CLUSTERS")
# These would make sbatch wait for the job's end, or submit many copies of it.
_NOT_FOR_SBATCH = ("SBATCH_WAIT", "SBATCH_ARRAY_INX")
# sbatch ranks these above a script's #SBATCH lines, and so above the backend's settings.
_OVERRULING = {
    "account": ["SBATCH_ACCOUNT"],
    "memory": ["SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"],
    "queue": ["SBATCH_PARTITION"],
    "walltime": ["SBATCH_TIMELIMIT"],
}
_MEGABYTES = {"K": 1 / 1024, "M": 1, "G": 1024, "T": 1024**2}
_FORGOTTEN = "FORGOTTEN"  # our word for a job that ended so long ago that Slurm no longer knows it
# Any other state counts as alive. That includes REVOKED: the job runs on another cluster of a federation.
ENDED = {
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "COMPLETING",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
    _FORGOTTEN,
}


class SlurmError(Exception):
    """A command failed, perhaps only for the moment. The message is Slurm's."""


class Job(NamedTuple):
    """An ID is unique only within its cluster, which is empty unless `--clusters` chose one."""

    id: str
    cluster: str


class Status(NamedTuple):
    """A job's state, such as PENDING, and Slurm's reason for it, such as Priority."""

    state: str
    reason: str


def memory_size(memory: object) -> str:
    """`backend.memory` for `--mem`. As in Slurm, units are powers of 1024 and a bare number is in megabytes.

    >>> [memory_size(memory) for memory in ("64G", "64GB", "1.5 GiB", 4000)]
    ['64G', '64G', '1536M', '4000M']
    """
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(?:I?B)?)?", str(memory).upper())
    if not found or ("." in found[1] and not found[2]):
        raise InputError(f"backend.memory is {memory!r}; give a size as for sbatch --mem, such as 32G.")
    number, unit = found[1], found[2] or "M"
    if "." in number:  # sbatch takes only whole numbers
        return f"{math.ceil(float(number) * _MEGABYTES[unit])}M"
    return f"{number}{unit}"


def submit(script: str, options: Iterable[str], settings: dict[str, object]) -> Job:
    """Submit a script that was written from these settings of the backend."""
    hidden = list(_NOT_FOR_SBATCH)
    for key, variables in _OVERRULING.items():
        if settings[key] is not None:
            hidden += variables
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    answer = _run(["sbatch", "--parsable", *options], environment, script)
    number, _, cluster = answer.strip().rpartition("\n")[2].partition(";")
    return Job(number, cluster)


def statuses(jobs: Collection[Job]) -> dict[Job, Status]:
    """Ask for jobs by their IDs, which finds them in hidden partitions too."""
    found = dict.fromkeys(jobs, Status(_FORGOTTEN, ""))
    for cluster, ids in _by_cluster(jobs).items():
        options = [f"--jobs={','.join(ids)}", "--all", "--states=all", "--noheader", "--format=%i|%T|%r"]
        try:
            listing = _run_on(cluster, "squeue", *options)
        except SlurmError as error:
            # Asked for several jobs, squeue leaves out those it does not know. Asked for one, it fails.
            if "Invalid job id" in str(error):
                continue
            raise
        for number, state, reason in re.findall(r"^(\d+)\|(\w+)\|(.*)", listing, re.MULTILINE):
            found[Job(number, cluster)] = Status(state, reason)
    return found


def cancel(jobs: Collection[Job]) -> None:
    """Cancel these jobs. That one has ended already is no error."""
    for cluster, ids in _by_cluster(jobs).items():
        _run_on(cluster, "scancel", "--quiet", *ids)


def cancel_by_name(name: str, cluster: str) -> None:
    """Cancel all of this user's jobs that have this name."""
    _run_on(cluster, "scancel", "--quiet", f"--name={name}", f"--user={os.getuid()}")


def _by_cluster(jobs: Collection[Job]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for job in jobs:
        ids[job.cluster].append(job.id)
    return ids


def _run_on(cluster: str, program: str, *options: str) -> str:
    if cluster:
        options = (f"--clusters={cluster}", *options)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_FILTERS)}
    return _run([program, *options], environment)


def _run(command: list[str], environment: dict[str, str], script: str = "") -> str:
    try:
        ended = subprocess.run(
            command, input=script, env=environment, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise InputError(f"backend=slurm needs Slurm's {command[0]}. Run it on a login node.") from None
    if ended.returncode:
        raise SlurmError(" ".join(ended.stderr.split()))
    return ended.stdout
