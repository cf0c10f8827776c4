import pytest

from mlcbench import metrics as scoring
from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.results import load_results, select_rows
from mlcbench.errors import InputError
from mlcbench.results.schema import FORMAT_VERSION


def test_the_criteria_are_those_that_the_runner_computes():
    assert tuple(criterion.name for criterion in LOSSES) == tuple(scoring.CRITERIA)


def test_each_setting_goes_to_its_axis(metrics):
    settings = {"base.estimator.confidence": 0.1, "cv.inner_folds": 5, "target_group": "places"}
    row = label_axes(metrics(variant=[settings])).iloc[0]
    assert (row["base"], row["correction"]) == ("j48 [confidence=0.1]", "none")
    assert row["settings"] == "default [inner_folds=5]"
    assert (row["dataset"], row["stored dataset"]) == ("d0 [places]", "d0")


@pytest.mark.parametrize(
    "variant",
    [
        [{"base.estimator._target_": "a.Tree"}, {"base.estimator._target_": "b.Tree"}],
        [{"base.estimator.C": 1}, {"base.estimator.estimator.C": 1}],
        [{"base.estimator.C": 1}, {"base.estimator.C": "1"}],
    ],
)
def test_short_names_never_merge_two_methods(metrics, variant):
    assert label_axes(metrics(variant=variant))["base"].nunique() == 2


def test_a_plain_name_selects_its_variants_too(metrics):
    results = label_axes(metrics(base=["j48", "knn"], variant=[{}, {"base.retune": True}]))
    assert set(select_rows(results, {"base": ["j48"]})["base"]) == {"j48", "j48 [retune=true]"}
    assert set(select_rows(results, {"fold": ["1"]})["fold"]) == {1}


def test_unreadable_folders_are_refused(metrics, output, tmp_path):
    with pytest.raises(InputError, match="No results in"):
        load_results(tmp_path)
    with pytest.raises(InputError, match="newer mlcbench"):
        load_results(output(metrics=metrics().assign(format_version=FORMAT_VERSION + 1)))
    with pytest.raises(InputError, match="have no micro_fnr"):
        load_results(output(metrics=metrics().drop(columns="micro_fnr")))
    output(metrics=metrics())
    (tmp_path / "run/metrics/cut.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"Cannot read .*cut\.parquet"):
        load_results(tmp_path / "run")
