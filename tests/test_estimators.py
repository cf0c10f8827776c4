import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_multilabel_classification
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import mlcbench as mb
from mlcbench.errors import InputError

X, Y = make_multilabel_classification(n_samples=60, n_features=8, n_classes=3, random_state=0)
BINARY = [
    mb.C45Classifier(),
    mb.KernelNaiveBayes(),
    mb.TunedKNN(),
    mb.TunedSVM(),
    mb.BayesMetaClassifier(mb.KernelNaiveBayes()),
    mb.SoftConfusionClassifier(mb.C45Classifier()),
]
MULTILABEL = [
    mb.BinaryRelevance(mb.C45Classifier(), correction="scm"),
    mb.LabelPairwise(mb.TunedKNN(), correction="bmc", votes="soft", threshold="fixed"),
]


def expected_failures(estimator):
    if not isinstance(estimator, mb.BinaryRelevance):
        return {}
    failures = {"check_supervised_y_2d": "a target of one column is one label, so it must be 0 or 1"}
    if estimator.threshold == "scut":
        failures["check_classifier_multioutput"] = "it expects a threshold of 0.5, and S-Cut learns others"
    return failures


@parametrize_with_checks([*BINARY, *MULTILABEL, mb.CFSSelector()], expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", BINARY + MULTILABEL, ids=lambda estimator: type(estimator).__name__)
def test_pipeline_search_and_pickle_agree_for_every_kind_of_input(estimator):
    is_binary = estimator in BINARY
    steps = [VarianceThreshold(), *[mb.CFSSelector()] * is_binary, estimator]
    results = []
    for form in (np.asarray, pd.DataFrame, sparse.csr_matrix):
        search = GridSearchCV(make_pipeline(*steps), {"variancethreshold__threshold": [0, 0.02]}, cv=2)
        search.fit(form(X / 16), Y[:, 0] if is_binary else form(Y) if form is pd.DataFrame else Y)
        results.append(pickle.loads(pickle.dumps(search)).predict_proba(form(X / 16)))
    np.testing.assert_allclose(results[1:], [results[0]] * 2, atol=1e-6)


@pytest.mark.parametrize("correction", ["none", "bmc", "scm"])
@pytest.mark.parametrize("base", [*BINARY[:4], LogisticRegression()], ids=lambda base: type(base).__name__)
@pytest.mark.parametrize("kind", [mb.BinaryRelevance, mb.LabelPairwise])
def test_constant_labels_empty_pairs_and_single_rows(kind, base, correction):
    never, once = np.zeros(60, int), np.arange(60) == 7
    labels = np.column_stack([Y[:, 0], Y[:, 0], never, never, once, 1 - never])
    model = kind(base, correction=correction, select_features=True).fit(X / 16, sparse.csr_array(labels))
    scores, predicted = model.predict_proba(X / 16), model.predict(X / 16)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert not predicted[:, 2:4].any() and predicted[:, 5].all()


@pytest.mark.parametrize(
    ("options", "n_fits"),
    [
        ({"correction": "scm"}, 12),
        ({"correction": "bmc", "beta": 2, "threshold": 0.4}, 3),
        ({}, 4),
        ({"threshold": "fixed"}, 1),
    ],
)
def test_fits_per_binary_problem(options, n_fits):
    fits = []

    class Counting(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X / 16, y)

    mb.BinaryRelevance(Counting(), **options).fit(X, Y)
    assert len(fits) == n_fits * Y.shape[1]


def test_retuning_is_a_pipeline_that_selects_in_every_fit():
    pipeline = mb.LabelPairwise(
        make_pipeline(mb.CFSSelector(), mb.TunedKNN()), correction="scm", votes="soft"
    )
    retuned = mb.LabelPairwise(
        mb.TunedKNN(), correction="scm", votes="soft", select_features=True, retune=True
    )
    expected = pipeline.fit(X, Y).predict_proba(X)
    np.testing.assert_array_equal(retuned.fit(X, Y).predict_proba(X), expected)
    assert not np.allclose(retuned.set_params(retune=False).fit(X, Y).predict_proba(X), expected)


def test_lca_gives_a_batch_the_training_cardinality():
    model = mb.BinaryRelevance(LogisticRegression(), threshold="lca").fit(X[:40] / 16, Y[:40])
    assert model.predict(X[20:] / 16).sum() == Y[:40].sum()


def test_labels_that_are_not_binary_are_refused():
    with pytest.raises(InputError, match=r"labels must be 0 or 1, but column . holds -1"):
        mb.BinaryRelevance(mb.C45Classifier()).fit(X, 2 * Y - 1)


def halve_in_place(local):
    local.support[:] /= 2


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        (lambda local: local.support * np.nan, "NaN or outside"),
        (lambda local: local.support - 1, "NaN or outside"),
        (lambda local: local.support.T, "gave shape"),
        (halve_in_place, "read-only"),
    ],
)
def test_a_faulty_correction_is_an_error(correction, cause):
    with pytest.raises(ValueError, match=cause):
        mb.BinaryRelevance(mb.C45Classifier(), correction=correction).fit(X, Y)


def test_a_splitter_inside_the_base_classifier_is_seeded():
    base = CalibratedClassifierCV(LogisticRegression(), cv=KFold(2, shuffle=True))
    first, second = (
        mb.BinaryRelevance(base, threshold=0.5).fit(X / 16, Y).predict_proba(X / 16) for _ in "ab"
    )
    np.testing.assert_array_equal(first, second)
    assert base.cv.random_state is None
