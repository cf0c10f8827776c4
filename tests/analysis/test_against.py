"""A run set beside another folder's results, or the standard ones."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from reports import ONE, loss, report, table

from mlcbench import paths
from mlcbench.analysis import against
from mlcbench.analysis.results import stored_rows
from mlcbench.cli import main

pytestmark = pytest.mark.usefixtures("no_figures")
MINE = {"base": ["mine"], "correction": ["none"]}


def test_against_uses_only_equal_data_and_folds_and_names_the_rest(metrics, folder, capsys):
    mine = metrics(lambda rows: -0.1, base=["mine"], correction=["none"], datasets=10)
    mine.loc[mine["dataset"] == "d0", "data_hash"] = "capped"
    mine.loc[mine["dataset"] == "d1", "folds_hash"] = "shuffled"
    folder("theirs", metrics(loss, datasets=9))
    text = report(mine := folder("mine", mine), "--against", "theirs", *ONE)
    said = capsys.readouterr().out
    assert "It is in place 1 of 4" in text and "Your method, BR / mine, is in place 1 of 4" in said
    assert "share 7 of the 9 datasets of theirs" in said and "d9 (only in mine)" in said
    assert set(table(mine, "leaderboard")["n_datasets"]) == {7}
    reasons = [reason.split(",")[0].split(";")[0] for reason in table(mine, "not-shared")["Reason"]]
    assert reasons == ["the data differs", "the folds differ", "only in mine"]


def test_a_result_in_both_folders_counts_once_and_a_namesake_is_told_apart(metrics, folder):
    theirs = folder("theirs", metrics(loss))
    rows = pd.read_parquet(theirs / "metrics")
    rows.loc[rows["correction"] == "scm", "key"] = "other code"
    rows.to_parquet(theirs / "metrics/0.parquet")
    report(mine := folder("mine", metrics(loss)), "--against", "theirs", *ONE)
    titles = {"BR / J48", "BR / J48 / BMC", "BR / J48 / SCM", "BR / J48 / SCM [from theirs]"}
    assert sorted(table(mine, "leaderboard")["title"]) == sorted(titles)


def test_against_refuses_what_cannot_be_paired(metrics, folder, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(paths, "LEADERBOARDS_DIR", tmp_path / "packaged")
    folder("mine", metrics(base=["mine"]))
    folder("other", metrics(variant=[{"zero_division": 0}]))
    for name, message in {
        "other": "another zero_division: mulan in mine, 0 in other",
        "standard": "no standard results",
        "large": "no large results",
        "x": "no such",
    }.items():
        assert main(["report", "mine", "--against", name]) == 2
        assert message in capsys.readouterr().err
    folder("packaged/standard", metrics())
    assert "of 6" in report(tmp_path / "mine", "--against", "standard", *ONE)


def joined(folder, mine, theirs):
    return join(folder("mine", mine), folder("theirs", theirs))


def join(mine, theirs):
    return against.join_folders(mine, stored_rows(mine), theirs)


def test_a_method_with_nothing_to_pair_is_named_with_the_reason(metrics, folder):
    others = [
        metrics(base=["seeded"], correction=["none"], seed=[1]),
        metrics(**MINE, variant=[{"zero_division": 0}]),
    ]
    found = joined(folder, pd.concat([metrics(**MINE), *others], ignore_index=True), metrics())
    said = " ".join(found.notes)
    assert len(found.own) == 1 and "BR / seeded (the seeds differ: 1 in mine, 0 in theirs)" in said
    assert "BR / mine [zero_division=0] (the criteria were computed with another zero_division" in said
    assert set(found.unused["Reason"]) == {"Used in part, as both have only seed=0 and zero_division=mulan"}


def test_another_release_is_refused_or_named(metrics, format_2, folder, capsys):
    def made_by(rows, protocol, scut):
        return format_2(rows).assign(parts=json.dumps({"version/protocol": protocol, "version/scut": scut}))

    theirs = folder("theirs", made_by(metrics(), "1", "1"))
    folder("later", made_by(metrics(**MINE), "2", "1"))
    assert main(["report", "later", "--against", "theirs"]) == 2
    assert "another release of mlcbench" in capsys.readouterr().err
    [note] = join(folder("mine", made_by(metrics(**MINE), "1", "2")), theirs).notes
    assert "different versions of scut" in note


def test_an_own_criterion_counts_only_if_both_computed_it_with_one_code(metrics, format_2, folder, capsys):
    def scored(rows, **marks):
        parts = json.dumps({f"criterion/{name}": mark for name, mark in marks.items()})
        return format_2(rows).assign(parts=parts, **dict.fromkeys(marks, 0.5))

    mine = scored(metrics(**MINE), same="a", edited="b", only_mine="c")
    found = joined(folder, mine, scored(metrics(), same="a", edited="other"))
    assert {"same", "edited", "only_mine"} & set(found.results) == {"same"}
    assert main(["report", "mine", "--against", "theirs", "--headline", "only_mine"]) == 2
    assert "only_mine (theirs has no values)" in capsys.readouterr().err


def test_a_criterion_that_is_newer_than_the_other_folder_is_named(metrics, upgraded, format_2, folder):
    found = joined(folder, upgraded(metrics(**MINE)).assign(brier_loss=0.1), format_2(metrics()))
    assert "Left out: brier_loss (theirs has no values)." in found.notes


def test_one_key_with_other_numbers_is_two_methods(metrics, folder):
    found = joined(folder, metrics(lambda rows: 0.01, correction=["scm"]), metrics())
    assert found.results["method"].nunique() == 4


def test_a_result_of_format_1_takes_the_criteria_and_times_of_its_equal(metrics, format_2, folder):
    found = joined(folder, metrics(), format_2(metrics()).assign(coverage=2.0, alone_seconds=7.0))
    assert found.results[["coverage", "alone_seconds"]].to_numpy().tolist() == [[2, 7]] * 48


def test_a_trial_on_few_datasets_costs_the_others_no_test(metrics, folder):
    trial = metrics(base=["trial"], correction=["none"], datasets=2)
    folder("theirs", metrics(loss))
    mine = folder("mine", pd.concat([metrics(**MINE), trial], ignore_index=True))
    assert "BR / trial has 2 datasets" in report(mine, "--against", "theirs", *ONE)
    assert set(table(mine, "tests-all-methods")["n_datasets"]) == {8}


def test_methods_with_no_dataset_in_common_do_not_stop_the_ranking(metrics, folder):
    rows = pd.concat([metrics(loss), metrics(**MINE, datasets=["other"])], ignore_index=True)
    folder("theirs", rows)
    assert "is the best of 3" in report(folder("mine", rows), "--against", "theirs", *ONE)


def test_of_many_methods_the_page_shows_the_pairs_of_the_users(metrics, folder):
    folder("theirs", metrics(loss, base=["j48", "nb", "knn", "svm"]))
    text = report(folder("mine", metrics(**MINE)), "--against", "theirs", *ONE)
    assert "p-values of each method against BR / mine." in text


def test_the_console_says_that_times_of_format_1_cover_more(metrics, format_2, folder, capsys):
    folder("theirs", metrics(datasets=1))
    mine = format_2(metrics(**MINE, datasets=1)).assign(alone_seconds=7.0, predict_seconds=1.0)
    report(folder("mine", mine), "--against", "theirs", *ONE)
    assert "in older results, fitting includes compiling" in capsys.readouterr().out


def test_a_folder_that_cannot_be_ranked_is_told_a_command_that_mends_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    method = ["dataset=flare", "base=prior", "threshold=fixed", "backend=inline"]
    assert main(["run", *method, "zero_division=mulan", "cv.folds=2", "output=my run"]) == 0
    assert main(["report", "my run", "--against", "standard"]) == 2
    command = shlex.split(capsys.readouterr().err.splitlines()[-1])
    assert command == ["mlcbench", "run", *method, "experiment=standard", "output=my run"]
    assert main(command[1:]) == 0
    assert "of 34" in report(Path("my run"), "--against", "standard", *ONE)
