"""What a sweep over a numeric setting shows, and what tuning chose."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from mlcbench.analysis.comparison import compare
from mlcbench.analysis.names import AXES, Criterion, Renamed
from mlcbench.analysis.renaming import method_titles
from mlcbench.analysis.results import label_axes

_NOT_SETTINGS = ("zero_division", "dataset")  # these change what is scored, not the method


def swept_settings(
    results: pd.DataFrame,
    criteria: Sequence[Criterion],
    configs: Mapping[str, Mapping[str, Any]],
    renamed: Renamed,
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each numeric setting that methods differ in and in nothing else, with their means at each value.

    A method at a setting's default does not name it, so that value comes from `configs`, the methods of
    the provenance. The frames have the columns method, value, n_datasets and one for each criterion, and
    `caveats`, which is the same in every row.
    """
    if "variant" not in results:
        return
    methods = results.drop_duplicates("method").set_index("method")
    variants = methods["variant"].map(json.loads)
    keys = {key for settings in variants for key, value in settings.items() if _is_number(value)}
    for key in sorted(key for key in keys if not key.startswith(_NOT_SETTINGS)):
        values = pd.Series(
            {m: v.get(key, _look_up(configs.get(m), key)) for m, v in variants.items()}, dtype=object
        )
        values = values[values.map(_is_number)]
        rest = methods.loc[values.index].assign(
            **{axis: lambda rows, axis=axis: rows[axis].str.partition(" [")[0] for axis in AXES},
            variant=[json.dumps({k: v for k, v in variants[m].items() if k != key}) for m in values.index],
        )
        rest = label_axes(rest).rename_axis("stored").reset_index()
        rest["method"] = rest[list(AXES)].agg("/".join, axis="columns")
        swept = rest[rest["stored"].map(values).groupby(rest["method"]).transform("nunique") > 1]
        if swept.empty:
            continue
        rows = results[results["method"].isin(swept["stored"])]
        # The same folds for every point, so that the lines can be compared too.
        # Nothing is ranked here, and a line's name has its rule for 0/0.
        comparison = compare(
            rows.drop(columns="zero_division"), ["method"], criteria, renamed=method_titles(results, renamed)
        )
        if comparison.n_datasets:
            titles = method_titles(swept, renamed)
            means = pd.DataFrame({c.name: comparison.scores(c).mean() for c in criteria}).loc[swept["stored"]]
            table = means.assign(
                method=pd.Categorical(swept["method"].map(titles), list(dict.fromkeys(titles.values()))),
                value=values[swept["stored"]].astype(float),
                n_datasets=comparison.n_datasets,
                caveats=" ".join(comparison.caveats),
            )
            yield key, table.reset_index(drop=True).sort_values(["method", "value"]).astype({"method": str})


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _look_up(config: Any, key: str) -> Any:
    for part in key.removeprefix("cv.").split("."):
        config = config.get(part) if isinstance(config, Mapping) else None
    return config


def tuning_choices(results: pd.DataFrame) -> pd.DataFrame:
    """In how many folds tuning chose each value: the columns method, setting, dataset, value and folds."""
    counts: Counter[tuple[str, str, str, str]] = Counter()
    tuned = results.reindex(columns=["method", "dataset", "chosen"]).dropna()
    for method, dataset, chosen in tuned.itertuples(index=False):
        for setting, value in json.loads(chosen).items():
            counts[method, setting, dataset, value if isinstance(value, str) else json.dumps(value)] += 1
    records = [(*key, folds) for key, folds in sorted(counts.items())]
    return pd.DataFrame(records, columns=["method", "setting", "dataset", "value", "folds"])
