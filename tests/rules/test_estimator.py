import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from mlcbench import BinaryRelevance, LabelPairwise, RuleCorrectedClassifier
from mlcbench.errors import InputError
from mlcbench.learners.linear_svm import LinearSVM
from mlcbench.rules import IRAR, LCS, LRwAR

X, Y = make_multilabel_classification(80, 6, n_classes=5, n_labels=3, length=15, random_state=0)
KNN = KNeighborsClassifier(5)


@pytest.mark.parametrize("rules", [IRAR(), LCS(), LRwAR(), LRwAR(only_fill=True)], ids=str)
def test_it_predicts_what_the_rule_set_does(rules):
    scores = np.column_stack([shares[:, 1] for shares in clone(KNN).fit(X, Y).predict_proba(X)])
    predicted = RuleCorrectedClassifier(KNN, rules=rules, threshold=0.45).fit(X, Y).predict(X)
    assert_array_equal(predicted, rules.mine(Y).apply(scores, 0.45))
    assert (predicted != (scores >= 0.45)).any()


@pytest.mark.parametrize(
    "estimator",
    [
        MultiOutputClassifier(LinearSVM(score_map="clip")),  # a list of probabilities
        OneVsRestClassifier(LinearSVC()),  # margins
        make_pipeline("passthrough", MultiOutputClassifier(LinearSVM(score_map="clip"))),
    ],
)
@pytest.mark.parametrize("n_labels", [1, 2, 5])
def test_every_form_of_scores_gives_one_column_per_label(estimator, n_labels):
    labels = Y[:, :n_labels]
    expected = np.column_stack(
        [LinearSVM(score_map="clip").fit(X, y).predict_proba(X)[:, 1] for y in labels.T]
    )
    scores = RuleCorrectedClassifier(estimator).fit(X, labels).predict_proba(X)
    assert_allclose(scores, expected, atol=1e-100)  # the band that keeps clipped margins in order


@pytest.mark.parametrize(
    "estimator",
    [
        BinaryRelevance(LinearSVM(), threshold="scut"),
        BinaryRelevance(LinearSVM(), threshold="lca"),
        make_pipeline(MaxAbsScaler(), LabelPairwise(LinearSVM(), threshold=0.2)),
        GridSearchCV(BinaryRelevance(LinearSVM()), {"threshold": [0.3]}, cv=2),
    ],
)
def test_the_wrapped_classifiers_own_thresholds_are_the_default(estimator):
    alone = clone(estimator).fit(X, Y)
    at_half = alone.predict_proba(X) >= 0.5
    assert (alone.predict(X) != at_half).any()
    model = RuleCorrectedClassifier(estimator, rules=LCS(weight=0))  # rules that change nothing
    assert_array_equal(model.fit(X, Y).predict(X), alone.predict(X))
    assert_array_equal(model.set_params(threshold=0.5).fit(X, Y).predict(X), at_half)


def test_a_chain_scores_as_it_does_alone():
    chain = ClassifierChain(LogisticRegression())
    assert_allclose(
        RuleCorrectedClassifier(chain).fit(X, Y).predict_proba(X), chain.fit(X, Y).predict_proba(X)
    )


def test_constant_labels_keep_their_value():
    labels = np.column_stack([Y, np.zeros(len(Y)), np.ones(len(Y))])
    predicted = RuleCorrectedClassifier(KNN).fit(X, labels).predict(X)
    assert predicted[:, -2:].tolist() == [[0, 1]] * len(Y)


@pytest.mark.parametrize("constant", [0, 1])
def test_a_lone_constant_label_keeps_its_value(constant):
    model = RuleCorrectedClassifier(DecisionTreeClassifier()).fit(X, np.full((len(X), 1), constant))
    assert model.predict(X).tolist() == [[constant]] * len(X)


def test_rules_are_named_and_ontologies_chosen_by_column_names():
    frame, labels = pd.DataFrame(X, columns=list("uvwxyz")), pd.DataFrame(Y, columns=list("abcde"))
    model = RuleCorrectedClassifier(KNN, source=["a", "b"], target=["c", "d", "e"]).fit(frame, labels)
    assert list(model.rules_) == ["antecedents", "consequent", "support", "confidence", "kulczynski"]
    assert model.rules_.equals(IRAR().mine(Y, [0, 1], [2, 3, 4]).to_frame(list("abcde")))
    (antecedent,), consequent, support, confidence, _ = model.rules_.iloc[0]
    assert support == (labels[antecedent] & labels[consequent]).mean()
    assert confidence == labels[consequent][labels[antecedent] == 1].mean()
    assert list(model.feature_names_in_) == list("uvwxyz")
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_array, sparse.csc_matrix])
def test_pipeline_search_and_pickle(container):
    model = make_pipeline(
        MaxAbsScaler(), RuleCorrectedClassifier(MultiOutputClassifier(LinearSVM(score_map="clip")))
    )
    grid = {"rulecorrectedclassifier__rules__ratio": [0.1, 1.0]}
    labels = pd.DataFrame(Y) if container is pd.DataFrame else Y
    search = GridSearchCV(model, grid, scoring="recall_micro", cv=2, error_score="raise")
    search.fit(container(X), labels)
    lenient, strict = search.cv_results_["mean_test_score"]
    assert lenient > strict
    expected = clone(model).set_params(**search.best_params_).fit(X, Y).predict(X)
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(container(X)), expected)


def test_cross_val_predict_gives_scores_per_label():
    scores = cross_val_predict(RuleCorrectedClassifier(KNN), X, Y, cv=2, method="predict_proba")
    per_label = cross_val_predict(KNN, X, Y, cv=2, method="predict_proba")
    assert_allclose(scores, np.column_stack([shares[:, 1] for shares in per_label]))


@pytest.mark.parametrize(
    "labels", [sparse.csr_array(Y), Y.astype(bool), Y.tolist(), pd.DataFrame(Y, dtype="Int8")]
)
def test_labels_may_come_in_any_container(labels):
    expected = RuleCorrectedClassifier(KNN).fit(X, Y).predict(X)
    assert_array_equal(RuleCorrectedClassifier(KNN).fit(X, labels).predict(X), expected)


def test_nested_settings_follow_a_new_method():
    model = RuleCorrectedClassifier(KNN).set_params(rules__weight=0.5, rules=LCS())
    assert (model.rules, model.get_params()["rules__weight"]) == (LCS(weight=0.5), 0.5)
    with pytest.raises(InputError, match="no setting 'ratio'"):
        model.set_params(rules__ratio=0.5)


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"rules": "irar"}, Y, r"Set rules to IRAR\(\)"),
        ({"threshold": [0.5, 0.5]}, Y, "one per label"),
        ({"source": ["sea"]}, Y, "no columns"),
        ({"target": [5]}, Y, "from 0 to 4"),
        ({"estimator": MultiOutputClassifier(LinearSVC())}, Y, "gives no scores"),
        ({}, Y[:, 0], "vector of classes"),
        ({}, 2 * Y - 1, "0/1 matrix"),
    ],
)
def test_bad_input_is_refused(settings, labels, message):
    with pytest.raises(InputError, match=message):
        RuleCorrectedClassifier(KNN).set_params(**settings).fit(X, labels)
