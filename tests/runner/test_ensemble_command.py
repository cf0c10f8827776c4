"""`mlcbench ensemble` and `Study.ensemble`."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import mlcbench
from mlcbench import paths
from mlcbench.analysis.criteria import BUILT_IN
from mlcbench.analysis.gain import measure_gain
from mlcbench.decisions.ensemble import fit_mix
from mlcbench.results.members import read_member
from mlcbench.results.scores import read_scores

FOLDS = "cv.strategy=shuffle", "cv.folds=3", "backend=inline"


class Column:
    """Knows what one feature tells."""

    def __init__(self, column):
        self.column = column

    def fit(self, X, Y):
        self.model = LinearRegression().fit(X[:, [self.column]], Y)

    def predict_proba(self, X):
        return self.model.predict(X[:, [self.column]]).clip(0, 1)


class Dice:
    def fit(self, X, Y):
        self.n_labels = Y.shape[1]

    def predict_proba(self, X):
        return np.random.default_rng(len(X)).random((len(X), self.n_labels))


def two_causes(n_rows=600):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 2))
    return X, (X.sum(axis=1, keepdims=True) + rng.normal(size=(n_rows, 3)) > [0, 0.5, 1]).astype(int)


def study(output, data, *overrides, **methods):
    return mlcbench.benchmark(methods, *FOLDS, *overrides, data=data, output=output)


def ensemble(project, *arguments, code=0):
    ended = project.cli("ensemble", *arguments)
    assert ended.code == code, ended.out + ended.err
    return ended.out + ended.err


def two_methods(project, *overrides):
    project.run(*overrides)
    project.run("base=logistic", "!base.estimator._target_", *overrides)


def test_a_method_that_knows_more_shows_a_gain_and_a_copy_or_dice_none(project):
    data = two_causes()
    study("best", data, First=Column(0))
    mine = study("mine", data, Second=Column(1), Copy=Column(0), Dice=Dice())
    second, copy, dice = (
        mine.ensemble("best", methods=[name], data=data, headline="brier_loss")
        for name in ("Second", "Copy", "Dice")
    )
    assert second.mean.low > 0.02 and "It is better" in repr(second)
    assert second.weights["Second"]["data"] == pytest.approx(0.5, abs=0.1)
    assert copy.mean == (0, 0, 0) and copy.weights.to_numpy().tolist() == [[1, 0]]
    assert dice.mean.low <= 0 <= dice.mean.high and dice.weights["Dice"]["data"] < 0.1
    assert all("No gain is shown" in gain.verdict for gain in (copy, dice))
    assert len(mine.metrics.query("origin == 'ensemble'")) == 3  # each took the place of the one before

    within = mine.ensemble(data=data, headline="brier_loss")
    assert within.mean.low > 0.02 and list(within.weights) == ["Copy", "Dice", "Second"]
    singles = mine.metrics.query("origin == 'run'").groupby("method")["brier_loss"].mean()
    assert within.datasets["baseline"]["data"] == pytest.approx(singles.min(), abs=0.015)
    assert "Study(...).ensemble(data=" in ensemble(project, "mine", code=2)


@pytest.mark.parametrize("group_size", [1, 4])
def test_noise_stays_at_chance(project, group_size):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(400, 4)).repeat(group_size, axis=0), columns=list("pqrs"))
    X += rng.normal(scale=0.01, size=X.shape)
    Y = (rng.random((400, 5)) < 0.5).repeat(group_size, axis=0)
    groups = []
    if group_size > 1:
        X["group"], groups = np.arange(len(X)) // group_size, ["dataset.groups=group"]
    methods = {"Near": KNeighborsClassifier(1), "Tree": DecisionTreeClassifier(), "Dice": Dice()}
    noise = study("out", (X, Y), *groups, **methods)
    gain = noise.ensemble(data=(X, Y), headline="brier_loss")
    mixed = noise.metrics.query("origin == 'ensemble'")
    assert mixed["ranking_loss"].mean() == pytest.approx(0.5, abs=0.05)
    assert mixed["brier_loss"].mean() == pytest.approx(0.25, abs=0.005)
    assert not gain.mean.low > 0


def test_it_mixes_what_each_method_chose_with_no_fit(project):
    project.run("correction=scm")
    project.run("base=logistic", "!base.estimator._target_", "tuning=grid")
    n_fits, members = len(project.pids()), project.table()
    said = ensemble(project, "out", "--headline", "brier_loss", "threshold=matched")
    assert len(project.pids()) == n_fits and members["chosen"].nunique() + members["beta"].nunique() > 2
    mixed, Y = project.table().query("origin == 'ensemble'"), pd.read_csv("songs.csv")[list("abc")].to_numpy()
    for row in mixed.itertuples():
        inner, test = [], []
        for member in members[members["fold"] == row.fold].itertuples():
            scores, train_rows, test_rows, _ = read_scores(Path("out"), member.scores_key)
            ((option, _, _),) = scores.selected.values()
            inner.append(scores.out_of_fold[option].scores)
            test.append(scores.test[option].answer.scores)
        mix = fit_mix(inner, Y[train_rows])
        assert row.brier_loss == pytest.approx(np.mean((mix.probabilities(test) - Y[test_rows]) ** 2))
        assert list(json.loads(row.chosen).values()) == pytest.approx(mix.weights, abs=1e-4)
    assert set(mixed["threshold"]) == {"matched"} and len(mixed) == 3
    assert re.search(rf"songs .* 0\.\d\d, .* {mixed['brier_loss'].mean():.4f} .* to ", said)


def test_a_folds_test_labels_move_neither_its_weights_nor_its_decisions(project):
    found = []
    for output in ("out", "flipped"):
        two_methods(project, f"output={output}")
        ensemble(project, output, "save_predictions=true")
        weights = project.table(output=output).query("origin == 'ensemble' and fold == 0")["chosen"].item()
        found.append((weights, project.table("predictions", output).query("fold == 0")))
        table, rows = pd.read_csv("songs.csv"), found[0][1]["row"].unique()
        table.loc[rows, list("abc")] = 1 - table.loc[rows, list("abc")]
        table.to_csv("songs.csv", index=False)
    (weights, first), (later_weights, flipped) = found
    assert weights == later_weights and first[["score", "predicted"]].equals(flipped[["score", "predicted"]])


def test_an_ensemble_lives_and_goes_with_its_members(project):
    two_methods(project, "zero_division=mulan")
    ensemble(project, "out")
    assert "3 reused, 0 to compute" in ensemble(project, "out")
    assert set(project.table()["zero_division"]) == {"mulan"} and set(project.table()["threshold"]) == {
        "scut"
    }
    project.run("zero_division=mulan")
    status = project.cli("status", "out").out
    assert "9 done, 0 failed, 0 pending" in status and "Ensemble mixes the stored scores of" in status
    assert "Ensemble" in set(mlcbench.Study("out").leaderboard()["method"])
    assert len(mlcbench.Study("out").leaderboard(where={"origin": ["run"]})) == 2

    probe = Path("probe.py").read_text()
    for text in (probe + "\nEDITED = True\n", probe):  # nor does it come back with the old code
        Path("probe.py").write_text(text)
        project.run("zero_division=mulan")
        assert "6 done, 0 failed, 0 pending" in project.cli("status", "out").out
    assert "3 reused, 0 to compute" in ensemble(project, "out")


def test_a_member_whose_module_was_edited_is_not_mixed(project):
    two_methods(project)
    project.run("base=knn", "!base.estimator._target_", "output=other")
    Path("probe.py").write_text(Path("probe.py").read_text() + "EDITED = True\n")
    assert "probe.Probe] no longer hold" in ensemble(project, "out", code=2)
    assert "[from out] no longer hold" in ensemble(project, "other", "--with", "out", code=2)


def test_what_cannot_be_mixed_is_named_and_nothing_changes(project, monkeypatch):
    project.run()
    assert "is the only method" in ensemble(project, "out", code=2)
    project.run("base=knn", "!base.estimator._target_", "threshold=fixed")
    assert "br/knn/none/fixed is left out" in ensemble(project, "out", code=2)
    project.run("base=logistic", "!base.estimator._target_")
    project.run("seed=1", "output=shifted")
    project.cli("compact", "shifted", "bare")
    project.cli("compact", "shifted", "shipped/large")
    monkeypatch.setattr(paths, "LEADERBOARDS_DIR", Path("shipped"))
    before = project.table()
    refusals = {
        "experiment=large transformation=auto output=DIR": ["--with", "large"],
        "Give it a new output": ["--with", "bare"],
        "bare holds no scores": ["--with", "bare"],
        "no scores on the same data and folds": ["--with", "shifted"],
        "--with nowhere: there is no such folder": ["--with", "nowhere"],
        "names out itself": ["--with", "out"],
        "has no method 'Ours'": ["--method", "Ours"],
        "has another method called": ["--name", "br/logistic/none/scut"],
        "has the data and folds of its members": ["cv.folds=5"],
        "headline": ["--headline", "f1"],
    }
    for message, arguments in refusals.items():
        assert message in ensemble(project, "out", *arguments, code=2)
    shutil.move("songs.csv", "moved.csv")
    assert "relative to the folder in which it was run" in ensemble(project, "out", code=2)
    project.write_data("songs.csv", seed=1)
    assert "no longer those of the stored results" in ensemble(project, "out", code=2)
    shutil.move("moved.csv", "songs.csv")
    with monkeypatch.context() as patched:
        patched.setitem(mlcbench.versions.VERSIONS, "logistic", 99)
        assert "br/logistic/none/scut no longer hold" in ensemble(project, "out", code=2)
    assert project.table().equals(before)
    assert "Warning: br/knn/none/fixed is left out" in ensemble(project, "out")


def test_a_member_that_may_go_uncorrected_takes_part_with_the_beta_that_it_chose(project):
    project.run("correction=scm_adaptive")
    row = project.table().iloc[0].to_dict()
    for option in read_scores(Path("out"), row["scores_key"]).scores.test:
        member = read_member(Path("out"), row | {"beta": option.beta or np.nan})
        assert member.test is member.scores.test[option]


def test_it_takes_the_threshold_settings_that_its_members_share(project):
    two_methods(project, "threshold.objective=macro")
    for overrides, objective in [
        ((), "macro"),
        (["threshold.objective=example"], "example"),
        (["threshold=lca"], None),
    ]:
        ensemble(project, "out", *overrides)
        variant = project.table().query("origin == 'ensemble'")["variant"].iloc[0]
        assert json.loads(variant).get("threshold.objective") == objective


def test_two_names_for_the_same_data_count_once(project):
    two_methods(project, "-m", "dataset.name=songs,again")
    assert "over 1 dataset " in ensemble(project, "out")


def test_several_seeds_of_one_split_give_no_interval():
    gain = gain_of(np.array([[0.02, 0.021, 0.022]]), is_one_split=True)
    assert gain.mean.estimate == pytest.approx(0.021) and "gives no interval" in gain.verdict


def gain_of(gains, sources=None, is_one_split=False):
    """From a (datasets, folds) array."""
    n_datasets, n_folds = gains.shape
    folds = pd.DataFrame({"dataset": np.arange(n_datasets).repeat(n_folds), "baseline": 0.5 + gains.ravel()})
    folds["source"] = folds["dataset"] if sources is None else np.repeat(sources, n_folds)
    folds = folds.assign(
        ensemble=0.5, n_train=80, n_test=20, folds_hash="", fold=0 if is_one_split else folds.index
    )
    return measure_gain(folds, pd.DataFrame({"A": np.ones(len(folds))}), ["A"], BUILT_IN[0], "B")


def test_the_intervals():
    gains = np.random.default_rng(0).normal(0.02, 0.01, size=(6, 5))
    many = gain_of(gains)
    assert many.mean[1:] == pytest.approx(stats.ttest_1samp(gains.mean(axis=1), 0).confidence_interval())
    corrected = stats.t.interval(0.95, 4, gains[0].mean(), gains[0].std(ddof=1) * np.sqrt(1 / 5 + 1 / 4))
    assert many.datasets.loc[0, ["low", "high"]].tolist() == pytest.approx(corrected)
    assert gain_of(gains[:1]).mean[1:] == pytest.approx(corrected)
    assert gain_of(gains[[0] * 6], sources=[0] * 6).mean[1:] == pytest.approx(corrected)
    # The mean of two datasets has half the error of their difference. The correction widens it by 1.5.
    low, high = stats.ttest_ind(gains[0], -gains[1], equal_var=False).confidence_interval()
    two = gain_of(gains[:2]).mean
    assert (two.estimate, two.high - two.low) == pytest.approx((gains[:2].mean(), 1.5 * (high - low) / 2))
    assert "It is worse" in gain_of(-gains).verdict and "gives no interval" in gain_of(gains[:2, :1]).verdict
