"""What a reader must know of the methods that mlcbench did not fit."""

import json
from collections.abc import Mapping

import pandas as pd

from mlcbench.analysis.words import listing
from mlcbench.results.edits import code_parts
from mlcbench.user_code import is_well_known, package_of


def is_fitted_here(rows: pd.DataFrame) -> pd.Series:
    """Which rows are of a run. A failed fold of an earlier release has no origin."""
    return rows.reindex(columns=["origin"])["origin"].astype(object).fillna("run") == "run"


def users_methods(results: pd.DataFrame) -> list[str]:
    """The methods that run code of the user's, and not only that of mlcbench and the large libraries."""
    found = []
    rows = results.reindex(columns=["method", "parts", "variant"]).drop_duplicates("method").astype(object)
    for method, parts, variant in rows.fillna("{}").to_numpy():
        classes = [str(value) for key, value in json.loads(variant).items() if key.endswith("_target_")]
        if not all(map(is_well_known, [*code_parts(parts), *map(package_of, classes)])):
            found.append(method)
    return found


def imported_times(results: pd.DataFrame, titles: Mapping[str, str]) -> list[str]:
    """A sentence on the methods whose times mlcbench did not measure, if there are any."""
    times = ["fit_seconds", "predict_seconds"]
    rows = results.reindex(columns=["method", "origin", *times]).dropna(subset=times, how="all")
    names = _names(rows[rows["origin"] == "imported"], titles)
    if not names:
        return []
    return [f"The times of {names} came with the imported scores: mlcbench did not measure them."]


def _names(rows: pd.DataFrame, titles: Mapping[str, str]) -> str:
    return listing(titles.get(method, method) for method in rows["method"].unique())


def origin_sentences(results: pd.DataFrame, titles: Mapping[str, str]) -> list[str]:
    """For `status`, the top of the page and the protocol. A method with no title goes by its name."""
    if "origin" not in results:
        return []
    sentences = []
    imported = results[results["origin"] == "imported"]
    if len(imported):
        sentences.append(
            f"The scores of {_names(imported, titles)} were imported: they were computed outside mlcbench, "
            "which cannot check how."
        )
    sentences += imported_times(results, titles)
    has_inner = imported["variant"].map(
        lambda text: json.loads(text).get("transformation.inner_scores", True)
    )
    if len(lacking := imported[~has_inner.astype(bool)]):
        sentences.append(
            f"{_names(lacking, titles)} came without inner_scores, so no threshold was learnt: only a "
            "method's own decisions, or a fixed threshold such as 0.5, were scored."
        )
    ensembles = results[results["origin"] == "ensemble"].drop_duplicates("method")
    for method, variant in zip(ensembles["method"], ensembles["variant"], strict=True):
        members = listing((titles.get(m, m) for m in json.loads(variant)["transformation.members"]), 8)
        sentences.append(
            f"{titles.get(method, method)} mixes the stored scores of {members}, with weights from the "
            "training rows' out-of-fold scores. Its times are the sums of theirs."
        )
    return sentences
