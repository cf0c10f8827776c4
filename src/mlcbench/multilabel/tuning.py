"""A search space, and the method under each of its candidates."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from mlcbench.errors import InputError, check_choice, check_number
from mlcbench.metrics import TABLE
from mlcbench.multilabel.base import Base, make_base
from mlcbench.multilabel.native import Wrapper
from mlcbench.multilabel.transformation import Transformation
from mlcbench.scores import settings_text
from mlcbench.third_party import fresh_copy, is_cloned

Candidate = dict[str, Any]  # such as {"base.C": 0.1, "transformation.k": 5}


@dataclass(frozen=True)
class Tuning:
    """Choose settings for the base and the transformation, by a criterion of the out-of-fold decisions.

    Parameters
    ----------
    search : dict
        A list or an array of values for each of ``base.NAME`` and ``transformation.NAME``; with "random",
        also a distribution of scipy's.
    strategy : {"grid", "random"}, default="grid"
    budget : int, default=20
        The most candidates. A larger grid is sampled, alike in every fit.
    criterion : str, default="micro_f1_loss"
    make_estimator : callable, optional
        Builds the base from keywords, for the names that it has no `set_params` for.
    """

    search: Mapping[str, Any]
    strategy: str = "grid"
    budget: int = 20
    criterion: str = "micro_f1_loss"
    make_estimator: Callable[..., Any] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_choice("strategy", self.strategy, ("grid", "random"))
        check_number("budget", self.budget, 1, whole=True)
        check_choice("criterion", self.criterion, TABLE)
        for name, values in self.search.items():
            check_choice("a searched step", name.partition(".")[0], ("base", "transformation"))
            if hasattr(values, "rvs") and self.strategy == "grid":
                raise InputError(f"{name} is searched over a distribution, which takes tuning=random")
            is_array = isinstance(values, np.ndarray) and values.ndim == 1
            is_list = is_array or isinstance(values, list | tuple | range)
            if not hasattr(values, "rvs") and not (is_list and len(values)):
                raise InputError(f"the search needs a list of values for {name}, not {values!r}")

    @property
    def grid_size(self) -> int | None:
        """None if a value is drawn from a distribution."""
        is_finite = not any(hasattr(values, "rvs") for values in self.search.values())
        return len(ParameterGrid(self.search)) if is_finite else None

    @property
    def n_candidates(self) -> int:
        return min(self.grid_size or self.budget, self.budget)

    def candidates(self, seed: int) -> list[Candidate]:
        """In the order in which they win ties."""
        if self.n_candidates == self.grid_size:
            return list(ParameterGrid(self.search))
        seed = seed % 2**32 if self.strategy == "random" else 0
        return list(ParameterSampler(self.search, self.budget, random_state=seed))

    def apply(
        self, candidate: Candidate, transformation: Transformation, base: Base | None
    ) -> tuple[Transformation, Base | None]:
        """The two steps with a candidate's settings."""
        if settings := _settings_of("base", candidate):
            if base is None:
                raise InputError("this transformation has no base to tune")
            estimator = _configured(self.make_estimator, settings, base.estimator)
            options = {f.name: getattr(base, f.name) for f in fields(base) if f.name != "estimator"}
            base = make_base(estimator, transformation.needs, **options)
        if settings := _settings_of("transformation", candidate):
            if isinstance(transformation, Wrapper):
                settings = {"make": partial(_remade, transformation.make, settings)}
            for name in settings:
                check_choice("its setting", name, [f.name for f in fields(transformation)])
            transformation = replace(transformation, **settings)
        return transformation, base


def _settings_of(step: str, candidate: Candidate) -> dict[str, Any]:
    return {key.partition(".")[2]: value for key, value in candidate.items() if key.startswith(f"{step}.")}


def _remade(make: Callable[..., Any], settings: dict[str, Any], *base: Any) -> Any:
    return _configured(partial(make, *base), settings, make(*base))


def _configured(make: Callable[..., Any] | None, settings: dict[str, Any], estimator: Any) -> Any:
    """A copy with these settings: by `set_params` where it has them, and else as arguments of `make`."""
    known: dict[str, Any] = {}
    with suppress(AttributeError, RuntimeError):  # a class that does not keep scikit-learn's rules
        known = estimator.get_params() if hasattr(estimator, "set_params") else {}
    settings = {  # YAML has no tuples
        name: tuple(value) if isinstance(value, list) and isinstance(known.get(name), tuple) else value
        for name, value in settings.items()
    }
    settable = known.keys() - (_only_by_constructor(make, estimator) if make and known else set())
    arguments = {name: value for name, value in settings.items() if make and name not in settable}
    if make and arguments:
        try:
            estimator = make(**arguments)
        except TypeError as error:
            valid = f"; its parameters are {', '.join(known)}" if known else ""
            raise InputError(f"{error}{valid}") from None
        # LightGBM takes any keyword and ignores one that it does not know, so all candidates would be alike.
        named = {*known, *inspect.signature(make).parameters, *getattr(make, "keywords", ())}
        if known and (unchecked := [name for name in arguments if name not in named]):
            raise InputError(
                f"{type(estimator).__name__} does not list {unchecked[0]}; its parameters are "
                f"{', '.join(known)}. If it takes that name, also give it a fixed value, as by "
                f"+base.estimator.{unchecked[0]}=VALUE"
            )
    estimator = fresh_copy(estimator)
    if params := {name: fresh_copy(value) for name, value in settings.items() if name not in arguments}:
        estimator.set_params(**params)
    return estimator


def _only_by_constructor(make: Callable[..., Any], estimator: Any) -> set[str]:
    """After `set_params`, it is a clone that runs the constructor, which may derive more from a setting."""
    return set() if is_cloned(estimator) else set(inspect.signature(make).parameters)


def describe(candidate: Candidate) -> str:
    return settings_text(plain(candidate))


def plain(value: Any) -> Any:
    """A candidate's value as JSON can hold it."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, str | int | float | list | None) else repr(value)
