"""The tables of docs/findings.md on the corrections, from the committed results: `make findings`."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.paper import published, views
from mlcbench.analysis.results import load_results, read_metrics

F1 = ["micro_f1_loss", "macro_f1_loss"]
METHOD = ["dataset", "transformation", "base", "correction"]
PAPER_CRITERIA = [criterion.name for criterion in LOSSES]
COLLAPSED = ["imdb", "human", "plant"]  # where the published BR with SCM has a Hamming loss above 0.5
SWAPPED = "with their BR SCM on imdb, human and plant"
FOREST = "br/forest/none/scut"
WEAK, STRONG = ["br/j48", "br/knn"], ["br/lightgbm", "native/extra_trees"]
CORRECTIONS = {"BMC": "bmc", "SCM": "scm", "adaptive SCM": "scm_adaptive"}


def show(title, table):
    table = table.reset_index() if any(table.index.names) else table
    rows = [table.columns, ["---"] * table.shape[1], *table.astype(str).to_numpy()]
    print(f"\n### {title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n")


def means(folder, columns=F1):
    """Per dataset, with a column for each criterion and method."""
    groups = read_metrics(folder).groupby(["dataset", "method"])
    table = groups[columns].mean()[groups.size() == groups["n_folds"].max()].unstack()
    if table.isna().any(axis=None):
        raise SystemExit(f"{folder} is unfinished: some method lacks a fold.")
    return table


def gain(a, b, decimals=1):
    """From the losses a to the losses b: the median gain in points, its interval, and wins-ties-losses."""
    interval = (100 * np.array(statistics.median_difference(b, a))).round(decimals) + 0.0
    median, low, high = (f"{value:+.{decimals}f}" for value in interval)
    counts = "-".join(map(str, statistics.win_tie_loss(a, b)))
    return f"{median} [{low}, {high}]".replace("-", "−") + f" {counts}"


def tested(pairs):
    """Each pair's `gain`, with Wilcoxon's p, Holm-adjusted over the pairs; in bold where it is under 0.05."""
    adjusted = statistics.holm([statistics.wilcoxon(a, b).p for a, b in pairs.values()])
    cells = {}
    for (name, (a, b)), p in zip(pairs.items(), adjusted, strict=True):
        text = gain(a, b) + (", p<0.001" if p < 0.001 else f", p={p:.3f}")
        cells[name] = f"**{text}**" if p < 0.05 else text
    return cells


def gains(losses, rows):
    """A cell for each (baseline, method) and each F1, adjusted over the row."""
    table = {
        row: tested(
            {
                f"{column}, {criterion[:5]}": (losses[criterion][baseline], losses[criterion][method])
                for column, (baseline, method) in comparisons.items()
                for criterion in F1
            }
        )
        for row, comparisons in rows.items()
    }
    return pd.DataFrame(table).T.rename_axis(" ")


def agreeing_without_each(losses, claims):
    """For each dataset left out, how many of one criterion's three decisions are the paper's."""
    others = np.array([np.delete(np.arange(len(losses)), i) for i in range(len(losses))])
    tests = [
        statistics.wilcoxon_rows(losses[a].to_numpy()[others], losses[b].to_numpy()[others], drop_ties=True)
        for a, b in zip(claims["a"], claims["b"], strict=True)
    ]
    p, sign = np.transpose(tests, (1, 2, 0))
    decided = -sign * (np.apply_along_axis(statistics.holm, 1, p) < statistics.ALPHA)
    return (decided == claims["decision_paper"].to_numpy()).sum(axis=1)


def agreement(comparisons):
    """The decisions that agree, and how far that count moves when any one dataset is left out."""
    found = published.paper_agreement(comparisons)
    tables = {(c.group["transformation"], c.group["base"]): c.means for c in comparisons}
    counts = sum(
        agreeing_without_each(tables[transformation, base][criterion], claims)
        for (transformation, base, criterion), claims in found.groupby(
            ["transformation", "base", "criterion"]
        )
    )
    claimed = found["decision_paper"] != 0
    return {
        "agree": f"{found['agrees'].sum()} of {len(found)}",
        "without one dataset": f"{counts.min()} to {counts.max()}",
        "its differences found again": f"{(found['agrees'] & claimed).sum()} of {claimed.sum()}",
        "reversed": (found["decision"] * found["decision_paper"] < 0).sum(),
        "differences that only we find": ((found["decision"] != 0) & ~claimed).sum(),
    }


def decisions(results):
    parts = [*results.groupby("transformation"), ("both", results)]
    rows = {
        (view, name): agreement(published.paper_comparisons(part, view))
        for view in (views.AS_PUBLISHED, views.LIKE_FOR_LIKE)
        for name, part in parts
    }
    show("The paper's pairwise decisions", pd.DataFrame(rows).T.rename_axis(["view", "transformation"]))


def dataset_means(results):
    """The paper's criteria as published, with a row for each dataset and method."""
    return views.select_view(results, views.AS_PUBLISHED).groupby(METHOD)[PAPER_CRITERIA].mean()


def agreeing(table):
    """For such means: how many of the paper's decisions they give, of each transformation's."""
    rows = label_axes(table.reset_index().assign(threshold="scut", rules="none", seed=0, fold=0))
    found = published.paper_agreement(published.paper_comparisons(rows, views.LIKE_FOR_LIKE))
    parts = [*found.groupby("transformation"), ("both", found)]
    return {name: f"{part['agrees'].sum()} of {len(part)}" for name, part in parts}


def show_agreeing(title, tables):
    counts = {name: agreeing(table) for name, table in tables.items()}
    show(f"{title}: the decisions that agree", pd.DataFrame(counts).T.rename_axis("means"))


def with_rows(table, others):
    """The table, with those of its rows replaced that `others` has."""
    table = table.copy()
    table.update(others)
    return table


def causes(study, programmed, reference):
    """How the agreement moves with the authors' own means, and with SCM as they programmed it."""
    ours, variant = dataset_means(study), dataset_means(programmed.assign(correction="scm"))
    tables = {"ours": ours, "with `scm_authors` under BR": with_rows(ours, variant)}
    if reference is None:
        show_agreeing("All four bases", tables)
        return
    theirs = reference.pivot(index=METHOD, columns="metric", values="value")[PAPER_CRITERIA]
    their_scm = theirs.query("transformation == 'br' and correction == 'scm'")
    # Their means for the SVM and naive Bayes are not public, but these hardly depend on the base.
    collapsed = their_scm.loc[COLLAPSED]
    stand_in = collapsed.query("base == 'j48'")
    collapsed = pd.concat([collapsed, *(stand_in.rename({"j48": base}) for base in ("svm", "nb"))])
    tables[SWAPPED] = with_rows(ours, collapsed)
    show_agreeing("All four bases", tables)
    ours = ours.query("base in ['j48', 'knn']")
    tables = {
        "theirs, on all their datasets": theirs,
        "theirs, on our 25": theirs[theirs.index.isin(ours.index)],
        "ours": ours,
        SWAPPED: with_rows(ours, collapsed),
        "with their BR SCM on all 25": with_rows(ours, their_scm),
        "with `scm_authors` under BR": with_rows(ours, variant),
    }
    show_agreeing("J48 and KNN", tables)
    sources = {"published": their_scm, "`scm`": ours, "`scm_authors`": variant}
    losses = pd.concat(sources, axis=1).dropna().groupby("dataset").mean()
    change = (losses["`scm_authors`"] - losses["`scm`"])["hamming_loss"].abs()
    shown = losses.loc[list(dict.fromkeys([*COLLAPSED, *change.index[change > 0.05]]))].map("{:.2f}".format)
    cells = {name: shown[name]["hamming_loss"] + "; " + shown[name]["micro_f1_loss"] for name in sources}
    show("BR with SCM, on J48 and KNN: Hamming loss; micro F1 loss", pd.DataFrame(cells))


def beside(results, reference):
    """Our means and the authors', on the datasets that match theirs exactly."""
    matched = published.against_reference(results, reference)
    return matched[matched["match"] == "exact"]


def median_gap(matched):
    """The median absolute difference, with a 95% interval from resampling whole datasets."""
    gaps = [part["difference"].abs().to_numpy() for _, part in matched.groupby("dataset")]
    draws = np.random.default_rng(0).integers(len(gaps), size=(2000, len(gaps)))
    low, high = np.percentile(
        [np.median(np.concatenate([gaps[i] for i in draw])) for draw in draws], [2.5, 97.5]
    )
    return f"{matched['difference'].abs().median():.3f} [{low:.3f}, {high:.3f}]"


def distances(results, reference):
    matched = beside(results, reference)
    table = {}
    for view in (views.AS_PUBLISHED, views.LIKE_FOR_LIKE):
        rows = matched[views.in_view(matched, view)]
        table[view] = {
            name: median_gap(part) for name, part in [*rows.groupby("transformation"), ("both", rows)]
        }
    title = f"Median gap to the authors' means, on {matched['dataset'].nunique()} exact datasets"
    show(title, pd.DataFrame(table).T.rename_axis("view"))


def undersampling(study, undersampled):
    """BR under each ratio, set against the paper as if that ratio were the default."""
    runs = {"all rows": study[study["transformation"] == "br"]}
    for ratio in (20, 10):
        suffix = f" [undersample={ratio}]"
        rows = undersampled[undersampled["base"].str.endswith(suffix)]
        runs[f"{ratio} to 1"] = rows.assign(base=rows["base"].str.removesuffix(suffix))
    comparisons = {name: published.paper_comparisons(rows, views.AS_PUBLISHED) for name, rows in runs.items()}
    table = {name: agreement(found) for name, found in comparisons.items()}
    show("BR at 0.5: the paper's decisions", pd.DataFrame(table).T.rename_axis("majority rows"))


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


def strong_models(losses):
    """Each correction's gain on each model, and how much more the weak ones gain than the strong."""
    for criterion in F1:
        loss = losses[criterion]

        def mean(models, correction, loss=loss):
            return loss[[f"{model}/{correction}/scut" for model in models]].mean(axis=1)

        table = {
            model: {"F1 uncorrected": f"{100 * (1 - mean([model], 'none').mean()):.1f}"}
            | tested({name: (mean([model], "none"), mean([model], c)) for name, c in CORRECTIONS.items()})
            for model in [*WEAK, "br/logistic", *STRONG]
        }
        table["weak minus strong"] = {"F1 uncorrected": ""} | tested(
            {
                name: tuple(mean(models, c) - mean(models, "none") for models in (STRONG, WEAK))
                for name, c in CORRECTIONS.items()
            }
        )
        show(f"Gain over no correction, {criterion}", pd.DataFrame(table).T.rename_axis(" "))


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


def forest(losses):
    rivals = ["br/j48/none/scut", "br/knn/scm_adaptive/scut", "lpw/knn/scm_adaptive/scut [votes=soft]"]
    pairs = {name: {"the forest's gain": (name, FOREST)} for name in rivals}
    show("Unseen datasets: BR with a random forest", gains(losses, pairs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", type=Path, default=Path("results/reference"))
    parser.add_argument("--more", type=Path, default=Path("results/reference/more"))
    parser.add_argument("--reference", type=Path, help="the authors' per-dataset means, as for the report")
    arguments = parser.parse_args()
    authors = arguments.reference and published.load_reference(arguments.reference)
    study = load_results(arguments.paper)
    decisions(study)
    causes(study, load_results(arguments.more / "scm_authors"), authors)
    if authors is not None:
        distances(study, authors)
    undersampling(study, load_results(arguments.more / "undersampled"))
    corrections(means(arguments.paper))
    strong_models(means(arguments.more / "strong"))
    stacked(means(arguments.more / "stacked"))
    design(arguments.more / "design")
    unseen = means(arguments.more / "improve")
    improvement(unseen)
    forest(unseen)
