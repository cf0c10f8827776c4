"""One small invented file for each form in which people bring their data."""

import json
from pathlib import Path

import pandas as pd
import pytest

from mlcbench import load_dataset
from mlcbench.cli import main

INPUTS = Path(__file__).with_name("inputs")
CASES = json.loads((INPUTS / "cases.json").read_text())

pytestmark = [
    pytest.mark.parametrize("case", CASES, ids=[case["path"] for case in CASES]),
    pytest.mark.filterwarnings("ignore:.*missing label"),
]


def test_it_gives_its_answer(case):
    for _ in ("parsed", "cached"):
        data = load_dataset(INPUTS / case["path"], **case["options"])
        found = {
            "rows": len(data.Y),
            "features": data.X.shape[1],
            "label_counts": data.Y.sum(axis=0).tolist(),
            "label_names": data.label_names,
            "test_rows": None if data.test_rows is None else len(data.test_rows),
        }
        assert {key: found[key] for key in case["expected"]} == case["expected"]


def test_it_runs_two_folds(case, tmp_path):
    options = [f"dataset.{key}={value}" for key, value in case["options"].items()]
    dataset = ["dataset=file", f"dataset.path='{INPUTS / case['path']}'", *options]
    folds = ["cv.strategy=shuffle", "cv.folds=2", "base=logistic", "threshold=fixed"]
    assert main(["run", *dataset, *folds, "backend=inline", f"output='{tmp_path}'"]) == 0
    metrics = pd.read_parquet(tmp_path / "metrics")
    assert sorted(metrics["fold"]) == [0, 1]
    assert metrics["hamming_loss"].between(0, 1).all()
