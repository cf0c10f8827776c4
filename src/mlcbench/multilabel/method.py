"""A method on prepared features: every step, checked and seeded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlcbench.decisions.decider import DecisionRule
from mlcbench.decisions.thresholds import Own
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.correcting import CorrectionGrid
from mlcbench.multilabel.shared_fits import Decomposition
from mlcbench.multilabel.stages import Resampling
from mlcbench.multilabel.transformation import Transformation
from mlcbench.multilabel.tuning import Candidate, Tuning
from mlcbench.third_party import global_seed


@dataclass(frozen=True)
class Method:
    transformation: Transformation
    base: Base | None
    correction: CorrectionGrid
    decision: DecisionRule
    seed: int
    inner_folds: int = 3
    validation_folds: int = 2
    tuning: Tuning | None = None
    selection_key: str = ""  # equal for methods that are sure to choose the same β and candidate

    def __post_init__(self) -> None:
        needs_predict = isinstance(self.decision.threshold, Own) and resampling_for([self]).decide
        self.transformation.check(self.base, needs_predict)

    @property
    def has_options(self) -> bool:
        """Whether the inner folds have a β or a candidate to choose."""
        return self.tuning is not None or len(self.correction.betas) > 1

    @property
    def needs_inner_folds(self) -> bool:
        return self.has_options or self.decision.threshold.learns

    def under(self, candidate: Candidate) -> "Method":
        """This method with a candidate's settings."""
        assert self.tuning is not None
        with global_seed(self.seed):  # for the constructors
            transformation, base = self.tuning.apply(candidate, self.transformation, self.base)
        return replace(self, transformation=transformation, base=base)


def resampling_for(methods: Sequence[Method], keep: bool = False) -> Resampling:
    """The fits that serve all of these methods, which differ only in what comes after the fits.

    Scores to `keep` come with the model's own decisions, as a later rule may read them.
    """
    first = methods[0]
    uncorrected = [method for method in methods if None in method.correction.betas]
    # A decomposition's binary models give only scores, so it has no decisions of its own to fetch.
    can_decide = not isinstance(first.transformation, Decomposition)
    return Resampling(
        first.seed,
        first.inner_folds,
        first.validation_folds,
        inner=any(method.needs_inner_folds for method in methods),
        validate=any(method.correction.correction is not None for method in methods),
        decide=can_decide and any(keep or method.decision.reads_own_decisions for method in uncorrected),
    )
