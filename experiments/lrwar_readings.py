"""Score other readings of LRwAR on Yeast. Each changes one thing in the one that mlcbench uses."""

import numpy as np
import pandas as pd
from harness import command_line
from sklearn.multiclass import OneVsRestClassifier

from mlcbench import load_dataset
from mlcbench.learners.linear_svm import LinearSVM
from mlcbench.metrics import f1
from mlcbench.multilabel.mlknn import mlknn_scores
from mlcbench.multilabel.preparation import prepare
from mlcbench.rules import LRwAR
from mlcbench.rules.lrwar import LRwARRules, accept, ranked
from mlcbench.rules.mining import mine_rules

AVERAGES = ("micro", "example", "macro")


def readings(Y):
    """The rules of each reading."""
    default = LRwAR()
    limits = {"min_support": default.min_support, "min_confidence": default.min_confidence}
    rules, pairs = mine_rules(Y, two_antecedents=True, **limits), mine_rules(Y, **limits)
    by_conviction = ranked(rules, rules.conviction)
    finite, certain = rules[rules.confidence < 1], rules[rules.confidence == 1]
    accepted = default.mine(Y).rules
    return {
        "as built": accepted,
        "one antecedent": accept(ranked(pairs, pairs.conviction)),
        "ranked by confidence": accept(ranked(rules, rules.confidence)),
        "ranked by support": accept(ranked(rules, rules.support)),
        "no infinite conviction": accept(ranked(finite, finite.conviction)),
        "only rules with no exception": accept(ranked(certain, certain.conviction)),
        "only the best rule": accepted[np.arange(1)],
        "no label in two rules": disjoint(by_conviction),
        "any rule for a dropped label fires": by_conviction[
            np.isin(by_conviction.consequents, accepted.consequents)
            & ~np.isin(by_conviction.antecedents, accepted.consequents).any(axis=1)
        ],
    }


def disjoint(rules):
    used, kept = set(), []
    for i, labels in enumerate(np.column_stack([rules.antecedents, rules.consequents]).tolist()):
        if used.isdisjoint(labels):
            used.update(labels)
            kept.append(i)
    return rules[np.array(kept)]


def predict(rules, scores, threshold):
    """LRwAR's decision, extended to several rules for one label: any of them may set it."""
    predicted = scores >= threshold
    predicted[:, rules.consequents] = False
    for i, label in enumerate(rules.consequents):
        predicted[:, label] |= LRwARRules(rules[np.array([i])], False).apply(scores, threshold)[:, label]
    return predicted


def main(small):
    data = load_dataset("yeast", train_rows=1500, sample=1000) if small else load_dataset("yeast_meka")
    X, Y = (np.delete(values, data.test_rows, axis=0) for values in (data.X, data.Y))
    X_test, Y_test = data.X[data.test_rows], data.Y[data.test_rows]
    scaled, scaled_test = prepare(X, X_test, "minmax")
    baselines = {
        "BR": (OneVsRestClassifier(LinearSVM()).fit(scaled, Y).predict_proba(scaled_test), 0.45),
        "ML-kNN": (mlknn_scores(X, Y, X_test), 0.5),
    }
    table = {}
    for reading, rules in readings(Y).items():
        table[reading] = {"dropped": len(set(rules.consequents))}
        for name, (scores, threshold) in baselines.items():
            predicted = predict(rules, scores, threshold)
            table[reading][name] = " ".join(
                f"{f1(Y_test, predicted, average, 'mulan'):.3f}" for average in AVERAGES
            )
    print("Micro, example and macro F1")
    print(pd.DataFrame(table).T.to_string())


if __name__ == "__main__":
    main(command_line(__doc__).parse_args().small)
