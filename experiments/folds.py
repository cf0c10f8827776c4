"""What the speed benchmarks share: one outer fold of ten, and a clock."""

import time

import numpy as np
import yaml

from mlcbench.multilabel.preparation import prepare
from mlcbench.paths import CONF_DIR
from mlcbench.runner.evaluate import evaluate_fold


def seconds(work, *args, runs=3):
    """The least CPU time of a few runs; the first also warms up."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work(*args)
        times.append(time.process_time() - start)
    return min(times)


def split(data):
    rows = np.random.default_rng(0).permutation(len(data.Y))
    return np.sort(rows[len(rows) // 10 :]), np.sort(rows[: len(rows) // 10])


def prepared(data):
    """The training features and labels, and the test features."""
    train, test = split(data)
    X, X_test = prepare(data.X[train], data.X[test], "standard")
    return X, data.Y[train], X_test


def run_fold(data, transformation, base, corrections=("none", "bmc", "scm"), thresholds=("scut", "fixed")):
    def method(**names):
        nodes = {
            group: yaml.safe_load((CONF_DIR / group / f"{name}.yaml").read_text())
            for group, name in names.items()
        }
        return {**nodes, "inner_folds": 3, "validation_folds": 2}

    methods = [
        method(
            transformation=transformation, base=base, correction=correction, threshold=threshold, rules="none"
        )
        for correction in corrections
        for threshold in thresholds
    ]
    return evaluate_fold(data, *split(data), methods, seed=0)
