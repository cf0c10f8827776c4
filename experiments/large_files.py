"""Run the command on large files.

A file just past each limit must be refused within 3 s of CPU time, under a 2 GB cap on the address space.
50,000 short texts with 20 tags must run with logistic regression in 2 GB of resident memory; that run has no
cap, as Arrow reserves a gigabyte of addresses that it does not use. Exits with 1 otherwise. Names of cases,
as arguments, run only those.
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

from mlcbench.datasets.limits import LIMITS

CAP, SECONDS = 2 * 10**9, 3
ROWS, GIB = LIMITS["rows"] + 1, LIMITS["unpacked bytes"] + 1


def repeat(head, row, count, opener=open):
    def write(path):
        with opener(path, "wb") as file:
            file.write(head.encode())
            step = 10**6 // len(row) + 1
            for start in range(0, count, step):
                file.write(row.encode() * min(step, count - start))

    return write


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        repeat("", "0" * 1000, GIB // 1000 + 1, lambda *_: archive.open("t.csv", "w"))(path)


def csv(n_rows, n_columns, cell="1"):
    head = ",".join(f"c{j}" for j in range(n_columns)) + "\n"
    return repeat(head, ",".join([cell] * (n_columns - 2) + ["0", "1"]) + "\n", n_rows)


def arff(n_rows, n_columns):
    head = "@relation r\n" + "".join(f"@attribute c{j} real\n" for j in range(n_columns)) + "@data\n"
    return repeat(head, ",".join("1" * n_columns) + "\n", n_rows)


def zeros(*shape):
    return np.zeros(shape, np.int8)


def tags(n_rows, n_labels):
    return lambda path: path.write_text(
        "x,y\n" + "".join(f"1,t{row % n_labels};t0\n" for row in range(n_rows))
    )


BAGS = "@attribute b relational\n@attribute x real\n@end b\n@attribute p real\n@attribute q real\n@data\n"
LAST = "dataset.labels=-2"
CASES = {  # the file's name: how to write it, a part of the refusal, and overrides
    "bytes.csv": (repeat("", "0" * 1000, GIB // 1000 + 1), "unpacked bytes", LAST),
    "bytes.csv.gz": (repeat("", "0" * 1000, GIB // 1000 + 1, gzip.open), "unpacked bytes", LAST),
    "bytes.zip": (zipped, "unpacked bytes", LAST),
    "rows.csv": (csv(ROWS, 9, "0.123456"), "rows", LAST),
    "rows.arff": (arff(ROWS, 9), "rows", LAST),
    "rows.svm": (repeat("", "0,1 1:0.5 7:1\n", ROWS), "rows"),
    "rows.jsonl": (repeat("", '{"x": 1, "p": 0, "q": 1}\n', ROWS), "rows", LAST),
    "rows.parquet": (lambda path: pd.DataFrame(zeros(ROWS, 3)).to_parquet(path), "rows", LAST),
    "rows.npy": (lambda path: np.save(path, zeros(ROWS, 3)), "rows", LAST),
    "rows.mat": (lambda path: savemat(path, {"X": zeros(ROWS, 3), "Y": zeros(ROWS, 2)}), "rows"),
    "lines.csv": (repeat("x,p,q\n", "\n", LIMITS["lines"] + 1), "lines", LAST),
    "columns.csv": (csv(3, LIMITS["columns"] + 1), "columns", LAST),
    "columns.arff": (arff(3, LIMITS["columns"] + 1), "columns", LAST),
    "columns.svm": (repeat("", f"0,1 {LIMITS['columns'] + 1}:1\n", 3), "columns"),
    "cells.csv": (csv(LIMITS["cells"] // 100 + 1, 100, "0.123456"), "cells", LAST),
    "cells.jsonl": (
        repeat("", pd.Series(range(20)).to_json() + "\n", LIMITS["cells"] // 20 + 1),
        "cells",
        LAST,
    ),
    "values.arff": (arff(LIMITS["stored values"] // 1000 + 1, 1000), "stored values", LAST),
    "values.npy": (lambda path: np.save(path, zeros(LIMITS["stored values"] // 1000 + 1, 1000)), "stored"),
    "labels.csv": (csv(3, LIMITS["labels"] + 2), "labels", f"dataset.labels={LIMITS['labels'] + 1}"),
    "label_cells.csv": (tags(50_001, LIMITS["labels"]), "rows x labels", "dataset.labels=y"),
    "pairs.csv": (tags(400, 317), "pairs", "dataset.labels=y", "transformation=lpw"),
    "bags.arff": (repeat(BAGS, "'1',0,1\n", 10_001), "bags", LAST, "dataset.bags=medoids"),
}


def write_texts(path, n_rows=50_000, n_tags=20):
    """Words by Zipf's law, and for each of a row's tags, two of that tag's own forty."""
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(n_rows):
        chosen = rng.choice(n_tags, rng.integers(1, 4), replace=False)
        words = [f"w{k}" for k in rng.zipf(1.2, 20) % 200_000]
        words += [f"t{tag}x{k}" for tag in chosen for k in rng.integers(0, 40, 2)]
        rows.append((" ".join(words), ";".join(f"tag{tag}" for tag in chosen)))
    pd.DataFrame(rows, columns=["note", "tags"]).to_csv(path, index=False)


def run(path, *overrides, cap=CAP):
    """The exit code, the output, the CPU seconds and the peak memory in GB."""
    command = [sys.executable, "-m", "mlcbench", "run", "dataset=file", f"dataset.path={path}", *overrides]
    with subprocess.Popen(
        [*command, "backend=inline", f"output={path.parent / 'out'}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"MLCBENCH_CACHE": str(path.parent / "cache")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def check(name, path):
    if name == "texts.csv":
        write_texts(path)
        overrides = "dataset.labels=tags", "dataset.text=note", "base=logistic"
        code, output, seconds, memory = run(path, *overrides, cap=resource.RLIM_INFINITY)
        print(output, f"{name}: {seconds:.0f} s, {memory:.2f} GB")
        return code == 0 and memory < CAP / 1e9
    write, refusal, *overrides = CASES[name]
    write(path)
    code, output, seconds, _ = run(path, *overrides)
    message = output.strip().replace(str(path), "")
    print(f"{name:<16}{path.stat().st_size / 1e6:6.0f} MB {seconds:5.1f} s  {message[-110:]}", flush=True)
    return code == 2 and refusal in message and seconds <= SECONDS


def main():
    failed = []
    for name in sys.argv[1:] or [*CASES, "texts.csv"]:
        with tempfile.TemporaryDirectory() as folder:
            if not check(name, Path(folder) / name):
                failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
