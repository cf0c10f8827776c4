"""Measure the mining and applying of rules on the 4,034 labels of eisen_funcat_go."""

import numpy as np
import pandas as pd
from harness import command_line, timed

from mlcbench import load_dataset
from mlcbench.rules import IRAR, LCS, LRwAR


def main(small):
    if small:  # the halves of its labels stand for the ontologies
        data, groups = load_dataset("yeast", train_rows=1500), (range(7), range(7, 14))
    else:
        data = load_dataset("eisen_funcat_go")
        groups = data.label_groups["funcat"], data.label_groups["go"]
    Y = np.delete(data.Y, data.test_rows, axis=0)
    scores = np.random.default_rng(0).random((len(data.test_rows), Y.shape[1]))
    rows = []
    for scope, (source, target) in {"all labels": (None, None), "funcat to go": groups}.items():
        for method in (IRAR(), LCS(min_confidence=0.8), LRwAR(min_confidence=0.8)):
            mining, rule_set = timed(method.mine, Y, source, target, runs=1)
            applying, _ = timed(rule_set.apply, scores, 0.5, runs=1)
            rows.append((scope, type(method).__name__, len(rule_set), mining, applying))
    print(f"{len(Y)} training rows, {len(scores)} test rows, {Y.shape[1]} labels; CPU seconds")
    table = pd.DataFrame(rows, columns=["scope", "method", "rules", "mine", "apply"])
    print(table.round(2).to_string(index=False))


if __name__ == "__main__":
    main(command_line(__doc__).parse_args().small)
