"""The protocol's sentences on the settings of the methods, from the configs that their runs recorded."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.axes import FOLDER_MARK, settings_of
from mlcbench.analysis.failures import has_failed
from mlcbench.analysis.traits import Record
from mlcbench.analysis.words import counted, listing
from mlcbench.config.specs import WORDS
from mlcbench.results.schema import CHOICES, flattened

_SCALINGS = {
    "standard": "standardised",
    "minmax": "scaled to [0, 1]",
    "none": "not scaled",
    "auto": "standardised, or scaled to [0, 1] if they were sparse",
}
_F1 = {"micro": "micro F1", "macro": "macro F1", "example": "example-based F1"}
# The keys that move no number, or that have words of their own.
_NOT_LISTED = {
    "name",
    "needs",
    "search",
    "scaling",
    "select_features",
    "retune",
    "undersample",
    "scope",
    "is_object",
    "inner_scores",
    "members",
}


def settings_text(settings: Record) -> str:
    """Settings as `a=1 and b=[2, 3]`."""
    return listing(
        f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in settings.items()
    )


def recorded_config(row: Record, runs: Sequence[Record]) -> Record:
    """The config of a result's method, as its run recorded it; empty if there is no record."""
    name = row["method"].removesuffix(row[FOLDER_MARK])
    return next((run["methods"].get(name, {}) for run in runs if run["run_id"] == row["run_id"]), {})


def method_sentences(analysis: Analysis, runs: Sequence[Record]) -> list[str]:
    """What each part of the methods did. Methods are named only where they differ in it."""
    with_text = {run["run_id"] for run in runs if any(d.get("has_text") for d in run["datasets"].values())}
    columns = ["run_id", "method", "parts", "variant", "label", "origin", FOLDER_MARK, *CHOICES]
    rows = analysis.results[~has_failed(analysis.results)].reindex(columns=columns, fill_value="{}")
    said: dict[str, dict[str, dict[str, None]]] = {}  # the titles of the methods, by subject and predicate
    unrecorded: dict[str, None] = {}
    meanings: dict[str, None] = {}
    for row in rows.drop_duplicates(["run_id", "method"]).to_dict("records"):
        title = analysis.titles[row["method"]]
        if not (config := recorded_config(row, runs)):
            unrecorded[title] = None
            continue
        names = {axis: analysis.titles.level(axis, row[axis]) for axis in CHOICES}
        if {"object", "fingerprint"} <= set(config["base"].get("estimator") or ()):
            config = _with_object_spelled_out(config, row["variant"])
            names["base"] = config["base"]["estimator"]["_target_"].rpartition(".")[2]
        if isinstance(row["label"], str) and row["origin"] == "run":
            parts = (names[axis] for axis in CHOICES if row[axis] != "none")
            further = settings_text(settings_of(row["variant"], "settings"))
            meanings[f"{title} stands for {' / '.join(parts)}{further and ' with '}{further}."] = None
        for subject, predicate in _statements(config, names, json.loads(row["parts"])):
            said.setdefault(subject, {}).setdefault(predicate, {})[title] = None
        if row["run_id"] in with_text:
            for subject, predicate in _text_statements(config):
                said.setdefault(subject, {}).setdefault(predicate, {})[title] = None
    sentences = list(meanings)
    for subject, predicates in sorted(said.items(), key=lambda item: item[0].partition(" ")[0] != "The"):
        for predicate, titles in predicates.items():
            where = f" (in {listing(titles, 8)})" if len(predicates) > 1 else ""
            sentences.append(f"{subject} {predicate}{where}.")
    if unrecorded:
        sentences.append(f"The settings of {listing(unrecorded, 8)} were not recorded.")
    return sentences


def _text_statements(config: Record) -> Iterator[tuple[str, str]]:
    features = config.get("text_features", WORDS.to_config())
    if features["name"] == "embedding":
        yield "The free text", f"was embedded by the model {features['model']}, which was not fine-tuned"
        return
    terms = "words" if features["name"] == "words" else "n-grams"
    yield "The free text", f"became tf-idf weights of its {terms}, with {settings_text(_arguments(features))}"
    kept = "were scaled like the other features" if config.get("scale_terms") else "were not scaled"
    yield "The tf-idf weights of free text", kept


def _with_object_spelled_out(config: Record, variant: str) -> Record:
    """The config with an object's class and its plain arguments, which only the variant has."""
    prefix = "base.estimator."
    estimator = {k.removeprefix(prefix): v for k, v in json.loads(variant).items() if k.startswith(prefix)}
    estimator["_target_"] = config["base"]["estimator"]["object"].removeprefix("__main__.")
    return {**config, "base": {**config["base"], "estimator": estimator, "is_object": True}}


def _statements(config: Record, names: Mapping[str, str], parts: Record) -> Iterator[tuple[str, str]]:
    """The subject and the predicate of a sentence on each part of one method."""
    inner = f"{counted(config['inner_folds'], 'inner fold')} of the training rows"
    tuning = config["tuning"] if config.get("tuning", {}).get("name", "none") != "none" else None
    for axis in ("transformation", "base"):
        if clauses := list(_fitting(config[axis], is_tuned=tuning is not None)):
            yield f"The {axis.replace('base', 'base classifier')} {names[axis]}", ", and ".join(clauses)
    if tuning is not None:
        space = {
            key: values for axis in CHOICES[:2] for key, values in config[axis].get("search", {}).items()
        }
        tuned = listing(names[axis] for axis in CHOICES[:2] if config[axis].get("search"))
        yield (
            f"Where {tuned} was tuned,",
            f"its settings were chosen by a {tuning['name']} search of at most {tuning['budget']} candidates "
            f"from {settings_text(space)}, by {tuning['criterion']} on {inner}",
        )
    correction, threshold, rules = config["correction"], config["threshold"], config["rules"]
    objective = _F1[threshold["objective"]] if "objective" in threshold else _F1["micro"]
    if correction["name"] != "none":
        yield (
            f"The correction {names['correction']}",
            f"had {settings_text(_arguments(correction))}, learnt from {config['validation_folds']} "
            f"validation folds of the training rows, and took the β with the best {objective} on {inner}",
        )
    yield f"Under the threshold rule {names['threshold']},", _decision(threshold, objective, inner, parts)
    if rules["name"] != "none":
        mined = "the training labels"
        if config.get("target_group"):
            within = rules.get("scope") == "within"
            mined += " within the scored group" if within else ", from the other groups to the scored one"
        yield (
            f"The rules of {names['rules']}",
            f"were mined from {mined}, with {settings_text(_arguments(rules))}",
        )


def _arguments(node: Record) -> dict[str, Any]:
    """A part's settings, and those of the object that it builds. Only other people's classes are named."""
    arguments = {}
    for key, value in flattened({key: value for key, value in node.items() if key not in _NOT_LISTED}):
        is_ours = key.endswith("_target_") and value.startswith("mlcbench.")
        if not is_ours and (value is not None or "." in key):
            arguments[re.sub(r"^(estimator|method)\.", "", key).replace("_target_", "class")] = value
    return arguments


def _fitting(node: Record, is_tuned: bool) -> Iterator[str]:
    """The clauses on a transformation or a base classifier. A setting that is searched has no one value."""
    searched = node.get("search", {}) if is_tuned else {}
    if node.get("is_object"):
        yield "was given as a Python object"
    if fixed := {key: value for key, value in _arguments(node).items() if key not in searched}:
        yield f"had {settings_text(fixed)}"
    if "scaling" in node:
        yield f"got features that were {_SCALINGS.get(node['scaling'], node['scaling'])}"
    if node.get("select_features"):
        when = "in every fit" if node.get("retune") else "once in each outer fold"
        yield f"had them chosen by correlation-based selection {when}"
    elif node.get("retune"):
        yield "was tuned anew in every fit"
    if node.get("undersample"):
        yield f"saw at most {node['undersample']} majority rows per minority row"


def _decision(threshold: Record, objective: str, inner: str, parts: Record) -> str:
    match threshold["name"]:
        case "scut":
            return f"each label's threshold was chosen to maximise {objective} on {inner}"
        case "fixed":
            return f"a label was predicted from a score of {threshold.get('value', 0.5)} up"
        case "lca":
            rows = f"the out-of-fold scores from {inner}"
            if parts.get("version/lca") == "1":
                rows = "the scores of the whole test batch"
            return f"one threshold was set so that {rows} gave the training rows' mean number of labels"
        case "matched":
            return (
                "Hamming loss, zero-one loss and each F1 measure had decisions of their own, by the rule "
                f"that did best on it in cross-validation over {inner}; precision and recall were "
                "measured on the decisions of their F1, and Jaccard's index on those of example-based F1"
            )
        case "own":
            return "a method made its own decisions, or decided at 0.5 if it has none or was corrected"
    return f"the settings were {settings_text(threshold)}"
