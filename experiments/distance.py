"""Say how far the per-fold metrics of one output folder are from those of another."""

import argparse
from pathlib import Path

from mlcbench.analysis.results import read_metrics
from mlcbench.results.schema import ALL_CRITERIA

IDS = ["dataset", "method", "seed", "fold"]
INPUTS = ["data_hash", "folds_hash"]


def describe(ours, theirs):
    ours, theirs = (read_metrics(folder).set_index(IDS) for folder in (ours, theirs))
    common = ours.index.intersection(theirs.index)
    yield f"{len(common):,} of these {len(ours):,} results are among the reference's {len(theirs):,}."
    if common.empty:
        return
    ours, theirs = ours.loc[common], theirs.loc[common]
    if other := sorted(set(common[(ours[INPUTS] != theirs[INPUTS]).any(axis=1)].get_level_values("dataset"))):
        yield f"The data or the folds are not the reference's for: {', '.join(other)}."
    # Rows of the first release lack the later criteria.
    criteria = [name for name in ALL_CRITERIA if ours[name].notna().any() and theirs[name].notna().any()]
    ours, theirs = ours[criteria], theirs[criteria]
    difference = ours - theirs
    same = ((difference.abs() < 1e-9) | (ours.isna() & theirs.isna())).all(axis=1)
    yield f"{same.sum():,} of them agree in all {len(criteria)} criteria to 1e-9."
    if not same.all():
        means = difference.groupby(["dataset", "method"]).mean().abs().stack()
        yield f"Means over folds differ by {means.mean():.2g} on average, and by {means.max():.2g} at most:"
        yield means.nlargest(5).to_string(float_format="{:.2g}".format)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("reference", type=Path)
    arguments = parser.parse_args()
    print(*describe(arguments.results, arguments.reference), sep="\n")
