"""The committed studies are whole, today's code gives their numbers, and the docs quote them."""

import json
import re
import runpy
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

from mlcbench.cli import main
from mlcbench.results.schema import ALL_CRITERIA, FORMAT_VERSION

pytestmark = pytest.mark.long

ROOT = Path(__file__).resolve().parents[1]
MORE = ROOT / "results/reference/more"
STORED_CRITERIA = ALL_CRITERIA[
    : ALL_CRITERIA.index("p_at_3_loss")
]  # the later ones are null in these folders
IDS = ["dataset", "method", "seed", "fold"]
# Each experiment's folder, its number of datasets, and a few cells on data that needs no download.
STUDIES = {
    "paper": (MORE.parent, 25, "dataset=flare transformation=lpw correction=scm"),
    "stacked": (MORE / "stacked", 25, "dataset=flare base=j48 correction=bmc rules=irar"),
    "undersampled": (MORE / "undersampled", 25, "dataset=flare base=nb correction=none"),
    "scm_authors": (MORE / "scm_authors", 25, "dataset=flare base=nb"),
    # Not flare: with shrinkage, whether its scores tie depends on the processor's rounding.
    "design": (MORE / "design", 13, "dataset=yeast transformation=br base=knn"),
    "improve": (MORE / "improve", 12, "dataset=simplehs transformation=br base=j48 correction=none"),
    "strong": (MORE / "strong", 24, "dataset=flare base=j48,knn"),
    "standard": (ROOT / "results/standard", 24, "dataset=flare transformation=br,ecc,rakel,clr base=j48"),
}
each_study = pytest.mark.parametrize("name", STUDIES)


def metrics(folder):
    return pd.read_parquet(folder / "metrics").set_index(IDS).sort_index()


def recompute(name, output, *overrides):
    cells = STUDIES[name][2].split()
    assert (
        main(["run", "-m", f"experiment={name}", *cells, f"output={output}", "backend=inline", *overrides])
        == 0
    )


def script(name, *arguments):
    command = [sys.executable, f"experiments/{name}.py", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout


def test_every_committed_study_is_checked():
    folders = {folder for folder, *_ in STUDIES.values() if folder.parent == MORE}
    assert set(MORE.iterdir()) == {*folders, MORE / "irar"}


@each_study
def test_a_study_is_whole_and_from_its_experiment(name, capsys):
    folder, n_datasets, _ = STUDIES[name]
    assert main(["status", str(folder)]) == 0
    assert " done, 0 failed, 0 pending" in capsys.readouterr().out
    rows = metrics(folder)
    assert set(rows["format_version"]) == {FORMAT_VERSION}
    assert rows.index.levshape[0] == n_datasets
    assert len(rows) == n_datasets * rows.index.levshape[1] * rows["n_folds"].max()
    for run_id in rows["run_id"].unique():
        record = json.loads((folder / "provenance" / f"{run_id}.json").read_text("utf-8"))
        assert f"experiment={name}" in record["command"] and not record["git"]["dirty"]


@each_study
def test_a_study_holds_what_its_experiment_asks_for_today(name, capsys):
    folder, _, cells = STUDIES[name]
    assert (
        main(["run", "-m", f"experiment={name}", cells.split()[0], f"output={folder}", "dry_run=true"]) == 0
    )
    said = " ".join(capsys.readouterr().out.split())
    # The findings say that the rows of these two bases are from earlier versions of them.
    outdated = ["logistic", "linear_svm"]
    # And a row holds only for the release of the library that fitted it, which `make test-latest` replaces.
    pinned = (ROOT / "constraints.txt").read_text("utf-8").split()
    for library, bases in {"scikit-learn": ["forest", "extra_trees"], "lightgbm": ["lightgbm"]}.items():
        if f"{library}=={version(library)}" not in pinned:
            outdated += bases
    rows = metrics(folder)
    older = rows[rows["base"].isin(outdated)]
    n_asked = older.index.get_level_values("dataset").isin([cells.split()[0].removeprefix("dataset=")]).sum()
    assert f" {n_asked} to compute" in said and f" {len(older)} stored results would be superseded" in said


@each_study
def test_a_few_cells_are_recomputed_exactly(name, tmp_path):
    recompute(name, tmp_path)
    ours = metrics(tmp_path)
    theirs = metrics(STUDIES[name][0]).loc[ours.index]
    columns = [*STORED_CRITERIA, "beta", "chosen", "key"]
    pd.testing.assert_frame_equal(ours[columns], theirs[columns], check_exact=True)


def test_the_distance_tells_equal_results_from_others(tmp_path):
    committed = STUDIES["undersampled"][0]
    recompute("undersampled", tmp_path / "same")
    assert f"40 of them agree in all {len(STORED_CRITERIA)} criteria" in script(
        "distance", tmp_path / "same", committed
    )
    recompute("undersampled", tmp_path / "other", "cv.folds=2")
    said = script("distance", tmp_path / "other", committed)
    assert "not the reference's for: flare" in said and "\n0 of them agree" in said


def table_rows(text):
    return {re.sub(r" +", " ", line) for line in text.splitlines() if re.match(r"\| [^`].*\d", line)}


def test_the_tables_of_the_findings_are_those_of_the_results():
    authors = ROOT.parent / "shared/published/means.csv"
    page = (ROOT / "docs/findings.md").read_text("utf-8")
    if authors.exists():
        assert table_rows(page) == table_rows(script("findings", "--reference", authors))
    else:  # the page also has the tables that need the authors' means
        printed = table_rows(script("findings"))
        assert printed and not printed - table_rows(page)


def test_the_rules_study_is_whole_and_its_page_quotes_it(capsys):
    assert main(["status", str(MORE / "irar")]) == 0
    assert "148 done, 0 failed, 0 pending" in capsys.readouterr().out
    printed = table_rows(script("irar_claims"))
    assert len(printed) > 40 and not printed - table_rows((ROOT / "docs/rules.md").read_text("utf-8"))


def test_cells_of_the_rules_study_are_recomputed_exactly(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("MLCBENCH_DATA", str(shared / "datasets"))
    cells = ["experiment=irar", "dataset=yeast_meka", "transformation=mlknn"]
    assert main(["run", "-m", *cells, f"output={tmp_path}", "backend=inline"]) == 0
    ours, columns = metrics(tmp_path), [*STORED_CRITERIA, "key"]
    pd.testing.assert_frame_equal(
        ours[columns], metrics(MORE / "irar").loc[ours.index, columns], check_exact=True
    )


def test_boomers_script_answers_folds_as_a_run_would(tmp_path):
    """With a classifier of ours in BOOMER's place, as that needs an environment of its own."""
    cells = [
        "dataset=flare",
        "cv.folds=2",
        "base.scaling=none",
        "threshold=matched",
        f"output={tmp_path / 'out'}",
    ]
    assert main(["export", "-o", str(tmp_path / "folds"), "--format", "mat", *cells]) == 0
    answer_all = runpy.run_path(str(ROOT / "experiments/boomer.py"))["answer_all"]
    answer_all(tmp_path / "folds", tmp_path / "answers", lambda seed: OneVsRestClassifier(GaussianNB()))
    assert main(["import", str(tmp_path / "answers"), "--name", "Rival", *cells]) == 0
    own = ["base=sklearn", "base.estimator._target_=sklearn.naive_bayes.GaussianNB", "backend=inline"]
    assert main(["run", *own, *cells]) == 0
    losses = metrics(tmp_path / "out").pivot_table(["brier_loss", "micro_f1_loss"], "fold", "origin")
    pd.testing.assert_frame_equal(*(losses.xs(origin, axis=1, level=1) for origin in ("imported", "run")))
