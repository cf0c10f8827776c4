"""Measure the mining and applying of rules on the 4,034 labels of eisen_funcat_go.

Usage: python experiments/bench_rule_mining.py
"""

from time import process_time

import numpy as np
import pandas as pd

from mlcbench import load_dataset
from mlcbench.rules import IRAR, LCS, LRwAR


def main():
    data = load_dataset("eisen_funcat_go")
    Y = np.delete(data.Y, data.test_rows, axis=0)
    scores = np.random.default_rng(0).random((len(data.test_rows), Y.shape[1]))
    scopes = {
        "all labels": (None, None),
        "funcat to go": (data.label_groups["funcat"], data.label_groups["go"]),
    }
    rows = []
    for scope, (source, target) in scopes.items():
        for method in (IRAR(), LCS(min_confidence=0.8), LRwAR(min_confidence=0.8)):
            start = process_time()
            rule_set = method.mine(Y, source, target)
            mined = process_time()
            rule_set.apply(scores, 0.5)
            rows.append((scope, type(method).__name__, len(rule_set), mined - start, process_time() - mined))
    print(f"{len(Y)} training rows, {len(scores)} test rows, {Y.shape[1]} labels; CPU seconds")
    print(
        pd.DataFrame(rows, columns=["scope", "method", "rules", "mine", "apply"])
        .round(2)
        .to_string(index=False)
    )


if __name__ == "__main__":
    main()
