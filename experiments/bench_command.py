"""The parts of `make bench` that time whole commands, start-up included. They need an idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from folds import show

from mlcbench import load_dataset

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
RUN = ("-m", "mlcbench", "run")
STUDY = ("experiment=paper", "dataset=yeast", "base=j48")
CROSS_VALIDATE = """
import sys
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_validate
data, folds = np.load(sys.argv[1]), KFold(10, shuffle=True, random_state=0)
forest = RandomForestClassifier(int(sys.argv[2]), random_state=0)
cross_validate(forest, data["X"], data["Y"], cv=folds, scoring="f1_micro", n_jobs=int(sys.argv[3]))
"""


def python(folder, *arguments):
    """The wall and CPU seconds of a Python command that keeps its cache in the folder."""
    environment = os.environ | ONE_THREAD | {"MLCBENCH_CACHE": str(folder)}
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, env=environment)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def fresh_run(*overrides):
    with tempfile.TemporaryDirectory() as folder:
        return python(folder, *RUN, *overrides, f"output={folder}/out")


def show_both(what, ours, theirs):
    show(what, "yeast", ours[0], theirs[0], f"; {ours[1] / theirs[1]:.3f} of its CPU time")


def overhead(trees=150):
    """Ten folds of a random forest, as a user's estimator."""
    data = load_dataset("yeast")
    ours = ["dataset=yeast", "cv.strategy=shuffle", "transformation=native", "threshold=own", "base=sklearn"]
    ours += ["base.estimator._target_=sklearn.ensemble.RandomForestClassifier", "base.scaling=none"]
    ours += [f"+base.estimator.n_estimators={trees}"]
    for n_jobs in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            np.savez(path := Path(folder, "yeast.npz"), X=data.X, Y=data.Y)
            theirs = python(folder, "-c", CROSS_VALIDATE, path, str(trees), str(n_jobs))
        what = f"a user's estimator on {n_jobs} worker(s), against cross_validate"
        show_both(what, fresh_run(*ours, f"n_jobs={n_jobs}"), theirs)


def workers():
    fresh_run(*STUDY, "max_rows=100")  # compiles
    show_both("two workers, against one", fresh_run(*STUDY, "n_jobs=2"), fresh_run(*STUDY, "n_jobs=1"))


def finished():
    """The least of five runs of each, in turns."""
    with tempfile.TemporaryDirectory() as folder:
        commands = (
            (*RUN, "dataset=yeast", f"output={folder}/out"),
            ("-c", "import pandas, pyarrow.parquet, hydra"),
        )
        python(folder, *commands[0])
        times = np.min([[python(folder, *command) for command in commands] for _ in range(5)], axis=0)
    show_both("a run with nothing to compute, against its imports", *times)


PARTS = (overhead, workers, finished)
