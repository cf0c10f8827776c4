"""Whether chosen rows agree in their labels more than any two rows do."""

import numpy as np

SIGNIFICANT = 5  # standard errors; chance passes it less than once in a million columns


def commonest_labels(Y: np.ndarray) -> np.ndarray:
    """The columns of the 50 labels that vary most, which bounds the cost of a check."""
    positives = Y.sum(axis=0)
    return Y[:, np.argsort(-np.minimum(positives, len(Y) - positives), kind="stable")[:50]]


def spread(Y: np.ndarray) -> float:
    """The standard deviation of the number of labels in which two random rows differ."""
    first, second = np.random.RandomState(0).randint(len(Y), size=(2, 1000))
    return float((Y[first] != Y[second]).sum(axis=1).std())


def disagreement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The probability that two rows differ in a label, given the probability that each has it."""
    return first * (1 - second) + second * (1 - first)
