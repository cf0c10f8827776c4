"""Which datasets are forms of one source. They are not independent, so ranks and tests count them once."""

import json
import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import pandas as pd

from mlcbench.analysis.traits import Record
from mlcbench.analysis.words import listing

# The column with a dataset's name in its folder. The space keeps it apart from a user's criterion.
STORED_DATASET = "stored dataset"

# The catalogue's entries that hold the rows of another.
SAME_SOURCE = {
    "bibtex_split": "bibtex",
    "eisen_funcat_go": "yeast",  # the same genes: its 79 features are the first of yeast's 103
    "emotions_split": "emotions",
    "enron_split": "enron",
    "medical_split": "medical",
    "rcv1v2_subset1_500": "reuters5k",  # which is drawn from these stories and three more subsets of RCV1
    "tmc2007_500_split": "tmc2007",
    "yeast_meka": "yeast",
}
# What a sweep adds to a name, as in `flare [max_rows=500]`. Another file of that name ends in ` (2)`.
_SWEPT = re.compile(r" \[[\w.]+=.*\](?=( \(\d+\))?$)")
_LABEL_FIGURES = ("n_rows", "n_labels", "labelsets", "cardinality", "mean_ir")
_ENOUGH_LABELS = 5  # with fewer, two small datasets could agree in all of those figures by chance


def source_names(results: pd.DataFrame, runs: Sequence[Record] = ()) -> pd.Series:
    """For each row, the first name among the datasets of its source. `runs` are provenance records."""
    recorded = {found["data_hash"]: found for run in runs for found in run["datasets"].values()}
    datasets = results.drop_duplicates("dataset").set_index("dataset", drop=False).to_dict("index")
    settings = {name: recorded.get(row.get("data_hash"), {}) for name, row in datasets.items()}
    marks = {name: set(_marks(row, settings[name].get("dataset", {}))) for name, row in datasets.items()}
    sources = {name: name for name in datasets}
    for a, b in combinations(datasets, 2):
        if marks[a] & marks[b] or _same_file(datasets[a], settings[a], datasets[b], settings[b]):
            kept, merged = sorted([sources[a], sources[b]])
            sources = {name: kept if source == merged else source for name, source in sources.items()}
    return results["dataset"].map(sources)


def _marks(row: Record, options: Record) -> Iterator[Hashable]:
    """What identifies a dataset's source. Two datasets that share any of these have one source."""
    name = _SWEPT.sub("", row.get(STORED_DATASET, row["dataset"]))
    yield "name", SAME_SOURCE.get(name, name)
    if "data_hash" in row:
        yield "data", row["data_hash"]
    for key in ("files", "generator", "given"):
        if options.get(key):
            yield key, json.dumps(options[key])
    # The same labels: a copy in another format or order, or with other features.
    if row.get("n_labels", 0) >= _ENOUGH_LABELS and row.get("mean_ir", 1) > 1:
        yield "labels", *(round(row[figure], 9) for figure in _LABEL_FIGURES)


def _same_file(row: Record, settings: Record, other_row: Record, other_settings: Record) -> bool:
    """Whether two datasets were read from one file of the user's, with different options.

    A recorded path may be relative, or cut to its last part, so an equal one is not proof. The same options
    must give the same data, and other options seldom change both the rows and the columns.
    """
    options, others = settings.get("dataset", {}), other_settings.get("dataset", {})
    if not options.get("path") or options["path"] != others.get("path"):
        return False
    changed = {key for key in {*options, *others} if options.get(key) != others.get(key)} - {"name"}
    if not changed and settings["max_rows"] == other_settings["max_rows"]:
        return False
    return row["n_rows"] == other_row["n_rows"] or row["n_labels"] == other_row["n_labels"]


def shared_source_sentences(sources: pd.Series) -> list[str]:
    """A sentence on the datasets that count as one, if there are any. `sources` is indexed by dataset."""
    shared = [listing(forms.index, 3) for _, forms in sources.groupby(sources) if len(forms) > 1]
    if len(shared) > 4:
        shared[3:] = [f"likewise for {len(shared) - 3} more sources"]
    return (
        [f"Forms of one source count as one dataset, by their mean: {'; '.join(shared)}."] if shared else []
    )
