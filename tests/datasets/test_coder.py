import numpy as np
import pandas as pd
import pytest

from mlcbench import load_dataset
from mlcbench.datasets.coder import read_new_rows
from mlcbench.datasets.row_coder import RowCoder
from mlcbench.errors import InputError

ARFF = "@relation r\n@attribute c {NA,EU,AS}\n@attribute p {0,1}\n@attribute q {0,1}\n@data\nNA,0,1\nEU,1,0\n"


@pytest.fixture
def coded(write):
    def coded(train, new, name="songs.csv", **options):
        options["labels"] = -2
        return read_new_rows(write(new), load_dataset(write(train, name), **options), options).X.tolist()

    return coded


def test_a_declared_level_is_no_missing_value(coded):
    np.testing.assert_array_equal(
        coded(ARFF, "c\nNA\nEU\n?\n", "t.arff"), [[1, 0, 0], [0, 1, 0], [np.nan] * 3]
    )
    assert coded(ARFF, "c\nNA\n", "t.arff") == [[1, 0, 0]]


def test_codes_stay_text_where_the_new_file_has_only_digits(coded):
    assert coded("c,p,q\n01,0,1\n1,1,0\nA,1,0\n", "c\n01\n1\n", nominal="c") == [[1, 0, 0], [0, 1, 0]]


def test_a_thousands_separator_is_not_read_as_a_decimal_point(coded):
    train = "x;y;p;q\n1250;1,5;0;1\n900;2,5;1;0\n"
    with pytest.raises(InputError, match=r"line 2, column 'x': '1\.250' .*thousands"):
        coded(train, "x;y\n1.250;1,5\n900;2,5\n")
    assert coded(train, "x,y\n1.250,1\n0.5,2\n", decimal="comma") == [[1.25, 1], [0.5, 2]]


def test_two_features_of_one_name_are_not_confused(coded):
    with pytest.raises(InputError, match="two features called 'e_1'"):
        coded("e_1,e,p,q\n9,[1 2],0,1\n8,[3 4],1,0\n", "e_1,e\n9,[1 2]\n")


@pytest.mark.parametrize(("mark", "knows_data"), [(-999, True), (0, False)])
def test_a_frame_of_numbers_has_its_marks_for_missing_values_read(write, mark, knows_data):
    frame = pd.DataFrame({"a": [1.5, mark, 2.5], "b": [4.0, 2.0, 7.0], "p": [*"nyy"], "q": [*"yyn"]})
    data = load_dataset(write(frame.to_csv(index=False)), labels=-2, missing=mark)
    coder, X = (
        RowCoder.of({"missing": mark}, {"name": "words"}, data if knows_data else None),
        frame[["a", "b"]],
    )
    assert coder.is_raw(X)
    np.testing.assert_array_equal(coder.for_columns(X, []).read(X).X, data.X)
