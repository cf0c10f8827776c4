"""From rows as a user has them, with raw text, categories and gaps, to the features of a fitted model."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.datasets.coder import code_rows, columns_of, options_for
from mlcbench.datasets.dataset import Dataset, take_rows
from mlcbench.datasets.features import prose_columns, read_features
from mlcbench.datasets.groups import one_column, read_groups
from mlcbench.datasets.missing import missing_numbers
from mlcbench.datasets.names import locate, matching
from mlcbench.datasets.options import parse_options
from mlcbench.datasets.readers.memory import read_given
from mlcbench.datasets.text import listed
from mlcbench.datasets.text_features import vocabulary_of, with_text_features
from mlcbench.datasets.times import read_times
from mlcbench.errors import InputError

_NAMING_COLUMNS = ("text", "nominal", "drop", "groups", "time", "labels")


@dataclass(frozen=True, repr=False, eq=False)
class RowCoder:
    """What `make_estimator` gives its pipeline, so that it takes DataFrames and lists of texts.

    Parameters
    ----------
    config : dict
        The `dataset` options.
    text_features : dict
        That group's config.
    layout : Dataset or None
        With no rows: the columns, their categories and the words. None until `for_columns` has seen some.
    vocabulary : list of str or None
        The terms that the model was fitted on, if they are not the layout's words.
    """

    config: dict[str, Any]
    text_features: dict[str, Any]
    layout: Dataset | None = None
    vocabulary: list[str] | None = None

    def __repr__(self) -> str:
        return f"RowCoder({self.text_features['name']})"

    @classmethod
    def of(cls, config: dict[str, Any], text_features: dict[str, Any], data: Dataset | None) -> "RowCoder":
        return cls(config, text_features, None if data is None else take_rows(data, np.arange(0)))

    @property
    def columns(self) -> list[str]:
        """Those that the features come from."""
        return [] if self.layout is None else [*columns_of(self.layout), *self.layout.text]

    def is_raw(self, X: Any) -> bool:
        """False for a matrix that is coded already, as a Dataset's X is."""
        if isinstance(X, Dataset) or _are_texts(X):
            return True
        if not hasattr(X, "columns"):
            return False
        if not isinstance(X, pd.DataFrame) or not all(map(pd.api.types.is_numeric_dtype, X.dtypes)):
            return True
        if not all(isinstance(name, str) for name in X.columns):
            return False
        may_hold_marks = bool(missing_numbers(parse_options(self.config).missing))
        if self.layout is None:
            return may_hold_marks or any(self.config.get(key) for key in _NAMING_COLUMNS)
        if list(X.columns) == self.layout.feature_names:
            # Columns of plain numbers keep their names when they are coded, and lose only the marks.
            return may_hold_marks and self.columns == self.layout.feature_names
        return not set(X.columns).isdisjoint(self.columns)

    def require_raw_text(self) -> None:
        """For a fit on a coded matrix, from which no other text features can be made."""
        if (name := self.text_features["name"]) != "words":
            raise InputError(
                f"text_features={name} needs raw text. Give X as a DataFrame, or a list of texts."
            )

    def for_columns(self, X: Any, labels: Collection[str]) -> "RowCoder":
        """With the layout of these rows, unless it has that of a named dataset. No label is a feature."""
        if isinstance(X, Dataset):
            return self.of(self.config, self.text_features, X)
        if self.layout is not None:
            return self
        options = parse_options(self.config)
        if _are_texts(X):
            name = X.name if isinstance(X, pd.Series) and isinstance(X.name, str) else "text"
            X, options = pd.DataFrame({name: list(X)}), replace(options, text=(name,))
        table = read_given(X, "X", options)
        table.blank_out(options.missing)
        patterns = [*options.drop, *(options.labels if isinstance(options.labels, tuple) else ())]
        unused = {*matching(table.names, patterns), *locate(table.names, list(labels)).values()}
        unused.update(one_column(table, options.groups, "groups") + one_column(table, options.time, "time"))
        chosen = [j for j, column in enumerate(table.columns) if j not in unused and not column.is_index]
        options = replace(options, text=(*options.text, *prose_columns(table, chosen, options)))
        coded = read_features(table, chosen, options)._asdict()
        del coded["origins"]
        data = Dataset(
            "the training rows", Y=np.zeros((len(table.lines), 0), np.int8), label_names=[], **coded
        )
        return self.of(self.config, self.text_features, data)

    def read(self, X: Any, for_fit: bool = False) -> Dataset:
        """The rows in the layout, with their texts; for a fit also with their groups and times."""
        if isinstance(X, Dataset):
            return X if self.config.get("time") else replace(X, times=None)
        if self.layout is None:
            raise InputError("The model was fitted on numbers alone, and X holds text. Give it numbers.")
        if _are_texts(X):
            if others := columns_of(self.layout):
                raise InputError(f"The model needs more than a text: give a DataFrame with {listed(others)}.")
            first, *rest = self.layout.text
            X = pd.DataFrame({first: list(X)} | dict.fromkeys(rest, ""))
        options = replace(options_for(self.layout, parse_options(self.config)), format="parquet")
        if isinstance(X, pd.DataFrame):  # other columns are not read, and may hold anything
            wanted = [*self.columns, *filter(None, [options.groups, options.time])]
            X = X.iloc[:, sorted(locate(list(map(str, X.columns)), wanted).values()) or slice(None)]
        table = read_given(X, "X", options)
        rows = code_rows(table, self.layout, options)
        if for_fit and options.groups and matching(table.names, [options.groups]):
            rows = replace(
                rows, groups=read_groups(table, one_column(table, options.groups, "groups")[0], options)
            )
        if for_fit and options.time:
            rows = replace(rows, times=read_times(table, one_column(table, options.time, "time")[0], options))
        return rows

    def fitted(self, rows: Dataset) -> tuple["RowCoder", Dataset]:
        """The coder for later rows, and the features of these training rows."""
        features = with_text_features(rows, self.text_features)
        return replace(self, vocabulary=vocabulary_of(features)), features

    def features(self, X: Any) -> Any:
        """The matrix of later rows."""
        rows = self.read(X)
        assert self.layout is not None
        vocabulary = vocabulary_of(self.layout) if self.vocabulary is None else self.vocabulary
        return with_text_features(rows, self.text_features, vocabulary).X


def _are_texts(X: Any) -> bool:
    if isinstance(X, str):
        raise InputError("X is a single text. Give a list of texts, as in predict([text]).")
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    return is_flat and any(isinstance(item, str) for item in X)
