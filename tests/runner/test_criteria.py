import shutil
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn import metrics

OWN = "+criteria.brier=losses.brier"
BRIER = "((truth - scores) ** 2).mean()"


@pytest.fixture
def define(project):
    def write(body):
        Path("losses.py").write_text(f"def brier(truth, predicted, scores):\n    return {body}\n")
        shutil.rmtree("__pycache__", ignore_errors=True)
        sys.modules.pop("losses", None)

    yield write
    sys.modules.pop("losses", None)


def per_fold(project, output="out"):
    for _, fold in project.table("predictions", output).groupby(["method", "fold"]):
        yield [fold.pivot(index="row", columns="label", values=c) for c in ("truth", "predicted", "score")]


@pytest.mark.parametrize("rule", [0, 1])
def test_stored_criteria_are_those_of_scikit_learn(project, rule):
    project.run("save_predictions=true", f"zero_division={rule}")
    table = project.table()
    assert set(table["method"]) == {f"br/sklearn/none/scut [estimator=probe.Probe, zero_division={rule}]"}
    for row, (truth, predicted, scores) in zip(table.itertuples(), per_fold(project), strict=True):
        f1 = metrics.f1_score(truth, predicted, average="samples", zero_division=rule)
        assert row.example_f1_loss == pytest.approx(1 - f1)
        assert row.ranking_loss == pytest.approx(metrics.label_ranking_loss(truth, scores))
        assert row.macro_auc_loss == pytest.approx(1 - metrics.roc_auc_score(truth, scores))


@pytest.mark.parametrize("kept", ["cache.size_gb=2", "save_predictions=true"])
def test_a_criterion_added_later_needs_no_fit(project, define, kept):
    define(BRIER)
    project.run(OWN, "save_predictions=true", "cache.size_gb=0", "output=first")
    expected = [((t - s) ** 2).to_numpy().mean() for t, _, s in per_fold(project, "first")]
    np.testing.assert_allclose(project.table(output="first")["brier"], expected)

    line = {kept.split("=")[0]: kept}
    line = list(({"cache.size_gb": "cache.size_gb=0"} | line).values())
    project.run(*line)
    fits = len(project.pids())
    project.run(*line, OWN)
    assert len(project.pids()) == fits
    assert_frame_equal(project.numbers(), project.numbers("first"))
    assert "3 reused, 0 to compute" in project.run(*line, OWN).out


def test_no_value_outlives_the_code_that_gave_it(project, define):
    define("1.0")
    project.run("-m", OWN, "threshold=scut,lca")
    define("2.0")
    assert "3 results that this command does not name lose" in project.run(OWN).out
    values = project.table().groupby("threshold")["brier"]
    assert values.count().to_dict() == {"lca": 0, "scut": 3}
    assert values.min()["scut"] == 2
    assert not Path("out/superseded").exists()


@pytest.mark.parametrize("kept", ["save_scores=true", "save_predictions=true"])
def test_a_criterion_follows_a_file_that_it_reads_and_status_tells(project, define, kept):
    define("float(open('cost.txt').read())")
    for cost in (1, 2, 3):
        Path("cost.txt").write_text(str(cost))
        assert cost == 1 or "another version of cost.txt" in project.cli("status", "out").out
        project.run(OWN, kept)
        assert set(project.table()["brier"]) == {cost}
    assert "3 reused" in project.run(OWN, kept).out and not Path("out/superseded").exists()
    assert "Outdated" not in project.cli("status", "out").out
    define("4.0")
    assert "another version of the module losses" in project.cli("status", "out").out


def test_a_criterion_in_a_notebook_follows_its_cell_and_its_files(project, monkeypatch):
    notebook = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    for factor, cost in [(1, 1), (2, 1), (2, 3)]:
        Path("cost.txt").write_text(str(cost))
        exec(f"def loss(*arrays): return {factor} * float(open('cost.txt').read())", vars(notebook))
        project.run("+criteria.cost=__main__.loss")
        assert set(project.table()["cost"]) == {factor * cost}
    assert "3 reused" in project.run("+criteria.cost=__main__.loss").out


def test_an_edit_is_noticed_where_the_function_follows_a_colon(project, define):
    for value in (1, 2):
        define(value)
        project.run("+criteria.brier=losses:brier")
        assert set(project.table()["brier"]) == {value}


@pytest.mark.parametrize(
    ("body", "cause"), [("1 / 0", "ZeroDivisionError"), ("truth", "one finite number"), ("1e999", "not inf")]
)
def test_a_failing_criterion_costs_no_fold(project, define, body, cause):
    define(body)
    assert cause in project.run(OWN, code=1).out
    assert project.table()["hamming_loss"].count() == 3
    fits = len(project.pids())
    define("float('nan')")
    project.run(OWN)
    assert len(project.pids()) == fits
    assert pd.read_parquet("out/metrics", dtype_backend="pyarrow")["brier"].isna().all()
    assert "3 reused" in project.run(OWN).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("+criteria.x=absent.loss", "No module named 'absent'"),
        ("+criteria.x=math.pi", "not a function"),
        ("+criteria.coverage=math.hypot", "choose a name"),
        ("+criteria.source=math.hypot", "the report has a column of that name"),
        ("+criteria.x=math.dist", "must take the three arguments"),
        ("+criteria.x=3", "+criteria.NAME="),
        ("+criteria.x=math.hypot,math.dist", "is both"),
        ("zero_division=true", "mulan, 0 or 1"),
    ],
)
def test_a_bad_criterion_is_refused_before_any_work(project, text, cause):
    assert cause in project.run("-m", text, code=2).err
    assert not Path("out").exists()
