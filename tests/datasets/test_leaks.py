"""The natural variants of each kind of leak, and the ordinary data that is nearest to it."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from mlcbench.datasets import load_dataset, subsample
from mlcbench.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*(copies|one fold|left out)")

N = 200
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(N, 4)).round(4)).add_prefix("x")
Y = pd.DataFrame(RNG.integers(0, 2, (N, 3))).add_prefix("y")
NOISE = X.join(Y)
BY_LABEL = NOISE.sort_values(["y0", "y1"], ignore_index=True)
TEXTS = [" ".join(f"w{k}" for k in RNG.integers(0, 500, 12)) for _ in range(N)]
PATIENT = RNG.permutation(np.repeat(np.arange(40), 5))
MRN = RNG.choice(10_000, 40, replace=False)[PATIENT]
VISITS = X.join(Y.iloc[PATIENT].reset_index(drop=True))
LIKE_VISITS = VISITS.assign(**{name: X[name].to_numpy()[PATIENT] + X[name] / 5 for name in X})
FLAGS = pd.DataFrame(RNG.integers(0, 2, (N, 30))).add_prefix("x").join(Y)


@pytest.fixture
def read(load):
    return lambda table, **options: load(table.to_csv(index=False), **{"labels": "y?"} | options)


def twice(first, second=None):
    return pd.concat([first, first if second is None else second], ignore_index=True)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (twice(NOISE).assign(key=range(2 * N)), {"drop": "key"}),
        (twice(NOISE, X.join(1 - Y)), {}),
        (twice(NOISE.drop(columns=["x1", "x2", "x3"]).assign(x0=RNG.random(N), sex=["f", "m"] * 100)), {}),
        (twice(NOISE.assign(x0=X.x0.where(X.x1 > 0))), {}),
        (twice(FLAGS), {}),
        (twice(Y.assign(e=X.to_numpy().tolist())), {}),
        (
            twice(Y.assign(t=TEXTS), Y.assign(t=[t.upper().replace(" ", "  ") + "!" for t in TEXTS])),
            {"text": "t"},
        ),
        (twice(Y.assign(t=TEXTS)).assign(stars=RNG.integers(1, 6, 2 * N)), {"text": "t"}),
    ],
)
def test_copies_share_a_group(table, options, read):
    for _ in ("parsed", "cached"):
        data = read(table, **options)
        assert (data.groups.tolist(), data.grouped_by) == ([*range(N)] * 2, ["features"])


def test_copies_in_other_formats(load):
    table, svm, npz = twice(NOISE), io.BytesIO(), io.BytesIO()
    features, labels = table[X.columns].to_numpy(), table[Y.columns].to_numpy()
    dump_svmlight_file(np.c_[features, np.zeros((2 * N, 9)), features[:, 0]], labels, svm, multilabel=True)
    np.savez(npz, X=features, Y=labels)
    for data in (
        load(svm.getvalue(), "t.svm"),
        load(npz.getvalue(), "t.npz"),
        load(table.to_parquet(), "t.parquet", labels=-3),
    ):
        assert data.groups.tolist() == [*range(N)] * 2


def test_one_copy_is_enough_and_a_sample_keeps_its_groups(read):
    assert read(twice(NOISE, NOISE[7:8])).groups.tolist() == [*range(N), 7]
    sample = subsample(read(twice(NOISE)), 150, seed=0)
    assert sample.groups.tolist() == (sample.source_rows % N).tolist()


def test_a_copy_joins_the_groups_of_its_rows(read):
    table = NOISE.assign(who=np.arange(N) // 5)
    groups = read(twice(table, table[:1].assign(who=1)), groups="who").groups
    assert groups.tolist() == [*np.maximum(np.arange(N) // 5 - 1, 0), 0]


@pytest.mark.parametrize(
    "table", [NOISE, FLAGS.iloc[:, -9:], twice(NOISE, NOISE[:9].assign(x0=0, x1=0, x2=0, x3=0))]
)
def test_a_file_without_copies_keeps_its_hash(table, read):
    data = read(table)
    assert (data.groups, data.notes) == (None, [])
    assert data.content_hash == read(table, keep="*").content_hash


def test_a_few_copies_of_test_rows_leave_the_training_part(read):
    table = twice(NOISE, NOISE[3:6])
    with pytest.warns(UserWarning, match="3 training rows have the same features as a test row"):
        data = read(table, train_rows=150)
    assert data.source_rows.tolist() == [0, 1, 2, *range(6, N + 3)]
    assert data.source_rows[data.test_rows].tolist() == [*range(150, N + 3)]
    assert len(read(table, train_rows=150, keep="*").Y) == N + 3


@pytest.mark.parametrize(
    ("table", "train_rows"),
    [
        (twice(NOISE, NOISE[:30]), 150),
        (twice(NOISE[:20], NOISE), 20),
        (twice(FLAGS, FLAGS[:80]).iloc[:, -9:], N),
    ],
)
def test_a_copied_test_part_stops(table, train_rows, read):
    with pytest.raises(InputError, match="test rows are copies of training rows"):
        read(table, train_rows=train_rows)


def test_a_copied_test_part_stops_under_mekas_split(load):
    header = "@relation 'r: -C -3 -split-number 200'\n" + "".join(f"@attribute {c} numeric\n" for c in NOISE)
    with pytest.raises(InputError, match="50 of the 50 test rows are copies"):
        load(header + "@data\n" + twice(NOISE, NOISE[:50]).to_csv(index=False, header=False), "t.arff")


@pytest.mark.parametrize(
    "values",
    [
        1 - Y.y1,
        Y.y1.map({0: "nein", 1: "ja"}),
        Y.y1.where(X.x0 < 1),
        Y.y1 * RNG.integers(1, 9, N),
        X.x0.where(Y.y2 == 1),
        Y.sum(axis=1),
        Y.any(axis=1),
        Y @ [1, 2, 4],
        Y.to_numpy().tolist(),
        [";".join(RNG.permutation(Y.columns[row == 1])) or "none" for row in Y.to_numpy()],
    ],
)
def test_restated_labels_stop(values, read):
    with pytest.raises(InputError, match=r"restated in '列'.*dataset.drop=\[\"列\"\]"):
        read(NOISE.assign(列=values))
    assert read(NOISE.assign(列=values), drop="列").groups is None
    assert read(NOISE.assign(列=values), keep="列").X.shape[1] > 4


def test_a_category_may_settle_a_label_also_as_indicators(read):
    colour = pd.Series(RNG.choice(["red", "green", "blue"], N), name="colour")
    table = NOISE.assign(y0=colour == "green")
    assert read(table.join(colour)).X.shape == read(table.join(pd.get_dummies(colour))).X.shape == (N, 7)
    with pytest.raises(InputError, match="restated in 'blue', 'green', 'red'"):
        read(table.assign(y1=colour == "red").join(pd.get_dummies(colour)))


def test_labels_that_were_left_in_a_text_stop(read):
    texts = [" #".join([text, *Y.columns[row == 1]]) for text, row in zip(TEXTS, Y.to_numpy(), strict=True)]
    with pytest.raises(InputError, match="restated in 'post'"):
        read(Y.assign(post=texts), text="post")


@pytest.mark.parametrize(
    "table",
    [
        NOISE.assign(n=range(1, N + 1)),
        BY_LABEL.assign(n=np.arange(N) + 50_001),
        BY_LABEL.assign(n=np.arange(N) * 10),
        BY_LABEL.assign(n=np.arange(N)[::-1]),
        BY_LABEL.assign(n=RNG.geometric(0.01, N).cumsum()),
        BY_LABEL.assign(n=np.r_[0:120, 0:80]),
        BY_LABEL.assign(n=range(N)).sample(frac=0.8, random_state=0),
    ],
)
def test_a_row_number_stops(table, read):
    with pytest.raises(InputError, match="rows are numbered in 'n'"):
        read(table)


@pytest.mark.parametrize(
    "table",
    [
        VISITS.assign(k=MRN),
        VISITS.assign(k=PATIENT).sort_values("k"),
        VISITS.assign(k=[f"P{k}" for k in MRN]),
        VISITS.assign(k=MRN / 7),
        VISITS.assign(k=MRN, y1=Y.y1, y2=Y.y2),
        LIKE_VISITS.assign(k=MRN, **{y: VISITS[y] ^ (RNG.random(N) < 0.1) for y in Y}),
        LIKE_VISITS.assign(k=MRN)[PATIENT < 15],
        LIKE_VISITS.assign(k=MRN).sort_values([*Y, "k"]).assign(k=lambda t: pd.factorize(t.k)[0]),
    ],
)
def test_a_column_that_ties_rows_stops(table, read):
    with pytest.raises(InputError, match=r"'k' ties rows together.*dataset\.groups=k"):
        read(table)
    assert read(table, groups="k").grouped_by == ["k"]


def test_what_is_constant_within_the_groups_is_an_ordinary_feature(read):
    assert "height" in read(VISITS.assign(k=MRN, height=MRN / 50), groups="k").feature_names


def test_a_dropped_id_keeps_its_rows_together_if_the_features_show_them(read):
    table = LIKE_VISITS.assign(k=MRN)
    assert read(table, drop="k").content_hash == read(table, groups="k").content_hash
    assert read(table, drop="k", keep="k").groups is None
    assert read(VISITS.assign(k=MRN), drop="k").groups is None
    with pytest.raises(InputError, match="test rows have the same 'k' as training rows"):
        read(table, drop="k", train_rows=150)


def test_rows_that_lack_a_dropped_id_are_not_one_patient(read):
    groups = read(LIKE_VISITS.assign(k=[f"p{k}" if k > 1 else "NA" for k in PATIENT]), drop="k").groups
    assert len(set(groups[PATIENT <= 1])) == 10 and len(set(groups[PATIENT > 1])) == 38


@pytest.mark.parametrize("tick", ["yes", "1"])
def test_a_column_of_ticks_and_blanks_is_warned_of(read, tick):
    table = NOISE.assign(smoker=np.where(X.x0 > X.x1, tick, ""))
    with pytest.warns(UserWarning, match="all cells of 'smoker' hold one value or are missing"):
        read(table)
    assert not read(table, keep="smoker").notes


@pytest.mark.parametrize(
    ("values", "codes", "every"),
    [
        (X.x0, [9999], 20),
        (X.x0, [-1e9], 20),
        (X.x0, [999999], N),
        (X.x0, [-999.9], 2),
        (X.x0, [-999, -998, 9999], 20),
        (X.x0, [123456789], N),
        (RNG.integers(18, 90, N), [999], 20),
        (RNG.integers(1, 6, N), [99], 20),
        (RNG.integers(0, 2, N), [-999], 20),
        (RNG.integers(1990, 2020, N), [-1], 20),
        (RNG.uniform(0, 5000, N), [-9999], 20),
    ],
)
def test_a_sentinel_stops(values, codes, every, read):
    values = np.array(values, float)
    for start, code in enumerate(codes):
        values[start::every] = code
    marks = ",".join(str(code).removesuffix(".0") for code in codes)
    with pytest.raises(InputError, match=rf"values of 'v'.*dataset.missing=\[{marks}\]"):
        read(NOISE.assign(v=values))
    assert np.isnan(read(NOISE.assign(v=values), missing=codes).X).sum() == len(codes) * N // every


def test_a_sentinel_in_a_sparse_file_or_an_embedding_stops(load, read):
    values, svm = np.where(RNG.random((N, 4)) < 0.8, 0, X), io.BytesIO()
    values[::20, 2] = -999
    dump_svmlight_file(values, Y.to_numpy(), svm, multilabel=True)
    with pytest.raises(InputError, match="-999 lies far outside the other values of 'f2',"):
        load(svm.getvalue(), "t.svm")
    with pytest.raises(InputError, match="-999 lies far outside the other values of 'e',"):
        read(Y.assign(e=values.tolist()))
    assert np.isnan(read(Y.assign(e=values.tolist()), missing=-999).X).sum() == 10


def test_one_message_names_every_fault_and_keeps_the_users_settings(read):
    table = NOISE.assign(n=range(N), also=Y.y0, note="a", x0=X.x0.where(X.x1 < 1, -999))
    with pytest.raises(InputError) as caught:
        read(table, drop="note", missing="unknown")
    for setting in ("drop=[note,also]", "drop=[note,n]", "missing=[unknown,-999]"):
        assert f"'dataset.{setting}'" in str(caught.value)
    with pytest.raises(InputError, match=r"dataset\.keep has 'm', which matches no name"):
        read(table, keep="m")


def test_the_catalogue_is_not_checked(shared, monkeypatch):
    monkeypatch.setenv("MLCBENCH_DATA", str(shared / "datasets"))
    assert load_dataset("enron").groups is None
    assert load_dataset(shared / "datasets/enron/enron.arff").grouped_by == ["features"]


def test_the_checks_import_neither_scikit_learn_nor_numba(write):
    path = write(twice(LIKE_VISITS.assign(k=MRN)).to_csv(index=False))
    program = (
        "import sys, mlcbench; data = mlcbench.load_dataset(sys.argv[1], labels='y?', drop='k');"
        "print(data.grouped_by, {'sklearn', 'numba'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['features', 'k'] set()"
