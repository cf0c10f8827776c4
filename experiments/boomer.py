"""Answer exported folds with BOOMER (Rapp et al., 2020), at its defaults and on one thread.

BOOMER needs another scikit-learn than ours, so this runs in an environment of its own and imports nothing of
mlcbench. Export the folds with `--format mat base.scaling=none`. An answered fold is not done again.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline


def boomer(seed):
    from mlrl.boosting import BoomerClassifier

    serial = dict.fromkeys(
        ["parallel_rule_refinement", "parallel_statistic_update", "parallel_prediction"], "false"
    )
    model = BoomerClassifier(random_state=seed % (2**31 - 1) + 1, **serial)  # its seeds start at 1
    # It stops for good once a sample of features has only constant ones: on genbase, at the first rule.
    return make_pipeline(VarianceThreshold(), model)


def answer(fold, make_model):
    """The arrays that `mlcbench import` reads. BOOMER's own decisions are its probabilities from 0.5 up."""
    X, X_test = (
        sparse.csr_matrix(fold[name]) if sparse.issparse(fold[name]) else fold[name]
        for name in ("X_train", "X_test")
    )
    Y, inner_fold, seed = fold["Y_train"].astype(int), fold["inner_fold"].ravel(), int(fold["seed"].item())
    started = time.perf_counter()
    model = make_model(seed).fit(X, Y)
    fitted = time.perf_counter()
    scores = model.predict_proba(X_test)
    scored = time.perf_counter()
    inner_scores = np.zeros(Y.shape)
    for k in np.unique(inner_fold):
        held_out = inner_fold == k
        inner_scores[held_out] = make_model(seed).fit(X[~held_out], Y[~held_out]).predict_proba(X[held_out])
    return {
        "scores": scores,
        "inner_scores": inner_scores,
        "fold_id": fold["fold_id"],
        "fit_seconds": fitted - started,
        "predict_seconds": scored - fitted,
        "inner_seconds": time.perf_counter() - scored,
    }


def answer_all(folds, answers, make_model=boomer):
    for path in sorted(folds.glob("*/fold*.mat")):
        target = answers / path.parent.name / f"{path.stem}.npz"
        if not target.exists():
            arrays = answer(loadmat(path), make_model)
            target.parent.mkdir(parents=True, exist_ok=True)
            # A stop must not leave half a file under the final name.
            with (unfinished := answers / "unfinished").open("wb") as file:
                np.savez(file, **arrays)
            unfinished.replace(target)
            print(target, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path, help="what `mlcbench export --format mat` wrote")
    parser.add_argument("answers", type=Path)
    arguments = parser.parse_args()
    answer_all(arguments.folds, arguments.answers)
