import pytest

from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.paper.views import AS_PUBLISHED, LIKE_FOR_LIKE, in_view, split_gain


@pytest.mark.parametrize(
    ("options", "br", "lpw"),
    [
        ([LIKE_FOR_LIKE], ["scut"] * 3, ["scut"] * 3),
        ([AS_PUBLISHED, "fixed"], ["fixed"] * 3, ["fixed", "scut", "scut"]),
        ([AS_PUBLISHED, "scut"], ["scut"] * 3, ["fixed", "scut", "scut"]),
    ],
)
def test_the_threshold_rule_of_each_method(metrics, options, br, lpw):
    rows = metrics(datasets=1, folds=1, transformation=["br", "lpw"], threshold=["scut", "fixed"])
    assert rows[in_view(rows, *options)]["threshold"].tolist() == br + lpw


def test_the_gain_splits_into_thresholds_and_correction(metrics):
    def loss(rows):
        corrected = rows["correction"].map({"none": 0, "bmc": 0.01, "scm": -0.02})
        return corrected.where(rows["threshold"] == "scut", 0.2 + 5 * corrected)

    results = label_axes(metrics(loss, transformation=["lpw"], threshold=["scut", "fixed"]))
    gains = split_gain(results, LOSSES[:1]).set_index("correction")[["thresholds", "corrected", "total"]]
    assert gains.loc["bmc"].tolist() == pytest.approx([0.2, -0.01, 0.19])
    assert gains.loc["scm"].tolist() == pytest.approx([0.2, 0.02, 0.22])
