import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mlcbench.rules import LCS


@given(st.integers(0, 1000))
def test_decisions_follow_the_formula_with_each_labels_own_threshold(seed):
    rng = np.random.default_rng(seed)
    Y, scores, thresholds = rng.random((20, 5)) < 0.6, rng.random((30, 5)), rng.random(5)
    rule_set = LCS().mine(Y)
    raised = scores.copy()
    for rule in rule_set.to_frame().itertuples():
        (a,), b = rule.antecedents, rule.consequent
        raised[:, b] = np.maximum(raised[:, b], 0.7 * scores[:, b] + 0.3 * scores[:, a])
    assert np.array_equal(rule_set.apply(scores, thresholds), raised >= thresholds)


def test_both_minima_are_inclusive():
    Y = [[1, 1]] * 3 + [[1, 0]] * 2 + [[0, 1]] * 3 + [[0, 0]] * 112
    assert LCS().mine(Y).to_frame().values.tolist() == [[(0,), 1, 0.025, 0.6, 0.55]]
    assert len(LCS().mine([*Y, [0, 0]])) == 0


def test_equal_scores_stay_on_their_side_of_the_threshold():
    values = np.linspace(0.01, 0.99, 99)
    rule_set = LCS().mine(np.ones((2, 2)))
    assert all(rule_set.apply([[v, v]], v).all() for v in values)
    assert not any(rule_set.apply([[v, v]], np.nextafter(v, 1)).any() for v in values)
