import numpy as np
import pandas as pd
import pytest

from mlcbench.errors import InputError


@pytest.fixture
def read(load):
    def read(*cells, file="t.csv", **options):
        frame = pd.DataFrame({"x": np.arange(len(cells)) + 0.5, "tags": cells})
        content = frame.to_csv(index=False) if file == "t.csv" else frame.to_parquet()
        return load(content, file, **{"labels": "tags"} | options)

    return read


def tags_of(data):
    return [[name for name, on in zip(data.label_names, row, strict=True) if on] for row in data.Y]


@pytest.mark.parametrize(
    "cells",
    [
        ('c("a b", "c")', "c", "character(0)"),
        ('{"a b",c}', "{c}", "{}"),
        ("[a b, c]", "[c]", "[]"),
        ("(a b, c)", "(c)", "()"),
        ("[a b;c]", "[c]", ""),
        ("<a b><c>", "<c>", ""),
        ("[u'a b', u'c']", "[b'c']", "[None]"),
        ("[np.str_('a b'), np.str_('c')]", "[np.str_('c')]", "[]"),
        ("array(['a b', 'c'], dtype=object)", "frozenset({'c'})", "frozenset()"),
        ("['a b'\n 'c']", '["\\u0063"]', "[ ]"),
    ],
)
def test_notations(cells, read):
    assert tags_of(read(*cells)) == [["a b", "c"], ["c"], []]


def test_brackets_and_quotes_that_belong_to_a_tag(read):
    plain = ["children's", "rock (live)", "(no genres listed)", 'the "B" side']
    assert read("|".join(plain), plain[2]).label_names == sorted(plain)
    odd = ["rockin'", "a, b", ":)", '12"', "\U0001f3b8"]
    for text in (repr(odd), pd.Series(odd).to_json(orient="values")):
        assert read(text, "[]").label_names == sorted(odd)


@pytest.mark.parametrize("separator", [None, ","])
@pytest.mark.parametrize(
    "cell",
    ["['a', 'b'", "'a', 'b']", "['a, 'b']", "[a],[b]", "a,b)", "'a','b'", 'a,"b', "[[a], [b]]",
     "{a: 1, b: 0}", "[['a'], ['b']]", "a,“b”", "list(['a'])",
     "[\"['a'\", \" 'b']\"]"],
)  # fmt: skip
def test_a_stray_bracket_or_quote_is_never_a_label(cell, separator, read):
    with pytest.raises(InputError, match=r"line 3, column 'tags': .*stray bracket or quote"):
        read("a,b", cell, tag_separator=separator)


@pytest.mark.parametrize("separator", [None, ","])
def test_multi_hot_is_not_two_tags(separator, read):
    data = read("0,1,0", "1,1,0", tag_separator=separator)
    assert (data.Y.tolist(), data.label_names) == ([[0, 1, 0], [1, 1, 0]], ["tags_1", "tags_2", "tags_3"])


@pytest.mark.parametrize("file", ["t.csv", "t.parquet"])
def test_numbered_tags_are_not_multi_hot(file, read):
    assert tags_of(read([0], [0, 1], [1], [], file=file)) == [["0"], ["0", "1"], ["1"], []]
    assert tags_of(read([0, 2], [1, 0], file=file)) == [["0", "2"], ["0", "1"]]
    assert tags_of(read([3, 3, 5], [4], [5, 4], file=file)) == [["3", "5"], ["4"], ["4", "5"]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("0,1,0", "1,1", "1,0,0"), "line 3.*2 values, where most rows have one for each of 3"),
        (("0,1,0", "1,2,0"), "line 3.*'2' is not a binary label"),
        (("0,1,0", "1,O,0"), "line 3.*'O' is not a binary label"),
        (("[0.9, 0.1]", "[0.2, 0.7]"), "line 2.*'0.9' is not a binary label"),
        (("[0 1 ... 0]", "[1 1 ... 0]"), "cut short"),
        (("0,1,0", ""), "line 3.*missing.*dataset.missing_labels"),
        (("['a']", "[]", ""), "line 4.*missing"),
        (("[a b]", "[c]"), "tag_separator"),
        (("0", "1", "1"), "one yes/no label.*two or more"),
        (("yes", "no"), "one yes/no label"),
    ],
)
def test_what_is_refused(cells, message, read):
    with pytest.raises(InputError, match=message):
        read(*cells)


@pytest.mark.parametrize("file", ["t.csv", "t.parquet"])
def test_missing_labels_in_one_column(file, read):
    cells = [0, 1, 0], None, [1, None, 1], [0, 0, 1]
    with pytest.warns(UserWarning, match="dropped 2 of 4 rows"):
        assert read(*cells, file=file, missing_labels="drop").Y.tolist() == [[0, 1, 0], [0, 0, 1]]
    with pytest.warns(UserWarning, match="read as 0 in 2 of 4 rows"):
        assert read(*cells, file=file, missing_labels="zero").Y[1:3].tolist() == [[0, 0, 0], [1, 0, 1]]


def test_two_unicode_forms_are_one_tag(read):
    assert tags_of(read("caf\u00e9;tea", "cafe\u0301")) == [["caf\u00e9", "tea"], ["caf\u00e9"]]


def test_a_count_of_one_is_a_column_of_tags(load):
    assert load("x;tags\n1;1,2\n2;2\n", labels=-1).Y.tolist() == [[1, 1], [0, 1]]


HEADER = "@relation r\n@attribute x numeric\n@attribute class hierarchical "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,1/1,1/1/2,2,3\n@data\n1,1/1/2\n2,2@1\n", [["1", "1/1", "1/1/2"], ["1", "2"]]),
        ("root/a,root/b,a/c,b/c,c/d\n@data\n1,d\n2,b\n", [["a", "b", "c", "d"], ["b"]]),
        ("0,1\n@data\n1,0@1\n2,1\n", [["0", "1"], ["1"]]),
        ("0,1\n@data\n1,0\n2,1\n", [["0"], ["1"]]),
    ],
)
def test_a_clus_hierarchy_gives_the_ancestors(text, expected, load):
    for labels in (None, "class"):
        assert tags_of(load(HEADER + text, "t.arff", labels=labels)) == expected


def test_a_hierarchy_with_a_test_file(load, write):
    test = write(HEADER + "1,1/1,2,2/1\n@data\n2,2/1\n", "test.arff")
    data = load(HEADER + "1,1/1,2,2/1\n@data\n1,1/1\n", "t.arff", test_path=test)
    assert tags_of(data) == [["1", "1/1"], ["2", "2/1"]]
    with pytest.raises(InputError, match=r"line 5.*'3/1' is not in the declared hierarchy"):
        load(HEADER + "1,1/1\n@data\n1,3/1\n", "t.arff")


@pytest.mark.filterwarnings("ignore:.*missing label")
@pytest.mark.parametrize("file", ["t.csv", "t.parquet"])
def test_a_missing_mark_is_compared_as_a_number_in_a_vector(read, file):
    cells = [1.0, 0.0], [-1.0, 1.0], [0.0, 1.0]
    data = read(*cells, file=file, missing=-1, missing_labels="drop", binarize=0.5)
    assert data.Y.tolist() == [[1, 0], [0, 1]]


def test_a_numbered_tag_is_one_with_or_without_a_point(read):
    assert tags_of(read("1;2", "2.0", "1;1.5")) == [["1", "2"], ["2"], ["1", "1.5"]]


def test_none_is_a_missing_cell_unless_other_marks_are_given(read):
    with pytest.raises(InputError, match=r"line 3.*the label is missing"):
        read("a;b", "None", "b")
    assert read("a;b", "None", "b", missing="?").label_names == ["None", "a", "b"]
