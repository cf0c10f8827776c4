"""What our multi-label estimators add to scikit-learn's conventions."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from mlcbench.errors import InputError


def label_classes(n_labels: int) -> np.ndarray:
    """`classes_` for a label matrix: the labels' positions.

    scikit-learn's scorers would take two positions for the classes of a binary problem, and drop a column of
    scores. So two labels get their classes, one row each.
    """
    return np.array([[0, 1], [0, 1]]) if n_labels == 2 else np.arange(n_labels)


def _settings(value: Any) -> dict[str, Any]:
    if not is_dataclass(value) or isinstance(value, type) or hasattr(value, "get_params"):
        return {}
    return {field.name: getattr(value, field.name) for field in fields(value) if field.init}


class DataclassParams(BaseEstimator):
    """Makes the fields of a dataclass nested parameters, such as ``correction__epsilon``."""

    def _resolved(self, name: str) -> Any:
        """The object that a parameter stands for, where it may also be a name or None."""
        return getattr(self, name, None)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with `deep`, also those of estimators and the fields of dataclasses."""
        params = super().get_params(deep)
        for name, value in super().get_params(False).items() if deep else ():
            params |= {f"{name}__{field}": setting for field, setting in _settings(value).items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A dataclass may be frozen, so it is replaced by a changed copy."""
        super().set_params(**{key: params.pop(key) for key in list(params) if "__" not in key})
        for key in list(params):
            name, _, field = key.partition("__")
            if settings := _settings(value := self._resolved(name)):
                if field not in settings:
                    raise InputError(f"{value} has no setting {field!r}. Use one of those shown.")
                together = [other for other in settings if f"{name}__{other}" in params]
                setattr(self, name, replace(value, **{f: params.pop(f"{name}__{f}") for f in together}))
        return super().set_params(**params)


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
