"""CPU time and peak memory of one outer fold, each case in a process of its own: `make bench-scale`."""

import io
import os
import resource
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from folds import SMALL_YEAST, datasets, evaluate, mean_f1, run_fold, stored, synthetic
from harness import apart, command_line, peak_megabytes, timed
from threadpoolctl import threadpool_limits

from mlcbench import load_dataset
from mlcbench.cli import main
from mlcbench.datasets import DatasetUnavailable, catalogue, subsample
from mlcbench.datasets.download import fetch
from mlcbench.paths import CONF_DIR, cache_dir

LARGE = {"corel5k": "cv.strategy=split", "eukaryote_go": "cv.folds=3", "delicious": "cv.strategy=split"}
LARGE_METHODS = (
    "transformation=br base=j48 correction=scm",
    "transformation=mlknn",
    "transformation=native base=forest threshold=own",
)


def own_peak():
    return peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))


def parse(name):
    """Fill the cache of parsed datasets. Parsing an R file can take more memory than any fit."""
    load_dataset(name)


def measure_grid(name, grid, small):
    """The seconds for each base classifier, the peak in MB over them all, and how many methods ran."""
    data = subsample(load_dataset(name), 100, seed=0) if small else load_dataset(name)
    times, count, decisions = [], 0, (grid["correction"], grid["threshold"])
    with threadpool_limits(1):
        for base in grid["base"]:
            run_fold(synthetic(100, 3), "lpw", base)  # loads the compiled code
            runs = [timed(run_fold, data, each, base, *decisions, runs=1) for each in grid["transformation"]]
            times.append(sum(run.seconds for run in runs))
            count += sum(len(run.value) for run in runs)
    return times, own_peak(), count


def measure_command(overrides):
    """A whole run in this process, so that the cache and the stored results count."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as shown, threadpool_limits(1):
        Path(folder, "datasets").symlink_to(cache_dir().absolute() / "datasets")  # keeps the downloads
        os.environ["MLCBENCH_CACHE"], output = folder, Path(folder, "out")
        seconds, code = timed(main, ["run", *overrides.split(), "backend=inline", f"output={output}"], runs=1)
        if code:
            raise RuntimeError(shown.getvalue())
        return seconds, own_peak(), mean_f1(stored(output))


def measure_one(shape, method):
    data = synthetic(*shape)
    with threadpool_limits(1):
        evaluate(synthetic(100, 3), method)  # loads the compiled code
        seconds, results = timed(evaluate, data, method, runs=1)
    return seconds, own_peak(), mean_f1(results)


def growth(small):
    cases = [(2000, 10, "br"), (20000, 10, "br"), (2000, 10, "lpw"), (2000, 100, "lpw")]
    print("| rows | labels | transformation | seconds | peak MB | micro F1 |\n|--:|--:|---|--:|--:|--:|")
    for *shape, name in [(200, 4, "lpw")] if small else cases:
        time, peak, f1 = apart(measure_one, shape, f"transformation={name} correction=scm")
        print(f"| {shape[0]:,} | {shape[1]} | {name} | {time:.1f} | {peak:.0f} | {f1:.3f} |", flush=True)


def large(small):
    """measure the largest datasets"""
    print("| dataset | method | seconds | peak MB | micro F1 |\n|---|---|--:|--:|--:|")
    for name, folds in ({"yeast": " ".join([*SMALL_YEAST, "cv.folds=2"])} if small else LARGE).items():
        fetch(catalogue.entry(name))
        for method in LARGE_METHODS:
            time, peak, f1 = apart(measure_command, f"dataset={name} {folds} {method}")
            print(f"| {name} | {method} | {time:.0f} | {peak:.0f} | {f1:.3f} |", flush=True)


def sample(small):
    """measure what correction.max_rows costs in F1, with BR and J48"""
    names = ("bmc", "scm", "scm_adaptive")
    sampled = [f"correction={name} correction.max_rows={10 if small else 5000}" for name in names]
    print(
        "| dataset | correction | F1 | uncorrected | exact | sampled | cost |\n|---|---|---|--:|--:|--:|--:|"
    )
    for data in datasets(("ohsumed", "tmc2007_500_split"), small):
        with threadpool_limits(1):
            results = evaluate(data, "correction=none", *(f"correction={name}" for name in names), *sampled)
        for average in ("micro", "macro"):
            plain, *corrected = 1 - results[f"{average}_f1_loss"]
            for name, exact, estimate in zip(names, corrected[:3], corrected[3:], strict=True):
                figures = " | ".join(f"{f1:.4f}" for f1 in (plain, exact, estimate, exact - estimate))
                print(f"| {data.name} | {name} | {average} | {figures} |", flush=True)


def study(small):
    """measure the study's datasets and methods"""
    (grid,) = yaml.safe_load((CONF_DIR / "experiment" / "paper.yaml").read_text())["grids"]
    total, skipped = np.zeros(len(grid["base"])), []
    print(f"| dataset | {' | '.join(grid['base'])} | peak MB | methods |\n|---|{'--:|' * (len(total) + 2)}")
    for name in ("flare", "pyrococcus_furiosus") if small else grid["dataset"]:  # the second has no download
        try:
            apart(parse, name)
        except DatasetUnavailable:
            skipped.append(name)
            continue
        times, peak, count = apart(measure_grid, name, grid, small)
        total += times
        print(
            f"| {name} | {' | '.join(f'{time:.1f}' for time in times)} | {peak:.0f} | {count} |", flush=True
        )
    print(f"| ten folds of each, in minutes | {' | '.join(f'{time / 6:.1f}' for time in total)} | | |")
    if skipped:
        print(f"\nNot available, and not in the total: {', '.join(skipped)}.")


PARTS = {f"--{part.__name__}": part for part in (study, large, sample)}

if __name__ == "__main__":
    parser = command_line(__doc__)
    choice = parser.add_mutually_exclusive_group()
    for flag, part in PARTS.items():
        choice.add_argument(flag, dest="part", action="store_const", const=part, help=part.__doc__)
    arguments = parser.parse_args()
    (arguments.part or growth)(arguments.small)
