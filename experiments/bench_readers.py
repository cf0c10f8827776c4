"""Time the ARFF reader against liac-arff, and measure the memory that a large sparse file takes.

yeast and bibtex are downloaded unless MLCBENCH_DATA has them. Exits with 1 if the reader is the slower
one, or if the sparse file takes 1 GB.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import arff
import numpy as np

from mlcbench.datasets import DatasetUnavailable, catalogue
from mlcbench.datasets.download import fetch
from mlcbench.datasets.readers.arff import read_arff
from mlcbench.datasets.text import read_text

SIZE, PER_ROW, N_LABELS = 50_000, 100, 20


def best_cpu_seconds(function, *arguments):
    times = []
    for _ in range(5):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def compare(name, layout, folder):
    path = folder / f"{name}.arff"
    path.write_text(read_text(fetch(catalogue.entry(name))[0]), encoding="utf-8")  # unpacked, for both
    ours = best_cpu_seconds(read_arff, path)
    theirs = best_cpu_seconds(lambda: arff.loads(path.read_text(encoding="utf-8"), True, layout))
    print(f"{name}: {ours:.3f} s, liac-arff {theirs:.3f} s (CPU, best of 5)")
    return ours <= theirs


def sparse_file_fits(folder):
    rng, path = np.random.default_rng(0), folder / "large.arff"
    with path.open("w") as file:
        file.write(f"@relation 'large: -C {N_LABELS}'\n")
        file.writelines(f"@attribute y{j} {{0,1}}\n" for j in range(N_LABELS))
        file.writelines(f"@attribute x{j} numeric\n" for j in range(SIZE))
        file.write("@data\n")
        for row in range(SIZE):
            columns = np.sort(rng.choice(SIZE, PER_ROW, replace=False)) + N_LABELS
            cells = map("{} {:.4f}".format, columns.tolist(), rng.uniform(0.1, 1, PER_ROW).tolist())
            file.write(f"{{{row % N_LABELS} 1,{','.join(cells)}}}\n")
    command = [sys.executable, "-c", "import sys, mlcbench; print(mlcbench.load_dataset(sys.argv[1]))", path]
    subprocess.run(command, check=True, env=os.environ | {"MLCBENCH_CACHE": str(folder)})
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{path.stat().st_size / 1e6:.0f} MB file, {PER_ROW} values a row: the whole process peaks at "
        f"{peak / 1e6:.0f} MB and takes {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    )
    return peak < 1e9


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        passed = [sparse_file_fits(folder)]
        try:
            # The bundled yeast is a CSV file. LOD is liac-arff's layout for sparse rows.
            passed += [compare("yeast_meka", arff.DENSE, folder), compare("bibtex", arff.LOD, folder)]
        except DatasetUnavailable as error:
            sys.exit(str(error))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
