"""The warnings and the skipped tuning candidates that are stored with the results."""

import json
import textwrap
from collections.abc import Mapping

import pandas as pd

from mlcbench.analysis.words import counted, listing
from mlcbench.results.compact import scrub
from mlcbench.scores import skip_warning

MAX_TOLD = 3  # of each kind
MAX_LETTERS = 200


def fit_warnings(rows: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """A row per text, the most frequent first: `kind`, `text`, its `methods` and `datasets`, and `results`.

    `kind` is the column that the text comes from. Paths are cut, as a report is sent around.
    """
    records = []
    for kind in ("warnings", "skipped_candidates"):
        for method, dataset, stored in rows.reindex(columns=["method", "dataset", kind]).dropna().to_numpy():
            found = json.loads(stored)
            texts = found if kind == "warnings" else [skip_warning(*item) for item in found.items()]
            records += [(kind, text, titles.get(method, method), dataset) for text in set(map(scrub, texts))]
    table = pd.DataFrame(records, columns=["kind", "text", "method", "dataset"])

    def named(names: pd.Series) -> str:
        return listing(sorted(set(names)), 3)

    counts = table.groupby(["kind", "text"], as_index=False).agg(
        methods=("method", named), datasets=("dataset", named), results=("method", "size")
    )
    return counts.sort_values("results", ascending=False, kind="stable", ignore_index=True)


def warning_sentences(warnings: pd.DataFrame) -> list[str]:
    """The most frequent of the `fit_warnings`, and the number of the others."""
    sentences = []
    for kind, rows in warnings.groupby("kind"):
        for row in rows[:MAX_TOLD].itertuples():
            text = shortened(row.text).removesuffix(".")
            said = f"a fit warned: “{text}”" if kind == "warnings" else text
            sentences.append(
                f"In {counted(row.results, 'fold result')} of {row.methods} on {row.datasets}, {said}."
            )
        if len(rows) > MAX_TOLD:
            noun = "other warning" if kind == "warnings" else "other skipped candidate"
            sentences.append(f"The stored results also hold {counted(len(rows) - MAX_TOLD, noun)}.")
    return sentences


def shortened(text: str) -> str:
    """On one line, and cut if it is long."""
    return textwrap.wrap(" ".join(text.split()) or "…", MAX_LETTERS, max_lines=1, placeholder=" …")[0]
