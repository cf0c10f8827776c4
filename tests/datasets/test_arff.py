import bz2
import gzip

import arff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from mlcbench.datasets.readers.arff import read_arff
from mlcbench.datasets.text import read_text
from mlcbench.errors import InputError

HEADER = """@relation 'songs: -C -2'
@attribute tempo numeric
@attribute key {major,minor,modal}
@attribute happy {0,1}
@attribute sad {0,1}
@data
"""
CLEAN = HEADER + "120.5,major,1,0\n?,minor,0,1\n-7,modal,1,1\n"
X, Y = [[120.5, 1, 0, 0], [np.nan, 0, 1, 0], [-7, 0, 0, 1]], [[1, 0], [0, 1], [1, 1]]
BAGS = """@relation 'r: -C -2'
@attribute bag relational
  @attribute a numeric
  @attribute b numeric
@end bag
@attribute p {0,1}
@attribute q {0,1}
@data
"1,2\\n3,4",0,1
'5,6\\n7,8',1,0
"""
FORMS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "empty lines": CLEAN.replace("\n", "\n \n\n"),
    "upper case": CLEAN.replace("@attribute", "@ATTRIBUTE")
    .replace("@data", "@Data")
    .replace("numeric", "REAL"),
    "integer": CLEAN.replace("numeric", "integer"),
    "comments": "% it's {odd\n" + CLEAN.replace("\n", " % a, 'note\n%\n"),
    "tight comments": CLEAN.replace("\n", "%it's a note\n"),
    "trailing commas": HEADER.replace("}", ",}") + "120.5,major,1,0,\n{0 ?,1 minor,3 1,}\n-7,modal,1,1, %",
    "a per cent sign in a value": CLEAN.replace("minor", "5%"),
    "two unicode forms": HEADER.replace("minor", "\u00e9") + CLEAN[len(HEADER) :].replace("minor", "e\u0301"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "  \n  "),
    "no-break spaces": CLEAN.replace(",", ",\xa0"),
    "tabs": CLEAN.replace(",", "\t").replace("@attribute ", "@attribute\t"),
    "quotes": CLEAN.replace("minor", "'minor'").replace("120.5", '"120.5"').replace("tempo", "'the tempo'"),
    "tight brace": CLEAN.replace(" {", "{"),
    "empty cell": CLEAN.replace("?", ""),
    "exponent": CLEAN.replace("120.5", "+1.205E2"),
    "declared order": CLEAN.replace("{0,1}", "{1,0}"),
    "words": HEADER.replace("{0,1}", "{YES,no}") + "120.5,major,YES,no\n?,minor,no,YES\n-7,modal,YES,YES",
    "sparse": HEADER + "{0 120.5,2 1}\n{ 0 ?, 1 minor, 3 1 }\n{3 1,2 1,1 'modal',0 -7}",
    "sparse, 1 first": HEADER.replace("{0,1}", "{1,0}") + "{0 120.5,3 0}\n{0 ?,1 minor,2 0}\n{0 -7,1 modal}",
    "mixed rows": HEADER + "120.5,major,1,0\n{0 ?,1 minor,3 1}\n-7,modal,1,1",
}


def dense(values):
    return values.toarray() if sparse.issparse(values) else values


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_file(form, load):
    dataset = load(FORMS[form], "songs.arff")
    np.testing.assert_array_equal(dense(dataset.X), X)
    assert (dataset.Y.tolist(), dataset.label_names) == (Y, ["happy", "sad"])


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("BZ2", bz2.compress)])
def test_packed_files(suffix, pack, load):
    dataset = load(pack(CLEAN.encode()), f"songs.ARFF.{suffix}")
    assert (dataset.name, dataset.Y.tolist()) == ("songs", Y)
    with pytest.raises(InputError, match="cannot be read"):
        load(pack(CLEAN.encode())[:-12], f"songs.arff.{suffix}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("My songs\n" + CLEAN, "line 1: expected @relation.*'My songs'"),
        (HEADER + "120,5;major;1;0", "line 7: 2 values for 4.*decimals with a point.*'120,5;major;1;0'"),
        (HEADER + "120,5,major,1,0", "line 7: 5 values for 4"),
        (HEADER + "'1,200.5',major,1,0", "'1,200.5' in 'tempo' is not a finite number"),
        *[
            (HEADER + f"{bad},major,1,0", "not a finite number")
            for bad in ("inf", "1_0", "n/a", "5%", "1e999")
        ],
        (CLEAN + ",,,\n", "line 10, column 'happy': the label is missing"),
        (CLEAN + "113.5,Total,2,2", "line 10: 'Total' is not a declared value of 'key'"),
        (HEADER + "1,MAJOR,1,0", "'MAJOR' is not a declared value"),
        (HEADER + "1,'major,1,0", "quote is never closed"),
        (HEADER + "1,major,1,0,{2}", "row weights"),
        (HEADER + "{0 1,2 1", "does not end with }"),
        (HEADER + "{0 1,0 2}", "each index once"),
        (HEADER + "{4 1}", "from 0 to 3"),
        (HEADER + "{-1 1}", "write a sparse row"),
        (HEADER + "{0 1,2}", "write a sparse row"),
        (HEADER, "no data rows"),
        ("", "ends before @data"),
        (CLEAN.replace("tempo", "the tempo"), "line 2: 'tempo' is not a type"),
        (CLEAN.replace("sad", "happy"), "several columns are called 'happy'"),
        (CLEAN.replace("modal}", "major}"), "each nominal value once"),
        (CLEAN.replace("-C -2", "-C 4"), "count of 4 does not fit"),
        (
            CLEAN.replace("-C -2", "-C 2-weka.filters.unsupervised.attribute.Reorder"),
            "which columns are labels",
        ),
        (BAGS, "dataset.bags=concatenate"),
        (BAGS.replace("3,4", "3"), "line 9: 1 values for 2"),
        (BAGS.replace("b numeric", "b {x,y}"), "line 4: the attributes of a bag must be numeric"),
    ],
)
def test_errors_give_the_place_and_the_cause(text, message, load):
    with pytest.raises(InputError, match=f"songs.arff.*{message}"):
        load(text, "songs.arff")


def test_bags(load):
    joined = load(BAGS, "b.arff", bags="concatenate")
    assert joined.X.tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert joined.feature_names == ["bag1_a", "bag1_b", "bag2_a", "bag2_b"]
    uneven = BAGS.replace("5,6\\n7,8", "4,6")
    assert load(uneven, "b.arff", bags="medoids", n_medoids=2).X.tolist() == [[0, 5], [5, 0]]
    with pytest.raises(InputError, match=r"line 10.*1 instances and the first has 2"):
        load(uneven, "b.arff", bags="concatenate")


def assert_agrees_with_liac(path):
    text = read_text(path)
    theirs, ours = arff.loads(text, encode_nominal=True), read_arff(path)
    assert [(c.name, c.levels) for c in ours.columns] == [
        # liac-arff leaves the backslash in 'Swainson\'s Thrush'. Only outside quotes is it part of the name.
        (name.replace("\\'", "'") if f"'{name}'" in text else name, kind if isinstance(kind, list) else [])
        for name, kind in theirs["attributes"]
    ]
    np.testing.assert_array_equal(dense(ours.values), np.array(theirs["data"], float))


@pytest.mark.parametrize(
    "file",
    [
        "birds/birds-test",
        "emotions/emotions",
        "flags/flags",
        "foodtruck/foodtruck",
        "medical/medical",
        "flare/sf2",
    ],
)
def test_agrees_with_liac_arff(file, shared):
    assert_agrees_with_liac(shared / "datasets" / f"{file}.arff")


def test_agrees_with_liac_arff_on_every_file_that_it_reads(shared, slow):
    refused = set()
    for path in (shared / "datasets").glob("*/*.arff*"):
        try:
            assert_agrees_with_liac(path)
        except arff.ArffException:
            refused.add(path.parent.name)
    assert refused == {"eisen_funcat_go", "imclef07a", "mimlimg", "slashdot"}


def quote(text):
    escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
    return "'" + "".join(escapes.get(character, character) for character in text) + "'"


@st.composite
def tables(draw):
    words = st.text("ab1 ,'\"\\%{}?@\t\n\ré_\u2028", max_size=4)
    names = draw(st.lists(words, min_size=1, max_size=4, unique=True))
    levels = [draw(st.none() | st.lists(words, min_size=1, max_size=3, unique=True)) for _ in names]
    finite = st.floats(allow_nan=False, allow_infinity=False)
    cells = [st.none() | (finite if v is None else st.integers(0, len(v) - 1)) for v in levels]
    return names, levels, draw(st.lists(st.tuples(st.booleans(), st.tuples(*cells)), min_size=1, max_size=4))


@settings(max_examples=150)
@given(table=tables())
def test_round_trip(table, write):
    names, levels, rows = table

    def spell(j, value):
        if value is None or levels[j] is None:
            return "?" if value is None else repr(value)
        return levels[j][value] if levels[j][value].isalnum() else quote(levels[j][value])

    lines = ["@relation r"]
    for name, values in zip(names, levels, strict=True):
        kind = "numeric" if values is None else "{" + ",".join(map(quote, values)) + "}"
        lines.append(f"@attribute {quote(name)} {kind}")
    lines.append("@data")
    for as_sparse, row in rows:
        pairs = [f"{j} {spell(j, value)}" for j, value in enumerate(row) if value != 0]
        lines.append("{" + ",".join(pairs) + "}" if as_sparse else ",".join(map(spell, range(4), row)))
    read = read_arff(write("\n".join(lines), "t.arff"))
    assert [(c.name, c.levels or None) for c in read.columns] == list(zip(names, levels, strict=True))
    np.testing.assert_array_equal(dense(read.values), np.array([row for _, row in rows], float))
