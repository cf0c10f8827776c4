"""What is particular to each format; test_round_trip.py has what they share."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from mlcbench import load_dataset
from mlcbench.errors import InputError

FRAME = pd.DataFrame({"x": [0.5, 1.5, 2.5], "p": [1, 0, 1], "q": [0, 1, 1]})
Y = FRAME[["p", "q"]].to_numpy().tolist()
CSV = FRAME.to_csv(index=False)


def saved(save, *arguments, **keywords):
    save(file := io.BytesIO(), *arguments, **keywords)
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"drop": "song"}])
def test_a_named_index_is_no_column(options, load):
    content = FRAME.set_axis(pd.Index([7, 5, 9], name="song")).to_parquet()
    data = load(content, "t.parquet", labels=-2, **options)
    assert (data.feature_names, data.Y.tolist()) == (["x"], Y)
    assert load(content, "t.parquet", labels=-2, groups="song").groups.tolist() == [0, 1, 2]


def test_a_partitioned_folder(tmp_path):
    FRAME.assign(city=["a b", "a b", "c"]).to_parquet(tmp_path / "songs", partition_cols=["city"])
    (tmp_path / "songs" / "_SUCCESS").touch()
    data = load_dataset(tmp_path / "songs", labels=["p", "q"])
    assert (data.name, data.feature_names) == ("songs", ["x", "city=c"])
    assert data.X.tolist() == [[0.5, 0], [1.5, 0], [2.5, 1]]
    with pytest.raises(InputError, match="partitioned by 'city'"):
        load_dataset(tmp_path / "songs", labels=-2)
    FRAME.drop(columns="x").to_parquet(tmp_path / "songs" / "more.parquet")
    with pytest.raises(InputError, match="only one has 'x'"):
        load_dataset(tmp_path / "songs", labels=["p", "q"])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_embeddings(suffix, load, write):
    def content(*vectors):
        return getattr(FRAME.assign(e=vectors), f"to_{suffix}")(index=False)

    file, options = f"t.{suffix}", {"labels": ["p", "q"]}
    test = write(content([5, 6], [7, 8], [9, 0]), file)
    data = load(content([1, 2.5], None, [3, 4]), file, test_path=test, **options)
    assert data.feature_names == ["x", "e_1", "e_2"]
    np.testing.assert_array_equal(data.X[:4, 1:], [[1, 2.5], [np.nan, np.nan], [3, 4], [5, 6]])
    with pytest.raises(InputError, match="column 'e': a list of 1 numbers, where most rows have 2"):
        load(content([1, 2], [3], [4, 5]), file, **options)


def test_json_keys_may_be_absent_nested_or_in_any_order(load):
    lines = [
        '{"x": "0.5", "meta": {"by": "a"}, "cats": {"p": true}}',
        '{"cats": {"q": 1, "p": 0}, "x": NaN, "meta": null}',
    ]
    with pytest.raises(InputError, match=r"line 1, column 'cats\.q': the label is missing"):
        load("\n\n".join(lines), "t.jsonl", labels="cats")
    with pytest.warns(UserWarning, match="read as 0 in 1 of 2 rows"):
        data = load("\n\n".join(lines), "t.jsonl", labels="cats", drop="meta", missing_labels="zero")
    np.testing.assert_array_equal(data.X, [[0.5], [np.nan]])
    assert (data.Y.tolist(), data.label_names) == ([[1, 0], [0, 1]], ["p", "q"])


def test_a_workbook_with_a_title_and_two_sheets(load):
    book = openpyxl.Workbook()
    for row in [["Songs"], [], ["x", "p", "q"], [0.5, True, 0], [], [None, False, 1]]:
        book.active.append(row)
    other = book.create_sheet("other", 0)
    for row in [["x", "p", "q"], ["#DIV/0!", 0, 1]]:
        other.append(row)
    content = saved(book.save)
    with pytest.raises(InputError, match=r"row 1.*title.*header_line=3"):
        load(content, "t.xlsx", labels=-2)
    with pytest.warns(UserWarning, match="dataset.sheet chooses 'other'"):
        np.testing.assert_array_equal(load(content, "t.xlsx", labels=-2, header_line=3).X, [[0.5], [np.nan]])
    with pytest.raises(InputError, match="row 2, column 'x': '#DIV/0!'"):
        load(content, "t.xlsx", labels=-2, sheet="other")


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, CSV)
    return file.getvalue()


def test_a_zip_file_goes_by_its_member(load):
    assert load(zipped("d/train.csv", "__MACOSX/d/._train.csv"), "t.zip", labels=-2).Y.tolist() == Y


def test_a_square_target_is_ambiguous(load):
    content = saved(savemat, {"data": np.ones((2, 3)), "target": [[1, 1], [0, 1]]})
    with pytest.raises(InputError, match=r"'target' \(2 x 2\) is ambiguous.*dataset.labels_in"):
        load(content, "t.mat")
    assert load(content, "t.mat", labels_in="columns").Y.tolist() == [[1, 1], [0, 1]]
    assert load(content, "t.mat", labels_in="rows").Y.tolist() == [[1, 0], [1, 1]]


def test_arrays_with_other_names(load):
    content = saved(np.savez, a=FRAME[["x"]], b=Y)
    with pytest.raises(InputError, match=r"'a' \(3 x 1\), 'b' \(3 x 2\).*dataset.arrays"):
        load(content, "t.npz")
    assert load(content, "t.npz", arrays=["a", "b"]).Y.tolist() == Y


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("t.zip", zipped("a.csv", "b.csv"), "holds 'a.csv', 'b.csv'"),
        ("t.npy", saved(np.save, np.array([{}])), "Object arrays cannot be loaded"),
        ("t.npy", saved(np.save, Y).replace(b"}", b" "), "cannot be read"),
        ("t.npy", saved(np.save, np.ones((2, 2, 2))), "not a matrix"),
        ("t.npy", saved(np.save, [[1, np.inf]]), "row 1, column 'column_2': the value is infinite"),
        ("t.mat", saved(savemat, {"X": np.ones((4, 5)), "Y": Y}), "do not agree"),
        ("t.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM", "-v7"),
        ("t.jsonl", '{"x": 1}\n{"x": 2,}\n', "line 2"),
        ("t.jsonl", '{"x": 1}\n3\n', "line 2: '3' is not an object"),
        *[(f"t.{suffix}", CSV * 9, "cannot be read") for suffix in ("mat", "npy", "npz", "xlsx", "zip")],
        *[(f"t.{suffix}", "", "cannot be read|no data rows") for suffix in ("mat", "npy", "xlsx", "jsonl")],
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_cannot_be_read(file, content, message, load):
    with pytest.raises(InputError, match=f"{file}.*({message})"):
        load(content, file)


@pytest.fixture
def pair(write):
    def pair(features, labels, **options):
        path = write(features, "X.csv")
        path.with_name("Y.csv").write_text(labels)
        return load_dataset(path, labels="Y.csv", **options)

    return pair


def test_a_label_file_is_matched_by_its_id(pair):
    data = pair("id,x\n7,0.5\n8,1.5\n9,2.5\n", "id,p,q\n9,1,1\n7.0,1,0\n8,0,1\n", drop="id")
    assert (data.Y.tolist(), data.label_names, data.feature_names) == (Y, ["p", "q"], ["x"])


def test_empty_rows_keep_two_files_in_step(pair):
    with pytest.warns(UserWarning, match="dropped 1 of 3"):
        data = pair("a,b\n,\n1,2\n3,4\n,\n", "p,q\n1,0\n,\n0,1\n", missing_labels="drop")
    np.testing.assert_array_equal(data.X, [[np.nan, np.nan], [3, 4]])
    assert pair("x\n1\n2\n3\n\n", "tags\np\n\np,q\n").Y.tolist() == [[1, 0], [0, 0], [1, 1]]


def test_two_files_with_no_header(pair):
    assert pair("1,2\n3,4\n", "1,0\n0,1\n", header_line=0).Y.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="header_line=0"):
        pair("1,2\n3,4\n", "1,0\n0,1\n")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("p,q\n1,0\n0,1\n", "X.csv has 3 rows and .*Y.csv has 2"),
        ("id,p,q\na,1,0\nb,0,1\nd,1,1\n", "line 4, column 'id'.* is not in"),
        ("id,p,q\na,1,0\na,0,1\nb,1,1\n", "values repeat"),
        ("live,p,q\n1,1,0\n0,0,1\n1,1,1\n", "both have the yes/no column 'live'"),
        ("p,q\n1,0\n0,1\n1,2\n", "Y.csv, line 4, column 'q'"),
    ],
)
def test_a_label_file_that_does_not_fit(labels, message, pair):
    with pytest.raises(InputError, match=message):
        pair("id,live\na,1\nb,0\nc,1\n", labels)


def test_a_test_part_has_its_own_label_file(pair, write):
    test = {"test_path": write("x\n9\n"), "test_labels": write("q,p\n0,1\n")}
    data = pair("x\n1\n2\n", "p,q\n0,1\n1,1\n", **test)
    assert (data.Y.tolist(), data.test_rows.tolist()) == ([[0, 1], [1, 1], [1, 0]], [2])
    with pytest.raises(InputError, match=r"dataset\.test_labels"):
        pair("x\n1\n2\n", "p,q\n0,1\n1,1\n", test_path=test["test_path"])
    with pytest.raises(InputError, match=r"there is no file Z\.csv"):
        load_dataset(write(CSV), labels="Z.csv")


def test_dropped_rows_keep_the_split_and_their_place(load):
    text = "key,p,q\na,1,0\nz,,1\nb,0,1\nb,?,?\na,1,1\n"
    for _ in ("parsed", "cached"):
        with pytest.warns(UserWarning, match="dropped 2 of 5 rows"):
            data = load(text, labels=-2, missing_labels="drop", train_rows=3)
        assert (data.source_rows.tolist(), data.test_rows.tolist()) == ([0, 2, 4], [2])
        assert (data.feature_names, data.Y.tolist()) == (["key=b"], Y)


def test_libsvm_sizes_count(load):
    data = load("2 5 4\n0,+2 1:1\n1.0 3:2\n", "t.svm")
    assert (data.X.shape, data.Y.tolist()) == ((2, 5), [[1, 0, 1, 0], [0, 1, 0, 0]])
    assert load("2 3 2\n1 1:1\n2 3:2\n", "t.svm").feature_names == ["f1", "f2", "f3"]
    with pytest.raises(InputError, match="gives 2 features, but index 3"):
        load("2 2 4\n0 1:1\n1 3:2\n", "t.svm")


def test_an_empty_line_is_no_libsvm_row_and_one_space_is(load):
    assert len(load("0 1:1\n \n1 2:1\n \n\n", "t.svm").Y) == 4
    with pytest.warns(UserWarning, match="1 empty line"):
        assert len(load("0 1:1\n\n1 2:1\n", "t.svm").Y) == 2


MEKA = "@relation 'r: -C -2 {}'\n@attribute x real\n@attribute p real\n@attribute q real\n@data\n" + CSV[6:]


def test_mekas_split(load):
    assert load(MEKA.format("-split-number 2"), "t.arff").test_rows.tolist() == [2]
    assert load(MEKA.format("-split-number 2"), "t.arff", train_rows=1).test_rows.tolist() == [1, 2]
    for unusable in ("-split-number 3", "-split-number 2 -R"):
        with pytest.warns(UserWarning, match="-split-number.* not used"):
            assert load(MEKA.format(unusable), "t.arff").test_rows is None


@pytest.mark.parametrize("name", ["r_training", "r-sparse", "r-train-sparse", "r_Test"])
def test_the_xml_file_is_found(name, write):
    path = write(MEKA.replace("-C -2", ""), f"{name}.arff")
    path.with_name("r.xml").write_text('<labels><label name="P"/><label name="q"/></labels>')
    assert load_dataset(path).label_names == ["p", "q"]


def test_a_name_in_another_case_must_fit_one_column(load):
    assert load(CSV, labels=["P", "Q*"]).label_names == ["p", "q"]
    assert load(CSV.replace("x", "P"), labels=["p", "q"]).feature_names == ["P"]
    with pytest.raises(InputError, match="Did you mean 'Pop', 'pop'"):
        load(CSV.replace("p", "pop").replace("x", "Pop"), labels=["POP", "q"])


def test_quotes_in_a_tsv_file(load):
    def categories(*cells):
        text = "note\tp\tq\n" + "".join(f"{cell}\t0\t1\n" for cell in cells)
        return load(text, "t.tsv", labels=-2).categories["note"]

    assert categories('"a', 'b"', '"c" d', '"e ""f"""') == ['"a', '"c" d', 'b"', 'e "f"']
    assert categories('"a\tb"', '"c\nd"') == ["a\tb", "c\nd"]


def test_two_unicode_forms_are_one_value(load):
    assert load("k,p,q\n\u00e9,0,1\ne\u0301,1,0\nb,1,1\n", labels=-2).X.tolist() == [[1], [1], [0]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_ids_too_long_for_a_float_still_match_two_files(suffix, tmp_path):
    frame = FRAME.assign(id=10**18 + np.arange(3))
    for name, part in {"X": frame[["id", "x"]], "Y": frame[["id", "p", "q"]][::-1]}.items():
        getattr(part, f"to_{suffix}")(tmp_path / f"{name}.{suffix}", index=False)
    data = load_dataset(tmp_path / f"X.{suffix}", labels=f"Y.{suffix}", drop="id")
    assert (data.Y.tolist(), data.feature_names) == (Y, ["x"])


@pytest.mark.parametrize("name", ["ID", "song"])
def test_ids_under_two_names_must_be_in_one_order(name, pair):
    features = f"{name},x\na,1\nb,2\nc,3\n"
    assert pair(features, "id,p,q\na,1,0\nb,0,1\nc,1,1\n", drop=["id", name]).Y.tolist() == Y
    with pytest.raises(InputError, match=f"'{name}' .* 'id' .* in another order"):
        pair(features, "id,p,q\nc,1,1\nb,0,1\na,1,0\n", drop=["id", name])


@pytest.mark.filterwarnings("ignore:.*missing label")
def test_a_missing_mark_is_compared_as_a_number_in_a_label_file(pair):
    data = pair("x\n1.5\n2.5\n4\n", "p,q\n1.0,0\n-1.0,1\n1.0,1\n", missing=-1, missing_labels="drop")
    assert data.Y.tolist() == [[1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("ids", "options"),
    [([70, 30, 50], {}), (list("abc"), {"groups": "id"}), (2 * list(range(20)), {"groups": "id"})],
)
def test_an_id_that_is_in_use_shows_the_order_too(ids, options, pair):
    features = pd.DataFrame({"id": ids, "x": 0.5}).to_csv(index=False)
    labels = pd.DataFrame({"sample": ids[::-1], "p": 0, "q": 1}).to_csv(index=False)
    with pytest.raises(InputError, match=r"'id' .* 'sample' .* in another order"):
        pair(features, labels, drop="sample", **options)


def test_no_part_of_an_archive_is_left_out_in_silence(load):
    X, other = np.arange(12).reshape(3, 4) / 7, np.arange(12).reshape(3, 4) ** 2 / 9
    content = saved(np.savez, X_tra=X, Y_tra=Y, X_tst=other, Y_tst=Y, rows=[1, 2, 3])
    assert (data := load(content, "t.npz")).test_rows.tolist() == [3, 4, 5] and not data.notes
    with pytest.warns(UserWarning, match="'X_train', 'Y_train' were read, and not 'X_test', 'Y_true'"):
        load(saved(np.savez, X_train=X, Y_train=Y, X_test=other, Y_true=Y), "t.npz")


def test_lists_of_texts_are_no_categories(load):
    content = FRAME.assign(seen=[["moss", "pine"], ["moss"], []]).to_json(orient="records", lines=True)
    with pytest.raises(InputError, match=r"line 1, column 'seen'.*lists of texts.*dataset.text"):
        load(content, "t.jsonl", labels=["p", "q"])
    assert load(content, "t.jsonl", labels=["p", "q"], text="seen").feature_names[1:] == [
        "word:moss",
        "word:pine",
    ]
