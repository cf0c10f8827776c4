from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from mlcbench.errors import InputError
from mlcbench.rules.mining import mine_rules

label_matrices = arrays(bool, st.tuples(st.integers(1, 12), st.just(5)), fill=st.nothing())
columns = st.lists(st.integers(0, 4), min_size=1)


@given(label_matrices, columns, columns, st.sampled_from([0, 0.25]), st.sampled_from([0, 0.5]), st.booleans())
def test_rules_and_measures_equal_a_direct_count(Y, source, target, support, confidence, two):
    bodies = [(a, a) for a in set(source)] + list(combinations(sorted(set(source)), 2) if two else [])
    expected = {}
    for body in bodies:
        for head in set(target) - set(body):
            a, b = Y[:, body].all(axis=1), Y[:, head]
            if (a & b).any() and (a & b).mean() >= support and b[a].mean() >= confidence:
                conviction = np.inf if b[a].all() else (1 - b.mean()) / (1 - b[a].mean())
                kulczynski = (a & b).mean() / 2 * (1 / a.mean() + 1 / b.mean())
                expected[*body, head] = pytest.approx([(a & b).mean(), b[a].mean(), kulczynski, conviction])

    rules = mine_rules(Y, source, target, min_support=support, min_confidence=confidence, two_antecedents=two)

    keys = map(tuple, np.column_stack([rules.antecedents, rules.consequents]).tolist())
    measures = np.column_stack([rules.support, rules.confidence, rules.kulczynski, rules.conviction])
    assert len(rules) == len(expected)
    assert dict(zip(keys, measures.tolist(), strict=True)) == expected


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.coo_array])
def test_counts_do_not_overflow_the_labels_type(container):
    rules = mine_rules(container(np.ones((70_000, 2), dtype=np.int8)))
    assert rules.n_both.tolist() == [70_000, 70_000]
    assert rules.kulczynski.tolist() == [1, 1]


@pytest.mark.parametrize("Y", [[0, 1], np.zeros((0, 3)), [[0, 2]], [[-1, 1]], [[np.nan, 1]], [["0", "1"]]])
def test_anything_but_a_binary_matrix_is_refused(Y):
    with pytest.raises(InputError, match="Rules need"):
        mine_rules(Y)


@pytest.mark.parametrize("source", [[], [3], [-1], [0.5], [True, False, True], ["a"]])
def test_bad_columns_are_refused(source):
    with pytest.raises(InputError, match="source must list"):
        mine_rules(np.eye(3), source)
