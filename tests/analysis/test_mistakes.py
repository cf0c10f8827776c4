"""The section on one dataset's labels and errors, from a user's file through both commands."""

import shutil

import numpy as np
import pandas as pd
import pytest
from reports import ONE, report, run, table
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_fscore_support

from mlcbench.analysis.mistakes import calibration, pooled_decisions
from mlcbench.cli import main

pytestmark = pytest.mark.usefixtures("no_figures")
LABELS = ["fern", "=moss", "pine <b>"]
SPOILT = 37  # the row whose labels are all the wrong way round
METHOD = ["dataset=file", "dataset.labels=-3", "dataset.drop=note", "base=logistic", "cv.folds=3"]


def plants(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    X[SPOILT] = [2, -2, 2]
    Y = X + rng.normal(0, 0.3, X.shape) > 0
    Y[SPOILT] = ~Y[SPOILT]
    frame = pd.DataFrame(X).add_prefix("x").assign(note="plain")
    return frame.join(pd.DataFrame(Y.astype(int), columns=LABELS))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A note of three lines, an empty line and a dropped row all come before the spoilt row."""
    root, frame = tmp_path_factory.mktemp("plants"), plants(150).astype({"fern": "Int64"})
    frame.loc[3, "note"], frame.loc[5, "fern"] = "one\ntwo\nthree", None
    frame.loc[SPOILT, "note"] = "spoilt"
    (root / "plants.csv").write_text(frame.to_csv(index=False).replace("\n", "\n\n", 1))
    options = [f"dataset.path={root / 'plants.csv'}", "dataset.missing_labels=drop", "save_predictions=true"]
    assert run(root / "out", *METHOD, *options) == 0
    return root / "out"


@pytest.fixture
def predictions(study):
    rows = pd.read_parquet(study / "predictions").pivot(index="row", columns="label")
    return [rows[name][LABELS].to_numpy(float) for name in ("truth", "predicted", "score")]


def test_each_label_has_scikit_learns_scores(study, predictions):
    text = report(study, *ONE)
    found = table(study, "each-label-br-logistic").set_index("label").loc[["fern", "'=moss", "pine <b>"]]
    expected = precision_recall_fscore_support(*predictions[:2])
    np.testing.assert_allclose(found[["precision", "recall", "f1", "support"]].T, expected)
    assert "over the 149 test rows of 3 folds" in text


def test_the_worst_row_goes_by_its_line_in_the_file(study):
    report(study, *ONE)
    worst = table(study, "worst-rows-br-logistic").iloc[0]
    assert "spoilt" in (study.parent / "plants.csv").read_text().splitlines()[worst["Line"] - 1]
    assert worst[["Wrong labels", "Missed", "Added"]].tolist() == [3, "'=moss", "fern; pine <b>"]


def test_confusions_count_a_missed_label_beside_an_added_one(study, predictions):
    report(study, *ONE)
    truth, predicted, _ = predictions
    counts = {
        (LABELS[a], LABELS[b]): sum(
            t[a] > p[a] and t[b] < p[b] for t, p in zip(truth, predicted, strict=True)
        )
        for a in range(3)
        for b in range(3)
    }
    found = table(study, "confused-br-logistic").replace("'=moss", "=moss").set_index(["Missed", "Added"])
    assert found["Rows"].to_dict() == {pair: n for pair, n in counts.items() if n}
    assert found["Rows"].is_monotonic_decreasing


def test_calibration_is_scikit_learns(study, predictions):
    found = calibration(pooled_decisions(pd.read_parquet(study / "metrics"), [study]))
    expected = calibration_curve(predictions[0].ravel(), predictions[2].ravel(), n_bins=10)
    np.testing.assert_allclose(found[["true", "score"]].T, expected)


def test_a_shared_copy_has_no_labels_and_a_damaged_file_costs_only_the_section(study, tmp_path):
    assert main(["compact", str(study), str(tmp_path / "small"), "--scores"]) == 0
    assert not (tmp_path / "small/decisions").exists()
    copy = shutil.copytree(study, tmp_path / "copy", ignore=shutil.ignore_patterns("report"))
    assert "<h2>Labels and errors" in report(copy, *ONE)
    next((copy / "decisions").iterdir()).write_bytes(b"PAR1")
    assert "<h2>Labels and errors" not in report(copy, *ONE)


def test_a_test_files_rows_are_named_by_that_file_and_another_threshold_has_its_own(tmp_path):
    plants(100, 1).drop(index=SPOILT).to_csv(tmp_path / "train.csv", index=False)
    plants(60, 2).to_csv(tmp_path / "later.csv", index=False)
    options = [
        *METHOD,
        f"dataset.path={tmp_path / 'train.csv'}",
        f"dataset.test_path={tmp_path / 'later.csv'}",
    ]
    out = tmp_path / "out"
    assert run(out, *options) == 0
    assert run(out, *options, "threshold=fixed", "threshold.value=0.99") == 0  # from the stored scores
    report(out, *ONE)
    assert table(out, "worst-rows-train-br-logistic-s-cut")["Line"][0] == f"{SPOILT + 2} of later.csv"
    learnt, strict = (table(out, f"each-label-train-br-logistic-{n}") for n in ("s-cut", "fixed-value-0-99"))
    assert strict["predicted"].sum() < learnt["predicted"].sum() / 2


def test_under_the_matched_rule_the_captions_say_whose_decisions_they_are(study, tmp_path):
    assert "with its decisions" not in report(study, *ONE)
    data = [f"dataset.path={study.parent / 'plants.csv'}", "dataset.missing_labels=drop"]
    assert run(tmp_path, *METHOD, *data, "threshold=matched", "threshold.criterion=hamming_loss") == 0
    assert "on plants, with its decisions for Hamming loss, over the" in report(tmp_path, *ONE)
