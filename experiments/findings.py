"""The tables of docs/findings.md, from the committed results: `make findings`."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.paper import published, views
from mlcbench.analysis.results import load_results

F1 = ["micro_f1_loss", "macro_f1_loss"]
FOREST = "br/forest/none/scut"


def show(title, table):
    table = table.reset_index() if any(table.index.names) else table
    rows = [table.columns, ["---"] * table.shape[1], *table.astype(str).to_numpy()]
    print(f"\n### {title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n")


def means(folder):
    """Per dataset, with a column for each criterion and method. Only finished datasets count."""
    groups = pd.read_parquet(folder / "metrics").groupby(["dataset", "method"])
    return groups[F1].mean()[groups.size() == groups["n_folds"].max()].unstack()


def gains(losses, pairs):
    """For each (baseline, method): the median gain in F1 points, its interval, and wins-ties-losses.

    p is Wilcoxon's, Holm-adjusted over the row; a cell is bold where it is under 0.05.
    """
    table = {}
    for row, comparisons in pairs.items():
        cells, p_values = {}, []
        for column, methods in comparisons.items():
            for criterion in F1:
                a, b = losses[criterion][list(methods)].dropna().to_numpy().T
                median, low, high = 100 * np.array(statistics.median_difference(b, a)) + 0.0
                counts = "-".join(map(str, statistics.win_tie_loss(a, b)))
                cells[f"{column}, {criterion[:5]}"] = f"{median:+.1f} [{low:+.1f}, {high:+.1f}] {counts}"
                p_values.append(statistics.wilcoxon(a, b).p)
        table[row] = {}
        for (name, text), p in zip(cells.items(), statistics.holm(p_values), strict=True):
            text += ", p<0.001" if p < 0.001 else f", p={p:.3f}"
            table[row][name] = f"**{text}**" if p < 0.05 else text
    return pd.DataFrame(table).T.rename_axis(" ")


def decisions(results):
    rows = {}
    for view in (views.AS_PUBLISHED, views.LIKE_FOR_LIKE):
        found = published.paper_agreement(published.paper_comparisons(results, view))
        for transformation, part in [*found.groupby("transformation"), ("both", found)]:
            claimed = part["decision_paper"] != 0
            rows[view, transformation] = {
                "agree": f"{part['agrees'].sum()} of {len(part)}",
                "its differences found again": f"{(part['agrees'] & claimed).sum()} of {claimed.sum()}",
                "reversed": (part["decision"] * part["decision_paper"] < 0).sum(),
                "differences that only we find": ((part["decision"] != 0) & ~claimed).sum(),
            }
    show("The paper's pairwise decisions", pd.DataFrame(rows).T.rename_axis(["view", "transformation"]))


def distances(results, path):
    matched = published.against_reference(results, published.load_reference(path))
    matched = matched[(matched["match"] == "exact") & matched["criterion"].isin(["hamming_loss", F1[0]])]
    table = published.reference_distance(matched).map("{:.3f}".format).unstack()
    table.columns = [", ".join(column) for column in table.columns]
    show(f"Median distance to the authors' means, on {matched['dataset'].nunique()} exact datasets", table)


def corrections(losses):
    for transformation in ("lpw", "br"):
        arms = {base: f"{transformation}/{base}" for base in ("j48", "svm", "nb", "knn")}
        pairs = {
            base: {name: (f"{arm}/none/scut", f"{arm}/{name.lower()}/scut") for name in ("BMC", "SCM")}
            for base, arm in arms.items()
        }
        show(f"{transformation}: gain over no correction, all with S-Cut", gains(losses, pairs))
        pairs = {base: {"S-Cut": (f"{arm}/none/fixed", f"{arm}/none/scut")} for base, arm in arms.items()}
        show(f"{transformation}: gain of S-Cut over 0.5, uncorrected", gains(losses, pairs))


def stacked(losses):
    starts = ("none/fixed", "none/scut", "bmc/scut", "scm/scut")
    pairs = {
        start: {base: (f"br/{base}/{start}", f"br/{base}/{start}/irar") for base in ("j48", "knn")}
        for start in starts
    }
    show("Gain from adding IRAR to BR", gains(losses, pairs))


def design(folder):
    rows = pd.read_parquet(folder / "metrics")
    rows["setting"] = rows["correction"] + " " + rows["method"].str.extract(r"\[(.*)\]")[0].fillna("")
    rows["arm"] = rows["transformation"] + np.where(rows["setting"].str.contains("soft"), ", soft votes", "")
    rows["setting"] = rows["setting"].str.replace(r",? ?votes=soft", "", regex=True).str.strip()
    table = 100 * (1 - rows.assign(loss=rows[F1].mean(axis=1)).pivot_table("loss", "setting", "arm"))
    table["mean of br and soft lpw"] = table[["br", "lpw, soft votes"]].mean(axis=1)
    show("Design: the mean of micro and macro F1 over J48, KNN and the datasets", table.map("{:.2f}".format))


def improvement(losses):
    soft = " [votes=soft]"
    arms = {f"{t}/{base}": soft * (t == "lpw") for t in ("br", "lpw") for base in ("j48", "knn")}

    def against(suffix):
        return {
            arm: {
                f"over {name}": (f"{arm}/{name}/scut{suffix}", f"{arm}/scm_adaptive/scut{votes}")
                for name in ("none", "scm")
            }
            for arm, votes in arms.items()
            if votes or not suffix
        }

    show("Unseen datasets: scm_adaptive, with soft votes under LPW", gains(losses, against("")))
    show("The same, when the baselines have soft votes too", gains(losses, against(soft)))


def standings(losses):
    names = [name for name in losses[F1[0]] if "/scut" in name and name != FOREST]
    complete = losses.loc[:, (F1, names)].dropna()
    table = pd.DataFrame({criterion[:5] + " F1": 100 * (1 - complete[criterion].mean()) for criterion in F1})
    table["mean rank in micro F1"] = complete[F1[0]].rank(axis=1).mean()
    best = table.nlargest(6, "micro F1")
    show(
        f"The best of {len(names)} S-Cut methods on {len(complete)} unseen datasets",
        best.map("{:.1f}".format),
    )
    rivals = [*best.index[:2], "br/knn/scm_adaptive/scut", "br/j48/none/scut"]
    pairs = {name: {"the forest's gain": (name, FOREST)} for name in rivals}
    show(
        f"BR with a random forest, on {', '.join(losses[F1[0]][FOREST].dropna().index)}", gains(losses, pairs)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", type=Path, default=Path("results/reference"))
    parser.add_argument("--more", type=Path, default=Path("results/reference/more"))
    parser.add_argument("--reference", type=Path, help="the authors' per-dataset means, as for the report")
    arguments = parser.parse_args()
    study, study_means = load_results(arguments.paper), means(arguments.paper)
    decisions(study)
    if arguments.reference:
        distances(study, arguments.reference)
    corrections(study_means)
    stacked(means(arguments.more / "stacked"))
    design(arguments.more / "design")
    unseen = means(arguments.more / "improve")
    improvement(unseen)
    standings(unseen.combine_first(study_means))
