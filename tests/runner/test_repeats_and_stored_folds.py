import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench.runner import sources


def test_auto_is_stratified_for_a_new_dataset(project):
    project.run("!cv.strategy")
    project.run("cv.strategy=stratified", "output=named")
    assert_frame_equal(project.numbers(), project.numbers("named"))


@pytest.mark.parametrize("provenance", [True, False])
def test_auto_keeps_the_stored_folds_and_deals_a_new_seed_alike(project, provenance):
    project.run("cv.strategy=iterative")
    if not provenance:
        shutil.rmtree("out/provenance")
    ended = project.run("!cv.strategy", "cv.repeats=2")
    assert "3 reused, 3 to compute" in ended.out
    assert "cv.strategy=iterative, which are kept" in ended.out
    project.run("-m", "cv.strategy=iterative", "seed=0,1", "output=named")
    assert_frame_equal(project.numbers(), project.numbers("named"))


def test_a_resume_and_a_dry_run_read_the_stored_folds(project, monkeypatch):
    project.run("!cv.strategy", "cv.repeats=2", "seed=4")
    assert set(project.table()["seed"]) == {4, 5}
    monkeypatch.setattr(sources, "assign_folds", lambda *_: pytest.fail("dealt again"))
    for more in (["dry_run=true"], []):
        assert (
            "3 reused, 3 to" in project.run("-m", "!cv.strategy", "seed=5", "threshold=scut,lca", *more).out
        )


def test_a_folds_file_that_holds_other_folds_is_not_believed(project):
    project.run()
    (path,) = Path("out/folds").iterdir()
    pd.read_parquet(path)[::-1].to_parquet(path, index=False)
    assert "3 reused, 0 to compute" in project.run().out


def test_the_rows_of_a_sample_can_be_found_in_the_file(project):
    project.run("max_rows=30", "save_predictions=true")
    file, predictions, row = pd.read_csv("songs.csv"), project.table("predictions"), project.table().iloc[0]
    truth = predictions.pivot(index="source_row", columns="label", values="truth")
    assert len(truth) == 30 < truth.index.max()
    np.testing.assert_array_equal(truth, file.loc[truth.index, ["a", "b", "c"]])

    folds = pd.read_parquet(f"out/folds/{row.folds_hash}.parquet")
    sample = pd.read_parquet(f"out/samples/{row.data_hash}.parquet").join(folds).set_index("source_row")
    assert predictions.groupby("source_row")["fold"].first().to_dict() == sample["test_fold"].to_dict()
