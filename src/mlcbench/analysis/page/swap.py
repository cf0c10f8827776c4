"""Move a finished report into its folder. `writer` runs this file as a script, with no other package."""

import shutil
import sys
from pathlib import Path


def swap(staged: Path, folder: Path, outdated: list[str]) -> None:
    """Remove the outdated files from `folder`, and move every file of `staged` to the same place in it."""
    for name in outdated:
        (folder / name).unlink()
    # Sorted, so that the manifest, whose name starts with a dot, is there before the files that it lists.
    for path in sorted(path for path in staged.rglob("*") if path.is_file()):
        target = folder / path.relative_to(staged)
        target.parent.mkdir(exist_ok=True)
        shutil.move(path, target)
    shutil.rmtree(staged)


if __name__ == "__main__":
    swap(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
