"""Write a report through the command, and read it back."""

import html

import pandas as pd

from mlcbench.cli import main

ONE = ["--criteria", "micro_f1_loss"]


def loss(rows):
    return rows["correction"].map({"none": 0, "bmc": 0.02, "scm": -0.05})


def report(folder, *flags):
    assert main(["report", str(folder), *flags]) == 0
    return html.unescape((folder / "report/index.html").read_text(encoding="utf-8"))


def table(folder, name):
    return pd.read_csv(folder / f"report/tables/{name}.csv")


def run(folder, *overrides):
    return main(["run", *overrides, f"output={folder}", "backend=inline"])


def protocol(folder):
    """The protocol as the page shows it."""
    page = html.unescape((folder / "report/index.html").read_text(encoding="utf-8"))
    return page[page.index("We evaluated") :].partition("</p>")[0]
