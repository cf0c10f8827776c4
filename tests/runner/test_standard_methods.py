"""What the runner adds to the standard methods: nominal features, shared fits, and checks of size."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench.learners import svm
from mlcbench.multilabel import size
from mlcbench.versions import nominal_mark

RELEASED = Path(__file__).resolve().parents[1] / "released"
BUILT_IN = "!base.estimator._target_"


def write_rare(project, values):
    """Six rows in 200 have the feature's second value and the labels. One value is missing."""
    rare = np.arange(200) % 35 == 0
    table = pd.DataFrame({"word": np.array(values)[rare * 1], "a": rare * 1, "b": rare * 1, "c": 1 - rare})
    table.loc[1, "word"] = None
    table.convert_dtypes().to_csv(project.home / "songs.csv", index=False)


@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
def test_two_levels_of_text_reach_j48_as_a_nominal_feature(project, scaling):
    method = ["base=j48", BUILT_IN, f"base.scaling={scaling}", "cv.strategy=stratified", "threshold=own"]
    write_rare(project, ["absent", "present"])
    project.run(*method)
    assert project.table()["hamming_loss"].max() == 0
    write_rare(project, [0.0, 1.0])
    project.run(*method)
    assert project.table()["hamming_loss"].min() > 0.02


def test_a_transformation_that_loses_the_nominal_features_says_so(project):
    write_rare(project, ["absent", "present"])
    ended = project.run("transformation=custom", "base=j48", BUILT_IN, "dry_run=true")
    assert "treats the nominal features of songs as numeric" in ended.out


def test_a_run_of_another_method_supersedes_the_released_rows_that_read_nominal_features(project):
    shutil.copytree(RELEASED / "format1", "old")
    arguments = ["dataset=flare", "max_rows=60", "cv.folds=2", "transformation=mlknn", "backend=inline"]
    assert project.cli("run", *arguments, "output=old").code == 0
    before, after = (pd.read_parquet(folder / "metrics") for folder in (RELEASED / "format1", Path("old")))
    kept = before["key"].isin(after["key"])
    assert kept[before["dataset"] == "yeast"].all()
    assert kept[(before["dataset"] == "flare") & before["base"].isin(["j48", "svm"])].tolist() == [False] * 8


@pytest.mark.parametrize(
    ("parts", "declared", "changes"),
    [
        (["br", "c45"], "", False),
        (["br", "c45"], "hash", True),
        (["lpw", "knn", "cfs"], "hash", True),
        (["chain", "naive_bayes"], "", True),
        (["chain", "adapter"], "hash", False),
        (["mlknn"], "hash", False),
    ],
)
def test_a_key_changes_only_where_a_part_reads_a_nominal_feature(parts, declared, changes):
    assert bool(nominal_mark(parts, declared)) == changes


def test_clr_makes_no_fit_after_br_and_lpw_and_gives_the_same_numbers(project):
    rest = ["correction=none,scm", "threshold=own,scut", "save_predictions=true"]
    project.run("-m", "transformation=br,lpw,clr", *rest)
    assert len(project.pids()) == 3 * (3 + 3) * 12  # folds × (labels + pairs) × fits
    project.run("-m", "transformation=clr", *rest, "output=alone", "cache.size_gb=0")
    shared, alone = (project.table("predictions", output) for output in ("out", "alone"))
    assert_frame_equal(shared[shared["method"].str.startswith("clr")].reset_index(drop=True), alone)


@pytest.mark.parametrize("transformation", ["br", "chain", "clr"])
def test_an_svm_on_too_many_rows_is_refused_when_planning(project, monkeypatch, transformation):
    monkeypatch.setattr(svm.SVM, "safe_rows", 30)
    method = [f"transformation={transformation}", "base=svm", BUILT_IN, "dry_run=true"]
    assert "a kernel matrix of 41 distinct rows" in project.run(*method).out
    monkeypatch.setattr(svm, "MAX_POINTS", 40)
    assert "at most 40 distinct rows, not 41" in project.run(*method[:-1], code=2).err
    assert not (project.home / "out").exists()
    project.run(*method, "cv.folds=2")  # the limit is on a training part


def test_an_svm_counts_the_rows_that_are_distinct(project, monkeypatch):
    monkeypatch.setattr(svm.SVM, "safe_rows", 30)
    monkeypatch.setattr(svm, "MAX_POINTS", 40)
    write_rare(project, [0.0, 1.0])
    assert "Warning" not in project.run("base=svm", BUILT_IN, "dry_run=true").out


def test_a_hopeless_run_gets_a_warning_with_its_figure(project, monkeypatch):
    monkeypatch.setattr(size, "MANY_CLASSES", 8)
    assert "Probe gets up to 8 labelsets" in project.run("transformation=lp", "dry_run=true").out
    assert "Warning" not in project.run("transformation=lp", "base=j48", BUILT_IN, "dry_run=true").out
    monkeypatch.setattr(size, "MANY_ROWS_IN_ALL", 1000)
    assert "30 models of about 41 rows" in project.run("transformation=ecc", "dry_run=true").out


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["transformation=lp", "base.undersample=5"], "undersample works on binary problems"),
        (["transformation=custom", "base.undersample=5"], "undersample cannot reach"),
        (["transformation=rakel", "base=nb", BUILT_IN], "Bases that can serve: extra_trees, forest, j48"),
        (["transformation=chain", "transformation.order=[1,0]"], "each of 0 to 2 once"),
    ],
)
def test_a_method_that_cannot_run_is_refused(project, overrides, cause):
    assert cause in project.run(*overrides, code=2).err
