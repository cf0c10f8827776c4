"""Where the labels are noise, a method that beats chance has seen its test rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from mlcbench import BinaryRelevance, TunedKNN, make_estimator
from mlcbench.errors import InputError
from mlcbench.learners import knn

BUILT_IN = "!base.estimator._target_"
EVERY_KIND = """\
# @package _global_
grids:
  - {transformation: [br, lpw, chain, clr], base: [knn, j48], correction: [none, scm]}
  - {transformation: [lp, rakel, ecc], base: [j48], threshold: [scut, own]}
  - {transformation: [br], base: [svm, nb, linear_svm], correction: [bmc], rules: [none, irar]}
  - {transformation: [mlknn], correction: [none, scm], tuning: [grid]}
  - {transformation: [native], base: [extra_trees], overrides: [base.estimator.n_estimators=10]}
"""


def patients():
    """60 of them, each with random labels and 6 rows that are nearly the same."""
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(60), 6)
    X = rng.normal(size=(60, 4))[ids] + 0.01 * rng.normal(size=(360, 4))
    return X, (rng.random((60, 3)) < 0.4).astype(int)[ids], ids


def write(X, Y, **more):
    table = pd.DataFrame(X).add_prefix("x").assign(**more).join(pd.DataFrame(Y, columns=["a", "b", "c"]))
    table.to_csv("songs.csv", index=False)


def auc(project):
    return 1 - project.table().groupby("method")["macro_auc_loss"].mean()


def test_every_method_stays_at_chance_on_grouped_patients(project):
    X, Y, ids = patients()
    write(X, Y)
    project.run(BUILT_IN, "!base", "transformation=mlknn", "transformation.k=3")
    assert auc(project).item() > 0.9  # the leak that groups prevent

    write(X, Y, patient=ids)
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/all.yaml").write_text(EVERY_KIND)
    project.run("-cd", "conf", "experiment=all", BUILT_IN, "!base", "!cv.strategy", "dataset.groups=patient")
    assert len(auc(project)) == 31
    assert (auc(project) - 0.5).abs().max() < 0.15  # three standard errors of an AUC over 180 labels


def test_a_large_search_on_noise_stays_at_chance(project):
    rng = np.random.default_rng(0)
    write(rng.normal(size=(240, 10)), (rng.random((240, 3)) < 0.5).astype(int))
    line = (
        "transformation=native",
        "base.estimator._target_=sklearn.tree.ExtraTreeClassifier",
        "threshold=own",
    )
    space = f"+base.search.random_state={list(range(150))}"
    project.run(*line, space, "tuning=grid", "tuning.budget=150", "tuning.criterion=hamming_loss")
    # The standard error is 0.019; choosing among 150 by the test rows would gain over 0.08.
    assert abs(project.table()["hamming_loss"].mean() - 0.5) < 0.045


class Spy(KNeighborsClassifier):
    """Its first feature is the group."""

    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return super().fit(X, y)

    def predict_proba(self, X):
        assert self.seen_.isdisjoint(X[:, 0]), "a group is on both sides"
        return super().predict_proba(X)


@pytest.mark.parametrize("transformation", ["br", "lpw", "ecc", "lp", "native"])
def test_no_inner_or_validation_fold_splits_a_group(transformation):
    X, Y, ids = patients()
    X = np.column_stack([ids, X])
    model = make_estimator(f"transformation={transformation}", "base=forest", "correction=scm")
    model.set_params(estimator=Spy(1)).fit(X, Y, groups=[f"p{i}" for i in ids])
    with pytest.raises(AssertionError, match="both sides"):
        model.fit(X, Y)


def test_no_tuning_fold_of_a_base_splits_a_group(monkeypatch):
    X, Y, ids = patients()
    overlaps, grid_scores = [], knn.grid_scores

    def watched(table, rows, y, n_folds, n_points, decide):
        def note(train, train_y, held_out):
            overlaps.append(len(np.intersect1d(ids[train], ids[held_out])))
            return decide(train, train_y, held_out)

        return grid_scores(table, rows, y, n_folds, n_points, note)

    monkeypatch.setattr(knn, "grid_scores", watched)
    TunedKNN().fit(X, Y[:, 0], groups=ids)
    for name in ("br", "ecc"):
        make_estimator("base=knn", f"transformation={name}").fit(X, Y, groups=ids)
    assert set(overlaps) == {0}
    TunedKNN().fit(X, Y[:, 0])
    assert overlaps[-1] > 0


@pytest.mark.parametrize(("groups", "cause"), [([1, 2], "each of the 360 rows"), ([None] * 360, "row 0")])
def test_bad_groups_are_refused(groups, cause):
    with pytest.raises(InputError, match=cause):
        BinaryRelevance(TunedKNN()).fit(*patients()[:2], groups=groups)
