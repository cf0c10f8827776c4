"""A false alarm is a fault too: tables with no leak are neither stopped nor regrouped."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import rankdata


def columns(rng, n):
    """Ways to draw an ordinary column. Some follow a hidden trait, and so each other."""
    trait = rng.normal(size=n)

    def categories(k):
        weights = 1 / np.arange(1, k + 1) ** rng.choice([0, 1])
        return rng.choice(k, n, p=weights / weights.sum())

    def likert():
        return np.clip(np.round(3 + trait + rng.normal(0, 0.6, n)), 1, 5)

    discrete = {
        "flag": lambda: (rng.random(n) < rng.choice([0.03, 0.5])).astype(int),
        "likert": likert,
        "rating": lambda: rng.integers(2, 11, n) / 2,
        "count": lambda: rng.poisson(rng.choice([0.2, 3]), n),
        "colour": lambda: np.array(["red", "green", "blue", "grey"])[categories(4)],
        "dose": lambda: rng.choice([0, 0.1, 1, 10, 100, 1000], n),
    }
    return discrete, discrete | {
        "age": lambda: np.clip(np.round(50 + 18 * trait), 0, 99),
        "year": lambda: rng.integers(rng.choice([1900, 2005]), 2025, n),
        "each_year": lambda: 2024 - np.arange(n)[::-1] if n <= 200 else rng.integers(1, 13, n),
        "price": lambda: np.ceil(rng.lognormal(3, 1, n)) - 0.01,
        "list_price": lambda: rng.choice([9, 19, 49, 99, 199, 499, 999], n),
        "income": lambda: np.round(rng.lognormal(10.5, 0.8, n), rng.choice([0, -3])),
        "visits": lambda: rng.negative_binomial(1, 0.02, n),
        "claim": lambda: np.where(rng.random(n) < 0.8, 0, np.round(rng.lognormal(7, 1.5, n))),
        "renovated": lambda: np.where(rng.random(n) < 0.7, 0, rng.integers(1990, 2020, n)),
        "followers": lambda: np.floor(rng.pareto(1, n)),
        "wealth": lambda: rng.lognormal(0, 3, n),
        "returns": lambda: rng.standard_cauchy(n).round(2),
        "height": lambda: np.round(170 + 9 * trait + rng.normal(0, 4, n), rng.choice([0, 1])),
        "percent": lambda: np.clip(np.round(rng.normal(90, 12, n)), 0, 100),
        "reading": lambda: np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n).round(3)),
        "town": lambda: np.char.add("t", categories(min(max(n // 8, 2), 150)).astype(str)),
        "postcode": lambda: rng.integers(10_000, 99_999, 40)[categories(40)],
    }


def effect(rng, values):
    """A column's standardised effect on a label: its own for each category, else rising or peaked."""
    if values.name.startswith(("town", "colour", "postcode")):
        codes = pd.factorize(values)[0]
        return 0.5 * rng.normal(size=codes.max() + 1)[codes]
    ranks = rankdata(values.fillna(0)) / len(values) - 0.5
    return rng.choice([-3.5, 3.5]) * ranks if rng.random() < 0.8 else 7 * abs(ranks) - 1.75


def ordinary_table(seed):
    """The table, and whether it has only a few discrete features."""
    rng = np.random.default_rng(seed)
    n = rng.choice([6, 12, 30, 60, 200, 600, 2000])
    discrete, kinds = columns(rng, n)
    if is_discrete := rng.random() < 0.25:
        kinds = discrete
    names = rng.choice(list(kinds), rng.integers(1, 6 if is_discrete else 10))
    table = pd.DataFrame({f"{name}_{k}": kinds[name]() for k, name in enumerate(names)})
    labels = {}
    for label in range(rng.choice([2, 3, 8])):
        causes = rng.choice(table.columns, rng.integers(1, 3))
        score = rng.choice([0, 1, 3]) * sum(effect(rng, table[name]) for name in causes)
        chance = np.clip(expit(score + rng.choice([0, -1, -4])), 0.01, 0.9)
        labels[f"y{label}"] = (rng.random(n) < chance).astype(int)
    if rng.random() < 0.3:  # very good features, which are wrong in some rows with and without the label
        agrees = labels["y0"].copy()
        for value in (0, 1):
            rows = np.flatnonzero(labels["y0"] == value)
            agrees[rng.permutation(rows)[: len(rows) // 50 + 1]] = 1 - value
        table["test_result"] = agrees
        if not is_discrete:
            table["marker"] = (4 * labels["y1"] + rng.normal(size=n)).round(rng.choice([1, 4]))
    table = table.assign(**labels)
    if rng.random() < 0.4:
        table = table.sort_values(rng.choice([table.columns[0], "y0"]), kind="stable")
    return table, is_discrete


@pytest.mark.filterwarnings("ignore:.*copies")
def test_none_is_stopped(load):
    for seed in range(200):
        table, is_discrete = ordinary_table(seed)
        data = load(table.to_csv(index=False), f"seed{seed}.csv", labels="y?")
        assert len(data.Y) == len(table)
        assert data.groups is None or not is_discrete, seed


@pytest.mark.filterwarnings("ignore:.*(copies|left out)")
def test_none_is_stopped_with_a_test_part_or_a_dropped_column(load):
    for seed in range(3000, 3060):
        table, _ = ordinary_table(seed)
        drop = [table.columns[0]] if not table.columns[1].startswith("y") else []
        data = load(
            table.to_csv(index=False), f"seed{seed}.csv", labels="y?", train_rows=len(table) // 2, drop=drop
        )
        assert data.grouped_by in ([], ["features"]), seed
