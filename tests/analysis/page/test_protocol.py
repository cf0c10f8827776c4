"""The protocol states the choices of the folder at hand."""

import json

import pytest
from reports import ONE, protocol, report, run

pytestmark = pytest.mark.usefixtures("no_figures")
SMALL = ["dataset=flare", "max_rows=80", "cv.folds=2"]


@pytest.mark.parametrize(
    ("overrides", "phrases"),
    [
        (
            "threshold.objective=macro cv.inner_folds=4 cv.repeats=2 seed=7 zero_division=0 "
            "base.undersample=3",
            [
                "each label's threshold was chosen to maximise macro F1 on 4 inner folds",
                "2 times with the seeds 7 and 8",
                "a random sample of 80 rows",
                "J48 [undersample=3] had confidence=0.25 and min_leaf=2, and got features that were",
                "at most 3 majority rows",
                "0/0 was taken as 0",
            ],
        ),
        (
            "base=knn correction=scm cv.validation_folds=3 threshold=fixed threshold.value=0.3 rules=lcs",
            [
                "from a score of 0.3 up",
                "learnt from 3 validation folds",
                "the β with the best micro F1 on 3 inner folds",
                "correlation-based selection",
                "min_confidence=0.6",
            ],
        ),
        (
            "transformation=mlknn tuning=grid tuning.budget=9 tuning.criterion=hamming_loss "
            "+dataset.top_labels=2",
            [
                "a grid search of at most 9 candidates from k=[5, 10, 15, 20, 30], by hamming_loss",
                "had smoothing=1.0, and got features that were scaled to [0, 1]",
                "top_labels=2",
            ],
        ),
        ("threshold=matched", ["each F1 measure had decisions of their own", "over 3 inner folds"]),
    ],
    ids=["scut", "corrected", "tuned", "matched"],
)
def test_every_choice_is_stated(tmp_path, overrides, phrases):
    assert run(tmp_path, *SMALL, *overrides.split()) == 0
    report(tmp_path, *ONE)
    assert [phrase for phrase in phrases if phrase not in protocol(tmp_path)] == []


@pytest.mark.parametrize(("version", "words"), [("1", "whole test batch"), ("2", "out-of-fold scores")])
def test_lca_and_the_rule_for_zero_are_worded_as_they_were_stored(metrics, format_2, folder, version, words):
    rows = metrics(correction=["none"], threshold=["lca"], variant=[{"zero_division": "skip"}])
    out = folder("run", format_2(rows).assign(parts=json.dumps({"version/lca": version})))
    report(out, *ONE)
    assert "The settings of BR / J48 were not recorded" in protocol(out)
    config = {axis: {"name": rows[axis][0]} for axis in ("transformation", "base", "correction", "rules")}
    config |= {"threshold": {"name": "lca"}, "inner_folds": 3}
    machine = dict.fromkeys(["system", "processor", "cores", "python"], "")
    record = {
        "run_id": "run",
        "started": "",
        "command": [],
        "machine": machine,
        "packages": {},
        "datasets": {},
    }
    (out / "provenance").mkdir()
    (out / "provenance/run.json").write_text(json.dumps(record | {"methods": {rows["method"][0]: config}}))
    report(out, *ONE)
    assert words in protocol(out)
    assert "macro means left out the labels with no positive test row" in protocol(out)
