import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mlcbench.rules import LRwAR

# Label 2 is certain given labels 0 and 1, and every other rule has a confidence under 0.9.
BOTH = [[1, 1, 1]] * 2 + [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1]]
SCORES = [[0.9, 0.9, 0.1], [0.9, 0.1, 0.9], [0.1, 0.9, 0.1]]


def test_a_dropped_label_is_predicted_exactly_when_its_whole_antecedent_is():
    rule_set = LRwAR(min_confidence=0.9).mine(BOTH)
    assert rule_set.to_frame().values.tolist() == [[(0, 1), 2, 1 / 3, 1, 0.75]]
    assert rule_set.apply(SCORES, 0.5).tolist() == [[1, 1, 1], [1, 0, 0], [0, 1, 0]]


def test_only_fill_keeps_the_classifiers_positives():
    rule_set = LRwAR(min_confidence=0.9, only_fill=True).mine(BOTH)
    assert rule_set.apply(SCORES, 0.5).tolist() == [[1, 1, 1], [1, 0, 1], [0, 1, 0]]


def test_conviction_comes_before_confidence():
    # 0 → 1 has confidence 0.8 and conviction 1.5; 1 → 0 has 0.57 and 1.17; 2 → 0 has 0.75 and 2.
    Y = [[1, 1, 1]] * 2 + [[1, 1, 0]] * 2 + [[1, 0, 1], [0, 1, 1]] + [[0, 1, 0]] * 2 + [[0, 0, 0]] * 2
    frame = LRwAR().mine(Y).to_frame()
    assert frame[["antecedents", "consequent"]].values.tolist() == [[(2,), 0], [(2,), 1]]


def test_equal_convictions_go_to_the_larger_support():
    Y = [[1, 1, 1]] + [[0, 1, 1]] * 2 + [[0, 0, 1], [0, 0, 0]]
    frame = LRwAR().mine(Y, target=[2]).to_frame()
    assert frame.antecedents.tolist() == [(1,)]


@given(st.integers(0, 1000))
def test_no_label_is_dropped_twice_or_is_both_dropped_and_needed(seed):
    rules = LRwAR().mine(np.random.default_rng(seed).random((25, 7)) < 0.6).rules
    assert len(set(rules.consequents)) == len(rules) > 0
    assert set(rules.consequents).isdisjoint(rules.antecedents.ravel())
