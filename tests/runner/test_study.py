"""Whole runs in one process: what is stored, reused, recomputed and superseded."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench.metrics import CRITERIA, criteria
from mlcbench.versions import VERSIONS

BOTH = ("-m", "threshold=scut,fixed")


def counts(ended):
    """The numbers of results reused and computed."""
    words = ended.out.split("fold): ")[1].split()
    return int(words[0]), int(words[2])


def test_a_run_stores_one_row_per_fold_and_prints_their_mean(project):
    ended = project.run(*BOTH)
    table = project.table()
    assert list(table["fold"]) == [0, 1, 2] * 2
    assert list(table["n_test"]) == [21, 20, 20] * 2
    assert set(table["dataset"]) == {"songs"}
    assert set(table["method"]) == {f"br/sklearn/none/{t} [estimator=probe.Probe]" for t in ("scut", "fixed")}
    assert table[list(CRITERIA)].notna().all(axis=None)
    losses = table.loc[table["threshold"] == "scut", "hamming_loss"]
    assert f"{losses.mean():.3f}±{losses.std():.3f}" in ended.out
    assert "Probe" in ended.out
    assert set(os.listdir()) - {"__pycache__"} == {"songs.csv", "probe.py", "fits", "out"}
    assert {path.suffix for path in (project.home / "out").rglob("*")} == {"", ".parquet", ".json"}


def test_what_cannot_change_a_number_recomputes_nothing(project):
    project.run(*BOTH)
    before = project.table()
    shutil.move("out", "elsewhere")
    project.write_data("moved/songs.csv")
    ended = project.run(
        *BOTH, "output=elsewhere", "n_jobs=7", "dataset.path=moved/songs.csv", "cache.size_gb=0"
    )
    assert counts(ended) == (6, 0)
    assert_frame_equal(project.table(output="elsewhere"), before)


def test_a_result_does_not_depend_on_its_company_or_the_cache(project):
    project.run("-m", "correction=none,scm", "threshold=scut,fixed", "seed=0,1", "cache.size_gb=0")
    for correction, threshold in [("none", "fixed"), ("scm", "scut"), ("none", "scut"), ("scm", "fixed")]:
        project.run("-m", f"correction={correction}", f"threshold={threshold}", "seed=1,0", "output=apart")
    assert_frame_equal(project.numbers("apart"), project.numbers())
    assert project.table().groupby("seed")["folds_hash"].first().is_unique


def test_editing_one_value_recomputes_that_dataset_alone(project):
    project.write_data("other.csv", seed=1)
    project.run(*BOTH, "dataset.path=songs.csv,other.csv")
    before = project.table()
    songs = pd.read_csv("songs.csv")
    songs.loc[5, "x"] += 0.001
    songs.to_csv("songs.csv", index=False)
    ended = project.run("-m", "dataset.path=songs.csv,other.csv")
    assert counts(ended) == (3, 3)
    after = project.table()
    assert_frame_equal(after[after["dataset"] == "other"], before[before["dataset"] == "other"])
    # `fixed` was not in the command, and goes all the same.
    assert set(after.loc[after["dataset"] == "songs", "threshold"]) == {"scut"}
    old = before[before["dataset"] == "songs"].reset_index(drop=True)
    assert_frame_equal(project.table("superseded/metrics"), old)


def test_undoing_an_edit_brings_the_rows_back(project):
    project.run(*BOTH, "save_predictions=true")
    before, predictions = project.table(), project.table("predictions")
    assert "max_rows keeps 30 of its 61 rows" in project.run("max_rows=30").out
    assert set(project.table()["match"]) == {"capped"}
    assert counts(project.run(*BOTH, "save_predictions=true")) == (6, 0)
    assert_frame_equal(project.table(), before)
    assert_frame_equal(project.table("predictions"), predictions)


def test_changed_folds_supersede_every_method_and_seed(project):
    project.run(*BOTH, "seed=0,1")
    assert counts(project.run("cv.folds=2")) == (0, 2)
    assert list(project.table()["n_folds"]) == [2, 2]
    assert len(project.table("superseded/metrics")) == 12
    assert "2 done, 0 failed, 0 pending" in project.cli("status", "out").out


def test_an_override_adds_a_method_and_an_edited_file_replaces_one(project):
    choice = project.home / "conf" / "threshold" / "low.yaml"
    choice.parent.mkdir(parents=True)
    choice.write_text("name: fixed\nvalue: 0.3\n")
    line = ("-m", "threshold=scut,low", "--config-dir", "conf")
    project.run(*line, "seed=0,1")
    choice.write_text("name: fixed\nvalue: 0.2\n")
    assert counts(project.run(*line)) == (3, 3)
    assert set(project.table("superseded/metrics")["threshold"]) == {"low"}
    assert len(project.table("superseded/metrics")) == 6  # with those of seed 1
    assert counts(project.run(*line, "threshold.value=0.2,0.4")) == (6, 3)
    assert project.table()["method"].nunique() == 3


@pytest.mark.parametrize("edited", ["probe.py", "helper.py"])
def test_editing_a_classifiers_code_recomputes_it(project, edited):
    (project.home / "helper.py").write_text("SMOOTHING = 1\n")
    with open("probe.py", "a") as file:
        file.write("\n\ndef smoothing():\n    import helper\n")
    project.run(*BOTH)
    project.run("base.estimator._target_=sklearn.naive_bayes.GaussianNB")
    fits = len(project.pids())
    with open(edited, "a") as file:
        file.write("EDITED = True\n")
    assert counts(project.run()) == (0, 3)
    assert len(project.pids()) == 2 * fits  # none from the cache
    assert len(project.table("superseded/metrics")) == len(project.table()) == 6


def test_a_new_version_of_the_protocol_supersedes_everything(project, monkeypatch):
    project.run(*BOTH)
    monkeypatch.setitem(VERSIONS, "protocol", VERSIONS["protocol"] + 1)
    assert counts(project.run()) == (0, 3)
    assert len(project.table("superseded/metrics")) == 6


def test_a_new_version_of_one_learner_supersedes_only_its_rows(project, monkeypatch):
    project.run("-m", "base=j48,nb", "!base.estimator._target_")
    monkeypatch.setitem(VERSIONS, "c45", VERSIONS["c45"] + 1)
    assert counts(project.run("base=nb", "!base.estimator._target_")) == (3, 0)
    assert set(project.table("superseded/metrics")["base"]) == {"j48"}


def test_a_users_code_that_imports_mlcbench_follows_every_part(project, monkeypatch):
    (project.home / "wrap.py").write_text("import mlcbench\ndef tree(): return mlcbench.C45Classifier()\n")
    line = ("-m", "base.estimator._target_=wrap.tree,probe.Probe")
    project.run(*line)
    monkeypatch.setitem(VERSIONS, "c45", VERSIONS["c45"] + 1)
    assert counts(project.run(*line)) == (3, 3)


def test_two_files_of_one_name_stay_two_datasets(project):
    project.write_data("new/songs.csv", seed=1)
    project.run()
    assert "is called 'songs (2)'" in project.run("dataset.path=new/songs.csv").out
    assert counts(project.run("-m", "dataset.path=new/songs.csv,songs.csv")) == (6, 0)
    project.write_data("new/songs.csv", seed=2)
    project.run("dataset.path=new/songs.csv")
    assert list(project.table()["dataset"]) == ["songs"] * 3 + ["songs (2)"] * 3
    assert set(project.table("superseded/metrics")["dataset"]) == {"songs (2)"}


def test_two_choices_that_read_one_file_stay_two_datasets(project):
    (project.home / "conf" / "dataset").mkdir(parents=True)
    for name in ("ab", "bc"):
        text = f"defaults: [file, _self_]\npath: songs.csv\nlabels: {list(name)}\n"
        (project.home / "conf" / "dataset" / f"{name}.yaml").write_text(text)
    project.run("-m", "dataset=ab,bc", "-cd", "conf", "!dataset.path", "!dataset.labels")
    assert list(project.table()["dataset"]) == ["songs"] * 3 + ["songs (2)"] * 3


def test_saved_predictions_follow_a_renamed_label(project):
    project.run("save_predictions=true", "dataset.labels=-3")
    pd.read_csv("songs.csv").rename(columns={"c": "d"}).to_csv("songs.csv", index=False)
    project.run("save_predictions=true", "dataset.labels=-3")
    assert set(project.table("predictions")["label"]) == {"a", "b", "d"}


def test_a_test_file_is_the_test_set(project):
    project.write_data("held_out.csv", seed=1)
    project.run("dataset.test_path=held_out.csv", "!cv.strategy", "!cv.folds", "save_predictions=true")
    assert project.table()[["n_folds", "n_train", "n_test"]].to_numpy().tolist() == [[1, 61, 61]]
    truth = project.table("predictions")["truth"].to_numpy().reshape(61, 3)
    np.testing.assert_array_equal(truth, pd.read_csv("held_out.csv")[["a", "b", "c"]])
    assert "no train/test split" in project.run("cv.strategy=split", code=2).err


def test_predictions_are_added_to_finished_folds(project):
    project.run()
    before = project.table()
    assert counts(project.run("save_predictions=true")) == (0, 3)
    assert counts(project.run("save_predictions=true", "save_diagnostics=true")) == (0, 3)
    assert counts(project.run("save_predictions=true", "save_diagnostics=true")) == (3, 0)
    assert_frame_equal(project.table(), before)
    assert len(project.table("label_counts")) == 3 * 3
    predictions = project.table("predictions")
    assert len(predictions) == 61 * 3
    test_fold = pd.read_parquet(f"out/folds/{before['folds_hash'][0]}.parquet")["test_fold"]
    np.testing.assert_array_equal(test_fold[predictions["row"]], predictions["fold"])
    for fold, rows in predictions.groupby("fold"):
        values = criteria(*(rows[name].to_numpy().reshape(-1, 3) for name in ("truth", "predicted")))
        assert values == before.loc[fold, list(CRITERIA)].to_dict()


def test_provenance(project):
    project.run("seed=5", "correction=bmc")
    row = project.table().iloc[0]
    record = json.loads((project.home / "out" / "provenance" / f"{row['run_id']}.json").read_text())
    assert "seed=5" in record["command"]
    assert record["packages"]["numpy"] == np.__version__
    assert record["methods"][row["method"]]["correction"]["method"]["variant"] == "code"
    assert record["datasets"]["songs"]["data_hash"] == row["data_hash"]
    assert record["datasets"]["songs"]["folds_hash_by_seed"] == {"5": row["folds_hash"]}
    assert record["machine"]["cores"] >= 1


def test_a_dry_run_lists_the_work_and_writes_nothing(project):
    assert counts(project.run(*BOTH, "dry_run=true")) == (0, 6)
    assert not (project.home / "out").exists()
    assert not project.pids()
    project.run()
    files = {path: path.stat().st_mtime_ns for path in (project.home / "out").rglob("*")}
    assert counts(project.run(*BOTH, "dry_run=true")) == (3, 3)
    assert "3 stored results would be superseded" in project.run("cv.folds=2", "dry_run=true").out
    assert files == {path: path.stat().st_mtime_ns for path in (project.home / "out").rglob("*")}


def test_the_cheapest_dataset_comes_first(project):
    out = project.cli("run", "-m", "dataset=yeast,flare", "base=svm,j48", "cv.folds=2", "dry_run=true").out
    order = [line.split()[:3:2] for line in out.splitlines() if line.startswith(("yeast ", "flare "))]
    assert order == [["flare", "j48"], ["flare", "svm"], ["yeast", "j48"], ["yeast", "svm"]]


def test_an_experiment_skips_a_dataset_that_nobody_has(project):
    experiment = project.home / "conf" / "experiment" / "mine.yaml"
    experiment.parent.mkdir(parents=True)
    experiment.write_text("# @package _global_\ngrids: [{dataset: [flare, pyrococcus_furiosus]}]\n")
    line = ("experiment=mine", "-cd", "conf", "max_rows=60", "!dataset.path", "!dataset.labels")
    assert "Skipped pyrococcus_furiosus" in project.run(*line, "!dataset").out
    assert list(project.table("skipped")["dataset"]) == ["pyrococcus_furiosus"]
    assert "Skipped pyrococcus_furiosus" in project.cli("status", "out").out
    assert "pyrococcus_furiosus" in project.run(*line, "dataset=pyrococcus_furiosus", code=2).err


def test_a_senseless_method_is_refused_before_any_work(project):
    ended = project.run("-m", "transformation=br,native", "base=j48", "!base.estimator._target_", code=2)
    assert ended.err.count("\n") == 1
    assert not (project.home / "out").exists()


def test_a_run_with_nothing_to_compute_imports_no_learner(project):
    line = ("-m", "!base.estimator._target_", "base=j48,logistic,linear_svm,sklearn", "!cv.strategy")
    project.run(*line)
    script = "import sys; from mlcbench.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *project.arguments(*line)], capture_output=True, text=True
    )
    assert "12 reused, 0 to compute" in done.stdout
    assert {"sklearn", "numba", "joblib", "matplotlib"}.isdisjoint(done.stdout.splitlines()[-1].split())


def test_no_row_is_reused_from_the_release_in_which_huge_values_overflowed(project, monkeypatch):
    pd.read_csv("songs.csv").assign(huge=1e308).to_csv("songs.csv", index=False)
    with monkeypatch.context() as released:
        released.setattr("mlcbench.results.legacy._OVERFLOWED", float("inf"))
        project.run()
    assert "0 reused, 3 to compute" in project.run().out


def test_a_fault_in_the_fits_that_only_a_correction_needs_spares_the_other_methods(project):
    project.trap("raise", 20)  # half of a training part: a validation fold
    project.run("-m", "correction=none,scm", code=1)
    assert project.table()["method"].str.contains("/none/").tolist() == [True] * 3


@pytest.mark.parametrize(("dataset", "hinted"), [("flare", True), ("file", False)])
def test_a_run_on_the_standard_datasets_leads_to_their_stored_baselines(project, dataset, hinted):
    line = ["!dataset.path", "!dataset.labels"] * hinted + ["!cv.folds", "!cv.strategy", "threshold=fixed"]
    out = project.run("experiment=standard", f"dataset={dataset}", *line).out
    assert ("Next: mlcbench report out --against standard" in out) == hinted


@pytest.mark.parametrize(
    ("target", "cause"), [("probe.Prob", "probe has no Prob"), ("prob.Probe", "install it")]
)
def test_a_mistyped_class_is_told_from_a_missing_module(project, target, cause):
    assert cause in project.run(f"base.estimator._target_={target}", code=2).err
