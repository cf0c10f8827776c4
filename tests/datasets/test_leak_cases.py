"""Files whose scores were too good, or ruined, through the command."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcbench import load_dataset, make_estimator
from mlcbench.cli import main

INPUTS = Path(__file__).with_name("leaks_inputs")
TREES = "transformation=native", "base=extra_trees"
NOISE = pytest.approx(0.56, abs=0.08)  # the micro F1 loss where there is nothing to learn


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(INPUTS)

    def run(path, *overrides, labels="y*", method=TREES):
        """The exit code and all that was printed."""
        dataset = "dataset=file", f"dataset.path={path}", f"dataset.labels={labels}"
        code = main(
            ["run", *dataset, *method, "cv.folds=3", "backend=inline", f"output={tmp_path}", *overrides]
        )
        return code, " ".join("".join(capsys.readouterr()).split())

    return run


def loss(folder):
    return pd.read_parquet(folder / "metrics")["micro_f1_loss"].mean()


def offers(message):
    return [shlex.split(text)[0] for text in re.findall(r"'dataset\.\w+=[^']+'|dataset\.groups=\w+", message)]


def test_copies_stay_in_one_fold_and_the_run_says_so(run, tmp_path):
    code, said = run("twice.csv")
    assert (code, loss(tmp_path)) == (0, NOISE)
    assert "stay in one fold. The file has 200 copies" in said
    (record,) = (tmp_path / "provenance").glob("*.json")
    assert json.loads(record.read_text())["datasets"]["twice"]["grouped_by"] == "features"


def test_results_and_folds_that_parted_copies_are_superseded(run, tmp_path):
    assert "lets folds part a row from its copies" in run("twice.csv", "dataset.keep=*")[1]
    assert loss(tmp_path) < 0.35
    assert run("twice.csv")[0] == 0
    assert loss(tmp_path) == NOISE


@pytest.mark.filterwarnings("ignore:.*copies")
def test_copies_stay_in_one_inner_fold_of_an_estimator_and_of_predict(capsys):
    method = "base=knn", "threshold=scut"
    data = load_dataset(INPUTS / "twice.csv", labels="y*")
    told = make_estimator(*method).fit(data.X, data.Y, groups=data.groups)
    unaware = make_estimator(*method).fit(data.X, data.Y)
    found = make_estimator(*method, data=data).fit(data.X, data.Y)
    assert found.thresholds_.tolist() == told.thresholds_.tolist() != unaware.thresholds_.tolist()
    dataset = "dataset=file", f"dataset.path={INPUTS / 'twice.csv'}", "dataset.labels=y*"
    assert main(["predict", str(INPUTS / "twice.csv"), *dataset, *method]) == 0
    labelled = np.loadtxt(capsys.readouterr().out.splitlines()[1:], delimiter=",")[:, :3]
    assert labelled.tolist() == told.predict(data.X).tolist() != unaware.predict(data.X).tolist()


def test_a_test_file_of_training_rows_stops(run):
    code, said = run("noise.csv", "dataset.test_path=noise_test.csv")
    assert code == 2
    assert "100 of the 100 test rows are copies of training rows" in said


@pytest.mark.parametrize(
    ("path", "labels", "names", "more"),
    [
        ("tags_and_columns.csv", "tags", "y0,y1,y2", []),
        ("tags_and_columns.csv", "y*", "tags", []),
        ("restated.json", "label", "answer", []),
        ("mrn.csv", "y*", "mrn", ["dataset.groups=mrn"]),
        ("sorted.csv", "y*", "sample_no", []),
    ],
)
def test_a_leaking_column_stops_and_each_offer_settles_it(path, labels, names, more, run):
    code, said = run(path, labels=labels)
    assert (code, offers(said)) == (2, [*more, f"dataset.drop=[{names}]", f"dataset.keep=[{names}]"])
    for offer in offers(said):
        assert run(path, offer, "dry_run=true", labels=labels)[0] == 0


@pytest.mark.parametrize("option", ["dataset.groups=mrn", "dataset.drop=mrn"])
def test_a_patients_rows_stay_together_even_if_the_number_is_dropped(option, run, tmp_path):
    assert run("mrn.csv", option)[0] == 0
    assert loss(tmp_path) > 0.4


def test_a_code_for_a_missing_value_stops(run, tmp_path):
    code, said = run("sentinel.csv", method=["base=logistic"])
    assert (code, offers(said)) == (2, ["dataset.missing=[-999]", "dataset.keep=[x0,x1,x2,x3]"])
    assert run("sentinel.csv", offers(said)[1], "dry_run=true")[0] == 0
    assert run("sentinel.csv", offers(said)[0], method=["base=logistic"])[0] == 0
    assert loss(tmp_path) == pytest.approx(0.19, abs=0.03)


def test_sections_that_are_one_number_are_two_categories(run, tmp_path):
    assert run("sections.csv", "dataset.nominal=sec")[0] == 0
    assert loss(tmp_path) < 0.01  # the section settles the labels


def test_describe_shows_a_file_that_is_stopped(capsys):
    assert main(["datasets", "describe", str(INPUTS / "sorted.csv"), "labels=y*"]) == 2
    out, err = capsys.readouterr()
    assert re.search(r"rows \(n\) +200", out)
    assert "numbered in 'sample_no'" in err
    assert main(["datasets", "describe", str(INPUTS / "sorted.csv"), "labels=y*", "keep=sample*"]) == 0
