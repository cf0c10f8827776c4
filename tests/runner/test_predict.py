import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcbench import load_dataset, make_estimator

TRAIN = ("dataset=file", "dataset.path=train.csv", "dataset.labels=[a,b]", "base=logistic")


@pytest.fixture
def train(project):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.normal(size=60).round(2), "colour": rng.choice(["red", "green", "blue"], 60)}
    )
    frame["wet"] = rng.choice(["no", "yes"], 60)
    frame = frame.assign(a=1 * (frame["colour"] == "red"), b=1 * ((frame["x"] > 0) | (frame["wet"] == "yes")))
    frame.to_csv("train.csv", index=False)
    return frame


def predict(project, text, *overrides, name="new.csv", code=0):
    Path(name).write_text(text)
    ended = project.cli("predict", name, "-o", "out.csv", *(overrides or TRAIN))
    assert ended.code == code, ended.err
    return (pd.read_csv("out.csv") if code == 0 else None), ended.err


def fitted():
    data = load_dataset("train.csv", labels=["a", "b"])
    assert data.feature_names == ["x", "colour=blue", "colour=green", "colour=red", "wet"]
    return make_estimator("base=logistic").fit(data.X, data.Y), data


def test_columns_match_by_name_and_rows_keep_their_order(project, train):
    model, data = fitted()
    out, _ = predict(
        project, train.assign(id=range(60))[["wet", "id", "colour", "x"]][::-1].to_csv(index=False)
    )
    assert list(out) == ["a", "b", "score_a", "score_b"]
    np.testing.assert_array_equal(out[["a", "b"]], model.predict(data.X)[::-1])
    np.testing.assert_allclose(out[["score_a", "score_b"]], model.predict_proba(data.X)[::-1])


def test_unseen_categories_missing_values_and_other_spellings(project, train):
    out, warned = predict(project, "x,colour,wet\n1,pink,yes\n,,\nNA,Red,TRUE\n2,red,damp\n")
    nan = np.nan
    rows = [[1, 0, 0, 0, 1], [nan] * 5, [nan, 0, 0, 1, 1], [2, 0, 0, 1, nan]]
    np.testing.assert_allclose(out[["score_a", "score_b"]], fitted()[0].predict_proba(rows))
    assert "'pink'" in warned and "'damp'" in warned and "Red" not in warned


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,wet\n1,yes\n", "lacks 1 column(s) of train: 'colour'"),
        ("x,colour,wet\n1 m,red,no\n", "line 2, column 'x'"),
    ],
)
def test_what_cannot_be_read_is_named(project, train, text, message):
    assert message in predict(project, text, code=2)[1]
    assert not Path("out.csv").exists()


def test_an_input_is_never_overwritten(project, train):
    assert project.cli("predict", "songs.csv", "-o", "train.csv", *TRAIN).code == 2
    assert pd.read_csv("train.csv").equals(train)


def test_a_libsvm_file_needs_neither_labels_nor_every_feature(project):
    Path("train.svm").write_text("0 1:1 3:2\n1 2:1\n0,1 1:1 2:1\n" * 5)
    line = ("dataset=file", "dataset.path=train.svm", "base=logistic")
    out, _ = predict(project, "2:1\n1:1 2:1\n", *line, name="new.svm")
    assert out[["label0", "label1"]].to_numpy().tolist() == [[0, 1], [1, 1]]


def test_without_an_output_file_it_prints(project, train):
    assert len(pd.read_csv(io.StringIO(project.cli("predict", "train.csv", *TRAIN).out))) == 60


def test_a_label_file_is_read_and_never_overwritten(project, train):
    Path("data").mkdir()
    np.save("data/X.npy", fitted()[1].X)
    train[["a", "b"]].to_csv("data/Y.csv", index=False)
    line = (
        "predict",
        "data/X.npy",
        "dataset=file",
        "dataset.path=data/X.npy",
        "dataset.labels=Y.csv",
        TRAIN[-1],
    )
    assert "one of the input files" in project.cli(*line, "-o", "data/Y.csv").err
    model, data = fitted()
    out = pd.read_csv(io.StringIO(project.cli(*line).out))
    np.testing.assert_allclose(out[["score_a", "score_b"]], model.predict_proba(data.X))


def test_an_output_that_cannot_be_written_is_refused_before_the_fit(project, train):
    ended = project.cli("predict", "train.csv", "-o", "train.csv/new/out.csv", *TRAIN)
    assert ended.code == 2 and "cannot be written" in ended.err
