"""What the speed benchmarks share: one outer fold, a clock and a row of their table."""

import time
from functools import cache

import numpy as np
from sklearn.datasets import make_multilabel_classification

from mlcbench import Dataset
from mlcbench.config.choices import Choices
from mlcbench.config.sweep import single_cell
from mlcbench.multilabel.preparation import prepare
from mlcbench.runner.evaluate import evaluate_fold


def seconds(work, *args, runs=3):
    """The least CPU time of a few runs; the first also warms up."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work(*args)
        times.append(time.process_time() - start)
    return min(times)


def synthetic(n_rows, n_labels):
    X, Y = make_multilabel_classification(n_rows, 50, n_classes=n_labels, n_labels=3, random_state=0)
    return Dataset("synthetic", X, Y.astype("int8"), [*map(str, range(50))], [*map(str, range(n_labels))])


def split(data):
    """A tenth of the rows to test on; or the test part of a dataset that is named for its split."""
    if data.name.endswith("_split"):
        return np.setdiff1d(np.arange(len(data.Y)), data.test_rows), np.asarray(data.test_rows)
    rows = np.random.default_rng(0).permutation(len(data.Y))
    return np.sort(rows[len(rows) // 10 :]), np.sort(rows[: len(rows) // 10])


def prepared(data):
    """The training features and labels, and the test features."""
    train, test = split(data)
    X, X_test = prepare(data.X[train], data.X[test], "standard")
    return X, data.Y[train], X_test


@cache
def method(overrides):
    return single_cell(overrides.split(), Choices()).method


def evaluate(data, *methods):
    """One fold of the methods, which share their fits. Each is a string of overrides."""
    return evaluate_fold(data, *split(data), [method(overrides) for overrides in methods], seed=0)


def run_fold(data, transformation, base, corrections=("none", "bmc", "scm"), thresholds=("scut", "fixed")):
    fits = f"transformation={transformation} base={base}"
    return evaluate(data, *(f"{fits} correction={c} threshold={t}" for c in corrections for t in thresholds))


def show(what, dataset, ours, theirs, note=""):
    ratio = f"{theirs / ours:.2f}× faster ({ours / theirs:.3f} of its time)"
    print(f"| {what} | {dataset} | {ours:.4f} s | {theirs:.4f} s | {ratio}{note} |", flush=True)
