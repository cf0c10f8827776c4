"""The tables of docs/auto.md: `make bench-auto`, or name the parts to run. Run it again to resume."""

import tempfile
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import yaml
from bench_scale import measure_one
from harness import apart, named_parts

import mlcbench
from mlcbench.paths import CONF_DIR

AUTO = {"auto": "transformation=auto"}
PROTOCOL = ("threshold=matched", "zero_division=mulan", "require_datasets=true")
SMALL = ("dataset=flare,yeast", "max_rows=60", "cv.folds=2")
PUBLISHED = Path(__file__).with_name("published_bests.csv")


def results(folder, methods, *overrides):
    """Each fold's losses, and its micro F1 in percent."""
    metrics = mlcbench.benchmark(methods, *PROTOCOL, *overrides, output=folder).metrics
    metrics = metrics.assign(**{"micro F1": 100 - 100 * metrics["micro_f1_loss"]})
    return metrics.rename(columns={"alone_seconds": "seconds"})


def show(table):
    table = table.reset_index()
    print("| " + " | ".join(table.columns) + " |\n|" + "---|" * table.shape[1])
    for row in table.itertuples(index=False):
        print("| " + " | ".join(f"{v:.4g}" if isinstance(v, float) else str(v) for v in row) + " |")
    print(flush=True)


def corrected(folder, small):
    """On the folds of `experiment=standard`, and the half of its datasets that served the design."""
    grid = yaml.safe_load((CONF_DIR / "experiment" / "standard.yaml").read_text())["grids"][0]
    design_half = ",".join(sorted(grid["dataset"])[::2])
    overrides = SMALL if small else (f"dataset={design_half}", "cv.folds=5")
    methods = AUTO | {"auto with SCM": "transformation=auto correction=scm_adaptive"}
    found = results(folder, methods, "cv.strategy=stratified", *overrides)
    show(found.groupby("method")[["micro F1", "seconds"]].mean())


def automl(folder, small):
    searches = pd.read_csv(PUBLISHED, index_col="dataset").query("method.str.contains('AutoML')")
    overrides = SMALL if small else (f"dataset={','.join(searches.index)}", "cv.folds=10")
    means = (
        results(folder, AUTO, "cv.strategy=shuffle", *overrides)
        .groupby("dataset")[["micro F1", "seconds"]]
        .mean()
    )
    show(means.assign(published=searches["percent"]))


def rows(folder, small):
    """Generated data with 50 features and 20 labels, of which nine tenths train."""
    sizes = (100, 1000) if small else (10_000, 100_000)
    taken = [apart(measure_one, (n_rows, 20), "transformation=auto threshold=matched") for n_rows in sizes]
    show(pd.DataFrame(taken, pd.Index(sizes, name="rows"), ["seconds", "peak MB", "micro F1"]))


PARTS = {part.__name__: part for part in (rows, corrected, automl)}

if __name__ == "__main__":
    names, small = named_parts(__doc__, PARTS)
    with tempfile.TemporaryDirectory() if small else nullcontext("results/bench_auto") as root:
        for name in names:
            PARTS[name](Path(root, name), small)
