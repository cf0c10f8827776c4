from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn import metrics as sk
from sklearn.metrics import precision_recall_fscore_support

from mlcbench.errors import InputError
from mlcbench.metrics import CRITERIA, TABLE, criteria, f1


def test_a_worked_case():
    # Row 1 predicts nothing, row 2 has and predicts nothing, and the last label is absent from both.
    Y = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]])
    predicted = np.array([[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 0]])
    expected = {
        "hamming_loss": 4 / 16,
        "zero_one_loss": 3 / 4,
        "example_fdr": 1 - (1 + 0 + 1 + 1 / 3) / 4,
        "example_fnr": 1 - (1 / 2 + 0 + 1 + 1) / 4,
        "example_f1_loss": 1 - (2 / 3 + 0 + 1 + 1 / 2) / 4,
        "macro_fdr": 1 - (1 / 2 + 1 + 0 + 1) / 4,
        "macro_fnr": 1 - (1 / 2 + 1 / 2 + 0 + 1) / 4,
        "macro_f1_loss": 1 - (1 / 2 + 2 / 3 + 0 + 1) / 4,
        "micro_fdr": 1 / 2,
        "micro_fnr": 1 / 2,
        "micro_f1_loss": 1 / 2,
    }
    assert tuple(expected) == CRITERIA
    assert criteria(Y, predicted, zero_division="mulan") == pytest.approx(expected)
    of_two_labels = {"macro_fdr": 1 / 4, "macro_fnr": 1 / 2, "macro_f1_loss": 1 - (1 / 2 + 2 / 3) / 2}
    assert criteria(Y, predicted) == pytest.approx(expected | of_two_labels)


def test_macro_means_are_undefined_where_no_label_has_a_positive_row():
    losses = criteria(np.zeros((3, 2)), np.ones((3, 2)))
    assert [name for name, loss in losses.items() if np.isnan(loss)] == list(CRITERIA[5:8])


def test_nothing_to_find_and_nothing_claimed_is_perfect():
    assert set(criteria(np.zeros((3, 2)), np.zeros((3, 2)), zero_division="mulan").values()) == {0}


@pytest.mark.parametrize("truth", [0, 1])
def test_any_other_zero_over_zero_is_the_worst(truth):
    assert set(
        criteria(np.full((3, 2), truth), np.full((3, 2), 1 - truth), zero_division="mulan").values()
    ) == {1}


@pytest.mark.parametrize(("ours", "theirs"), [("example", "samples"), ("macro", "macro"), ("micro", "micro")])
def test_scikit_learn_agrees_where_nothing_is_empty(ours, theirs):
    Y, predicted = np.random.default_rng(0).random((2, 40, 20)) < 0.5
    losses = [criteria(Y, predicted)[f"{ours}_{name}"] for name in ("fdr", "fnr", "f1_loss")]
    assert losses == pytest.approx(
        1 - np.array(precision_recall_fscore_support(Y, predicted, average=theirs)[:3])
    )


@st.composite
def batches(draw):
    shape = draw(st.integers(1, 7)), draw(st.integers(2, 5))
    bits = arrays(np.int8, shape, elements=st.integers(0, 1), fill=st.nothing())
    values = draw(st.sampled_from([st.sampled_from([0.0, 0.5, 1.0]), st.floats(-9, 9, width=32)]))
    return draw(bits), draw(bits), draw(arrays(float, shape, elements=values, fill=st.nothing()))


def mean_or_nan(values):
    return np.mean(values) if values else np.nan


@given(batches())
def test_the_ranking_criteria_equal_scikit_learns_or_a_loop(batch):
    Y, _, scores = batch
    mixed = [(y, s) for y, s in zip(Y.T, scores.T, strict=True) if 0 < y.sum() < len(y)]
    expected = {
        "ranking_loss": sk.label_ranking_loss(Y, scores),
        "coverage": sk.coverage_error(Y, scores) - Y.any(axis=1).mean(),
        "one_error": np.mean([1 - y[s == s.max()].mean() for y, s in zip(Y, scores, strict=True)]),
        "average_precision_loss": 1 - sk.label_ranking_average_precision_score(Y, scores),
        "micro_auc_loss": 1 - sk.roc_auc_score(Y.ravel(), scores.ravel()) if 0 < Y.mean() < 1 else np.nan,
        "macro_auc_loss": 1 - mean_or_nan([sk.roc_auc_score(y, s) for y, s in mixed]),
        "macro_ap_loss": 1 - mean_or_nan([sk.average_precision_score(y, s) for y, s in mixed]),
    }
    tested_below = {"p_at_3_loss", "p_at_5_loss", "ndcg_at_5_loss", "brier_loss"}
    assert {*expected, *tested_below} == {name for name, criterion in TABLE.items() if criterion.reads_scores}
    assert criteria(*batch, names=expected) == pytest.approx(expected, nan_ok=True, abs=1e-12)


@given(batches(), st.sampled_from([0, 1]))
def test_zero_division_is_scikit_learns(batch, value):
    Y, predicted, _ = batch
    losses = criteria(*batch, zero_division=value)
    for ours, theirs in [("example", "samples"), ("macro", "macro"), ("micro", "micro")]:
        expected = precision_recall_fscore_support(Y, predicted, average=theirs, zero_division=value)[:3]
        assert [1 - losses[f"{ours}_{name}"] for name in ("fdr", "fnr", "f1_loss")] == pytest.approx(expected)
    jaccard = sk.jaccard_score(Y, predicted, average="samples", zero_division=value)
    assert 1 - losses["example_jaccard_loss"] == pytest.approx(jaccard)


def test_an_empty_row_that_is_predicted_empty_has_a_jaccard_index_of_1():
    losses = criteria([[0, 0], [1, 1]], [[0, 0], [1, 0]], names=["example_jaccard_loss"])
    assert losses == {"example_jaccard_loss": 0.25}


@pytest.mark.parametrize(
    "form",
    [lambda A: 2 * A - 1, sparse.csr_array, sparse.lil_matrix, pd.DataFrame, lambda A: A.astype(float)],
)
def test_other_forms_of_labels_are_read_rightly(form):
    Y, predicted = np.random.default_rng(0).integers(2, size=(2, 9, 4))
    assert criteria(form(Y), form(predicted)) == criteria(Y, form(predicted)) == criteria(Y, predicted)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([["0", "1", "1"]], "hold '0'"),
        ([[0.1, 0.9, 0.9]], "hold 0.1"),
        ([[0, 1, np.nan]], "hold nan"),
        ([[0, 1, None]], "hold None"),
        ([[0, 1, -1]], "both 0 and -1"),
        ([[0], [1], [1]], "shape"),
    ],
)
def test_anything_else_is_refused(predicted, message):
    with pytest.raises(InputError, match=message):
        criteria([[0, 1, 1]], predicted)


def test_scores_are_checked():
    with pytest.raises(InputError, match="NaN"):
        criteria([[0, 1]], [[0, 1]], [[0.5, np.nan]])
    with pytest.raises(InputError, match="need scores"):
        criteria([[0, 1]], [[0, 1]], names=["coverage"])


def mulan(shared, dataset, method):
    """Its truth, predictions and scores, and its own figures for them."""
    rows = pd.read_csv(shared / f"oracle/mulan/{dataset}_{method}.csv", dtype=str)
    figures = pd.read_csv(shared / "oracle/mulan/metrics.csv")
    figures = figures[(figures["dataset"] == dataset) & (figures["method"] == method)]
    batch = [rows.filter(like=kind).to_numpy(float) for kind in ("truth", "pred", "score")]
    return batch, figures.set_index("metric")["value"]


@pytest.mark.parametrize(("dataset", "method"), [("emotions", "ECC"), ("yeast", "MLkNN")])
def test_mulan_agrees_where_no_row_has_tied_scores(shared, dataset, method):
    batch, theirs = mulan(shared, dataset, method)
    ours = criteria(*batch)
    assert 1 - ours["example_jaccard_loss"] == pytest.approx(theirs["Example-Based Accuracy"], abs=1e-12)
    assert 1 - ours["average_precision_loss"] == pytest.approx(theirs["Average Precision"], abs=1e-12)
    for name, title in [
        ("ranking_loss", "Ranking Loss"),
        ("coverage", "Coverage"),
        ("one_error", "OneError"),
    ]:
        assert ours[name] == pytest.approx(theirs[title], abs=1e-12)


def test_mulan_agrees_along_the_labels(shared):
    (Y, predicted, scores), theirs = mulan(shared, "emotions", "BR")
    ours = criteria(Y, predicted, scores)
    assert 1 - ours["micro_auc_loss"] == pytest.approx(theirs["Micro-averaged AUC"], abs=1e-12)
    assert 1 - ours["macro_auc_loss"] == pytest.approx(theirs["Macro-averaged AUC"], abs=1e-12)
    # Every file has ties within a label. For AP, Mulan breaks them by the order of the rows.
    untied = -np.argsort(np.argsort(-scores, axis=0, kind="stable"), axis=0)
    ours = criteria(Y, predicted, untied)
    assert 1 - ours["macro_ap_loss"] == pytest.approx(theirs["Mean Average Precision"], abs=1e-12)


@given(batches())
def test_the_criteria_of_the_top_labels_and_the_brier_loss(batch):
    Y, predicted, scores = batch
    losses = criteria(Y, predicted, scores)
    assert 1 - losses["ndcg_at_5_loss"] == pytest.approx(sk.ndcg_score(Y, scores, k=5))
    brier = sk.mean_squared_error(Y, scores) if np.abs(scores - 0.5).max() <= 0.5 + 1e-6 else np.nan
    assert losses["brier_loss"] == pytest.approx(brier, nan_ok=True)
    # Tied labels share their places: the mean over every order in which they could stand.
    orders = [list(order) for order in permutations(range(Y.shape[1]))]
    for k in (3, 5):
        hits = [np.take_along_axis(Y[:, o], np.argsort(-scores[:, o], 1, "stable"), 1)[:, :k] for o in orders]
        assert 1 - losses[f"p_at_{k}_loss"] == pytest.approx(np.sum(hits, axis=2).mean() / k)


def test_margins_have_no_brier_loss():
    losses = criteria([[1, 0]], [[1, 0]], [[4.0, -5.0]])
    assert np.isnan(losses["brier_loss"]) and losses["ranking_loss"] == 0
    assert criteria([[1, 0]], [[1, 0]], [[1 + 1e-13, 0]])["brier_loss"] == pytest.approx(0)


def test_one_criterion_may_be_named_without_a_list():
    assert criteria([[1, 0]], [[1, 1]], names="hamming_loss") == {"hamming_loss": 0.5}


def test_an_unknown_average_is_refused():
    with pytest.raises(InputError, match="valid values: example, macro, micro"):
        f1([[1, 0]], [[1, 0]], "samples")
