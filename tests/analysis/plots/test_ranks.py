from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.comparison import compare
from mlcbench.analysis.criteria import BUILT_IN, LOSSES
from mlcbench.analysis.plots.ranks import critical_differences, radar
from mlcbench.analysis.plots.style import house_style


@pytest.mark.parametrize("draw", [radar, critical_differences])
@pytest.mark.parametrize(
    ("n_methods", "name"), [(3, "m"), (3, "RandomForest with many trees " * 3), (12, "SVM, C=")]
)
def test_no_label_overlaps_another_or_leaves_the_figure(metrics, draw, n_methods, name):
    def loss(rows):
        return np.random.default_rng(0).normal(rows.index % n_methods, 2) / 100

    bases = [f"{name}{i}" for i in range(n_methods)]
    results = label_axes(metrics(loss, datasets=14, folds=1, base=bases, correction=["none"]))
    results = results.assign(**{criterion.name: results["hamming_loss"] for criterion in BUILT_IN})
    with house_style():
        comparison = compare(results, ["base"], BUILT_IN if n_methods > 4 else LOSSES)
        if draw is radar:
            figure = radar(comparison, name, bases[0] if n_methods > 4 else None)
        else:
            figure = draw(comparison, LOSSES[0], name)
        renderer = FigureCanvasAgg(figure).get_renderer()
        [axes] = figure.axes
        parts = [part for part in (*axes.texts, axes.get_legend()) if part]
        boxes = {part: part.get_window_extent(renderer) for part in parts}
    assert all(figure.bbox.contains(*corner) for box in boxes.values() for corner in box.corners())
    assert not [(a, b) for a, b in combinations(parts, 2) if boxes[a].overlaps(boxes[b])]


def test_the_best_method_is_at_the_centre(metrics):
    results = label_axes(metrics(lambda rows: rows["correction"].map({"none": 0.2, "bmc": 0.1, "scm": 0})))
    none, bmc, scm = (
        np.ptp(line.get_xdata()) for line in radar(compare(results, ["correction"])).axes[0].lines
    )
    assert scm < bmc < none
