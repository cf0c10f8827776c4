"""From a classifier's margins to scores in [0, 1] that keep their order.

The logistic function of any margin over 37 is exactly 1, and a clipped map reaches 0 and 1 sooner. The
ranking criteria would count such ties against the classifier.
"""

import numpy as np
from scipy.special import expit

_NEAR_ZERO = 1e-100  # floats are dense near 0, so a tiny band holds any number of margins


def in_margin_order(scores: np.ndarray, margins: np.ndarray, near_one: float = 1e-9) -> np.ndarray:
    """The scores, with those at the very ends of [0, 1] spread out by their margins.

    No score moves further than `near_one`, and none depends on another.

    >>> scores = in_margin_order(np.array([0, 0, 0.25, 1, 1]), np.array([-900, -800, -1, 50, 60]))
    >>> bool((np.diff(scores) > 0).all()), scores.round(8).tolist()
    (True, [0.0, 0.0, 0.25, 1.0, 1.0])
    """
    if not at_the_ends(scores, near_one).any():
        return scores
    # From 0 to 1, and so slowly that margins of any size stay apart.
    position = 0.5 + np.arctan(np.arcsinh(margins) / 8) / np.pi
    scores = np.where(scores < _NEAR_ZERO, _NEAR_ZERO * position, scores)
    return np.where(scores > 1 - near_one, 1 - near_one * (1 - position), scores)


def at_the_ends(scores: np.ndarray, near_one: float = 1e-9) -> np.ndarray:
    """Which scores `in_margin_order` would move."""
    return (scores < _NEAR_ZERO) | (scores > 1 - near_one)


def logistic_scores(margins: np.ndarray) -> np.ndarray:
    """The logistic function, to within 1e-6. Margins have no set scale, so most may be at the ends."""
    return in_margin_order(expit(margins), margins, near_one=1e-6)


def logistic_probabilities(margins: np.ndarray) -> np.ndarray:
    """The logistic function, to within 1e-9, of margins that are log odds."""
    return in_margin_order(expit(margins), margins)
