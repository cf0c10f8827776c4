"""Speed as ratios, each measured in this run on one core: `make bench`, or name the parts to run."""

import os
import shutil
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import bench_command
import bench_methods
import numpy as np
import pandas as pd
import plain_sklearn
from folds import HEADER, datasets, mean_f1, prepared, run_fold, show, truth
from harness import named_parts, timed, write_arff
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from mlcbench import C45Classifier, CFSSelector, KernelNaiveBayes, TunedSVM
from mlcbench.corrections import BMC, SCM
from mlcbench.learners.protocol import split_strata
from mlcbench.metrics import f1
from mlcbench.multilabel.correcting import PAPER_BETAS
from mlcbench.multilabel.decompositions import BR, LPW
from mlcbench.numerics import dense

DATASETS = ("yeast", "scene", "medical", "enron")
DECOMPOSITIONS = {"br": BR(), "lpw": LPW()}
WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def problems(data, count=3):
    """The binary problems of the most evenly balanced labels."""
    X, Y, X_test = prepared(data)
    labels = np.argsort(abs(Y.mean(axis=0) - 0.5), kind="stable")[:count]
    return X, [Y[:, label].copy() for label in labels], X_test


def in_all(measures):
    """The summed seconds and the mean figure of the problems, which are the first axis."""
    measures = np.array(measures, float)
    return np.stack([measures[..., 0].sum(axis=0), measures[..., 1].mean(axis=0)], axis=-1)


def weka(X, targets, X_test):
    """The seconds and the figure of J48, CFS and naive Bayes."""
    with tempfile.TemporaryDirectory() as folder:
        test = write_arff(Path(folder, "test.arff"), dense(X_test), np.zeros(X_test.shape[0]))
        trains = [write_arff(Path(folder, f"{k}.arff"), dense(X), y) for k, y in enumerate(targets)]
        command = ["java", "-cp", WEKA_JAR, Path(__file__).with_name("WekaTimes.java"), test, *trains]
        printed = subprocess.check_output(command, text=True)
    return in_all(np.array(printed.split(), float).reshape(-1, 3, 2))


def fit_tree(tree, X, y, X_test):
    seconds = timed(tree.fit, X, y).seconds
    return seconds, tree.predict_proba(X_test)[:, 1].mean()


def count_selected(X, y):
    return len(CFSSelector().fit(X, y).selected_)


def fit_and_predict_bayes(X, y, X_test):
    return KernelNaiveBayes().fit(X, y).predict_proba(X_test)[:, 1].mean()


def learners(small):
    """Each of our fits starts from the raw matrix: checking and sorting it are charged every time."""
    has_weka = WEKA_JAR.exists() and shutil.which("javac")
    if not has_weka:
        print("Skipping the rows against WEKA: install Debian's weka and a JDK, or set WEKA_JAR.")
    for data in datasets(DATASETS, small):
        X, targets, X_test = problems(data)
        tree = in_all([fit_tree(C45Classifier(), X, y, X_test) for y in targets])
        cart = min(
            tuple(in_all([fit_tree(plain_sklearn.tree(), form, y, X_test) for y in targets]))
            for form in (X, dense(X))
        )
        show("C4.5 fit, against scikit-learn's entropy tree", data.name, tree, cart, "mean support")
        if has_weka:
            selection = in_all([timed(count_selected, X, y) for y in targets])
            bayes = in_all([timed(fit_and_predict_bayes, X, y, X_test) for y in targets])
            j48, cfs, their_bayes = weka(X, targets, X_test)
            show("C4.5 fit, against WEKA", data.name, tree, j48, "mean support")
            show("CFS, against WEKA", data.name, selection, cfs, "features")
            show("naive Bayes, fit and predict, against WEKA", data.name, bayes, their_bayes, "mean support")


def svm(small):
    for data in datasets(DATASETS, small):
        X, (y,), _ = problems(data, count=1)
        X = dense(CFSSelector().fit_transform(X, y))
        tuned = TunedSVM(C=(0.001, 1, 10), gamma=(0.001, 1, 5)) if small else TunedSVM()
        scoring = make_scorer(f1_score, pos_label=int(2 * y.sum() <= len(y)), zero_division=0)
        grid = {"C": tuned.C, "gamma": tuned.gamma}
        search = GridSearchCV(SVC(), grid, scoring=scoring, cv=PredefinedSplit(split_strata(y, 2, 3)))
        ours, theirs = timed(tuned.fit, X, y).seconds, timed(search.fit, X, y, runs=1).seconds
        chosen = {"C": tuned.learner_.C[0], "gamma": tuned.learner_.gamma[0]}
        score = search.cv_results_["mean_test_score"][search.cv_results_["params"].index(chosen)]
        sides = (ours, score), (theirs, search.best_score_)
        show("SVM grid, against GridSearchCV(SVC)", data.name, *sides, "CV score")


def whole_fold(data):
    return [run_fold(data, transformation, "j48") for transformation in DECOMPOSITIONS]


def one_tree_per_problem(X, Y):
    for decomposition in DECOMPOSITIONS.values():
        for rows, y in decomposition.problems(Y):
            plain_sklearn.tree().fit(X[rows], y)


def fold(small):
    for data in datasets(("emotions", "yeast"), small):
        seconds, results = timed(whole_fold, data)
        theirs = timed(one_tree_per_problem, *prepared(data)[:2], runs=2)
        what = "one J48 fold, against one entropy tree per problem"
        show(what, data.name, (seconds, mean_f1(pd.concat(results))), theirs, "mean micro F1")
    start = time.perf_counter()
    fits = sum(results["fit_seconds"][0] for results in whole_fold(data))
    rest = time.perf_counter() - start - fits
    show("the rest of that fold, against its base fits", data.name, (rest, None), (fits, None))


def plain(small):
    data, *_ = datasets(["emotions"], small)
    runs = [
        timed(plain_sklearn.predict, *prepared(data), *way, PAPER_BETAS[:1] if small else PAPER_BETAS, runs=1)
        for way in product(DECOMPOSITIONS.values(), (None, BMC(), SCM()))
    ]
    theirs = in_all([(seconds, f1(truth(data), predicted, "micro")) for seconds, predicted in runs])
    seconds, results = timed(whole_fold, data)
    ours = seconds, mean_f1(pd.concat(results)[::2])  # with S-Cut, as on the other side
    show("one J48 fold, against the plain scikit-learn way", data.name, ours, theirs, "mean micro F1")


PARTS = {
    part.__name__: part for part in (learners, svm, fold, plain, *bench_methods.PARTS, *bench_command.PARTS)
}

if __name__ == "__main__":
    names, small = named_parts(__doc__, PARTS)
    print(HEADER)
    with threadpool_limits(1):
        for name in names:
            PARTS[name](small)
