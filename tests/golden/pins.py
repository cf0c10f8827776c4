"""Pinned keys and numbers of every kind of method. `make golden` adds to them and renews them."""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from mlcbench.cli import main

HERE = Path(__file__).resolve().parent
PINS = HERE / "pins.json"


def compute(output):
    """By dataset and method: the key, the versions of its parts and libraries, and a few numbers."""
    with chdir(HERE):
        assert main(["run", "-cd", "conf", "experiment=golden", "backend=inline", f"output='{output}'"]) == 0
    scores = pd.read_parquet(output / "predictions").groupby("key")["score"]
    found = {}
    for row in pd.read_parquet(output / "metrics").query("fold == 0").itertuples():
        parts, own = json.loads(row.parts), scores.get_group(row.key).to_numpy()
        numbers = [own @ np.sin(np.arange(len(own))), row.hamming_loss, row.macro_f1_loss, row.example_fdr]
        found[f"{row.dataset} {row.method}"] = {
            "key": row.key,
            "raised": {k: v for k, v in parts.items() if k.startswith(("version/", "nominal")) and v != "1"},
            "libraries": {k: v for k, v in parts.items() if k.startswith("code/")},
            "numbers": [round(float(number), 9) for number in numbers],
        }
    return dict(sorted(found.items()))


def silent_changes(pinned, found):
    """The cases whose key or numbers changed while all their versions stayed."""
    changes = []
    for name in sorted(pinned.keys() & found.keys()):
        old, new = pinned[name], found[name]
        if (old["raised"], old["libraries"]) == (new["raised"], new["libraries"]):
            if not np.allclose(old["numbers"], new["numbers"], rtol=0, atol=1e-7):
                changes.append(f"{name}: its numbers changed; raise its part's version in versions.py")
            if old["key"] != new["key"]:
                changes.append(f"{name}: its key changed, so stored rows would be computed again")
    return changes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        cases = compute(Path(folder))
    if problems := silent_changes(json.loads(PINS.read_text()), cases):
        sys.exit("\n".join(problems))
    lines = (f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items())
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
