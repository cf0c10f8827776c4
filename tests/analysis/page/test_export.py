import csv
import io
import re

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mlcbench.analysis.escaping import latex_text
from mlcbench.analysis.page.document import Entry, ReportTable, label
from mlcbench.analysis.page.export import file_keys, to_csv
from mlcbench.analysis.page.latex import to_latex


def test_csv_text_is_no_formula_and_numbers_stay_numbers():
    data = pd.DataFrame({"=name": ["=1+1", " @x", "-2+3", "a\rb", "é"], "value": [-0.5, 1, 2, 3, 4]})
    rows = list(csv.reader(io.StringIO(to_csv(data).decode("utf-8-sig"), newline="")))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "' @x", "'-2+3", "a\rb", "é"]
    assert rows[1][1] == "-0.5"


def test_latex_commands_become_text():
    assert latex_text("\\input{x}\n\n--") == r"\textbackslash{}input\{x\} -{}-"


def test_a_long_table_is_cut_between_its_blocks_and_loses_no_row():
    rows = [[label(f"row{i}", first=i % 30 == 0)] for i in range(90)]
    pages = to_latex(ReportTable("t", "caption", [[label("head")]], rows, pd.DataFrame()), "t").split(
        r"\end{table}"
    )[:-1]
    assert [re.findall(r"row(\d+)", page) for page in pages] == [
        [str(i) for i in range(n, n + 30)] for n in (0, 30, 60)
    ]


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a 2", "../a", "x" * 300])))
def test_file_keys_are_distinct_and_safe(names):
    keys = file_keys(f"means {name}" for name in names)
    assert len(set(keys)) == len(names)
    assert all(re.fullmatch(r"[a-z0-9-]{1,110}", key) for key in keys)


def test_a_wide_table_is_cut_into_pieces_that_each_name_their_rows():
    header = [label("Method"), *(Entry(f"c{i}") for i in range(30))]
    rows = [[label("mine"), *(Entry(f"0.{i:03}") for i in range(30))]]
    pieces = to_latex(ReportTable("t", "caption", [header], rows, pd.DataFrame()), "t").split("toprule")[1:]
    assert len(pieces) == 3 and all("mine &" in piece for piece in pieces)
    assert re.findall(r"0\.(\d{3})", "".join(pieces)) == [f"{i:03}" for i in range(30)]
