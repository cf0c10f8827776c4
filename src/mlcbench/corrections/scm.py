"""The soft confusion matrix classifier, eqs. 20 to 26 of the study."""

from dataclasses import dataclass

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.corrections.local import Local
from mlcbench.errors import check_number
from mlcbench.numerics import Array


@dataclass(frozen=True)
class SCM:
    """The soft confusion matrix: P(m | x) = Σ_s r_x(s) (M[m, s] + ε [m = s]) / (M[0, s] + M[1, s] + ε).

    M is the local confusion matrix, and r_x(s) the chance that `rrc` gives the query the class s.

    Parameters
    ----------
    epsilon : float, default=1e-6
        The ε, which leaves the base classifier's opinion standing where a query has no neighbours.
    shrinkage : float, default=0.0
        The share of the base's support that is mixed into the result. The paper has none.

    References
    ----------
    Trajdos & Majak, 2018, section 2.4.
    """

    epsilon: float = 1e-6
    shrinkage: float = 0.0

    def __post_init__(self) -> None:
        check_number("epsilon", self.epsilon, 1e-12)  # it must outweigh the weights that are set to 0
        check_number("shrinkage", self.shrinkage, 0, 1)

    def __call__(self, local: Local) -> Array:
        posterior = _posterior(local.confusion, local.rrc, float(self.epsilon))
        return posterior + self.shrinkage * (local.support - posterior) if self.shrinkage else posterior


@compiled(error_model="numpy")
def _posterior(M: Array, r: Array, epsilon: float) -> Array:
    posterior = np.empty(r.shape[1:])
    for p in range(r.shape[1]):
        for x in range(r.shape[2]):
            given_0 = M[p, 1, 0, x] / (M[p, 0, 0, x] + M[p, 1, 0, x] + epsilon)
            given_1 = (M[p, 1, 1, x] + epsilon) / (M[p, 0, 1, x] + M[p, 1, 1, x] + epsilon)
            posterior[p, x] = r[0, p, x] * given_0 + r[1, p, x] * given_1
    return posterior
