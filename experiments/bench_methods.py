"""The parts of `make bench` that time the field's standard methods: a fit and a prediction of one fold."""

import warnings
from itertools import pairwise

import numpy as np
from folds import datasets, evaluate, generated, mean_f1, method, prepared, show, split, synthetic, truth
from harness import timed
from plain_sklearn import tree
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from skmultilearn.ensemble import RakelO
from skmultilearn.problem_transform import LabelPowerset

from mlcbench import make_estimator
from mlcbench.hashing import fold_seed
from mlcbench.learners.table import Table
from mlcbench.metrics import f1
from mlcbench.multilabel.chain import ECC
from mlcbench.multilabel.stages import Resampling
from mlcbench.numerics import dense

DATASETS = ("yeast", "enron")


def fit_and_predict(estimator, X, Y, X_test):
    return estimator.fit(X, Y).predict(X_test)


def fit_and_score(estimator, X, Y, X_test):
    return estimator.fit(X, Y).predict_proba(X_test)


def scored(data, work, *args, runs):
    """The seconds that a prediction of the test rows takes, and its micro F1."""
    seconds, predicted = timed(work, *args, runs=runs)
    return seconds, f1(truth(data), predicted, "micro")


def ours(data, overrides, runs=2):
    """From the raw rows, so preparing and sorting them is charged."""
    train, test = split(data)
    estimator = make_estimator(*overrides.split(), "threshold=own", data=data)
    fit_and_predict(estimator, data.X[train[:60]], data.Y[train[:60]], data.X[test])  # loads compiled code
    return scored(data, fit_and_predict, estimator, data.X[train], data.Y[train], data.X[test], runs=runs)


def faster_form(data):
    """The prepared fold, dense or sparse, whichever scikit-learn's tree fits sooner."""
    X, Y, X_test = prepared(data)
    y = Y[:, Y.sum(axis=0).argmax()]
    if isinstance(X, np.ndarray) or timed(tree().fit, dense(X), y).seconds <= timed(tree().fit, X, y).seconds:
        return dense(X), Y, dense(X_test)
    X, X_test = (csr_matrix((part.data, part.indices, part.indptr), part.shape) for part in (X, X_test))
    return X, Y, X_test


def chains_of_trees(X, Y, X_test):
    votes = [
        ClassifierChain(tree(), order=order.tolist()).fit(X[bag], Y[bag]).predict(X_test)
        for order, bag in ECC()._draws(*Y.shape, fold_seed(0, 0))
    ]
    return np.mean(votes, axis=0) >= 0.5


def ecc(small):
    for data in datasets(DATASETS, small):
        sides = ours(data, "transformation=ecc"), scored(data, chains_of_trees, *faster_form(data), runs=1)
        show("ECC with J48, against 10 of scikit-learn's chains", data.name, *sides)


def rakel(small):
    for data in datasets(DATASETS, small, n_labels=5):  # fewer have not 2L subsets of three
        X, Y, X_test = faster_form(data)
        np.random.seed(0)
        model = RakelO(tree(), 2 * Y.shape[1], 3, [isinstance(X, np.ndarray), True])
        theirs = scored(data, fit_and_predict, model, X, Y, X_test, runs=1)
        show("RAkEL with J48, against RakelO", data.name, ours(data, "transformation=rakel"), theirs)


def lp(small):
    for data in datasets(DATASETS, small):
        X, Y, X_test = faster_form(data)
        model = LabelPowerset(tree(), [isinstance(X, np.ndarray), True])
        theirs = scored(data, fit_and_predict, model, X, Y, X_test, runs=3)
        show("LP with J48, against LabelPowerset", data.name, ours(data, "transformation=lp", runs=3), theirs)


def mlknn(small):
    ways = [f"transformation=mlknn tuning={way}" for way in ("grid", "none")]
    for data in datasets(DATASETS, small):
        turns = [[ours(data, way, runs=4) for way in ways] for _ in range(1 if small else 5)]
        show("ML-kNN tuned over 5 values of k, against untuned", data.name, *np.min(turns, axis=0))


def logistic(small):
    for data in datasets(DATASETS, small):
        X, Y, X_test = prepared(data)
        _, folds = Resampling(fold_seed(0, 0)).split(Table(X), Y)
        grid = {"estimator__C": method("base=logistic tuning=grid").base.search["C"]}
        model = OneVsRestClassifier(LogisticRegression(max_iter=1000))
        search = GridSearchCV(model, grid, scoring="f1_micro", cv=PredefinedSplit(folds))
        with warnings.catch_warnings(action="ignore"):  # of constant labels, and of large C on both sides
            sides = (
                ours(data, "base=logistic tuning=grid", 1),
                scored(data, fit_and_predict, search, X, Y, X_test, runs=1),
            )
        show("BR with logistic regression over 7 values of C, against GridSearchCV", data.name, *sides)


def on_logistic(small):
    for data in datasets(("yeast", "scene", "medical", "enron"), small):
        plain = ours(data, "base=logistic")
        for name in ("ECC", "LP", "RAkEL"):
            side = ours(data, f"base=logistic transformation={name.lower()}", runs=1)
            show(f"{name} with logistic regression, against BR", data.name, side, plain)


def search_each_label(X, Y, X_test, seconds):
    """FLAML's probabilities, with the time split evenly among the labels."""
    from flaml import AutoML  # which takes seconds

    scores = np.tile(Y.mean(axis=0), (X_test.shape[0], 1))
    settings = {
        "metric": "log_loss",
        "time_budget": seconds / Y.shape[1],
        "n_jobs": 1,
        "seed": 0,
        "verbose": 0,
    }
    for label in np.flatnonzero(np.ptp(Y, axis=0)):
        search = AutoML(task="classification", **settings)
        search.fit(X, Y[:, label])
        if search.model is None:  # the time ran out before the first trial, which it may still have
            search.fit(X, Y[:, label], time_budget=-1, max_iter=1)
        scores[:, label] = search.predict_proba(X_test)[:, 1]
    return scores


def flaml(small):
    """Three folds, with both sides at 0.5: FLAML gives no out-of-fold scores to learn thresholds from."""
    for data in datasets(("emotions", "yeast", "scene", "medical"), small):
        estimator, measures = make_estimator("transformation=auto", "threshold=own", data=data), []
        estimator.fit(data.X[:60], data.Y[:60]).predict(data.X[:60])  # loads compiled code
        for train, test in KFold(3, shuffle=True, random_state=0).split(data.Y):
            X, Y, X_test = dense(data.X[train]), data.Y[train], dense(data.X[test])
            own = timed(fit_and_score, estimator, X, Y, X_test, runs=1)
            with warnings.catch_warnings(action="ignore"):
                other = timed(search_each_label, X, Y, X_test, 10 * own.seconds, runs=1)
            truth = data.Y[test]
            measures.append(
                [(t, f1(truth, p >= 0.5, "micro"), np.square(p - truth).mean()) for t, p in (own, other)]
            )
        means = np.mean(measures, axis=0)
        note = f"; Brier loss {means[0, 2]:.4f} against {means[1, 2]:.4f}"
        show("auto, against FLAML with ten times its time", data.name, *means[:, :2], note=note)


def rows(small):
    n_rows, n_labels = (100, 4) if small else (10_000, 10)
    few, many = synthetic(n_rows, n_labels), synthetic(10 * n_rows, n_labels)
    overrides = f"correction=scm correction.max_rows={n_rows // 2}"
    evaluate(synthetic(100, 3), overrides)  # loads compiled code
    # The long run averages over the machine's load, so the short one is a mean too, of runs on both sides.
    taken = [timed(evaluate, data, overrides, runs=1) for data in [few] * 3 + [many] + [few] * 3]
    taken = [(seconds, mean_f1(results)) for seconds, results in taken]
    what = f"BR, J48 and SCM with max_rows={n_rows // 2}, against a tenth of the rows"
    show(what, f"{len(many.Y):,} rows", taken.pop(3), np.mean(taken, axis=0))


def features(small):
    """A pair has about a third of the rows, so only the first size has fewer features than rows."""
    n_rows, n_labels, sizes = (100, 3, (5, 50)) if small else (1000, 10, (50, 500, 5000))
    taken, rng = [], np.random.default_rng(0)
    for d in sizes:
        X = rng.normal(size=(n_rows, d))
        Y = X @ rng.normal(size=(d, n_labels)) / d**0.5 + rng.normal(size=(n_rows, n_labels)) > 1
        taken.append(ours(generated("synthetic", X, Y), "transformation=lpw base=linear_svm"))
    for d, (fewer, more) in zip(sizes[1:], pairwise(taken), strict=True):
        show("LPW with linear_svm, against a tenth of the features", f"{d:,} features", more, fewer)


PARTS = (ecc, rakel, lp, mlknn, logistic, on_logistic, flaml, rows, features)
