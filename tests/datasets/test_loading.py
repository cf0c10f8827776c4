import bz2
import contextlib
import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from mlcbench.datasets import limits, load_config, load_dataset
from mlcbench.datasets.options import Options, parse_options
from mlcbench.errors import InputError
from mlcbench.paths import CONF_DIR

SONGS = "name,tempo,is_sad,is_calm,g_pop\nx,1,0,1,1\ny,2,1,0,1\nz,3,1,1,0\n"
XML = '<labels xmlns="http://mulan.sourceforge.net/labels"><label name="q"><label name="p"/></label></labels>'
ARFF = (
    "@relation 'r: -C 2'\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in "abpq") + "@data\n0,0,1,0\n"
)


@pytest.mark.parametrize("labels", [["g_pop", "is_calm", "is_sad"], ["is_*", "g_*"], "*_*", -3])
def test_ways_to_name_the_labels(labels, load):
    dataset = load(SONGS, labels=labels, drop="name")
    assert (dataset.feature_names, dataset.label_names) == (["tempo"], ["is_sad", "is_calm", "g_pop"])


def test_a_count_skips_dropped_columns(load):
    assert load(SONGS, labels=2, drop=["name", "tempo"]).label_names == ["is_sad", "is_calm"]


def test_the_option_outranks_the_xml_file_which_outranks_meka(write):
    path = write(ARFF, "r-train.arff")
    assert load_dataset(path).label_names == ["a", "b"]
    assert load_dataset(path, labels=write(XML, "other.xml")).label_names == ["p", "q"]
    path.with_name("r.xml").write_text(XML)
    assert load_dataset(path).label_names == ["p", "q"]
    assert load_dataset(path, labels=["b", "p"]).label_names == ["b", "p"]
    for damaged, message in [(XML.replace('"q"', '"z"'), "lacks: 'z'"), (XML[:-3], "Mulan label file")]:
        path.with_name("r.xml").write_text(damaged)
        with pytest.raises(InputError, match=message):
            load_dataset(path)


def test_the_file_config_spells_out_the_defaults(write):
    config = yaml.safe_load((CONF_DIR / "dataset" / "file.yaml").read_text())
    assert parse_options(config) == Options()
    with pytest.raises(InputError, match=r"dataset\.path"):
        load_config(config)
    config |= {"path": str(write(SONGS)), "labels": -3}
    assert [load_config(config | {"name": name}).name for name in (None, "mine")] == ["songs", "mine"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": None}, "does not say which columns are labels"),
        ({"labels": 0}, "does not fit"),
        ({"labels": []}, "no label column"),
        ({"labels": True}, "dataset.labels is True"),
        ({"drop": ["name", "tempo"], "labels": "*"}, "no feature column"),
        ({"drop": "nmae"}, "dataset.drop has 'nmae'"),
        ({"format": "ods"}, "not a known format"),
        ({"encoding": "klingon"}, "dataset.encoding"),
        ({"delimiter": ";;"}, "one character"),
        ({"test_path": "absent.csv"}, "Check dataset.test_path"),
        ({"train_rows": 3}, "at most 2"),
        ({"sample": 0.5}, "whole number"),
        ({"bags": "medoids"}, "no relational attribute"),
        ({"min_label_share": 0.9}, "left with 0"),
        ({"min_feature_rows": 9}, "no feature is non-zero"),
        ({"label_groups": ["a"]}, "give a mapping"),
        ({"label_groups": {"a": "is_*", "b": "*calm"}}, "'is_calm' in two groups"),
        ({"label_groups": {"a": "tempo"}}, "label_groups.a has 'tempo'"),
        ({"label_groups": {"a": "is_*", "b": "g_*"}, "top_labels": 2}, "no label is left in the group 'b'"),
    ],
)
def test_bad_options(options, message, load):
    with pytest.raises(InputError, match=message):
        load(SONGS, **{"labels": -3} | options)


def test_a_test_file_is_matched_by_column_name_and_level_text(load, write):
    train = "key,tempo,tags\nb,1,pop;rock\nc,2,pop\n"
    dataset = load(train, labels="tags", test_path=write("tempo,tags,key\n3,jazz,a\n4,rock,c\n"))
    assert dataset.X.tolist() == [[0, 1, 0, 1], [0, 0, 1, 2], [1, 0, 0, 3], [0, 0, 1, 4]]
    assert dataset.Y.tolist() == [[0, 1, 1], [0, 1, 0], [1, 0, 0], [0, 0, 1]]
    assert dataset.test_rows.tolist() == [2, 3]
    for test, message in [
        ("key,tags\na,pop\n", "only one has 'tempo'"),
        ("key,tempo,tags\na,fast,pop\n", "test.csv, line 2, column 'tempo': 'fast'"),
        (train, "same content"),
    ]:
        with pytest.raises(InputError, match=message):
            load(train, labels="tags", test_path=write(test, "test.csv"))


def test_a_test_file_may_declare_levels_in_another_order(load, write):
    test = write(ARFF.replace("{0,1}", "{1,0}").replace("0,0,1,0", "{0 0,2 0}"), "test.arff")
    dataset = load(ARFF, "train.arff", test_path=test)
    assert (dataset.Y.tolist(), dataset.X.toarray().tolist()) == ([[0, 0], [0, 1]], [[1, 0], [0, 1]])


def test_parquet(write):
    frame = pd.DataFrame({"n": [1, None, 3], "key": pd.Categorical(["b", "a", None])}, index=[7, 5, 9])
    columns = frame.assign(p=[True, False, False], q=["yes", "no", "yes"])
    for table, labels in [(columns, -2), (frame.assign(tags=[["p", "q"], [], ["q"]]), "tags")]:
        dataset = load_dataset(write(table.to_parquet(), "t.parquet"), labels=labels)
        np.testing.assert_array_equal(dataset.X, [[1, 1], [np.nan, 0], [3, np.nan]])
        assert (dataset.Y.tolist(), dataset.label_names) == ([[1, 1], [0, 0], [0, 1]], ["p", "q"])
    with pytest.raises(InputError, match="row 2, column 'n': the value is infinite"):
        load_dataset(write(columns.fillna({"n": np.inf}).to_parquet(), "t.parquet"), labels=-2)
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        load_dataset(write(SONGS, "t.parquet"), labels=-2)


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_as_scikit_learn_writes_it(zero_based, tmp_path):
    X, Y = [[0.5, 0, 0], [0, 0, -2], [0, 0, 0], [0, 1e-9, 0]], [[1, 0, 1], [0, 0, 0], [0, 1, 0], [0, 1, 1]]
    path = str(tmp_path / "t.svm")
    dump_svmlight_file(np.array(X), np.array(Y), path, zero_based=zero_based, multilabel=True, comment="c")
    dataset = load_dataset(path)
    assert (dataset.X.toarray().tolist(), dataset.Y.tolist()) == (X, Y)


def test_libsvm_files_share_their_indices(load, write):
    dataset = load("1 3 3\n1,2 2:5\n", "a.txt", format="libsvm", test_path=write("0 0:7\n", "b.txt"))
    assert (dataset.X.toarray().tolist(), dataset.Y.tolist()) == (
        [[0, 0, 5], [7, 0, 0]],
        [[0, 1, 1], [1, 0, 0]],
    )


@pytest.mark.parametrize("line", ["1 2:x", "1 2:1 2:3", "-1 2:1", "1 2 3:1", "1,2 3:nan", "1 3:"])
def test_bad_libsvm_lines(line, load):
    with pytest.raises(InputError, match=f"t.libsvm, line 2.*'{line}'"):
        load(f"0,1 1:1\n{line}\n", "t.libsvm")


SAMPLES = [
    ("t.csv", SONGS, {"labels": -3}),
    ("t.csv", 'a;tags\n1,5;"x|y"\n2;y\n', {"labels": "tags"}),
    ("t.svm", "0,1 1:1 4:2\n2 2:1\n", {}),
    ("t.arff", ARFF + "{0 1,3 1}\n1,'0',?,1\n", {}),
    (
        "t.arff",
        "@attribute b relational\n@attribute x real\n@end b\n@attribute t string\n"
        "@data\n'1\\n2',p;q\n'3',q\n",
        {"labels": "t", "bags": "medoids", "n_medoids": 1},
    ),
]
EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 6),
    st.sampled_from([b"", *(bytes([c]) for c in b"'\"{},;:%?@\\\n -9e\0\xff")]),
)


@pytest.mark.parametrize(("name", "text", "options"), SAMPLES, ids=["csv", "tags", "libsvm", "arff", "bags"])
@settings(max_examples=120)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_damaged_files_load_or_raise_input_error(name, text, options, edits, load):
    content = text.encode()
    for place, cut, insert in edits:
        start = int(place * len(content))
        content = content[:start] + insert + content[start + cut :]
    with contextlib.suppress(InputError):
        dataset = load(content, name, **options)
        assert dataset.X.shape == (len(dataset.Y), len(dataset.feature_names))
        assert set(np.unique(dataset.Y)) <= {0, 1}


@pytest.mark.parametrize("what", ["rows", "lines", "columns", "labels", "cells", "unpacked bytes"])
def test_limits(what, load, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, what, 2)
    with pytest.raises(InputError, match=f"{what}, and the limit is 2"):
        load(SONGS.replace("tempo", what), labels=-3)


def test_limits_stop_a_small_file_that_would_become_huge(load, monkeypatch):
    with pytest.raises(InputError, match=r"line 1.*999,999,999 columns"):
        load("0,1 999999999:1\n", "t.svm")
    monkeypatch.setitem(limits.LIMITS, "unpacked bytes", 2**20)
    with pytest.raises(InputError, match="8,388,608 unpacked bytes"):  # as its last bytes say
        load(gzip.compress(bytes(2**23)), "t.csv.gz")
    with pytest.raises(InputError, match="2,097,152 unpacked bytes"):
        load(bz2.compress(bytes(2**23)), "t.csv.bz2")


def test_a_sparse_file_never_becomes_dense(write):
    n = 10_000  # dense, this takes 800 MB, or 100 MB at one byte a cell
    lines = ["@relation 'r: -C 2'", *(f"@attribute w{j} {{no,yes}}" for j in range(3))]
    lines += [*(f"@attribute w{j} numeric" for j in range(3, n)), "@data"]
    path = write("\n".join(lines + [f"{{{i % 3} yes,{max(i, 3)} 2}}" for i in range(n)]), "t.arff")
    tracemalloc.start()
    try:
        dataset = load_dataset(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert isinstance(dataset.X, sparse.csr_array)
    assert (dataset.X.shape, dataset.X.sum()) == ((n, n - 2), 2 * n + n // 3)
    assert peak < 40e6


@pytest.mark.parametrize("parts", [("01 02 A", "01 02"), ("01 02", "01 02 A")])
def test_a_category_is_one_feature_where_only_one_file_reads_it_as_a_number(parts, load, write):
    train, test = ("c,p,q\n" + "".join(f"{cell},0,1\n" for cell in part.split()) for part in parts)
    data = load(train, test_path=write(test), labels=-2, nominal="c")
    assert data.feature_names == ["c=01", "c=02", "c=A"]
    assert data.X.sum(axis=0).tolist() == [2, 2, 1]


def test_three_letters_are_not_yes_and_no(load):
    assert load("c,p,q\nT,0,1\nF,1,0\nN,1,1\n", labels=-2).feature_names == ["c=F", "c=N", "c=T"]
