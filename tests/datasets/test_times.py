"""`dataset.time`: dates in the usual spellings, and none that could be read in two ways."""

import numpy as np
import pandas as pd
import pytest

from mlcbench import InputError, load_dataset

MOMENTS = pd.to_datetime(["2024-02-01 09:30", "2023-12-31 23:00", "2024-01-02 14:00", "2024-10-13 01:15"])
OPTIONS = {"labels": ["a", "b"], "time": "when", "keep": "*"}


def frame(values):
    return pd.DataFrame({"when": values, "x": range(len(values)), "a": [0, 1, 0, 1], "b": [1, 1, 0, 0]})


def times_of(values, tmp_path, **options):
    frame(values).to_csv(tmp_path / "t.csv", index=False)
    data = load_dataset(tmp_path / "t.csv", **OPTIONS, **options)
    assert data.feature_names == ["x"]
    return data.times.tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%Y%m%d",
            "%Y-%m",
            "%Y-%m-%d %H:%M:%S.%f",
            "%Y-%m-%dT%H:%M:%SZ",
        ),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y%m%dT%H%M%S"),
        *("%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %Y", "%a, %d %b %Y %H:%M:%S +0000", "%s"),
    ],
)
def test_the_usual_spellings_give_the_order(spelling, tmp_path):
    assert times_of([f"{moment:{spelling}}" for moment in MOMENTS], tmp_path) == [2, 0, 1, 3]


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_typed_dates_give_it_too(suffix, tmp_path):
    table, path = frame(MOMENTS), tmp_path / f"t.{suffix}"
    table.to_parquet(path) if suffix == "parquet" else table.to_excel(path, index=False)
    assert load_dataset(path, **OPTIONS).times.tolist() == [2, 0, 1, 3]


def test_one_moment_in_two_zones_is_one_time(tmp_path):
    values = ["2024-01-01T12:00+02:00", "2024-01-01T10:00Z", "2024-01-01T11:00Z", "2024-01-01T04:00-05:00"]
    assert times_of(values, tmp_path) == [1, 1, 2, 0]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (
            ["01/01/2024", "01/02/2024", "03/01/2024", "02/02/2024"],
            "line 3.* with the day or with the month first",
        ),
        (["13/01/2024", "01/14/2024", "03/01/2024", "02/02/2024"], "line 3.* other rows have the day first"),
        (["13/01/24", "14/01/24", "15/01/24", "16/01/24"], "a year of four digits"),
        (["11.2019", "12.2019", "01.2020", "02.2020"], "as a date with the year last"),
        (["30012024", "31012024", "01022024", "02022024"], "as a date with the year last"),
        (["2019.8", "2019.9", "2019.10", "2019.11"], "as a year and a month"),
        (["March", "April", "May", "June"], "a year of four digits"),
        (["2024-01-01", "2024-02-30", "2024-03-01", "2024-04-01"], "line 3.* cannot be read as a date"),
        (["2024-01-01", "2024-13-02", "2024-03-01", "2024-04-01"], "line 3.* cannot be read as a date"),
        (["2024-01-01", "", "2024-03-01", "2024-04-01"], "line 3.* the time is missing"),
    ],
)
def test_a_doubt_stops_it(values, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        times_of(values, tmp_path)


def test_a_format_settles_the_doubt(tmp_path):
    values = ["01/01/24", "01/02/24", "03/01/24", "02/02/24"]
    assert times_of(values, tmp_path, time_format="%d/%m/%y") == [0, 2, 1, 3]
    assert times_of(values, tmp_path, time_format="%m/%d/%y") == [0, 1, 3, 2]


@pytest.mark.parametrize("spelling", ["%d%m%Y", "%m%d%y", "%m.%Y", "%Y.%m"])
def test_a_format_reads_dates_that_look_like_numbers(spelling, tmp_path):
    values = [f"{moment:{spelling}}" for moment in MOMENTS]
    assert times_of(values, tmp_path, time_format=spelling) == [2, 0, 1, 3]


def test_a_date_that_lost_its_zero_as_a_number_is_refused(tmp_path):
    frame([30012024, 31012024, 1022024, 15022024]).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"row 3.* may have lost a 0"):
        load_dataset(tmp_path / "t.parquet", **OPTIONS, time_format="%d%m%Y")


def test_other_times_are_other_data(tmp_path):
    hashes = set()
    for values in ([1, 2, 3, 4], [10, 20, 30, 40], [2, 1, 3, 4]):
        frame(np.array(values)).to_csv(tmp_path / "t.csv", index=False)
        hashes.add(load_dataset(tmp_path / "t.csv", **OPTIONS).content_hash)
    assert len(hashes) == 2
