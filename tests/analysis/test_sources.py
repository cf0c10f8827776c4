"""Samples, options and label groups of one source count as one dataset."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reports import ONE, loss, report, run, table

from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.results import load_results
from mlcbench.cli import main
from mlcbench.paths import CONF_DIR

pytestmark = pytest.mark.usefixtures("no_figures")
TWO_METHODS = ["-m", "base=j48", "threshold=scut,fixed", "cv.folds=2"]


def test_samples_of_one_dataset_allow_no_test(tmp_path, capsys):
    assert run(tmp_path, *TWO_METHODS, "dataset=flare", "max_rows=60,70,80,90,100,110,120") == 0
    said = " ".join(capsys.readouterr().out.split())
    text = report(tmp_path, *ONE)
    for words in ("over 7 forms of one dataset", "one dataset is too few for a test over datasets"):
        assert words in said and words in text
    assert "7 datasets" not in said + text and "2 methods on 1 dataset with" in text
    assert table(tmp_path, "means-br-j48-micro-f1-loss")["dataset"].nunique() == 7


def test_a_source_weighs_as_much_as_any_other_also_against_another_folder(metrics, folder):
    forms = [f"a [top_labels={n}]" for n in range(10)]

    def rows(**choices):
        return metrics(
            lambda rows: loss(rows) * np.where(rows["dataset"].isin(forms), 1, -1),
            datasets=[*forms, *"bcdefg"],
            **choices,
        )

    folder("theirs", rows(correction=["none"]))
    report(mine := folder("mine", rows(correction=["scm"])), "--against", "theirs", *ONE)
    board = table(mine, "leaderboard")
    assert board[["title", "wins", "n_datasets"]].to_numpy().tolist() == [
        ["BR / J48", 6, 7],
        ["BR / J48 / SCM", 1, 7],
    ]
    assert board["mean"].diff()[1] == pytest.approx(0.05 * 5 / 7)
    assert "count as one dataset" in (mine / "report/tables/leaderboard.tex").read_text()


@pytest.mark.parametrize(
    ("grid", "n_sources"),
    [
        ({"datasets": ["a [cv.folds=5, cv.strategy=shuffle]", "a [drop=[1,2]]", "a"]}, 1),
        ({"datasets": ["a"], "variant": [{"target_group": "x"}, {"target_group": "y"}, {}]}, 1),
        (
            {
                "datasets": [
                    "yeast [max_rows=9]",
                    "yeast_meka",
                    "eisen_funcat_go",
                    "tmc2007",
                    "tmc2007_500_split",
                ]
            },
            2,
        ),
        ({"datasets": ["reuters5k [seed=1]", "rcv1v2_subset1_500"]}, 1),
        ({"datasets": ["a [2019]", "a [2020]", "a", "a (2)", "a [max_rows=9] (2)"]}, 4),
    ],
)
def test_names_tell_the_forms_of_a_source(metrics, grid, n_sources):
    assert label_axes(metrics(**grid))["source"].nunique() == n_sources


def test_every_split_of_the_catalogue_is_a_form_of_another_entry(metrics):
    names = [path.stem for path in (CONF_DIR / "dataset").glob("*.yaml")]
    sources = label_axes(metrics(datasets=names)).groupby("dataset")["source"].first()
    assert sources.duplicated(keep=False)[sources.index.str.endswith("_split")].all()


def test_equal_data_or_equal_labels_under_two_names_are_one_source(metrics):
    assert label_axes(metrics().assign(data_hash="same"))["source"].nunique() == 1
    assert label_axes(metrics().assign(n_labels=14))["source"].nunique() == 1


def test_one_file_under_several_names_is_one_source_and_its_namesake_is_not(tmp_path):
    for place in "ab":
        (tmp_path / place).mkdir()
        path = shutil.copy(Path(__file__).parent / "cases/dense.csv", tmp_path / place)
    pd.read_csv(path)[::-1].to_csv(path, index=False)
    for name, place, option in (("x", "a", "seed=0"), ("y", "a", "max_rows=40"), ("z", "b", "seed=0")):
        data = ["dataset=file", f"dataset.path={tmp_path / place}/dense.csv", "dataset.labels=-3"]
        assert run(tmp_path / "out", *data, f"dataset.name={name}", option, "cv.folds=2") == 0
    sources = load_results(tmp_path / "out").groupby("dataset")["source"].first()
    assert sources.to_dict() == {"x": "x", "y": "x", "z": "z"}
    assert main(["compact", str(tmp_path / "out"), str(tmp_path / "small")]) == 0
    assert load_results(tmp_path / "small").groupby("dataset")["source"].first().equals(sources)


@pytest.mark.parametrize(("name", "n_sources"), [("reference", 25), ("standard", 24)])
def test_the_committed_studies_keep_their_datasets_apart(name, n_sources):
    assert load_results(CONF_DIR.parent / "results" / name)["source"].nunique() == n_sources
