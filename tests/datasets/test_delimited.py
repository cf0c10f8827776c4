import numpy as np
import pytest

from mlcbench.errors import InputError

CLEAN = "tempo,key,live,happy,sad\n120.5,major,yes,1,0\n,minor,no,0,1\n-7.25,modal,yes,1,1\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": (CLEAN, {}),
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
    "cr": (CLEAN.replace("\n", "\r"), {}),
    "semicolons": (CLEAN.replace(",", ";"), {}),
    "decimal commas": (EUROPEAN, {}),
    "quoted decimal commas": (
        CLEAN.replace("120.5", '"120,5"').replace("-7.25", '"-7,25"'),
        {"decimal": ","},
    ),
    "excel's hint": ("sep=;\n" + EUROPEAN, {}),
    "tabs": (CLEAN.replace(",", "\t"), {}),
    "padding": (CLEAN.replace(",", " , "), {}),
    "empty rows": ("\n" + CLEAN.replace("\n", "\n,,,,\n\n"), {}),
    "empty columns": (CLEAN.replace("\n", ",,\n"), {}),
    "title": ("Songs, 2024\n\n" + EUROPEAN, {"header_line": 3}),
    "no header": (CLEAN.partition("\n")[2], {"header_line": 0}),
    "n/a": (CLEAN.replace("\n,", "\nN/A,"), {}),
    "own missing mark": (CLEAN.replace("\n,", "\n-999.0,"), {"missing": [-999]}),
    "minus sign": (CLEAN.replace("-", "−"), {}),
    "yes in two cases": (CLEAN.replace("modal,yes", "modal,YES"), {}),
    "utf-16": (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    "-1/1": (CLEAN.replace(",0", ",-1"), {}),
    "true/false": (CLEAN.replace(",0", ",FALSE").replace(",1", ",True"), {}),
    "yes/no": (CLEAN.replace(",0", ",no").replace(",1", ",Yes"), {}),
    "1.0/0.0": (CLEAN.replace(",0", ",0.0").replace(",1", ",1.0"), {}),
    "counts": (CLEAN.replace(",1", ",3"), {"binarize": True}),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_file(form, load):
    content, options = FORMS[form]
    dataset = load(content, labels=-2, **options)
    np.testing.assert_array_equal(dataset.X, [[120.5, 1, 0, 0, 1], [np.nan, 0, 1, 0, 0], [-7.25, 0, 0, 1, 1]])
    assert dataset.Y.tolist() == [[1, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Songs,,,,\n\n" + CLEAN, "line 1: 'Songs,,,,' looks like a title.*header_line=3"),
        ("Songs of 2024\n" + EUROPEAN, "line 1.*header_line=2"),
        (CLEAN.partition("\n")[2], "line 1.*header_line=0"),
        ("a;p;q\n1,250;0;1\n", "line 2: '1,250' may have a decimal mark or a thousands separator"),
        ("a;p;q\n1.250;0;1\n", "line 2: '1.250' may have"),
        (EUROPEAN.replace("-7,25", "1.250"), "line 4, column 'tempo': '1.250' is not read as a number"),
        (CLEAN.replace("-7.25", '"1,250.5"'), "line 4, column 'tempo': '1,250.5' is not read as a number"),
        *[
            (CLEAN.replace("-7.25", bad), f"line 4.*'{bad}'")
            for bad in ("12O", "#DIV/0!", "inf", "1_0", "5 kg")
        ],
        (CLEAN.replace("120.5", "120,5"), "line 2: 6 cells, but the header has 5"),
        (CLEAN + "1,major\n", "line 5: 2 cells.*'1,major'"),
        (CLEAN.replace("minor", '"minor'), "line 3.*quotes"),
        (CLEAN.replace("minor", "mïnor").encode("cp1252"), "line 3.*dataset.encoding"),
        *[(CLEAN.replace("modal", twin), "one spelling") for twin in ("Major", "major.", "ｍajor")],
        (CLEAN.replace("no,0,1", "no,,1"), "line 3, column 'happy': the label is missing"),
        (CLEAN + "113,,,2,2\n", "line 5, column 'happy': '2' is not a binary label.*dataset.binarize"),
        (CLEAN + "113,,,-1,1\n", "line 5, column 'happy': the label has both -1 and 0"),
        (",a,p,q\n0,5,0,1\n1,6,1,0\n", "no name in the header.*'unnamed_1' to dataset.drop"),
        ("id,p,q\n" + "".join(f"s{i},0,1\n" for i in range(6)), r"column 'id'.*an ID.*dataset.drop=\[id\]"),
        (CLEAN.replace("key", "tempo"), "several columns are called 'tempo'"),
        (CLEAN.replace(",", " "), "dataset.delimiter"),
        ("a,p,q\n", "no data rows"),
        ("", "no data rows"),
    ],
)
def test_errors_give_the_place_and_the_remedy(content, message, load):
    with pytest.raises(InputError, match=f"songs.csv.*{message}"):
        load(content, labels=-2)


def test_the_option_settles_a_doubtful_decimal_mark(load):
    assert load("a;p;q\n1,250;0;1\n", labels=-2, decimal="comma").X.tolist() == [[1.25]]


def test_numbers_can_be_categories(load):
    dataset = load("zone,p,q\n1,0,1\n2,1,0\n3a,1,1\n?,0,0\n", labels=-2, nominal="zone")
    assert dataset.feature_names == ["zone=1", "zone=2", "zone=3a"]
    np.testing.assert_array_equal(dataset.X, [*np.eye(3), [np.nan] * 3])


@pytest.mark.parametrize("cell", ["rock;pop", '"pop, rock"', "rock|pop|rock"])
def test_a_column_of_tags(cell, load):
    dataset = load(f"tempo,genres\n1,{cell}\n2,\n3,hip hop\n", labels="genres")
    assert dataset.label_names == ["hip hop", "pop", "rock"]
    assert dataset.Y.tolist() == [[0, 1, 1], [0, 0, 0], [1, 0, 0]]


def test_numbered_tags_are_not_decimals(load):
    dataset = load("tempo;tags\n1.5;1,2\n2.5;2\n", labels="tags")
    assert (dataset.X.tolist(), dataset.Y.tolist()) == ([[1.5], [2.5]], [[1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("cell", "message"),
    [("a b", "tag_separator"), ("a;b|c", "tag_separator"), ("?", "missing"), ("a;Rock", "one spelling")],
)
def test_doubtful_tags(cell, message, load):
    with pytest.raises(InputError, match=f"column 'genres'.*{message}"):
        load(f"tempo,genres\n1,rock\n2,{cell}\n", labels="genres")
