"""CPU time and peak memory of one outer fold, each case in a process of its own: `make bench-scale`."""

import argparse
import io
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import yaml
from folds import evaluate, run_fold, seconds, synthetic
from threadpoolctl import threadpool_limits

from mlcbench import load_dataset
from mlcbench.cli import main
from mlcbench.datasets import DatasetUnavailable
from mlcbench.paths import CONF_DIR

LARGE = {"corel5k": "cv.strategy=split", "eukaryote_go": "cv.folds=3", "delicious": "cv.strategy=split"}
LARGE_METHODS = (
    "transformation=br base=j48 correction=scm",
    "transformation=mlknn",
    "transformation=native base=forest threshold=own",
)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(name, transformations, bases, corrections):
    """The seconds for each base classifier, and the peak in MB over them all."""
    data, times = load_dataset(name), []
    with threadpool_limits(1):
        for base in bases:
            run_fold(synthetic(100, 3), "lpw", base)  # loads the compiled code
            times.append(sum(seconds(run_fold, data, t, base, corrections, runs=1) for t in transformations))
    return times, peak_megabytes()


def measure_command(overrides):
    """A whole run in this process, so that the cache and the stored results count."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as shown, threadpool_limits(1):
        os.environ["MLCBENCH_CACHE"] = folder
        if main(["run", *overrides.split(), "backend=inline", f"output={folder}/out"]):
            raise RuntimeError(shown.getvalue())
    return process_time(), peak_megabytes()


def measure_one(shape, method):
    data = synthetic(*shape)
    with threadpool_limits(1):
        evaluate(synthetic(100, 3), method)
        return seconds(evaluate, data, method, runs=1), peak_megabytes()


def apart(work, *case):
    with ProcessPoolExecutor(1) as process:
        return process.submit(work, *case).result()


def growth():
    print("| rows | labels | transformation | seconds | peak MB |\n|--:|--:|---|--:|--:|")
    for *shape, name in [(2000, 10, "br"), (20000, 10, "br"), (2000, 10, "lpw"), (2000, 100, "lpw")]:
        time, peak = apart(measure_one, shape, f"transformation={name} correction=scm")
        print(f"| {shape[0]:,} | {shape[1]} | {name} | {time:.1f} | {peak:.0f} |", flush=True)


def large(datasets=LARGE, methods=LARGE_METHODS):
    print("| dataset | method | seconds | peak MB |\n|---|---|--:|--:|")
    for name in datasets:
        for method in methods:
            time, peak = apart(measure_command, f"dataset={name} {LARGE[name]} {method}")
            print(f"| {name} | {method} | {time:.0f} | {peak:.0f} |", flush=True)


def sample(datasets=("ohsumed", "tmc2007_500_split"), max_rows=5000):
    """What `correction.max_rows` costs in F1, with BR and J48."""
    names = ("bmc", "scm", "scm_adaptive")
    sampled = [f"correction={name} correction.max_rows={max_rows}" for name in names]
    print(
        "| dataset | correction | F1 | uncorrected | exact | sampled | cost |\n|---|---|---|--:|--:|--:|--:|"
    )
    for data in map(load_dataset, datasets):
        with threadpool_limits(1):
            results = evaluate(data, "correction=none", *(f"correction={name}" for name in names), *sampled)
        for average in ("micro", "macro"):
            plain, *corrected = (1 - result.values[f"{average}_f1_loss"] for result in results)
            for name, exact, estimate in zip(names, corrected[:3], corrected[3:], strict=True):
                figures = " | ".join(f"{f1:.4f}" for f1 in (plain, exact, estimate, exact - estimate))
                print(f"| {data.name} | {name} | {average} | {figures} |", flush=True)


def study():
    (grid,) = yaml.safe_load((CONF_DIR / "experiment" / "paper.yaml").read_text())["grids"]
    print(f"| dataset | {' | '.join(grid['base'])} | peak MB |\n|---|--:|--:|--:|--:|--:|")
    total = np.zeros(len(grid["base"]))
    for name in grid["dataset"]:
        try:
            times, peak = apart(measure, name, grid["transformation"], grid["base"], grid["correction"])
        except DatasetUnavailable:
            continue
        total += times
        print(f"| {name} | {' | '.join(f'{time:.1f}' for time in times)} | {peak:.0f} |", flush=True)
    print(f"| ten folds of each, in minutes | {' | '.join(f'{time / 6:.1f}' for time in total)} | |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    helps = {
        study: "measure the study's datasets and methods",
        large: "measure the largest datasets",
        sample: "measure what correction.max_rows costs in F1",
    }
    for part, text in helps.items():
        choice.add_argument(f"--{part.__name__}", dest="part", action="store_const", const=part, help=text)
    (parser.parse_args().part or growth)()
