"""experiment=irar on Yeast, against Table 5.18 of Benites's dissertation."""

import numpy as np
import pandas as pd
import pytest

from mlcbench import load_dataset
from mlcbench.cli import main
from mlcbench.rules import IRAR
from mlcbench.rules.irar import dispersion

# Micro, example and macro F1. The chain and LRwAR are not reproduced.
PUBLISHED = {
    ("br", "fixed", "none"): (0.648, 0.629, 0.392),
    ("br", "lca", "none"): (0.650, 0.636, 0.409),
    ("br", "fixed", "lcs"): (0.652, 0.633, 0.398),
    ("br", "fixed", "lrwar_fill"): (0.648, 0.629, 0.394),
    ("br", "fixed", "irar"): (0.654, 0.640, 0.445),
    ("mlknn", "fixed", "none"): (0.622, 0.598, 0.350),
    ("mlknn", "lca", "none"): (0.658, 0.647, 0.404),
    ("mlknn", "fixed", "lcs"): (0.626, 0.602, 0.360),
    ("mlknn", "fixed", "lrwar_fill"): (0.622, 0.598, 0.350),
    ("mlknn", "fixed", "irar"): (0.656, 0.645, 0.410),
}


@pytest.fixture(autouse=True)
def shared_datasets(shared, monkeypatch):
    monkeypatch.setenv("MLCBENCH_DATA", str(shared / "datasets"))


def test_the_check_values():
    data = load_dataset("yeast_meka")
    rule_set = IRAR().mine(np.delete(data.Y, data.test_rows, axis=0))
    assert round(dispersion(rule_set.smoothed), 4) == 0.1486
    assert round(rule_set.cut, 4) == 0.4942
    assert len(rule_set) == 46


def test_the_experiment_gives_the_published_rows(tmp_path):
    narrowed = ["dataset=yeast_meka", "transformation=br,mlknn", "backend=inline", "save_diagnostics=false"]
    assert main(["run", "-m", "experiment=irar", *narrowed, f"output={tmp_path / 'irar'}"]) == 0
    metrics = pd.read_parquet(tmp_path / "irar" / "metrics").set_index(
        ["transformation", "threshold", "rules"]
    )
    ours = 1 - metrics.loc[list(PUBLISHED), ["micro_f1_loss", "example_f1_loss", "macro_f1_loss"]]
    distances = (ours - np.array(list(PUBLISHED.values()))).abs()
    assert (distances <= [0.01, 0.01, 0.03]).all(axis=None), distances
