"""The parts of `make bench` that time the field's standard methods: a fit and a prediction of one fold."""

import warnings
from itertools import pairwise

import numpy as np
from folds import evaluate, method, prepared, seconds, show, split, synthetic
from plain_sklearn import tree
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from skmultilearn.ensemble import RakelO
from skmultilearn.problem_transform import LabelPowerset

from mlcbench import Dataset, load_dataset, make_estimator
from mlcbench.hashing import fold_seed
from mlcbench.learners.table import Table
from mlcbench.multilabel.chain import ECC
from mlcbench.multilabel.responses import Resampling
from mlcbench.numerics import dense

DATASETS = ("yeast", "enron")


def fit_and_predict(estimator, X, Y, X_test):
    return estimator.fit(X, Y).predict(X_test)


def ours(data, overrides, runs=2):
    """From the raw rows, so preparing and sorting them is charged."""
    train, test = split(data)
    estimator = make_estimator(*overrides.split(), "threshold=own", data=data)
    fit_and_predict(estimator, data.X[train[:60]], data.Y[train[:60]], data.X[test])  # loads compiled code
    return seconds(fit_and_predict, estimator, data.X[train], data.Y[train], data.X[test], runs=runs)


def faster_form(data):
    """The prepared fold, dense or sparse, whichever scikit-learn's tree fits sooner."""
    X, Y, X_test = prepared(data)
    y = Y[:, Y.sum(axis=0).argmax()]
    if isinstance(X, np.ndarray) or seconds(tree().fit, dense(X), y) <= seconds(tree().fit, X, y):
        return dense(X), Y, dense(X_test)
    X, X_test = (csr_matrix((part.data, part.indices, part.indptr), part.shape) for part in (X, X_test))
    return X, Y, X_test


def chains_of_trees(X, Y, X_test):
    for order, bag in ECC()._draws(*Y.shape, fold_seed(0, 0)):
        ClassifierChain(tree(), order=order.tolist()).fit(X[bag], Y[bag]).predict(X_test)


def ecc(datasets=DATASETS):
    for data in map(load_dataset, datasets):
        times = ours(data, "transformation=ecc"), seconds(chains_of_trees, *faster_form(data), runs=1)
        show("ECC with J48, against 10 of scikit-learn's chains", data.name, *times)


def rakel(datasets=DATASETS):
    for data in map(load_dataset, datasets):
        X, Y, X_test = faster_form(data)
        np.random.seed(0)
        theirs = RakelO(tree(), 2 * Y.shape[1], 3, [isinstance(X, np.ndarray), True])
        times = ours(data, "transformation=rakel"), seconds(fit_and_predict, theirs, X, Y, X_test, runs=1)
        show("RAkEL with J48, against RakelO", data.name, *times)


def lp(datasets=DATASETS):
    for data in map(load_dataset, datasets):
        X, Y, X_test = faster_form(data)
        theirs = LabelPowerset(tree(), [isinstance(X, np.ndarray), True])
        times = ours(data, "transformation=lp", runs=3), seconds(fit_and_predict, theirs, X, Y, X_test)
        show("LP with J48, against LabelPowerset", data.name, *times)


def mlknn(datasets=DATASETS):
    for data in map(load_dataset, datasets):
        ways = [f"transformation=mlknn tuning={way}" for way in ("grid", "none")]
        times = np.min([[ours(data, way, runs=4) for way in ways] for _ in range(5)], axis=0)  # in turns
        show("ML-kNN tuned over 5 values of k, against untuned", data.name, *times)


def logistic(datasets=DATASETS):
    for data in map(load_dataset, datasets):
        X, Y, X_test = prepared(data)
        _, folds = Resampling(fold_seed(0, 0)).split(Table(X), Y)
        grid = {"estimator__C": method("base=logistic tuning=grid")["base"]["search"]["C"]}
        model = OneVsRestClassifier(LogisticRegression(max_iter=1000))
        theirs = GridSearchCV(model, grid, scoring="f1_micro", cv=PredefinedSplit(folds))
        with warnings.catch_warnings(action="ignore"):  # of constant labels, and of large C on both sides
            times = (
                ours(data, "base=logistic tuning=grid", 1),
                seconds(fit_and_predict, theirs, X, Y, X_test, runs=1),
            )
        show("BR with logistic regression over 7 values of C, against GridSearchCV", data.name, *times)


def rows(n_rows=10_000):
    data, overrides = synthetic(10 * n_rows, 10), "correction=scm correction.max_rows=5000"
    small = synthetic(n_rows, 10)
    evaluate(synthetic(100, 3), overrides)  # loads compiled code
    # The long run averages over the machine's load, so the short one is a mean too, of runs on both sides.
    taken = [seconds(evaluate, each, overrides, runs=1) for each in [small] * 3 + [data] + [small] * 3]
    times = taken.pop(3), np.mean(taken)
    show("BR, J48 and SCM with max_rows=5000, against a tenth of the rows", f"{len(data.Y):,} rows", *times)


def features(sizes=(50, 500, 5000)):
    """A pair has about 330 rows, so the first size has fewer features than rows, and the others more."""
    times, rng = [], np.random.default_rng(0)
    for d in sizes:
        X = rng.normal(size=(1000, d))
        Y = (X @ rng.normal(size=(d, 10)) / d**0.5 + rng.normal(size=(1000, 10)) > 1).astype("int8")
        data = Dataset("synthetic", X, Y, [*map(str, range(d))], [*map(str, range(10))])
        times.append(ours(data, "transformation=lpw base=linear_svm"))
    for d, (fewer, more) in zip(sizes[1:], pairwise(times), strict=True):
        show("LPW with linear_svm, against a tenth of the features", f"{d:,} features", more, fewer)


PARTS = (ecc, rakel, lp, mlknn, logistic, rows, features)
