"""Time and peak memory of one fold, each in a process of its own: `make bench-scale`.

With dataset names as arguments, it measures those with every method of the study instead.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor

from folds import run_fold, seconds
from sklearn.datasets import make_multilabel_classification
from threadpoolctl import threadpool_limits

from mlcbench import Dataset, load_dataset


def synthetic(n_rows, n_labels):
    X, Y = make_multilabel_classification(n_rows, 50, n_classes=n_labels, n_labels=3, random_state=0)
    return Dataset(
        f"{n_rows} rows, {n_labels} labels",
        X,
        Y.astype("int8"),
        [*map(str, range(50))],
        [*map(str, range(n_labels))],
    )


def measure(source, transformation, base, *corrections):
    data = load_dataset(source) if isinstance(source, str) else synthetic(*source)
    with threadpool_limits(1):
        run_fold(synthetic(100, 3), transformation, base)  # loads the compiled code
        elapsed = seconds(run_fold, data, transformation, base, corrections, runs=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    method = f"{transformation}, {base}, {' + '.join(corrections)}"
    return f"| {data.name} | {method} | {elapsed:.1f} s | {peak:.0f} MB |"


if __name__ == "__main__":
    cases = [((n_rows, 10), "br", "j48", "scm") for n_rows in (2_000, 20_000)]
    cases += [((2_000, n_labels), "lpw", "j48", "scm") for n_labels in (10, 100)]
    named = [
        (name, transformation, base, "none", "bmc", "scm")
        for name in sys.argv[1:]
        for transformation in ("br", "lpw")
        for base in ("j48", "svm", "nb", "knn")
    ]
    print("| data | method | CPU time | peak memory |\n|---|---|---|---|")
    for case in named or cases:
        with ProcessPoolExecutor(1) as process:
            print(process.submit(measure, *case).result(), flush=True)
