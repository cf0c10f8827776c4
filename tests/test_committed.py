"""The committed studies are whole, today's code gives their numbers, and the docs quote them."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

from mlcbench import Study, paths
from mlcbench.cli import main
from mlcbench.multilabel import auto
from mlcbench.results.schema import ALL_CRITERIA, FORMAT_VERSION

pytestmark = pytest.mark.long

ROOT = Path(__file__).resolve().parents[1]
MORE = ROOT / "results/reference/more"
STANDARD, LARGE = ROOT / "results/standard", ROOT / "results/large"
# Most rows of the studies under results/reference have none of the later criteria.
STORED_CRITERIA = ALL_CRITERIA[: ALL_CRITERIA.index("p_at_3_loss")]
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
    "strong": (MORE / "strong", 24, "dataset=flare base=j48,knn,logistic"),
    "standard": (STANDARD, 24, "dataset=flare transformation=auto,ecc,rakel,clr,lp,mlknn"),
    # None of these datasets is bundled.
    "large": (LARGE, 12, "dataset=imclef07a transformation=mlknn"),
}
each_study = pytest.mark.parametrize("name", STUDIES)
HEADLINE = [
    "hamming_loss",
    "zero_one_loss",
    "example_f1_loss",
    "macro_f1_loss",
    "micro_f1_loss",
    "ranking_loss",
]
STRONG = "auto|BOOMER|kernel_ridge|rf_pct|forest|extra_trees|boost|lightgbm|svm|mlp|logistic"


def metrics(folder):
    return pd.read_parquet(folder / "metrics").set_index(IDS).sort_index()


@pytest.fixture
def its_data(name, request, monkeypatch):
    if name == "large":
        monkeypatch.setenv("MLCBENCH_DATA", str(request.getfixturevalue("shared") / "datasets"))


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
    assert set(paths.LEADERBOARDS) < set(STUDIES)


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
@pytest.mark.usefixtures("its_data")
def test_a_study_holds_what_its_experiment_asks_for_today(name, capsys):
    folder, _, cells = STUDIES[name]
    assert (
        main(["run", "-m", f"experiment={name}", cells.split()[0], f"output={folder}", "dry_run=true"]) == 0
    )
    said = " ".join(capsys.readouterr().out.split())
    # A row holds only for the release of the library that fitted it, which `make test-latest` replaces.
    pinned = (ROOT / "constraints.txt").read_text("utf-8").split()
    replaced = set()
    for library, module in {"scikit-learn": "sklearn", "lightgbm": "lightgbm", "xgboost": "xgboost"}.items():
        if f"{library}=={import_module(module).__version__}" not in pinned:
            replaced |= {f"code/{module}", f"library/{library}"}
    rows = metrics(folder)
    older = rows[[not replaced.isdisjoint(json.loads(parts)) for parts in rows["parts"]]]
    n_asked = older.index.get_level_values("dataset").isin([cells.split()[0].removeprefix("dataset=")]).sum()
    assert f" {n_asked:,} to compute" in said
    assert f" {len(older):,} stored results would be superseded" in said


@each_study
@pytest.mark.usefixtures("its_data")
def test_a_few_cells_are_recomputed_exactly(name, tmp_path):
    recompute(name, tmp_path)
    ours = metrics(tmp_path)
    theirs = metrics(STUDIES[name][0]).loc[ours.index]
    columns = [*(ALL_CRITERIA if name in paths.LEADERBOARDS else STORED_CRITERIA), "beta", "chosen", "key"]
    pd.testing.assert_frame_equal(ours[columns], theirs[columns], check_exact=True)


def test_only_auto_has_stored_scores_and_they_give_its_results(tmp_path, capsys):
    rows = metrics(STANDARD)
    keys = rows.loc[rows["transformation"] == "auto", "scores_key"]
    assert {path.stem for path in (STANDARD / "scores").iterdir()} == set(keys)
    shutil.copytree(STANDARD / "scores", tmp_path / "scores")
    cells = ["experiment=standard", "dataset=flare,yeast", "transformation=auto", "backend=inline"]
    with patch.object(auto.Auto, "fit_stages", side_effect=AssertionError("the stored scores were not used")):
        assert main(["run", "-m", *cells, f"output={tmp_path}"]) == 0
    ours = metrics(tmp_path)[list(ALL_CRITERIA)]
    pd.testing.assert_frame_equal(ours, rows.loc[ours.index, ours.columns], check_exact=True)


@pytest.mark.parametrize("folder", [STANDARD, LARGE])
def test_the_prior_is_behind_every_strong_baseline(folder):
    means = metrics(folder).groupby(["dataset", "method"])[HEADLINE].mean()
    ranks = means.groupby("dataset").rank().groupby("method").mean()
    strong = ranks.filter(regex=STRONG, axis=0)
    assert len(strong) >= 6 and (strong.max() < ranks.loc["br/prior/none/matched"]).all()


def test_the_tutorials_class_is_not_first_under_any_threshold(tmp_path, monkeypatch):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    (tmp_path / "embedding.py").write_text(re.search(r"(?s)<<'END'\n(.*?)END\n", page)[1])
    monkeypatch.chdir(tmp_path)
    thresholds = [path.stem for path in (paths.CONF_DIR / "threshold").glob("*.yaml")]
    thresholds.remove("own")  # the class has no predict
    method = ["transformation=native", "base=sklearn", "base.estimator._target_=embedding.LabelEmbedding"]
    cells = ["experiment=standard", "dataset=flare,yeast", f"threshold={','.join(thresholds)}"]
    assert main(["run", "-m", *cells, *method, "backend=inline", "output=mine"]) == 0
    for criterion in HEADLINE:
        board = Study("mine").leaderboard(against="standard", headline=criterion)
        is_mine = board["method"].str.contains("LabelEmbedding")
        assert is_mine.sum() == len(thresholds) and not is_mine.iloc[0], criterion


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
    leaderboards = script("leaderboards")
    if authors.exists():
        assert table_rows(page) == table_rows(script("findings", "--reference", authors) + leaderboards)
    else:  # the page also has the tables that need the authors' means
        printed = table_rows(script("findings") + leaderboards)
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
