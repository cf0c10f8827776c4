"""The parts of `make bench` that time the field's standard methods: a fit and a prediction of one fold."""

import numpy as np
from folds import prepared, seconds, show, split
from plain_sklearn import tree
from scipy.sparse import csr_matrix
from sklearn.multioutput import ClassifierChain
from skmultilearn.ensemble import RakelO
from skmultilearn.problem_transform import LabelPowerset

from mlcbench import load_dataset, make_estimator
from mlcbench.hashing import fold_seed
from mlcbench.multilabel.chain import ECC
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


PARTS = (ecc, rakel, lp)
