"""Default settings give the right scores and criteria, through the command."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC

from mlcbench import RuleCorrectedClassifier
from mlcbench.analysis.results import load_results
from mlcbench.metrics import TABLE, criteria

RANKING = [name for name, criterion in TABLE.items() if criterion.reads_scores and name != "brier_loss"]
MARGINS = """
from sklearn.linear_model import Ridge


class LargeMargins:
    def __init__(self, scale=1000):
        self.scale = scale

    def fit(self, X, Y):
        self.ridge = Ridge(100).fit(X, 2 * Y - 1)

    def decision_function(self, X):
        return self.scale * self.ridge.predict(X)


class Clipped(LargeMargins):
    def predict_proba(self, X):
        return self.decision_function(X).clip(0, 1)
"""


def folds(project):
    """The training and the test rows of each fold."""
    (path,) = project.home.glob("out/folds/*.parquet")
    fold_of = pd.read_parquet(path)["test_fold"].to_numpy()
    return [(fold_of != fold, fold_of == fold) for fold in range(3)]


def assert_ranked_by_margins(project, margins_of, scaler=StandardScaler):
    songs = pd.read_csv("songs.csv").to_numpy()
    X, Y = songs[:, :3], songs[:, 3:].astype(int)
    for (train, test), (_, row) in zip(folds(project), project.table().iterrows(), strict=True):
        scaled = scaler().fit(X[train]).transform(X)
        margins = margins_of(scaled[train], Y[train], scaled[test])
        expected = criteria(Y[test], margins > 0, margins, names=RANKING)
        assert row[RANKING].to_dict() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("transformation", ["native", "br"])
@pytest.mark.parametrize("scale", [1e-6, 1000, 1e30])
def test_margins_of_any_size_keep_their_order(project, transformation, scale):
    Path("wide.py").write_text(MARGINS)
    own = "base.estimator._target_=wide.LargeMargins", f"+base.estimator.scale={scale}"
    project.run(f"transformation={transformation}", "threshold=fixed", *own)
    assert_ranked_by_margins(project, lambda X, Y, test: Ridge(100).fit(X, 2 * Y - 1).predict(test))


def test_probabilities_that_are_clipped_are_ordered_by_their_margins(project):
    Path("wide.py").write_text(MARGINS)
    project.run("transformation=native", "threshold=fixed", "base.estimator._target_=wide.Clipped")
    assert_ranked_by_margins(project, lambda X, Y, test: Ridge(100).fit(X, 2 * Y - 1).predict(test))


def test_the_linear_svm_is_ranked_by_its_margins(project):
    project.run("base=linear_svm", "!base.estimator._target_", "base.estimator.C=100", "threshold=fixed")
    model = OneVsRestClassifier(LinearSVC(C=100))
    assert_ranked_by_margins(
        project, lambda X, Y, test: model.fit(X, Y).decision_function(test), MinMaxScaler
    )


def test_rules_over_margins_keep_their_order():
    X = np.random.default_rng(0).normal(size=(50, 2))
    model = RuleCorrectedClassifier(OneVsRestClassifier(LinearSVC())).fit(X, X > 0)
    scores, margins = model.predict_proba(X), model.estimator_.decision_function(X)
    assert (np.argsort(scores, axis=None) == np.argsort(margins, axis=None)).all() and margins.max() > 2


def test_terms_keep_their_tf_idf_weights(project):
    rng = np.random.default_rng(0)
    words = [f"word{k}" for k in range(40)]
    texts = np.array([" ".join(rng.choice(words, 5)) for _ in range(60)])
    Y = np.array([[word in text for word in ("word1", "word2")] for text in texts], int)
    pd.DataFrame({"text": texts, "a": Y[:, 0], "b": Y[:, 1]}).to_csv("songs.csv", index=False)
    run = "dataset.labels=[a,b]", "dataset.text=text", "base=logistic", "!base.estimator._target_"
    project.run("-m", *run, "threshold=fixed", "save_predictions=true", "scale_terms=false,true")

    (train, test), *_ = folds(project)
    weights = TfidfVectorizer().fit(texts[train]).transform(texts)
    model = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky", tol=1e-10))
    expected = model.fit(weights[train], Y[train]).predict_proba(weights[test]).ravel()
    scores = project.table("predictions").query("fold == 0").groupby("method")["score"]
    np.testing.assert_allclose(scores.get_group("br/logistic/none/fixed"), expected, atol=1e-6)
    assert not np.allclose(scores.get_group("br/logistic/none/fixed [scale_terms=true]"), expected, atol=0.05)
    assert project.cli("report", "out", "--where", "settings=default").code == 0
    assert "tf-idf weights of free text were not scaled" in Path("out/report/index.html").read_text("utf-8")


@pytest.fixture
def rare_label(project):
    songs = pd.read_csv("songs.csv")
    songs.assign(c=(songs.index == 0).astype(int)).to_csv("songs.csv", index=False)


def test_macro_means_leave_out_a_label_with_no_positive_test_row(project, rare_label):
    project.run("save_predictions=true", "save_diagnostics=true", "threshold=fixed")
    curves, n_absent = project.table("threshold_curves").query("threshold == 0.5"), 0
    for row in project.table().itertuples():
        saved = project.table("predictions").query("fold == @row.fold")
        truth, predicted = (saved[name].to_numpy().reshape(-1, 3) for name in ("truth", "predicted"))
        present = np.flatnonzero(truth.any(axis=0))
        n_absent += 3 - len(present)
        expected = f1_score(truth, predicted, labels=present, average="macro")
        assert 1 - row.macro_f1_loss == pytest.approx(expected) == curves["macro_f1"].iloc[row.fold]
        assert (row.method, row.variant) == (
            "br/sklearn/none/fixed [estimator=probe.Probe]",
            json.dumps({"base.estimator._target_": "probe.Probe"}),
        )
    assert n_absent == 2


def test_results_of_two_rules_are_never_taken_for_each_other(project, rare_label):
    project.run("zero_division=mulan")
    mulan = project.table()
    assert set(load_results("out")["zero_division"]) == {"mulan"}
    said = project.run().out
    assert "0 reused, 3 to compute" in said and "zero_division=mulan" in said
    assert set(load_results("out")["zero_division"]) == {"skip"}
    assert project.table()["macro_f1_loss"].mean() > mulan["macro_f1_loss"].mean()
    assert "3 reused, 0 to compute" in project.run("zero_division=mulan").out
    project.run("-m", "zero_division=skip,mulan")
    assert load_results("out")["zero_division"].value_counts().to_dict() == {"skip": 3, "mulan": 3}
