"""What kind of data each dataset is, from the results, their provenance and the catalogue."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import pandas as pd
import yaml

from mlcbench.about import LOADER
from mlcbench.paths import CONF_DIR

Record = Mapping[str, Any]  # a run's provenance or a part of it, or a row of results

_STORED = ["n_rows", "n_features", "n_labels", "cardinality", "labelsets", "mean_ir", "match"]


def recorded_datasets(results: pd.DataFrame, runs: Sequence[Record]) -> dict[str, Record]:
    """By dataset, what the runs' provenance has on it."""
    by_hash: dict[str, dict[str, Any]] = {}
    for run in runs:
        for found in run["datasets"].values():
            by_hash[found["data_hash"]] = found | by_hash.get(found["data_hash"], {})
    rows = results.reindex(columns=["dataset", "data_hash"]).drop_duplicates("dataset").sort_values("dataset")
    return {name: by_hash.get(data_hash, {}) for name, data_hash in rows.to_numpy()}


def catalogue_about(recorded: Record) -> Record:
    """The `domain` and `sources` of a dataset of the catalogue. A user's file of the same name has none."""
    options = recorded.get("dataset", {})
    return _about(options["name"]) if "files" in options or options.get("generator") else {}


@cache
def _about(name: str) -> Record:
    paths = {path.stem: path for path in (CONF_DIR / "dataset").glob("*.yaml")}
    return yaml.load(paths[name].read_bytes(), LOADER).get("about", {}) if name in paths else {}


def dataset_traits(results: pd.DataFrame, runs: Sequence[Record]) -> pd.DataFrame:
    """A row per dataset, with its sizes, `zeros` (in per cent of the features' values) and `domain`.

    What is not known is NaN.
    """
    rows = results.reindex(columns=["dataset", *_STORED]).groupby("dataset").first()
    recorded = [found for _, found in sorted(recorded_datasets(results, runs).items())]
    return rows.assign(
        zeros=[100 * (1 - found.get("density", float("nan"))) for found in recorded],
        domain=[catalogue_about(found).get("domain") for found in recorded],
    )
