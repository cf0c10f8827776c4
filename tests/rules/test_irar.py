import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlcbench.rules import IRAR
from mlcbench.rules.irar import adaptive_cut, dispersion, moving_mean

# The pair (0, 1) scores 1 and the pairs with label 2 score 5/12, so only 0 → 1 and 1 → 0 are kept.
TWINS = np.array([[1, 1, 0], [1, 1, 0], [1, 1, 1], [0, 0, 1]])


def cut_of(curve, window=1, max_dispersion=0.2, mean_share=0.75):
    curve = np.array(curve, dtype=float)
    return adaptive_cut(curve, moving_mean(curve, window), max_dispersion, mean_share)


def test_the_moving_mean_narrows_at_the_ends():
    curve = np.array([32.0, 16, 8, 4, 2, 1])
    assert_allclose(moving_mean(curve, 5), [32, 56 / 3, 62 / 5, 31 / 5, 7 / 3, 1])
    assert_allclose(moving_mean(curve[:2], 5), curve[:2])


def test_a_flat_curve_is_cut_at_the_mean_of_its_high_part():
    curve = [0.9, 0.6, 0.45, 0.3, 0.25]  # mean 0.5, so the first three are above 0.375
    assert dispersion(np.array(curve)) == pytest.approx(0.11)
    assert cut_of(curve) == pytest.approx(0.65)


def test_a_dispersed_curve_is_cut_at_the_lower_median_of_its_steep_drops():
    curve = [1, 0.75, 0.5, 0.25, *[0.02] * 6]  # steep at positions 0 to 3
    assert dispersion(np.array(curve)) > 0.2
    assert cut_of(curve) == 0.75


def test_the_smoothed_curve_picks_the_positions_and_the_raw_one_gives_the_value():
    curve = [1, 1, 1, 0.1, 0.1, 0.1, 0.1, 0.1]  # smoothed by 3: 1, 1, 0.7, 0.4, 0.1, ...
    assert cut_of(curve, window=3) == 1
    assert cut_of(curve, window=3, max_dispersion=1) == pytest.approx(3.1 / 4)


def test_a_straight_line_has_no_steep_part_and_is_cut_like_a_flat_curve():
    assert cut_of([0.9, 0.7, 0.5, 0.3, 0.1], max_dispersion=0) == pytest.approx(0.7)


def test_labels_that_never_meet_give_no_curve():
    rule_set = IRAR().mine(np.eye(3))
    assert len(rule_set) == 0
    assert rule_set.score_curve().shape == (0, 4)


def test_a_lone_pair_is_its_own_cut_and_so_is_not_above_it():
    rule_set = IRAR().mine([[1, 1], [1, 0]])
    assert (rule_set.cut, len(rule_set.curve), len(rule_set)) == (0.75, 1, 0)


@pytest.mark.parametrize("mean_share", [0.75, 1])
@pytest.mark.parametrize("n_labels", range(3, 12))
def test_equal_scores_keep_no_rule_however_their_mean_rounds(n_labels, mean_share):
    Y = np.vstack([np.ones((1, n_labels)), *[np.eye(n_labels)] * 9])
    rule_set = IRAR(mean_share=mean_share).mine(Y)
    assert set(rule_set.curve) == {0.1}
    assert rule_set.cut == pytest.approx(0.1)
    assert len(rule_set) == 0


def test_one_rule_across_two_ontologies_corrects_only_its_target():
    rule_set = IRAR().mine([[1, 1, 0], [1, 1, 1], [1, 1, 1], [0, 0, 1]], source=[0], target=[1, 2])
    assert rule_set.to_frame(["a", "b", "c"]).values.tolist() == [[("a",), "b", 0.75, 1, 1]]
    assert len(rule_set.curve) == 2  # the pair (1, 2) is inside one ontology
    assert rule_set.apply([[0.6, 0.4, 0.4], [0.4, 0.6, 0.4]], 0.5).tolist() == [[1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("scores", "thresholds", "expected"),
    [
        ([0.8, 0.41], 0.5, [1, 1]),
        ([0.41, 0.8], 0.5, [1, 1]),
        ([0.8, 0.4], 0.5, [1, 0]),  # the ratio must be exceeded
        ([0.5, 0.3], 0.5, [1, 1]),  # an antecedent at its threshold is predicted
        ([0.49, 0.49], 0.5, [0, 0]),
        ([0.3, 0.2], [0.25, 0.9, 0.5], [1, 1]),  # it is the antecedent's threshold that counts
        ([0.6, 0.4], [0.7, 0.5, 0.5], [0, 0]),
        ([0.0, 0.0], [0, 0.5, 0.5], [1, 0]),
    ],
)
def test_the_ratio_test(scores, thresholds, expected):
    assert IRAR().mine(TWINS).apply([[*scores, 0]], thresholds).tolist() == [[*expected, 0]]


@given(st.integers(0, 1000), st.sampled_from([0, 0.5, 1]))
def test_any_one_rule_can_set_a_label(seed, ratio):
    rng = np.random.default_rng(seed)
    Y, scores, thresholds = rng.random((20, 6)) < 0.5, rng.integers(0, 9, (30, 6)) / 8, rng.random(6)
    rule_set = IRAR(ratio=ratio).mine(Y)
    expected = scores >= thresholds
    for (a, _), b in zip(rule_set.rules.antecedents, rule_set.rules.consequents, strict=True):
        expected[:, b] |= (scores[:, a] >= thresholds[a]) & (scores[:, b] > ratio * scores[:, a])
    assert np.array_equal(rule_set.apply(scores, thresholds), expected)


def test_an_added_label_sets_off_no_further_rule():
    rule_set = IRAR().mine([[1, 1, 0], [0, 1, 1], [1, 1, 1], [1, 1, 1]])
    assert rule_set.to_frame().consequent.tolist() == [1, 0, 2, 1]
    assert rule_set.apply([[0.6, 0.45, 0.45]], 0.5).tolist() == [[1, 1, 0]]


def test_the_score_curve_has_one_row_per_unordered_pair():
    curve = IRAR().mine(TWINS).score_curve()
    assert list(curve) == ["rank", "score", "smoothed", "cut"]
    assert_allclose(curve, [[1, 1, 1, 17 / 24], [2, 5 / 12, 11 / 18, 17 / 24], [3, 5 / 12, 5 / 12, 17 / 24]])
