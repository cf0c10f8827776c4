"""The parts of `make bench` that time whole commands, start-up included. They need an idle machine."""

import tempfile
from pathlib import Path

import numpy as np
from folds import SMALL_YEAST, mean_f1, show, stored
from harness import python

from mlcbench import load_dataset

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SMALL = (*SMALL_YEAST, "cv.folds=2")
CROSS_VALIDATE = """
import sys
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_validate
data, (n_trees, n_folds, n_jobs) = np.load(sys.argv[1]), map(int, sys.argv[2:])
forest, folds = RandomForestClassifier(n_trees, random_state=0), KFold(n_folds, shuffle=True, random_state=0)
scores = cross_validate(forest, data["X"], data["Y"], cv=folds, scoring="f1_micro", n_jobs=n_jobs)
print(scores["test_score"].mean())
"""


def run(folder, *overrides):
    command = ("-m", "mlcbench", "run", "dataset=yeast", *overrides, f"output={folder}/out")
    return python(folder, *command, **ONE_THREAD)


def fresh_run(*overrides):
    """The process, and the mean micro F1 of its results."""
    with tempfile.TemporaryDirectory() as folder:
        return run(folder, *overrides), mean_f1(stored(Path(folder, "out")))


def show_both(what, ours, theirs, figure="mean micro F1"):
    sides = [(process.wall, value) for process, value in (ours, theirs)]
    show(what, "yeast", *sides, figure, f"; {ours[0].cpu / theirs[0].cpu:.3f} of its CPU time")


def overhead(small):
    """Ten folds of a random forest, as a user's estimator."""
    data = load_dataset("yeast", sample=100, top_labels=3) if small else load_dataset("yeast")
    n_trees, n_folds = (5, 2) if small else (150, 10)
    ours = ["cv.strategy=shuffle", "transformation=native", "threshold=own", "base=sklearn"]
    ours += ["base.estimator._target_=sklearn.ensemble.RandomForestClassifier", "base.scaling=none"]
    ours += [f"+base.estimator.n_estimators={n_trees}", *(SMALL if small else ())]
    for n_jobs in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            np.savez(path := Path(folder, "yeast.npz"), X=data.X, Y=data.Y)
            theirs = python(folder, "-c", CROSS_VALIDATE, path, n_trees, n_folds, n_jobs, **ONE_THREAD)
        what = f"a user's estimator on {n_jobs} worker(s), against cross_validate"
        show_both(what, fresh_run(*ours, f"n_jobs={n_jobs}"), (theirs, float(theirs.output.split()[-1])))


def workers(small):
    study = ("experiment=paper", "base=j48")
    fresh_run(*study, *SMALL)  # compiles
    sides = [fresh_run(*study, *(SMALL if small else ()), f"n_jobs={n_jobs}") for n_jobs in (2, 1)]
    show_both("two workers, against one", *sides)


def finished(small):
    """The quickest of five runs of each, in turns."""
    size, imports = SMALL if small else (), ("-c", "import pandas, pyarrow.parquet, hydra")
    with tempfile.TemporaryDirectory() as folder:
        run(folder, *size)
        first = stored(Path(folder, "out"))["run_id"]
        turns = [
            (run(folder, *size), python(folder, *imports, **ONE_THREAD)) for _ in range(1 if small else 5)
        ]
        computed = (~stored(Path(folder, "out"))["run_id"].isin(first)).sum()
    ours, theirs = (min(side, key=lambda process: process.wall) for side in zip(*turns, strict=True))
    what = "a run with nothing to compute, against its imports"
    show_both(what, (ours, computed), (theirs, None), "results computed:")


PARTS = (overhead, workers, finished)
