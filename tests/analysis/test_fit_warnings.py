import json

import pandas as pd

from mlcbench.analysis.fit_warnings import fit_warnings, warning_sentences


def test_a_flood_of_warnings_is_told_in_a_few_short_sentences():
    texts = [["slow, see /home/me/secret/model.py", f"step {i}\n" + "word " * 500] for i in range(100)]
    rows = pd.DataFrame({"method": "m", "dataset": range(100), "warnings": map(json.dumps, texts)})
    found = fit_warnings(rows.astype({"dataset": str}), {"m": "Mine"})
    first, *others, last = warning_sentences(found)
    assert (
        first
        == "In 100 fold results of Mine on 0, 1, 10 and 97 more, a fit warned: “slow, see .../model.py”."
    )
    assert len(others) == 2 and max(map(len, others)) < 300
    assert last == "The stored results also hold 98 other warnings." and len(found) == 101
