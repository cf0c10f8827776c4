"""Speed as ratios, each measured in this run on one core: `make bench`, or name the parts to run."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import bench_command
import bench_methods
import numpy as np
import plain_sklearn
from folds import prepared, run_fold, seconds, show
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from mlcbench import C45Classifier, CFSSelector, KernelNaiveBayes, TunedSVM, load_dataset
from mlcbench.corrections import BMC, SCM
from mlcbench.learners.protocol import deal_folds
from mlcbench.multilabel.decompositions import BR, LPW
from mlcbench.numerics import dense

DATASETS = ("yeast", "scene", "medical", "enron")
DECOMPOSITIONS = {"br": BR(), "lpw": LPW()}
WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def problems(name, count=3):
    """The binary problems of the most evenly balanced labels."""
    X, Y, X_test = prepared(load_dataset(name))
    return (
        X,
        [Y[:, label].copy() for label in np.argsort(abs(Y.mean(axis=0) - 0.5), kind="stable")[:count]],
        X_test,
    )


def write_arff(path, X, y):
    header = [f"@attribute f{k} numeric" for k in range(X.shape[1])]
    header = "\n".join(["@relation bench", *header, "@attribute y {0,1}", "@data"])
    rows = np.column_stack([dense(X), y])
    np.savetxt(path, rows, "%.17g", ",", header=header, comments="")
    return str(path)


def weka_seconds(X, targets, X_test):
    with tempfile.TemporaryDirectory() as folder:
        test = write_arff(Path(folder, "test.arff"), X_test, np.zeros(X_test.shape[0]))
        files = [
            path
            for k, y in enumerate(targets)
            for path in (write_arff(Path(folder, f"{k}.arff"), X, y), test)
        ]
        command = ["java", "-cp", WEKA_JAR, Path(__file__).with_name("WekaTimes.java"), *files]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return np.loadtxt(lines).sum(axis=0)


def fit_and_predict_bayes(X, y, X_test):
    KernelNaiveBayes().fit(X, y).predict_proba(X_test)


def learners():
    """Each of our fits starts from the raw matrix: checking and sorting it are charged every time."""
    has_weka = WEKA_JAR.exists() and shutil.which("java")
    if not has_weka:
        print("Skipping the rows against WEKA: install Debian's weka and a JDK, or set WEKA_JAR.")
    for name in DATASETS:
        X, targets, X_test = problems(name)
        tree = sum(seconds(C45Classifier().fit, X, y) for y in targets)
        cart = min(sum(seconds(plain_sklearn.tree().fit, form, y) for y in targets) for form in (X, dense(X)))
        show("C4.5 fit, against scikit-learn's entropy tree", name, tree, cart)
        if has_weka:
            selection = sum(seconds(CFSSelector().fit, X, y) for y in targets)
            bayes = sum(seconds(fit_and_predict_bayes, X, y, X_test) for y in targets)
            titles = ("C4.5 fit", "CFS", "naive Bayes, fit and predict")
            for what, *times in zip(
                titles, (tree, selection, bayes), weka_seconds(X, targets, X_test), strict=True
            ):
                show(f"{what}, against WEKA", name, *times)


def svm():
    for name in DATASETS:
        X, (y,), _ = problems(name, count=1)
        X, ours = dense(CFSSelector().fit_transform(X, y)), TunedSVM()
        scoring = make_scorer(f1_score, pos_label=int(2 * y.sum() <= len(y)), zero_division=0)
        grid = {"C": ours.C, "gamma": ours.gamma}
        search = GridSearchCV(SVC(), grid, scoring=scoring, cv=PredefinedSplit(deal_folds(y, 2, 3)))
        times = seconds(ours.fit, X, y), seconds(search.fit, X, y, runs=1)
        point = search.cv_results_["params"].index({"C": ours.learner_.C[0], "gamma": ours.learner_.gamma[0]})
        scores = (
            f"; CV score {search.cv_results_['mean_test_score'][point]:.4f} against {search.best_score_:.4f}"
        )
        show("SVM grid, against GridSearchCV(SVC)", name, *times, scores)


def whole_fold(data):
    return [run_fold(data, transformation, "j48")[0].values for transformation in DECOMPOSITIONS]


def one_tree_per_problem(X, Y):
    for decomposition in DECOMPOSITIONS.values():
        for rows, y in decomposition.problems(Y):
            plain_sklearn.tree().fit(X[rows], y)


def fold():
    for name in ("emotions", "yeast"):
        data = load_dataset(name)
        yardstick = seconds(one_tree_per_problem, *prepared(data)[:2], runs=2)
        show("one J48 fold, against one entropy tree per problem", name, seconds(whole_fold, data), yardstick)
    start = time.perf_counter()
    fits = sum(values["fit_seconds"] for values in whole_fold(data))
    show("the rest of that fold, against its base fits", name, time.perf_counter() - start - fits, fits)


def plain():
    data = load_dataset("emotions")
    theirs = sum(
        seconds(plain_sklearn.predict, *prepared(data), decomposition, correction, runs=1)
        for decomposition in DECOMPOSITIONS.values()
        for correction in (None, BMC(), SCM())
    )
    show("one J48 fold, against the plain scikit-learn way", "emotions", seconds(whole_fold, data), theirs)


if __name__ == "__main__":
    listed = (learners, svm, fold, plain, *bench_methods.PARTS, *bench_command.PARTS)
    parts = {part.__name__: part for part in listed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    names = parser.parse_args().parts or parts
    if unknown := set(names) - set(parts):
        parser.error(f"no part is called {min(unknown)}; there are {', '.join(parts)}")
    print("| what | dataset | ours | the other | ratio |\n|---|---|---|---|---|")
    with threadpool_limits(1):
        for name in names:
            parts[name]()
