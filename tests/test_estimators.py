import pickle
from dataclasses import dataclass
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import mlcbench as mb
from mlcbench.decisions.thresholds import LCA, SCut
from mlcbench.errors import InputError
from mlcbench.learners.all_outputs import AllOutputsClassifier
from mlcbench.multilabel.preparation import Preparation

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
    mb.make_estimator("transformation=mlknn", "correction=scm", "correction.beta=[2]", "threshold=own"),
    mb.CalibratedLabelRanking(mb.C45Classifier()),
    mb.ClassifierChain(mb.C45Classifier(), order="random"),
    mb.EnsembleOfChains(mb.C45Classifier(), n_chains=3),
    mb.LabelPowerset(mb.C45Classifier()),
    mb.RAkEL(mb.C45Classifier(), size=2),
    mb.MLkNN(3),
    mb.AutoClassifier(threshold="own"),
]
TRANSFORMERS = [mb.CFSSelector(), Preparation()]
RULES = mb.RuleCorrectedClassifier(OneVsRestClassifier(LogisticRegression()))
EARLY_STOPPED = [
    mb.EarlyStoppedMLP(16, learning_rate=0.05, max_rounds=15),
    mb.EarlyStoppedXGBoost(learning_rate=0.5, max_rounds=5),
]
ESTIMATORS = [
    *BINARY,
    mb.RBFSVM(),
    mb.KernelRidgeClassifier(),
    *EARLY_STOPPED,
    *MULTILABEL,
    *TRANSFORMERS,
    RULES,
]


def test_the_list_has_every_public_estimator():
    public = {getattr(mb, name) for name in mb.__all__}
    classes = {kind for kind in public if isinstance(kind, type) and issubclass(kind, BaseEstimator)}
    assert classes <= {type(estimator) for estimator in ESTIMATORS}


OTHER_CLASSES = "its targets are classes such as 1 and 2, or strings, and a label matrix holds only 0 and 1"
ONE_COLUMN = "it fits one label column and expects a binary classifier's output shape, not (n_rows, n_labels)"
MATRIX_ONLY = {
    "check_classifier_data_not_an_array": OTHER_CLASSES,
    "check_classifiers_classes": OTHER_CLASSES,
    "check_estimators_dtypes": OTHER_CLASSES,
    "check_fit2d_1feature": OTHER_CLASSES,
    "check_classifiers_train": ONE_COLUMN,
    "check_estimator_sparse_array": ONE_COLUMN,
    "check_estimator_sparse_matrix": ONE_COLUMN,
    "check_classifiers_one_label_sample_weights": "it fits a vector of classes, not a label matrix",
}


def expected_failures(estimator):
    if isinstance(estimator, mb.RuleCorrectedClassifier):
        return MATRIX_ONLY
    failures = {"check_supervised_y_2d": "a target of one column is one label, so it must be 0 or 1"}
    if not get_tags(estimator).target_tags.multi_output:
        return failures if isinstance(estimator, AllOutputsClassifier) else {}
    if estimator.threshold == "scut" or isinstance(estimator.threshold, SCut):
        failures["check_classifier_multioutput"] = "it expects a threshold of 0.5, and S-Cut learns others"
    if isinstance(estimator, mb.CalibratedLabelRanking):
        failures["check_classifier_multioutput"] = "it expects a threshold of 0.5, and CLR has its own cut"
    if isinstance(estimator, mb.EnsembleOfChains | mb.RAkEL):
        failures["check_classifier_multioutput"] = "it rounds a score of exactly 0.5 down, and we predict it"
    if estimator.correction == "none" and estimator.estimator is not None:
        failures["check_classifiers_multilabel_output_format_predict_proba"] = "trees give exact 0 and 1"
    return failures


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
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
    fits = Mock()  # what a fit adds to a list would be undone

    class Counting(LogisticRegression):
        def fit(self, X, y):
            fits()
            return super().fit(X / 16, y)

    mb.BinaryRelevance(Counting(), **options).fit(X, Y)
    assert fits.call_count == n_fits * Y.shape[1]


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


def test_lca_gives_its_scores_the_training_cardinality():
    scores = np.random.default_rng(0).random(Y.shape)
    assert (scores >= LCA().learn(scores, Y).by_label).sum() == Y.sum()


@pytest.mark.parametrize(
    "overrides",
    [
        "threshold=lca",
        "threshold=lca rules=irar correction=scm_adaptive",
        "threshold=lca rules=lcs transformation=lpw correction=bmc",
        "threshold=scut rules=lrwar transformation=chain",
        "threshold=own transformation=clr",
    ],
)
def test_a_rows_labels_do_not_depend_on_the_other_rows(overrides):
    model = mb.make_estimator("base=logistic", *overrides.split()).fit(X[:40], Y[:40])
    one_by_one = np.vstack([model.predict(X[[row]]) for row in range(40, len(Y))])
    np.testing.assert_array_equal(one_by_one, model.predict(X[40:]))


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


DECOMPOSITIONS = pytest.mark.parametrize("kind", [mb.BinaryRelevance, mb.LabelPairwise])
WORDS = [" ".join(f"w{j}" for j in np.flatnonzero(row > 6)) + " end" for row in X]
FRAME = pd.DataFrame({"size": X[:, 0] / 16, "kind": np.where(X[:, 1] > 6, "high", "low")})


@DECOMPOSITIONS
@pytest.mark.parametrize(
    ("rows", "steps"),
    [
        (WORDS, [TfidfVectorizer()]),
        (pd.Series(WORDS), [TfidfVectorizer()]),
        (FRAME, [make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")]),
        (FRAME[["size"]], [make_column_transformer(("passthrough", ["size"]))]),
        (np.where(X > 9, np.nan, X), []),
    ],
    ids=["list of texts", "series of texts", "mixed frame", "numeric frame", "NaN"],
)
def test_the_base_gets_the_input_as_given(kind, rows, steps):
    last = LogisticRegression() if steps else HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=3)
    base = make_pipeline(*steps, last)
    scores = kind(base).fit(rows, Y).predict_proba(rows)
    assert len(np.unique(scores)) > 2
    if kind is mb.BinaryRelevance:
        np.testing.assert_allclose(scores[:, 1], base.fit(rows, Y[:, 1]).predict_proba(rows)[:, 1], atol=1e-6)


@pytest.mark.parametrize("rows", [WORDS, np.where(X > 9, np.nan, X)])
def test_a_correction_says_that_it_needs_numbers(rows):
    with pytest.raises(InputError, match="A correction needs distances"):
        mb.BinaryRelevance(HistGradientBoostingClassifier(), correction="scm").fit(rows, Y)


def test_a_base_written_for_arrays_still_takes_a_frame():
    class FirstColumn(LogisticRegression):
        def predict_proba(self, X):
            return super().predict_proba(X[:, :])

    model = mb.BinaryRelevance(FirstColumn(), threshold=0.5)
    expected = model.fit(X / 16, Y).predict_proba(X / 16)
    frame = pd.DataFrame(X / 16).add_prefix("x")
    np.testing.assert_allclose(model.fit(frame, Y).predict_proba(frame), expected)


@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize("estimator", [*MULTILABEL, RULES], ids=lambda estimator: type(estimator).__name__)
def test_roc_auc_sees_every_label(estimator, n_labels):
    labels = Y[:, :n_labels]
    model = clone(estimator).fit(X / 16, labels)
    assert get_scorer("roc_auc")(model, X / 16, labels) == roc_auc_score(labels, model.predict_proba(X / 16))


@dataclass(frozen=True)
class Shift:
    by: float = 0.0

    def __call__(self, local):
        return np.clip(local.support + self.by, 0, 1)


def test_the_fields_of_a_correction_can_be_tuned():
    model = mb.BinaryRelevance(LogisticRegression(), correction=Shift(), threshold=0.5, beta=2)
    assert model.get_params()["correction__by"] == 0
    search = GridSearchCV(model, {"correction__by": [-1, 1]}, scoring="recall_micro", cv=2).fit(X / 16, Y)
    assert (search.best_estimator_.correction, search.best_score_) == (Shift(1), 1)
    assert model.set_params(correction="scm", correction__epsilon=0.1).correction.epsilon == 0.1
    with pytest.raises(InputError, match="has no setting 'typo'"):
        model.set_params(correction__typo=1)


@pytest.mark.parametrize("options", [{}, {"correction": "scm", "beta": 2, "threshold": 0.5}])
def test_one_group_is_refused_where_rows_are_scored_out_of_fold(options):
    with pytest.raises(InputError, match="in one group"):
        mb.BinaryRelevance(LogisticRegression(), **options).fit(X / 16, Y, groups=np.zeros(60))


@pytest.mark.parametrize(
    ("n_rows", "groups", "options"),
    [(1, [0], {}), (2, None, {}), (4, [0, 0, 1, 1], {"correction": "scm"}), (4, [0] * 4, {"threshold": 0.5})],
)
def test_the_smallest_training_parts_are_fitted(n_rows, groups, options):
    model = mb.BinaryRelevance(LogisticRegression(), **options).fit(X[:n_rows] / 16, Y[:n_rows], groups)
    assert model.predict(X / 16).shape == Y.shape


def test_the_error_with_a_dataframe_is_shown_if_an_array_fails_too():
    base = make_pipeline(make_column_transformer(("passthrough", ["typo"])), LogisticRegression())
    with pytest.raises(ValueError, match="typo") as caught:
        mb.BinaryRelevance(base).fit(pd.DataFrame(X).add_prefix("x"), Y)
    assert "With an array the fit failed too" in caught.value.__notes__[-1]


def test_a_fit_that_ran_out_of_memory_is_not_tried_again_with_an_array():
    class Greedy(LogisticRegression):
        def fit(self, X, y):
            if isinstance(X, pd.DataFrame):
                raise MemoryError
            return super().fit(X, y)

    with pytest.raises(MemoryError):
        mb.BinaryRelevance(Greedy()).fit(pd.DataFrame(X / 16), Y)


def test_rules_start_from_decisions_that_no_fixed_thresholds_give():
    powerset = mb.LabelPowerset(LogisticRegression(), threshold="own")
    model = mb.RuleCorrectedClassifier(powerset).fit(X / 16, Y)
    scores, own = model.predict_proba(X / 16), model.estimator_.predict(X / 16)
    thresholds = model.estimator_.row_thresholds(scores, own)
    assert model.thresholds_ is None
    np.testing.assert_array_equal(scores >= thresholds, own)
    np.testing.assert_array_equal(model.predict(X / 16), model.rule_set_.apply(scores, thresholds))
