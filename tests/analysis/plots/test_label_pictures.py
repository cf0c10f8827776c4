import numpy as np
import pandas as pd
import pytest

from mlcbench.analysis.plots.labels import per_label, rule_scores


def test_labels_are_ordered_by_size_and_folds_are_pooled():
    rows = [("rare", 1, 0, 0, 0), ("common", 9, 3, 1, 0), ("common", 9, 1, 0, 1), ("middle", 5, 1, 2, 0)]
    counts = pd.DataFrame(rows, columns=["label", "n_train_positive", "tp", "fp", "fn"]).assign(method="m")
    true_positives, f1 = (axes.lines[0].get_ydata() for axes in per_label(counts, {"m": "M"}).axes)
    assert list(true_positives) == [4, 1, 0]
    assert list(f1) == pytest.approx([0.8, 0.5, np.nan], nan_ok=True)  # never true or predicted, so no F1
    wrong = per_label(counts.assign(fp=1), {"m": "M"}).axes[1].lines[0].get_ydata()
    assert wrong[-1] == 0  # as in the table of each label


def test_a_long_rule_curve_is_thinned_but_counted_in_full():
    score = np.linspace(1, 0, 50_000)
    figure = rule_scores(
        pd.DataFrame({"rank": np.arange(1, 50_001), "score": score, "smoothed": score, "cut": 0.5})
    )
    drawn = figure.axes[0].lines[0].get_xdata()
    assert (drawn[0], drawn[-1]) == (1, 50_000) and len(drawn) <= 1000
    assert "25,000 pairs" in figure.legends[0].get_texts()[-1].get_text()
