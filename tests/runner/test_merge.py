import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench.analysis.results import load_results

SAVE = "save_predictions=true"


def contents(*folders):
    return {path: path.read_bytes() for name in folders for path in Path(name).rglob("*") if path.is_file()}


def test_overlapping_parts_merge_into_the_whole(project):
    project.run("-m", SAVE, "threshold=scut,fixed,lca")
    project.run("-m", SAVE, "threshold=scut,fixed", "output=a")
    project.run("-m", SAVE, "threshold=fixed,lca", "output=b")
    project.cli("compact", "b", "small")
    before = contents("a", "small")
    assert "9 results into both; 3 repeated" in project.cli("merge", "a", "small", "-o", "both").out
    assert contents("a", "small") == before
    assert_frame_equal(project.numbers("both"), project.numbers())
    assert_frame_equal(project.table("predictions", "both"), project.table("predictions"))
    assert "9 reused, 0 to" in project.run("-m", SAVE, "threshold=scut,fixed,lca", "output=both").out


def other_data(project):
    project.write_data("songs.csv", seed=1)
    project.run("threshold=lca", "output=b")


def other_folds(project):
    project.run("threshold=lca", "cv.folds=2", "output=b")


def other_number_of_folds(project):
    project.run("seed=1", "cv.folds=2", "output=b")


def other_strategy(project):
    project.run("seed=1", "cv.strategy=stratified", "output=b")


def other_code(project):
    Path("probe.py").write_text(Path("probe.py").read_text() + "# edited\n")
    project.run("threshold=lca", "output=b")


def other_numbers(project):
    shutil.copytree("out", "b")
    path = next(Path("b/metrics").iterdir())
    pd.read_parquet(path).assign(coverage=9.0).to_parquet(path)


def damage(project):
    shutil.copytree("out", "b")
    next(Path("b/metrics").iterdir()).write_bytes(b"PAR1")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (other_data, "the data of songs differ in out (songs, br/sklearn/none/scut"),
        (other_folds, "the folds of songs under seed 0 differ"),
        (other_number_of_folds, "songs has cv.folds=3 in out and cv.folds=2 in b"),
        (other_strategy, "songs has cv.strategy=shuffle in out and cv.strategy=stratified in b"),
        (other_code, "code/probe differs"),
        (other_numbers, "and 9.0 in b"),
        (damage, "is damaged"),
    ],
)
def test_a_conflict_stops_the_merge_and_is_named(project, make, cause):
    project.run()
    make(project)
    ended = project.cli("merge", "out", "b", "-o", "both")
    assert ended.code == 2
    assert cause in ended.err
    assert not Path("both").exists()


def test_one_dataset_under_two_names_is_merged_and_counts_once(project):
    project.run()
    project.run("dataset.name=tunes", "output=b")
    assert project.cli("merge", "out", "b", "-o", "both").code == 0
    assert load_results("both")[["dataset", "source"]].nunique().tolist() == [2, 1]


def test_copying_one_compact_folder_over_another_loses_nothing_in_silence(project):
    for name in ("scut", "lca"):
        project.run(f"threshold={name}", f"output={name}")
        project.cli("compact", name, f"small_{name}")
        shutil.copytree(f"small_{name}", "both", dirs_exist_ok=True)
    out = project.cli("status", "both").out
    assert "6 done" in out
    assert "missing" not in out
    next(Path("both/metrics").iterdir()).unlink()  # as when both tables had one name
    assert "are missing" in project.cli("status", "both").out


@pytest.mark.parametrize("dataset", ["flare", "yeast"])  # with nominal features, and without
def test_a_chain_stands_beside_other_methods_of_its_base(project, dataset):
    line = ["run", f"dataset={dataset}", "max_rows=40", "cv.folds=2", "threshold=own", "backend=inline"]
    project.cli(*line, "-m", "transformation=br,chain", "output=a")
    project.cli(*line, "output=b")
    assert "Merged 4 results" in project.cli("merge", "a", "b", "-o", "both").out
