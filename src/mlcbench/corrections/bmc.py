"""The Bayes metaclassifier, eqs. 27 to 30 of the study."""

from dataclasses import dataclass

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.corrections.local import Local
from mlcbench.errors import check_choice, check_number
from mlcbench.numerics import Array

MIN_EVIDENCE = 1e-6  # the share of the weight that must have been given the class s, or Bayes' rule is 0/0


@dataclass(frozen=True)
class BMC:
    """The Bayes metaclassifier: P(m | x) ∝ π_m M[m, s], where s is the base classifier's crisp decision.

    M is the local confusion matrix, and π holds the class shares.

    Parameters
    ----------
    variant : {"code", "printed"}, default="code"
        The formula of the authors' program, or eq. 30 as printed, which also divides by the weight of class
        m's rows.
    min_weight : float, default=1e-6
        Where the neighbours together weigh less than this, or none of them gave s, the base's support stands.

    References
    ----------
    Trajdos & Majak, 2018, section 2.5.
    """

    variant: str = "code"
    min_weight: float = 1e-6

    def __post_init__(self) -> None:
        check_choice("variant", self.variant, ("code", "printed"))
        check_number("min_weight", self.min_weight, 1e-12)  # it must outweigh the weights that are set to 0

    def __call__(self, local: Local) -> Array:
        printed = self.variant == "printed"
        return _posterior(local.confusion, local.support, local.prior, printed, float(self.min_weight))


@compiled(error_model="numpy")
def _posterior(M: Array, support: Array, prior: Array, printed: bool, min_weight: float) -> Array:
    posterior = np.empty_like(support)
    for p in range(support.shape[0]):
        for x in range(support.shape[1]):
            weight_0, weight_1 = M[p, 0, 0, x] + M[p, 0, 1, x], M[p, 1, 0, x] + M[p, 1, 1, x]
            s = support[p, x] > 0.5
            from_0, from_1 = (M[p, 0, 1, x] if s else M[p, 0, 0, x]), (M[p, 1, 1, x] if s else M[p, 1, 0, x])
            weight = weight_0 + weight_1
            informed = (weight >= min_weight) & (from_0 + from_1 >= MIN_EVIDENCE * weight)
            if printed:
                from_0, from_1 = from_0 / max(weight_0, 1e-300), from_1 / max(weight_1, 1e-300)
            joint_0, joint_1 = prior[p, 0] * from_0, prior[p, 1] * from_1
            posterior[p, x] = joint_1 / (joint_0 + joint_1) if informed else support[p, x]
    return posterior
