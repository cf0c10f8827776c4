from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import directed_hausdorff

from mlcbench.datasets import Dataset, subsample, summarise
from mlcbench.datasets.bags import hausdorff, k_medoids

CSV = "a,b,c,p,q,r,s\n1,0,?,0,1,1,1\n2,0,?,0,1,0,1\n3,5,-1,1,1,0,0\n4,6,0,0,1,0,1\n"
SMALL = Dataset(
    "small",
    np.array([[0, np.nan], [-0.0, np.nan], [1, 2], [3, 4]]),
    np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0], [0, 0, 0]], np.int8),
    ["a", "b"],
    ["p", "q", "r"],
)


def test_label_filters_keep_file_order_and_groups(load):
    top = load(CSV, labels=-4, top_labels=3, label_groups={"one": ["p", "r"], "two": "s"})
    assert (top.label_names, top.label_groups) == (["p", "q", "s"], {"one": [0], "two": [2]})
    assert load(CSV, labels=-4, min_label_share=0.75).Y.tolist() == [[1, 1], [1, 1], [1, 0], [1, 1]]


def test_rare_features_do_not_count_missing_values(load):
    assert load(CSV, labels=-4, min_feature_rows=2).feature_names == ["a", "b"]


def test_the_sample_depends_on_its_seed_and_stays_within_the_first_rows(load):
    samples = {tuple(load(CSV, labels=-4, sample=2, sample_from_first=3, seed=s).X[:, 0]) for s in range(20)}
    assert samples == {(1, 2), (1, 3), (2, 3)}


def test_subsample_keeps_rows_whole_and_the_test_share():
    X = np.arange(100.0)[:, None]
    dataset = Dataset(
        "d", X, (X % [2, 3] == 0).astype(np.int8), ["x"], ["p", "q"], test_rows=np.arange(70, 100)
    )
    part = subsample(dataset, 10, seed=1)
    np.testing.assert_array_equal(part.Y, part.X % [2, 3] == 0)
    assert np.flatnonzero(part.X >= 70).tolist() == part.test_rows.tolist() == [7, 8, 9]
    assert subsample(dataset, 100, seed=1) is dataset


def test_hausdorff_agrees_with_scipy():
    rng = np.random.default_rng(0)
    bags = [rng.normal(size=(size, 3)) for size in (1, 4, 2, 5)]
    directed = np.array([[directed_hausdorff(a, b)[0] for b in bags] for a in bags])
    np.testing.assert_allclose(hausdorff(bags), np.maximum(directed, directed.T))


def test_medoids_are_the_centres_of_clusters():
    points = np.array([0, 1, 2, 10, 11, 12, 30, 31, 32.0])
    assert k_medoids(np.abs(points - points[:, None]), 3).tolist() == [1, 4, 7]
    assert len(set(k_medoids(np.zeros((4, 4)), 3))) == 3


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_summary(storage):
    assert summarise(replace(SMALL, X=storage(SMALL.X))) == {
        "n_rows": 4,
        "n_features": 2,
        "n_labels": 3,
        "cardinality": 1.0,
        "density": 1 / 3,
        "labelsets": 3,
        "mean_ir": 2.0,
        "duplicate_rows": 1,
        "constant_labels": 1,
        "unlabelled_rows": 1,
        "missing_values": 2,
    }


def test_the_hash_follows_content_and_not_names():
    same = replace(SMALL, name="other", X=np.asfortranarray(SMALL.X), label_names=["x", "y", "z"])
    assert same.content_hash == SMALL.content_hash
    changes = {
        "X": SMALL.X + 1,
        "Y": 1 - SMALL.Y,
        "label_groups": {"g": [0]},
        "test_rows": [3],
        "term_counts": True,
    }
    hashes = {replace(SMALL, **{key: value}).content_hash for key, value in changes.items()}
    assert len(hashes - {SMALL.content_hash}) == len(changes)
