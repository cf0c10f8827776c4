"""The tables of docs/findings.md on the two leaderboards, from their committed results: `make findings`."""

from pathlib import Path

import numpy as np
import pandas as pd
from findings import gain, means, show, tested
from scipy import stats

from mlcbench.analysis import statistics
from mlcbench.analysis.fold_tests import corrected_error
from mlcbench.analysis.results import read_metrics
from mlcbench.paths import LEADERBOARDS_DIR

PUBLISHED = Path(__file__).with_name("published_bests.csv")
HEADLINE = {
    "micro_f1_loss": "micro F1",
    "macro_f1_loss": "macro F1",
    "example_f1_loss": "example F1",
    "hamming_loss": "Hamming loss",
    "zero_one_loss": "zero-one loss",
    "ranking_loss": "ranking loss",
}
# Precision and recall are left out, as no method is tuned for one alone. Coverage is on another scale.
CRITERIA = HEADLINE | {
    "example_jaccard_loss": "Jaccard index",
    "one_error": "P@1",
    "p_at_3_loss": "P@3",
    "p_at_5_loss": "P@5",
    "ndcg_at_5_loss": "nDCG@5",
    "average_precision_loss": "average precision",
    "micro_auc_loss": "micro AUC",
    "macro_auc_loss": "macro AUC",
    "macro_ap_loss": "macro AP",
    "brier_loss": "Brier loss",
}
# Each method that uses the labels' dependencies or a correction, and the same base without.
DEPENDENT = {
    "chain/j48": "br/j48",
    "lp/j48": "br/j48",
    "ecc/j48": "br/j48",
    "br/j48/scm": "br/j48",
    "lp/logistic": "br/logistic",
    "ecc/logistic": "br/logistic",
    "chain/logistic, tuned": "br/logistic, tuned",
    "lift/linear_svm": "br/linear_svm, tuned",
    "native/kernel_ridge/bmc": "native/kernel_ridge",
    "native/kernel_ridge/scm": "native/kernel_ridge",
    "native/extra_trees/scm_adaptive": "native/extra_trees",
}
# The same, against a BR that has the tuning or the kernel which the method makes up for.
AGAINST_STRONGER = {
    "lp/logistic": "br/logistic, tuned",
    "ecc/logistic": "br/logistic, tuned",
    "lift/linear_svm": "br/rbf_svm, tuned",
}
PUBLISHED_AS = {
    "micro_f1": "micro_f1_loss",
    "macro_f1": "macro_f1_loss",
    "example_f1": "example_f1_loss",
    "p_at_1": "one_error",
    "p_at_3": "p_at_3_loss",
    "p_at_5": "p_at_5_loss",
}


def short(method):
    """`br/logistic, tuned` for `br/logistic/none/matched [tuning=grid]`."""
    return method.replace("/none", "").replace("/matched", "").replace(" [tuning=grid]", ", tuned")


def losses_of(leaderboard):
    table = means(LEADERBOARDS_DIR / leaderboard, [*CRITERIA, "alone_seconds"])
    return table.rename(columns=short, level="method")


def average_ranks(loss):
    """The best method first. Equal ranks go by the mean loss, as in the report."""
    table = pd.DataFrame({"rank": statistics.ranks(loss).mean(axis=0), "mean": loss.mean()})
    return table.sort_values(["rank", "mean"])["rank"]


def methods(title, losses):
    micro = losses["micro_f1_loss"]
    ranks = average_ranks(micro)
    columns = {"rank": ranks.map("{:.1f}".format)}
    for criterion, name in HEADLINE.items():
        mean = losses[criterion].mean()
        is_f1 = name.endswith("F1")
        columns[name] = (100 * (1 - mean)).map("{:.1f}".format) if is_f1 else mean.map("{:.3f}".format)
    columns["seconds"] = losses["alone_seconds"].mean().map("{:.1f}".format)
    others = ranks.index.drop("auto")
    columns["auto's lead in micro F1"] = tested({name: (micro[name], micro["auto"]) for name in others})
    show(title, pd.DataFrame(columns).loc[ranks.index].fillna("").rename_axis("method"))


def autos_lead(loss):
    """Over the best other method by rank. In bold if `auto` is significantly ahead of each of the others."""
    others = average_ranks(loss).index.drop("auto")
    tests = [statistics.wilcoxon(loss[other], loss["auto"]) for other in others]
    is_ahead = all(test.sign < 0 for test in tests)
    is_significant = max(statistics.holm([test.p for test in tests])) < statistics.ALPHA
    lead = gain(loss[others[0]], loss["auto"], decimals=2)
    return f"**{lead}** {others[0]}" if is_ahead and is_significant else f"{lead} {others[0]}"


def by_criterion(losses_on):
    table = {
        datasets: {name: autos_lead(losses[criterion]) for criterion, name in CRITERIA.items()}
        for datasets, losses in losses_on.items()
    }
    show("The lead of auto over the best other method", pd.DataFrame(table).rename_axis("criterion"))


def dependencies(title, losses, pairs):
    criteria = ["micro_f1_loss", "zero_one_loss", "ranking_loss"]
    rows = {
        (method, plain): tested({CRITERIA[c]: (losses[c][plain], losses[c][method]) for c in criteria})
        for method, plain in pairs.items()
    }
    show(title, pd.DataFrame(rows).T.rename_axis(["method", "against"]))


def with_interval(rows, criterion):
    """A method's merit on one dataset, in percent, with a 95% interval where its stored losses allow one."""
    merits, n_test = 1 - rows[criterion], rows["n_test"].mean()
    merit = merits.mean()
    if len(rows) > 1:
        error = corrected_error(merits.std(), len(rows), n_test / rows["n_train"].mean())
        margin = stats.t.ppf(0.975, len(rows) - 1) * error
    elif criterion in ("micro_f1_loss", "macro_f1_loss"):  # no mean over rows
        return f"{100 * merit:.1f}"
    else:  # values in [0, 1] vary at most as much as a coin with their mean
        margin = stats.norm.ppf(0.975) * np.sqrt(merit * (1 - merit) / n_test)
    return f"{100 * merit:.1f} [{100 * (merit - margin):.1f}, {100 * min(merit + margin, 1):.1f}]"


def beside_published():
    ours = pd.concat(read_metrics(LEADERBOARDS_DIR / name) for name in ("standard", "large"))
    ours["method"] = ours["method"].map(short)
    table = []
    for claim in pd.read_csv(PUBLISHED).itertuples():
        criterion = PUBLISHED_AS[claim.criterion]
        rows = ours[ours["dataset"] == {"bibtex": "bibtex_split"}.get(claim.dataset, claim.dataset)]
        loss = rows.groupby("method")[criterion].mean()
        table.append(
            {
                "dataset": claim.dataset,
                "criterion": CRITERIA[criterion],
                "published": f"{claim.percent:.1f}",
                "by": claim.method.removeprefix("the best of "),
                "auto": with_interval(rows[rows["method"] == "auto"], criterion),
                "our best": f"{100 * (1 - loss.min()):.1f}",
                "which is": loss.idxmin(),
            }
        )
    show("Beside the published bests", pd.DataFrame(table))


if __name__ == "__main__":
    standard, large = losses_of("standard"), losses_of("large")
    unseen = standard.sort_index().iloc[1::2]  # `auto` was designed on the first, third, fifth... dataset
    by_criterion({"all 24 standard datasets": standard, "the other half": unseen, "the 12 large ones": large})
    methods("The standard methods", standard)
    methods("The large datasets", large)
    beside_published()
    dependencies("Gain over the same base", standard, DEPENDENT)
    dependencies("Gain over a stronger BR", standard, AGAINST_STRONGER)
