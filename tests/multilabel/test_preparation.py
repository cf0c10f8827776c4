import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from mlcbench import KernelNaiveBayes, make_estimator
from mlcbench.errors import InputError
from mlcbench.multilabel.decompositions import BR
from mlcbench.multilabel.pipeline import MultiLabelPipeline
from mlcbench.multilabel.preparation import SCALINGS, Preparation, prepare
from mlcbench.numerics import dense

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
Y = (X + RNG.normal(size=X.shape) > 0).astype(int)


def with_column(values, rows=X):
    return np.c_[rows, np.resize(values, len(rows))]


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("values", [[1e308], [-np.finfo(float).max], [1e308, 1e308, np.nan]])
@pytest.mark.parametrize("zeros", [0, 40], ids=["dense", "sparse"])
def test_a_huge_constant_column_becomes_zero(values, scaling, zeros):
    rows = with_column(values, np.c_[X, np.zeros((60, zeros))])
    prepared = dense(prepare(rows, rows, scaling)[1])
    assert np.isfinite(prepared).all()
    assert set(prepared[:, -1]) == {0}


@pytest.mark.parametrize("scaling", SCALINGS)
def test_a_huge_constant_column_leaves_scm_as_it_is(scaling):
    def scores(correction, value):
        method = make_estimator("base=j48", f"base.scaling={scaling}", f"correction={correction}")
        return method.fit(with_column([value])[:45], Y[:45]).predict_proba(with_column([value])[45:])

    np.testing.assert_allclose(scores("scm", 1e308), scores("scm", 1))
    assert np.abs(scores("scm", 1e308) - scores("none", 1e308)).max() > 0.05


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(
    ("train", "test"), [([-1e308, 1e308], [0]), ([0, 1e-320], [0]), ([0, 0.1], [1e308]), ([0, 1], [-1e200])]
)
def test_what_would_overflow_is_refused(train, test, scaling):
    with pytest.raises(InputError, match="rescale it"):
        prepare(with_column(train), with_column(test), scaling)


def test_terms_mix_with_other_columns():
    train, test = sparse.csr_array([[np.nan, 0, 2, 0, 1], [7, 1, 1, 0, 0]]), [[np.nan, 1, 1, 9, 3]]
    preparation = Preparation("none", term_counts=range(2, 5), nominal=np.arange(5) == 1).fit(train)
    weights = TfidfTransformer().fit([[2, 1], [1, 0]]).transform([[1, 3]]).toarray()
    np.testing.assert_allclose(preparation.transform(test), np.c_[[[7, 1]], weights])
    assert preparation.nominal_.tolist() == [False, True, False, False]


def test_training_rows_with_no_word():
    assert Preparation("none", term_counts=range(1, 2)).fit([[3, 0]]).transform([[4, 1]]).tolist() == [[4]]
    with pytest.raises(InputError, match="no word"):
        Preparation(term_counts=True).fit([[0, 0]])


@pytest.mark.parametrize("positions", [[2], [0, 1, 2]])
def test_nominal_positions_are_not_read_as_a_mask(positions):
    with pytest.raises(InputError, match="mask of 3 booleans"):
        Preparation(nominal=positions).fit(X)


@pytest.mark.parametrize("zeros", [0, 40], ids=["dense", "sparse"])
def test_a_gap_in_a_bases_nominal_feature_counts_as_the_commoner_value(zeros):
    def scores(values):
        rows = np.c_[with_column(values), np.zeros((60, zeros))]
        model = MultiLabelPipeline(BR(), KernelNaiveBayes(nominal=[3]), threshold=0.5)
        return model.fit(rows, Y).predict_proba(rows)

    np.testing.assert_allclose(scores([0, 0, 1, np.nan]), scores([0, 0, 1, 0]))
    with pytest.raises(InputError, match="more than two values"):
        scores([0, 1, 2, np.nan])
