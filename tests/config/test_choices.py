"""Two rules, through the command: a glob leaves out and names what cannot run, and a user's file wins."""

from pathlib import Path

import pandas as pd
import pytest

from mlcbench.cli import main

RUN = ["run", "-m", "max_rows=40", "cv.folds=2", "cv.strategy=shuffle", "backend=inline", "output=out"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(column):
    return set(pd.read_parquet("out/metrics")[column])


def test_a_glob_leaves_out_and_names_the_methods_that_cannot_run(capsys):
    assert main([*RUN, "dataset=flare", "transformation=glob([br,native])"]) == 0
    assert "Left out native/j48/none/scut: " in capsys.readouterr().out
    assert stored("method") == {"br/j48/none/scut"}


def test_a_glob_leaves_out_and_names_the_datasets_that_cannot_be_read(capsys):
    assert main([*RUN, "dataset=glob([fi*,fla*])"]) == 0
    printed = capsys.readouterr().out
    assert "Left out dataset=file" in printed and "Skipped flags" in printed
    assert stored("dataset") == {"flare"}


def test_a_glob_keeps_the_file_that_has_a_path():
    pd.DataFrame({"x": [0.5, 2.5, 1.5, 4.5, 3.5] * 4, "a": [0, 1] * 10, "b": [0, 0, 1, 1] * 5}).to_csv(
        "songs.csv", index=False
    )
    assert main([*RUN, "dataset=glob(fi*)", "dataset.path=songs.csv", "dataset.labels=[a,b]"]) == 0
    assert stored("dataset") == {"songs"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dataset=flare transformation=br,native", "native"),
        ("dataset=flare,file", "dataset.path"),
        ("dataset=flare transformation=glob(nat*)", "Nothing that glob matched can run"),
        # The glob is not at fault: native was typed out, and can run with neither threshold.
        ("dataset=flare transformation=native threshold=glob(*c*)", "Nothing that glob matched can run"),
    ],
)
def test_a_choice_that_is_typed_out_is_refused_and_so_is_a_glob_that_leaves_nothing(line, message, capsys):
    assert main([*RUN, *line.split()]) == 2
    assert message in capsys.readouterr().err
    assert not Path("out/metrics").exists()


def test_rows_of_a_built_in_choice_are_not_reused_for_a_users_file_of_its_name(capsys):
    Path("mine/base").mkdir(parents=True)
    Path("mine/base/j48.yaml").write_text("estimator: {_target_: mlcbench.C45Classifier, min_leaf: 9}\n")
    assert main([*RUN, "dataset=flare"]) == main([*RUN, "dataset=flare", "-cd", "mine"]) == 0
    assert capsys.readouterr().out.count("0 reused, 2 to compute") == 2
    assert main([*RUN, "dataset=flare"]) == 0
    assert "2 reused, 0 to compute" in capsys.readouterr().out
