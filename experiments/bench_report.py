"""Measure the report on a made-up study of the paper's shape, and on 100 methods in one comparison."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command_line, python

from mlcbench.analysis.paper.published import paper_datasets
from mlcbench.metrics import TABLE
from mlcbench.results.schema import FORMAT_VERSION

REFERENCE = Path(__file__).resolve().parents[1] / "results" / "reference"
GRID = {
    "transformation": ["br", "lpw"],
    "base": ["j48", "svm", "nb", "knn"],
    "correction": ["none", "bmc", "scm"],
    "threshold": ["scut", "fixed"],
    "fold": range(10),
}
SMALL_GRID = GRID | {"transformation": ["br"], "base": ["j48"], "threshold": ["scut"], "fold": range(2)}


def made_up_metrics(datasets, grid):
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([datasets, *grid.values()], names=["dataset", *grid]).to_frame(
        index=False
    )
    corrected = rows["correction"] != "none"
    for name in TABLE:
        level = np.repeat(rng.uniform(0.2, 0.7, len(datasets)), len(rows) // len(datasets))
        effect = rng.normal(0, 0.01) * corrected + 0.05 * (rows["threshold"] == "fixed")
        rows[name] = level + effect + rng.normal(0, 0.03, len(rows))
    return rows.assign(
        method=rows[list(grid)[:4]].agg("/".join, axis="columns"),
        beta=np.where(corrected, 2 + 0.9 * rng.integers(11, size=len(rows)), np.nan),
        **{"rules": "none", "variant": "{}", "seed": 0, "n_folds": len(grid["fold"]), "match": "exact"},
        **{"fit_seconds": 1.0, "correct_seconds": 0.1, "n_rows": 1000, "n_features": 100, "n_labels": 10},
        **{"cardinality": 2.0, "labelsets": 50 + pd.factorize(rows["dataset"])[0], "mean_ir": 5.0},
        **{"data_hash": rows["dataset"], "folds_hash": "made up", "format_version": FORMAT_VERSION},
    )


def noisy_copies(datasets, count):
    """Of the committed study's first method."""
    rng, study = np.random.default_rng(0), pd.read_parquet(REFERENCE / "metrics")
    one = study[(study["method"] == study["method"].iloc[0]) & study["dataset"].isin(datasets)]
    criteria = [name for name in TABLE if name in one]
    for i in range(count):
        rows = one.assign(transformation="br", base=f"model{i}", correction="none", threshold="scut")
        noisy = rows[criteria] * (1 + rng.normal(0, 0.05)) + rng.normal(0, 0.02, rows[criteria].shape)
        rows[criteria] = noisy.clip(0, one[criteria].max().clip(lower=1), axis="columns")  # coverage passes 1
        rows["fit_seconds"] *= rng.lognormal()
        yield rows.assign(method=f"br/model{i}/none/scut", key=rows["key"] + str(i))


def measure(folder, files):
    (folder / "metrics").mkdir(parents=True)
    for i, rows in enumerate(files):
        rows.to_parquet(folder / "metrics" / f"{i}.parquet", index=False)
    report = python(folder / "cache", "-m", "mlcbench", "report", folder)
    index = folder / "report" / "index.html"
    tables, figures = (len(list(index.parent.glob(pattern))) for pattern in ("tables/*.csv", "figures/*.pdf"))
    print(
        f"{sum(map(len, files)):,} rows: {report.cpu:.1f} s of CPU, "
        f"{report.wall:.1f} s in all; {tables} tables, {figures} figures, "
        f"index.html of {index.stat().st_size / 1e6:.1f} MB"
    )


def main(root, small):
    datasets = paper_datasets()[: 3 if small else None]
    study = made_up_metrics(datasets[:25], SMALL_GRID if small else GRID)
    measure(
        root / "study", [rows for _, rows in study.groupby(["dataset", "transformation", "base", "fold"])]
    )
    measure(root / "many", list(noisy_copies(datasets, 3 if small else 100)))


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="keep the studies and their reports here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.folder or Path(scratch)
        if (root / "study").exists() or (root / "many").exists():
            parser.error(f"{root} holds the studies of an earlier run; name another folder")
        main(root, arguments.small)
