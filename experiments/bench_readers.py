"""Time the ARFF reader against liac-arff, and measure the memory that a large sparse file takes.

yeast and bibtex are downloaded unless MLCBENCH_DATA has them. Exits with 1 if the reader is the slower
one, or if the sparse file takes 1 GB.
"""

import sys
import tempfile
from pathlib import Path

import arff
import numpy as np
from harness import command_line, python, timed, write_arff

from mlcbench.datasets import DatasetUnavailable, catalogue, load_dataset
from mlcbench.datasets.download import fetch
from mlcbench.datasets.readers.arff import read_arff
from mlcbench.datasets.text import read_text

PER_ROW, N_LABELS = 100, 20


def unpacked(name, folder):
    path = folder / f"{name}.arff"
    path.write_text(read_text(fetch(catalogue.entry(name))[0]), encoding="utf-8")
    return path


def compare(path, layout):
    ours = timed(read_arff, path, runs=5)
    theirs = timed(lambda: arff.loads(path.read_text(encoding="utf-8"), True, layout), runs=5)
    their_sum = sum(sum(row.values() if layout == arff.LOD else row) for row in theirs.value["data"])
    print(
        f"{path.stem}: {ours.seconds:.3f} s, liac-arff {theirs.seconds:.3f} s (CPU, best of 5); "
        f"the values sum to {ours.value.values.sum():.4f} and {their_sum:.4f}"
    )
    return ours.seconds <= theirs.seconds


def write_sparse(path, size):
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(f"@relation 'large: -C {N_LABELS}'\n")
        file.writelines(f"@attribute y{j} {{0,1}}\n" for j in range(N_LABELS))
        file.writelines(f"@attribute x{j} numeric\n" for j in range(size))
        file.write("@data\n")
        for row in range(size):
            columns = np.sort(rng.choice(size, PER_ROW, replace=False)) + N_LABELS
            cells = map("{} {:.4f}".format, columns.tolist(), rng.uniform(0.1, 1, PER_ROW).tolist())
            file.write(f"{{{row % N_LABELS} 1,{','.join(cells)}}}\n")
    return path


def fits_in_memory(path):
    loading = python(
        path.parent, "-c", "import sys, mlcbench; print(mlcbench.load_dataset(sys.argv[1]))", path
    )
    print(
        f"{loading.output}{path.stat().st_size / 1e6:.0f} MB file, {PER_ROW} values a row: the whole process "
        f"peaks at {loading.megabytes:.0f} MB and takes {loading.cpu:.1f} s of CPU"
    )
    return loading.megabytes < 1000


def main(folder, small):
    sparse = write_sparse(folder / "sparse.arff", 200 if small else 50_000)
    passed = [fits_in_memory(sparse)]
    if small:
        yeast = load_dataset("yeast", sample=100)
        dense = write_arff(folder / "dense.arff", yeast.X, yeast.Y[:, 0])
    else:
        dense, sparse = unpacked("yeast_meka", folder), unpacked("bibtex", folder)  # the bundled yeast is CSV
    passed += [compare(dense, arff.DENSE), compare(sparse, arff.LOD)]  # LOD is its layout for sparse rows
    if not (small or all(passed)):
        sys.exit(1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            main(Path(scratch), command_line(__doc__).parse_args().small)
        except DatasetUnavailable as error:
            sys.exit(str(error))
