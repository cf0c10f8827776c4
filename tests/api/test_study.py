"""`Study` gives what the commands give, and a method goes by the name that its user gave it."""

import html
import logging
import shutil
import warnings

import numpy as np
import pandas as pd
import pytest
from reports import ONE, protocol, report, table

from mlcbench import Study, benchmark
from mlcbench.analysis.page import writer
from mlcbench.cli import main
from mlcbench.errors import InputError, RunFailed

SMALL = ["dataset=flare", "max_rows=60", "cv.folds=2", "backend=inline"]
ODD = "Ours [a=1], v2 / <b>&"


class Columns:
    """Scores the labels by some features. A list is not among an object's recorded arguments."""

    def __init__(self, columns, weight=1.0):
        self.columns, self.weight = columns, weight

    def fit(self, X, Y):
        if self.weight < 0:
            raise ValueError("a negative weight")
        if self.weight > 1:
            warnings.warn("a <heavy> weight", stacklevel=1)
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.exp(-self.weight * X[:, self.columns]))


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr(writer, "render", lambda draw: {"svg": b'<svg width="1pt" height="1pt"/>'})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    methods = {ODD: Columns([0, 1, 2]), "Twin": Columns([3, 4, 5]), "Tree": "base=j48"}
    return benchmark(methods, *SMALL, "save_diagnostics=true", output=tmp_path_factory.mktemp("study"))


def test_the_leaderboard_is_that_of_the_command_and_prints_nothing(study, capsys, caplog):
    with caplog.at_level(logging.INFO, "mlcbench"):
        board = study.leaderboard(headline="hamming_loss", criteria="hamming_loss")
    assert capsys.readouterr() == ("", "") and "on Hamming loss" in caplog.text
    means = study.metrics.groupby("method")["hamming_loss"].mean()
    assert board.set_index("method")["mean"].to_dict() == pytest.approx(means.to_dict())
    assert list(board["method"]) == list(board["title"]) and board["mean"].is_monotonic_increasing
    report(study.path, "--criteria", "hamming_loss")
    pd.testing.assert_frame_equal(table(study.path, "leaderboard"), board, check_dtype=False)


def test_every_table_has_the_labels_and_the_protocol_says_what_they_are(study):
    assert study.report(criteria="micro_f1_loss") == study.path / "report/index.html"
    for name, column in (("criteria", "title"), ("leaderboard", "title")):
        assert set(table(study.path, name)[column]) == {ODD, "Twin", "Tree"}
    assert "Ours {[}a=1{]}, v2 / $<$b$>$\\&" in (study.path / "report/tables/leaderboard.tex").read_text()
    text = protocol(study.path)
    assert (
        f"{ODD} stands for Native / Columns / S-Cut." in text and "Tree stands for BR / J48 / S-Cut." in text
    )
    assert "Columns was given as a Python object" in text and "weight=1.0" in text
    page = (study.path / "report/index.html").read_text(encoding="utf-8")
    assert "fingerprint" not in page and "sklearn [" not in page and ODD not in page


def test_the_options_take_a_label_whole(study, capsys):
    flags = ["--where", f"method={ODD}", "--where", "method=Twin", "--rename", f"{ODD}=x=1"]
    report(study.path, *ONE, *flags, "--baseline", ODD)
    assert "The baseline, x=1," in capsys.readouterr().out
    assert set(table(study.path, "leaderboard")["title"]) == {"x=1", "Twin"}
    assert set(study.leaderboard(where={"base": "sklearn", "seed": 0})["method"]) == {ODD, "Twin"}
    report(study.path, *ONE, "--compare", "base")
    assert set(table(study.path, "means-native")["title"]) == {ODD, "Twin"}


def test_against_keeps_objects_of_one_class_apart(study, tmp_path):
    methods = {"Twin": Columns([6, 7, 8]), "New": Columns([1, 2, 3]), "Tree": "base=j48"}
    mine = benchmark(methods, *SMALL, output=tmp_path / "mine")
    board = mine.leaderboard(against=study.path).set_index("title")["mean"]
    assert set(board.index) == {ODD, "Twin", f"Twin [from {study.path.name}]", "New", "Tree"}
    for found, title in ((mine, "Twin"), (study, f"Twin [from {study.path.name}]")):
        assert board[title] == pytest.approx(found.metrics.query("method == 'Twin'")["micro_f1_loss"].mean())
    mine.report(study.path, criteria="micro_f1_loss")
    assert "not recorded" not in protocol(mine.path)


def test_a_method_is_ranked_against_the_standard_in_every_criterion(tmp_path, capsys):
    arguments = ["experiment=standard", "dataset=flare", "backend=inline"]
    mine = benchmark({"Ours": Columns([0, 1, 2])}, *arguments, output=tmp_path)
    board = mine.leaderboard(against="standard")
    assert len(board) > 10 and list(board["method"]).count("Ours") == 1
    report(tmp_path, "--against", "standard", *ONE)
    assert "has no values" not in capsys.readouterr().out
    newest = mine.leaderboard(against="standard", headline="p_at_3_loss", as_scores=True)
    assert len(newest) == len(board) and set(newest["criterion"]) == {"p_at_3"}


def test_named_methods_with_two_rules_for_zero_are_ranked_apart(tmp_path):
    methods = {"A": "zero_division=mulan", "B": "threshold=fixed"}
    board = benchmark(methods, *SMALL, output=tmp_path).leaderboard(compare="threshold")
    assert board[["zero_division", "method", "place"]].to_numpy().tolist() == [
        ["mulan", "A", 1],
        ["skip", "B", 1],
    ]


def test_failures_and_warnings_reach_the_status_and_the_report(tmp_path, capsys):
    methods = {"Bad [1/2]": Columns([0, 1, 2], -1.0), "Loud": Columns([0, 1, 2], 2.0)}
    methods["Tuned"] = "base=linear_svm tuning=grid +base.search={C:[-1,1]}"
    with pytest.warns(UserWarning), pytest.raises(RunFailed):
        benchmark(methods, *SMALL, output=tmp_path)
    study = Study(tmp_path)
    status = study.status()
    assert status.counts.to_numpy().tolist() == [["flare", 4, 2, 0]]
    assert study.leaderboard().iloc[-1][["title", "failed_folds"]].tolist() == ["Bad [1/2]", 2]
    assert main(["status", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "Fits gave warnings or skipped candidates in 4 fold results" in report(tmp_path, *ONE)
    for text in (repr(status), printed, protocol(tmp_path)):
        assert "In 2 fold results of Loud on flare, a fit warned" in text and "a <heavy> weight" in text
        assert "In 2 fold results of Tuned on flare, tuning skips base.C=-1" in text
    assert set(table(tmp_path, "warnings")["Methods"]) == {"Loud", "Tuned"}


def test_a_ranking_that_lacks_folds_warns(study, tmp_path):
    copy = shutil.copytree(study.path, tmp_path / "copy", ignore=shutil.ignore_patterns("metrics"))
    (copy / "metrics").mkdir()
    study.metrics.query("method != 'Twin' or fold == 0").to_parquet(copy / "metrics/0.parquet", index=False)
    with pytest.warns(UserWarning, match="which cuts flare"):
        Study(copy).leaderboard()


def test_a_notebook_shows_the_leaderboard_with_names_as_text(study):
    shown = study._repr_html_()
    assert f"<td>{html.escape(ODD)}</td>" in shown and "<b>" not in shown
    assert repr(study) == f"Study({str(study.path)!r})"


def test_errors_are_exceptions(study, tmp_path):
    with pytest.raises(InputError, match="no metrics/ folder"):
        Study(tmp_path / "absent")
    with pytest.raises(InputError, match="no criterion 'f9'"):
        study.leaderboard(headline="f9")
    with pytest.raises(TypeError, match="basline"):
        study.report(basline="Twin")
    planned = benchmark({"Tree": "base=j48"}, *SMALL, "dry_run=true", output=tmp_path / "new")
    assert planned.metrics.empty and "does not exist" in planned._repr_html_()
