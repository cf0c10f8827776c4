"""CPU time and peak memory of one outer fold, each case in a process of its own: `make bench-scale`."""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import yaml
from folds import run_fold, seconds
from sklearn.datasets import make_multilabel_classification
from threadpoolctl import threadpool_limits

from mlcbench import Dataset, load_dataset
from mlcbench.datasets import DatasetUnavailable
from mlcbench.paths import CONF_DIR


def synthetic(n_rows, n_labels):
    X, Y = make_multilabel_classification(n_rows, 50, n_classes=n_labels, n_labels=3, random_state=0)
    return Dataset("synthetic", X, Y.astype("int8"), [*map(str, range(50))], [*map(str, range(n_labels))])


def measure(source, transformations, bases, corrections):
    """The seconds for each base classifier, and the peak in MB over them all."""
    data = load_dataset(source) if isinstance(source, str) else synthetic(*source)
    times = []
    with threadpool_limits(1):
        for base in bases:
            run_fold(synthetic(100, 3), "lpw", base)  # loads the compiled code
            times.append(sum(seconds(run_fold, data, t, base, corrections, runs=1) for t in transformations))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def apart(*case):
    with ProcessPoolExecutor(1) as process:
        return process.submit(measure, *case).result()


def growth():
    print("| rows | labels | transformation | seconds | peak MB |\n|--:|--:|---|--:|--:|")
    for *shape, name in [(2000, 10, "br"), (20000, 10, "br"), (2000, 10, "lpw"), (2000, 100, "lpw")]:
        (time,), peak = apart(shape, [name], ["j48"], ["scm"])
        print(f"| {shape[0]:,} | {shape[1]} | {name} | {time:.1f} | {peak:.0f} |", flush=True)


def study():
    (grid,) = yaml.safe_load((CONF_DIR / "experiment" / "paper.yaml").read_text())["grids"]
    print(f"| dataset | {' | '.join(grid['base'])} | peak MB |\n|---|--:|--:|--:|--:|--:|")
    total = np.zeros(len(grid["base"]))
    for name in grid["dataset"]:
        try:
            times, peak = apart(name, grid["transformation"], grid["base"], grid["correction"])
        except DatasetUnavailable:
            continue
        total += times
        print(f"| {name} | {' | '.join(f'{time:.1f}' for time in times)} | {peak:.0f} |", flush=True)
    print(f"| ten folds of each, in minutes | {' | '.join(f'{time / 6:.1f}' for time in total)} | |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", action="store_true", help="measure the study's datasets and methods")
    (study if parser.parse_args().study else growth)()
