"""Measure the report on a made-up study of the paper's shape, and on 100 methods in one comparison.

Usage: python experiments/bench_report.py [FOLDER]    (FOLDER keeps the studies and their reports)
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from mlcbench.analysis.names import LOSSES
from mlcbench.analysis.paper.published import paper_datasets
from mlcbench.metrics import CRITERIA

REFERENCE = Path(__file__).resolve().parents[1] / "results" / "reference"
GRID = {
    "transformation": ["br", "lpw"],
    "base": ["j48", "svm", "nb", "knn"],
    "correction": ["none", "bmc", "scm"],
    "threshold": ["scut", "fixed"],
    "fold": range(10),
}


def made_up_metrics(datasets, criteria):
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([datasets, *GRID.values()], names=["dataset", *GRID]).to_frame(
        index=False
    )
    corrected = rows["correction"] != "none"
    for name in criteria:
        level = np.repeat(rng.uniform(0.2, 0.7, len(datasets)), len(rows) // len(datasets))
        effect = rng.normal(0, 0.01) * corrected + 0.05 * (rows["threshold"] == "fixed")
        rows[name] = level + effect + rng.normal(0, 0.03, len(rows))
    return rows.assign(
        method=rows[list(GRID)[:4]].agg("/".join, axis="columns"),
        beta=np.where(corrected, 2 + 0.9 * rng.integers(11, size=len(rows)), np.nan),
        **{"rules": "none", "variant": "{}", "seed": 0, "n_folds": 10, "match": "exact"},
        **{"fit_seconds": 1.0, "correct_seconds": 0.1, "n_rows": 1000, "n_features": 100, "n_labels": 10},
        **{"cardinality": 2.0, "labelsets": 50, "mean_ir": 5.0},
    )


def noisy_copies(criteria, count=100):
    """Of the committed study's first method."""
    rng, study = np.random.default_rng(0), pd.read_parquet(REFERENCE / "metrics")
    one = study[study["method"] == study["method"].iloc[0]]
    for i in range(count):
        rows = one.assign(transformation="br", base=f"model{i}", correction="none", threshold="scut")
        noisy = rows[criteria] * (1 + rng.normal(0, 0.05)) + rng.normal(0, 0.02, rows[criteria].shape)
        rows[criteria] = noisy.clip(0, 1)
        rows["fit_seconds"] *= rng.lognormal()
        yield rows.assign(method=f"br/model{i}/none/scut", key=rows["key"] + str(i))


def measure(folder, files):
    (folder / "metrics").mkdir(parents=True)
    for i, rows in enumerate(files):
        rows.to_parquet(folder / "metrics" / f"{i}.parquet", index=False)
    wall, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-m", "mlcbench", "report", folder], check=True, stdout=subprocess.DEVNULL
    )
    wall, used = time.perf_counter() - wall, sum(os.times()[2:4]) - before
    index = folder / "report" / "index.html"
    tables, figures = (len(list(index.parent.glob(pattern))) for pattern in ("tables/*.csv", "figures/*.pdf"))
    print(
        f"{sum(map(len, files)):,} rows: {used:.1f} s of CPU, "
        f"{wall:.1f} s in all; {tables} tables, {figures} figures, "
        f"index.html of {index.stat().st_size / 1e6:.1f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root, names = Path(sys.argv[1] if len(sys.argv) > 1 else scratch), [loss.name for loss in LOSSES]
        parts = made_up_metrics(paper_datasets()[:25], names).groupby(
            ["dataset", "transformation", "base", "fold"]
        )
        measure(root / "study", [rows for _, rows in parts])
        measure(root / "many", list(noisy_copies(list(CRITERIA))))
