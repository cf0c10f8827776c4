"""Kills, edits and concurrent runs on one folder, in a seeded order. It must end like a clean run.

Run it in an empty folder, with the seeds as arguments. Each run is a fork, which spares the imports.
"""

import itertools
import os
import random
import signal
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal

from mlcbench.cli import main
from mlcbench.runner.display import Display

STEPS = 8
MODEL = """
import importlib
from sklearn.naive_bayes import GaussianNB

class Model(GaussianNB):
    def fit(self, X, y):
        self.var_smoothing = importlib.import_module("helper").SMOOTHING + {}
        return super().fit(X, y)
"""
LINE = [
    "run",
    "-m",
    "-cd",
    "conf",
    "dataset=file",
    "dataset.path=songs.csv",
    "dataset.labels=-2",
    "cv.folds=3",
]
LINE += ["cv.strategy=shuffle", "base=sklearn", "backend=inline", "save_predictions=true"]
OWN, BOTH = "base.estimator._target_=model.Model", "threshold=fixed,low"


def edit(what, version):
    if what == "data":
        X = np.random.default_rng(version).normal(size=(40, 4)).round(2)
        text = pd.DataFrame(np.c_[X[:, :2], X[:, :2] + X[:, 2:] > 0], columns=[*"xyab"]).to_csv(index=False)
    else:
        texts = {"code": MODEL, "helper": "SMOOTHING = {}\n", "choice": "name: fixed\nvalue: 0.{}5\n"}
        text = texts[what].format(version)
    names = {
        "data": "songs.csv",
        "code": "model.py",
        "helper": "helper.py",
        "choice": "conf/threshold/low.yaml",
    }
    Path("new").write_text(text)
    os.replace("new", names[what])


def start(*overrides, stop=None, at=0):
    """Fork a run. SIGKILL comes at a rename, which ends every write, and SIGSTOP at a fit."""
    if pid := os.fork():
        return pid
    try:
        os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
        os.dup2(1, 2)
        if stop:
            bayes = import_module("sklearn.naive_bayes").GaussianNB
            owner, name = (Path, "replace") if stop == signal.SIGKILL else (bayes, "fit")
            original, calls = getattr(owner, name), itertools.count()

            def trapped(*arguments):
                if next(calls) == at:
                    os.kill(os.getpid(), stop)
                return original(*arguments)

            setattr(owner, name, trapped)
        os._exit(main([*LINE, OWN, *overrides]))
    finally:
        os._exit(99)


def finish(pid, codes):
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in codes, f"exit code {code}\n{Path('log').read_text()}"


def table(output, name):
    rows = pd.read_parquet(Path(output, name)).filter(regex="^(?!run_id|.*_seconds)")
    return rows.sort_values(list(rows.filter(["key", "row", "label"])), ignore_index=True)


def play(seed):
    rng, paused = random.Random(seed), []
    out, clean, kinds = f"output=out{seed}", f"output=clean{seed}", ["data", "code", "helper", "choice"]
    for what in kinds:
        edit(what, 0)
    try:
        # In every game a correction of the data overtakes a run; the rest is chance.
        steps = rng.choices(["kill", "kill", "edit", "edit", "pause", "together"], k=STEPS)
        for step in ["pause", "correct", *steps]:
            methods = rng.choice([BOTH, "threshold=fixed", "threshold=low"])
            if step == "correct":
                edit("data", 1)
            elif step == "edit":
                edit(rng.choice(kinds), rng.randrange(3))
            elif step == "kill":
                finish(start(out, methods, stop=signal.SIGKILL, at=rng.randrange(14)), (0, -9))
            elif step == "together":
                for pid in [start(out, methods), start(out, BOTH)]:
                    finish(pid, (0,))
            else:  # with no cache, whose lock the others would wait for
                pid = start(out, methods, "cache.size_gb=0", stop=signal.SIGSTOP, at=rng.randrange(6))
                if os.WIFSTOPPED(os.waitpid(pid, os.WUNTRACED)[1]):
                    paused.append(pid)
        finish(start(out, BOTH), (0,))
        for pid in paused:  # after the last run, so that nothing mends what they might do
            os.kill(pid, signal.SIGCONT)
        while paused:
            finish(paused.pop(), (0, 1))
    finally:
        for pid in paused:
            os.kill(pid, signal.SIGKILL)
    finish(start(clean, BOTH, "cache.size_gb=0"), (0,))
    for name in ("metrics", "predictions"):
        assert_frame_equal(table(f"out{seed}", name), table(f"clean{seed}", name), check_exact=True)


if __name__ == "__main__":
    Display.results = lambda *arguments, **options: None  # the ranking takes longer than these runs
    Path("conf/threshold").mkdir(parents=True)
    edit("data", 0)
    main([*LINE, "threshold=fixed", "output=warm"])  # so that no fork has to import or compile
    for seed in sys.argv[1:]:
        play(int(seed))
        print(f"Seed {seed} ends equal to a clean run.", flush=True)
