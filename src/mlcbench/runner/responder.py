"""A fold's base responses: from the cache where it has them, and else by fitting."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.learners.table import Table
from mlcbench.multilabel.model import Method
from mlcbench.multilabel.responses import Resampling, Responses, Stage
from mlcbench.multilabel.shared_fits import join_stages
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array
from mlcbench.timing import clock


class ResponseCache(Protocol):
    """Storage for the base responses of one fold, transformation and base classifier."""

    def load(self, part: str) -> dict[str, Array] | None: ...

    def save(self, part: str, arrays: dict[str, Array]) -> None: ...


@dataclass
class Responder:
    """A `fitting.Respond` that scores a test part, and keeps count of what it did."""

    train: Table
    Y: Array
    test: Table
    cache: ResponseCache | None
    fit_seconds: float = 0.0  # of all its responses, when they were first computed
    busy_seconds: float = 0.0
    all_cached: bool = True

    def __call__(self, method: Method, resampling: Resampling, candidate: int | None) -> Responses:
        start, transformation = clock(), method.transformation
        try:
            found = [self._piece(piece, method, resampling, candidate) for piece in transformation.pieces()]
            stages = join_stages([piece.stages for piece in found], transformation.groups(self.Y.shape[1]))
        finally:
            self.busy_seconds += clock() - start
        seconds: Counter[str] = Counter()
        for piece in found:
            seconds.update(piece.seconds)
        self.fit_seconds += seconds.total()
        return Responses(stages, None, seconds)

    def _piece(
        self, piece: Transformation, method: Method, resampling: Resampling, candidate: int | None
    ) -> Responses:
        """One piece of the transformation, whose fits other transformations may have made."""
        # More than is needed serves as well.
        serving = product({resampling.inner, True}, {resampling.validate, True}, {resampling.decide, True})
        for inner, validate, decide in serving:
            more = replace(resampling, inner=inner, validate=validate, decide=decide)
            if self.cache and (arrays := self.cache.load(f"{piece.label} {candidate} {more}")):
                return _unpack(arrays)
        self.all_cached = False
        responses = piece.responses(method.base, self.train, self.Y, self.test, resampling)
        if self.cache:
            self.cache.save(f"{piece.label} {candidate} {resampling}", _pack(responses))
        return responses


def _pack(responses: Responses) -> dict[str, Array]:
    arrays = {
        "n_stages": np.array(len(responses.stages)),
        "accounts": np.array([*responses.seconds], str),
        "seconds": np.array([*responses.seconds.values()]),
    }
    for k, stage in enumerate(responses.stages):
        fields = stage._asdict()
        fields |= validation._asdict() if (validation := fields.pop("validation")) else {}
        arrays |= {f"{name}_{k}": values for name, values in fields.items() if values is not None}
    return arrays


def _unpack(arrays: dict[str, Array]) -> Responses:
    stages = []
    for k in range(int(arrays["n_stages"])):
        validation = (
            Validation(*(arrays[f"{name}_{k}"] for name in Validation._fields))
            if f"y_{k}" in arrays
            else None
        )
        rows = arrays[f"train_{k}"], arrays[f"queries_{k}"]
        stages.append(Stage(*rows, arrays[f"supports_{k}"], validation, arrays.get(f"decisions_{k}")))
    return Responses(
        stages, None, dict(zip(arrays["accounts"].tolist(), arrays["seconds"].tolist(), strict=True))
    )
