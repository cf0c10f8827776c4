"""What all the scripts share: `--small`, a clock, and processes whose cost is measured.

It imports little, since a new process's peak memory counts that of the one that started it.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np


class Timed(NamedTuple):
    seconds: float
    value: Any


class Process(NamedTuple):
    code: int
    output: str
    wall: float
    cpu: float
    megabytes: float


def command_line(description):
    parser = argparse.ArgumentParser(description=description)
    text = "run in seconds on bundled or generated data, to try the script; its figures mean nothing"
    parser.add_argument("--small", action="store_true", help=text)
    return parser


def named_parts(description, known):
    """The parts that the command line names, or all; and whether they are to be small."""
    parser = command_line(description)
    parser.add_argument("parts", nargs="*", help=", ".join(known))
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(known):
        parser.error(f"no part is called {min(unknown)}; there are {', '.join(known)}")
    return arguments.parts or list(known), arguments.small


def timed(work, *args, runs=3):
    """The least CPU time of a few runs, of which the first also warms up; and what the last returned."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        value = work(*args)
        times.append(time.process_time() - start)
    return Timed(min(times), value)


def peak_megabytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def python(cache, *arguments, check=True, cap=None, **environment):
    """Run Python with this folder as mlcbench's cache, and at most `cap` bytes of address space."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | environment | {"MLCBENCH_CACHE": str(cache)},
        preexec_fn=cap and (lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))),
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    code, wall = os.waitstatus_to_exitcode(status), time.perf_counter() - start
    if check and code:
        sys.exit(f"{output}\nThe measured command ended with {code}.")
    return Process(code, output, wall, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def apart(work, *args):
    """Call a function in a process of its own, so that its peak memory is its own."""
    with ProcessPoolExecutor(1) as process:
        return process.submit(work, *args).result()


def write_arff(path, X, y):
    """Dense numeric features, and one class."""
    header = [f"@attribute f{k} numeric" for k in range(X.shape[1])]
    header = "\n".join(["@relation bench", *header, "@attribute y {0,1}", "@data"])
    np.savetxt(path, np.column_stack([X, y]), "%.17g", ",", header=header, comments="")
    return path
