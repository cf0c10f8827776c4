import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.page import writer
from mlcbench.results.migrations import ADDED_IN_3, upgrade
from mlcbench.results.schema import SCHEMA

CHOICES = ["transformation", "base", "correction", "threshold", "rules"]


def _made_up_metrics(loss=lambda rows: 0.0, *, datasets=8, folds=2, seed=(0,), variant=({},), **choices):
    defaults = dict(zip(CHOICES, [["br"], ["j48"], ["none", "bmc", "scm"], ["scut"], ["none"]], strict=True))
    names = [f"d{i}" for i in range(datasets)] if isinstance(datasets, int) else datasets
    grid = {"dataset": names, **defaults, **choices, "seed": seed, "fold": range(folds)}
    grid["variant"] = [json.dumps(settings) for settings in variant]
    rows = pd.MultiIndex.from_product(grid.values(), names=list(grid)).to_frame(index=False)
    values = 0.3 + 0.01 * pd.factorize(rows["dataset"])[0] + 0.02 * rows["fold"] + loss(rows)
    return rows.assign(
        method=rows[[*CHOICES, "variant"]].agg("/".join, axis="columns"),
        beta=np.where(rows["correction"] == "none", np.nan, 2.0 + 0.9 * rows["fold"]),
        **{criterion.name: values for criterion in LOSSES},
        **{
            "n_folds": folds,
            "data_hash": rows["dataset"],
            "folds_hash": "folds",
            "format_version": 1,
            "match": "",
        },
        **{"fit_seconds": 2.0, "correct_seconds": 0.5, "n_rows": 100, "n_features": 5, "n_labels": 3},
        **{"cardinality": 1.5, "labelsets": 6, "mean_ir": 2.0},
    )


@pytest.fixture(scope="session")
def metrics():
    """Makes a `metrics` table over a grid. Every criterion is a level per dataset and fold, plus `loss`."""
    return _made_up_metrics


@pytest.fixture(scope="session")
def format_2():
    """Gives made-up rows every column of format 2."""

    def complete(rows):
        blank = {f.name: np.nan for f in SCHEMA if f.type == "double" and f.name not in ADDED_IN_3}
        blank |= {"chosen": None, "n_train": 50, "n_test": 50, "parts": "{}", "key": "", "run_id": "run"}
        return rows.assign(**{name: v for name, v in blank.items() if name not in rows}, format_version=2)

    return complete


@pytest.fixture(scope="session")
def upgraded(format_2):
    """Gives made-up rows today's format, as reading them does."""
    return lambda rows: upgrade(pa.Table.from_pandas(format_2(rows)), 2).to_pandas(ignore_metadata=True)


@pytest.fixture
def output(tmp_path):
    """Writes frames as the tables of an output folder."""

    def write(**tables):
        for name, table in tables.items():
            (tmp_path / "run" / name).mkdir(parents=True, exist_ok=True)
            table.to_parquet(tmp_path / "run" / name / "0.parquet", index=False)
        return tmp_path / "run"

    return write


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes rows as an output folder of a given name, in the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, rows):
        (tmp_path / name / "metrics").mkdir(parents=True)
        keyed = {"key": rows["method"] + rows["dataset"], "data_hash": rows["data_hash"] + rows["dataset"]}
        rows.assign(**keyed).to_parquet(tmp_path / name / "metrics/0.parquet")
        return tmp_path / name

    return write


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a report's time, so tests of its text and tables do without."""
    monkeypatch.setattr(writer, "render", lambda draw: {"svg": b'<svg width="1pt" height="1pt"/>'})
