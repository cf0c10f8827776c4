"""The eleven criteria. All are losses: lower is better."""

import numpy as np

AVERAGES = {"example": 1, "macro": 0, "micro": None}  # the axis that each one counts along
CRITERIA = (
    "hamming_loss",
    "zero_one_loss",
    *(f"{average}_{loss}" for average in AVERAGES for loss in ("fdr", "fnr", "f1_loss")),
)


def confusion_counts(Y: np.ndarray, predicted: np.ndarray, axis: int | None) -> tuple[np.ndarray, ...]:
    """True positives, false positives and false negatives, summed along `axis`."""
    Y, predicted = np.asarray(Y, bool), np.asarray(predicted, bool)
    if Y.shape != predicted.shape:
        raise ValueError(f"the labels have shape {Y.shape} but the predictions {predicted.shape}")
    tp = np.asarray((Y & predicted).sum(axis))
    return tp, predicted.sum(axis) - tp, Y.sum(axis) - tp


def _mean_ratio(hits: np.ndarray, errors: np.ndarray, nothing: np.ndarray) -> float:
    # 0/0 is 1 where there was nothing to find and nothing was claimed, and 0 elsewhere.
    return float(np.mean(np.where(nothing, 1.0, hits / np.maximum(hits + errors, 1))))


def f1(Y: np.ndarray, predicted: np.ndarray, average: str) -> float:
    """The example, macro or micro F1 of (n, L) predictions."""
    tp, fp, fn = confusion_counts(Y, predicted, AVERAGES[average])
    return _mean_ratio(2 * tp, fp + fn, tp + fp + fn == 0)


def criteria(Y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """The eleven losses of (n, L) 0/1 predictions, in the order of `CRITERIA`.

    >>> criteria(np.array([[1, 0], [0, 0]]), np.array([[1, 1], [0, 0]]))["example_fdr"]
    0.25
    """
    wrong = np.asarray(Y, bool) != np.asarray(predicted, bool)
    losses = {"hamming_loss": float(wrong.mean()), "zero_one_loss": float(wrong.any(axis=1).mean())}
    for average, axis in AVERAGES.items():
        tp, fp, fn = confusion_counts(Y, predicted, axis)
        nothing = tp + fp + fn == 0
        losses[f"{average}_fdr"] = 1 - _mean_ratio(tp, fp, nothing)
        losses[f"{average}_fnr"] = 1 - _mean_ratio(tp, fn, nothing)
        losses[f"{average}_f1_loss"] = 1 - f1(Y, predicted, average)
    return losses
