import numpy as np

from mlcbench import BayesMetaClassifier, BinaryRelevance, C45Classifier, SoftConfusionClassifier
from mlcbench.corrections import sample

J48 = ("base=j48", "!base.estimator._target_", "save_predictions=true")


def test_max_rows_is_a_variant_of_its_own_that_changes_only_larger_training_parts(project):
    project.run(*J48, "-m", "correction=scm", "correction.max_rows=null,15,41")
    scores = project.table("predictions").groupby("method")["score"].apply(list)
    exact, few, every = (scores[f"br/j48/scm/scut{end}"] for end in ("", " [max_rows=15]", " [max_rows=41]"))
    assert every == exact and few != exact
    project.run(*J48, "correction=scm", "correction.max_rows=15", "output=alone")
    assert project.table("predictions", "alone")["score"].tolist() == few


def test_a_slow_plan_suggests_max_rows_unless_it_is_set(project, monkeypatch):
    assert "max_rows" not in project.run("correction=scm", "dry_run=true").out
    monkeypatch.setattr(sample, "SLOW_PAIRS", 1000)
    monkeypatch.setattr(sample, "SUGGESTED_ROWS", 10)
    assert "correction.max_rows=10 weighs" in project.run("correction=scm", "dry_run=true").out
    for overrides in ["correction=none"], ["correction=scm", "correction.max_rows=30"]:
        assert "weighs" not in project.run(*overrides, "dry_run=true").out


def test_a_bad_max_rows_is_refused_before_any_fit(project):
    ended = project.run("correction=bmc", "correction.max_rows=0.5", code=2)
    assert "correction=bmc: max_rows is 0.5" in ended.err and not project.pids()


def test_the_estimators_take_max_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 2))
    y = (X[:, 0] + rng.normal(size=80) > 0).astype(int)
    tree = C45Classifier()
    for model in (
        BayesMetaClassifier(tree),
        SoftConfusionClassifier(tree),
        BinaryRelevance(tree, correction="scm"),
    ):
        exact, few, again = (model.set_params(max_rows=n).fit(X, y).predict_proba(X) for n in (None, 20, 20))
        assert (few == again).all() and not np.allclose(few, exact)
