"""The section on the user's method, the table with ● and ○, and the mark on that method."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from reports import ONE, report, table
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mlcbench.analysis.report import write_report
from mlcbench.cli import main

pytestmark = pytest.mark.usefixtures("no_figures")
PLAIN = {"correction": ["none"], "datasets": 12, "folds": 5}
LEVELS = {"j48": 0.05, "nb": 0.0, "knn": -0.05}


def number_of(rows):
    return rows["dataset"].str[1:].astype(int)


def with_noise(rows, seed):
    return np.random.default_rng(seed).normal(0, 0.002, len(rows))


@pytest.fixture
def mine(metrics, folder):
    """Level with NB on average: ahead of it on the datasets with few labels, and behind on the others."""

    def theirs(rows):
        return rows["base"].map(LEVELS) + with_noise(rows, 0)

    def own(rows):
        return 0.005 * (number_of(rows) - 5.5) + with_noise(rows, 1)

    def sized(rows):
        return rows.assign(n_labels=3 + number_of(rows), n_rows=100 + number_of(rows) * 5 % 12)

    folder("theirs", sized(metrics(theirs, base=list(LEVELS), **PLAIN)))
    rows = sized(metrics(own, base=["mine"], **PLAIN))
    return folder("mine", rows.assign(macro_fnr=rows["macro_fnr"] - 0.2, micro_fdr=rows["micro_fdr"] + 0.2))


def means_of(folder, criterion="micro_f1_loss"):
    rows = pd.concat(pd.read_parquet(folder.parent / name / "metrics") for name in ("mine", "theirs"))
    return rows.pivot_table(criterion, "dataset", "base")


def test_the_story_is_under_the_verdict_and_names_rivals_datasets_and_criteria(mine):
    text = report(mine, "--against", "theirs")
    assert re.findall("<h2>(.*?)</h2>", text)[:3] == ["Verdict", "Your method", "Leaderboard"]
    for sentence in (
        "ahead of your method, BR / mine; the difference is significant",
        "It is significantly better than BR / J48.",
        "It is significantly worse than BR / KNN.",
        "Against 1 of the 3 methods tested, the result is not significant",
        "It beats every rival on none of 12 datasets",
        "it is strongest on macro FNR (1.0), and weakest on micro FDR (4.0)",
        "Its gap grows with the number of labels",
    ):
        assert sentence in text
    assert "number of rows (Spearman" not in text


def test_ranks_gaps_and_their_correlations_are_those_of_pandas_and_scipy(mine):
    report(mine, "--against", "theirs", *ONE)
    means, found = means_of(mine), table(mine, "by-dataset-br-mine").set_index("dataset").sort_index()
    gaps = means["mine"] - means.drop(columns="mine").min(axis="columns")
    assert found["gap"].tolist() == pytest.approx(gaps.tolist())
    assert found["rank"].tolist() == means.rank(axis="columns")["mine"].tolist()
    kinds = table(mine, "by-kind-br-mine")
    tests = [stats.spearmanr(found[measure], gaps) for measure in ("n_rows", "n_labels")]
    by_trait = kinds.drop_duplicates("trait")
    assert by_trait["rho"].tolist() == pytest.approx([test.statistic for test in tests])
    adjusted = multipletests([test.pvalue for test in tests], method="holm")[1]
    assert by_trait["p_holm"].tolist() == pytest.approx(adjusted)
    few_labels = kinds.query("trait == 'n_labels'").iloc[0]
    assert few_labels[["kind", "n_datasets"]].tolist() == ["up to 8", 6]
    assert few_labels["median_gap"] == pytest.approx(gaps[found["n_labels"] <= 8].median())


def test_a_score_has_the_gaps_of_its_loss(mine):
    gaps = []
    for flags in ([], ["--as-scores"]):
        report(mine, "--against", "theirs", *ONE, *flags)
        gaps.append(table(mine, "by-dataset-br-mine")["gap"].tolist())
    assert gaps[0] == pytest.approx(gaps[1])


@pytest.mark.parametrize(("flags", "n_pairs"), [([], 3), (["--all-pairs"], 6)])
def test_against_tests_only_the_users_pairs_unless_asked(mine, flags, n_pairs):
    report(mine, "--against", "theirs", *ONE, *flags)
    tests = table(mine, "tests-all-methods")
    assert len(tests) == n_pairs
    assert tests["p_adjusted"].tolist() == pytest.approx(multipletests(tests["p"], method="holm")[1])


def test_of_two_own_methods_both_count_in_the_adjustment(metrics, folder):
    """Testing only the one that did better would flatter it."""
    folder("theirs", metrics(lambda rows: rows["base"].map(LEVELS), base=list(LEVELS), **PLAIN))
    rows = metrics(lambda rows: -0.1 - 0.1 * (rows["base"] == "b"), base=["a", "b"], **PLAIN)
    text = report(mine := folder("mine", rows), "--against", "theirs", *ONE)
    assert len(table(mine, "tests-all-methods")) == 1 + 2 * 3
    assert "<h2>Your methods</h2>" in text and "p-values of each method against BR / b." in text
    assert table(mine, "by-dataset-br-a")["best_rival"].unique().tolist() == ["BR / KNN"]
    for words in ("It beats every rival", "highest-placed rival", "behind the best rival"):
        assert f"{words} (not counting BR / b)" in text


def test_the_table_per_dataset_has_the_users_method_first_and_counts_its_outcomes(mine):
    report(mine, "--against", "theirs", *ONE)
    data = table(mine, "means-all-methods-micro-f1-loss")
    assert data["title"][:2].tolist() == ["BR / mine", "BR / KNN"]
    outcomes = data.pivot(index="dataset", columns="title", values="outcome_for_it")
    assert set(outcomes["BR / J48"]) == {1} and set(outcomes["BR / KNN"]) == {-1}
    assert outcomes["BR / NB"][["d0", "d11"]].tolist() == [1, -1]
    latex = (mine / "report/tables/means-all-methods-micro-f1-loss.tex").read_text()
    assert "corrected resampled t-test" in latex and "Win / tie / loss &  & 0 / 0 / 12" in latex
    assert " / ".join(str((outcomes["BR / NB"] == side).sum()) for side in (1, 0, -1)) in latex
    body = latex.partition(r"\toprule")[2]
    assert body.count(r"\bullet") == (outcomes == 1).sum().sum()
    assert body.count(r"\circ") == (outcomes == -1).sum().sum()


def test_every_table_that_has_the_method_marks_it(mine):
    text = report(mine, "--against", "theirs")
    cells = re.findall(r"<t[hd]([^>]*)>BR / mine<", text)
    assert len(cells) > 12 and all("own" in attributes for attributes in cells)
    assert not re.search(r"<t[hd][^>]*own strong[^>]*>BR / (J48|NB|KNN)<", text)


def test_without_against_the_method_with_the_users_code_is_theirs(metrics, format_2, folder):
    rows = format_2(metrics(lambda rows: 0.1 * (rows["base"] == "nb"), base=["nb", "boost", "new"], **PLAIN))
    modules = {"nb": {}, "boost": {"code/lightgbm": "4"}, "new": {"code/embedding": "ab"}}
    text = report(folder("run", rows.assign(parts=rows["base"].map(modules).map(json.dumps))), *ONE)
    assert re.findall(r'<div class="finding">\n<h3>(.*?)</h3>', text.partition('id="leaderboard"')[0]) == [
        "BR / new"
    ]


def test_a_few_datasets_give_places_and_no_significance(mine):
    text = report(mine, "--against", "theirs", "--where", "dataset=d0,d1", *ONE)
    assert "It is ahead of BR / NB and BR / J48." in text and "It is behind BR / KNN." in text
    assert "too few datasets to test" in text and "Bayesian signed-rank test gives" not in text


def test_captions_are_fit_for_a_paper(mine):
    write_report(mine, against=mine.parent / "theirs", where={"dataset": [f"d{i}" for i in range(9)]})
    texts = [path.read_text() for path in mine.glob("report/tables/*.tex")]
    captions = [caption for text in texts for caption in re.findall(r"\\caption\{.*", text)]
    assert len(captions) > 20
    assert not [c for c in captions if re.search(r"\b([Yy]our?|CSV|folders?|blue|page)\b| -\{\}-", c)]


@pytest.mark.parametrize(
    ("flags", "message"), [(["--all-pairs", "--baseline", "nb"], "Give one"), (["--rope", "0"], "above 0")]
)
def test_options_that_cannot_hold_are_refused(mine, capsys, flags, message):
    assert main(["report", str(mine), "--against", "theirs", *flags]) == 2
    assert message in capsys.readouterr().err
