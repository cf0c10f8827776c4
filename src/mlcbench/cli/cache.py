"""`mlcbench cache`."""

import argparse

from mlcbench.runner.fit_cache import cached_files, fits_dir, trim


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")


def run(args: argparse.Namespace) -> int:
    files = cached_files()
    text = f"{len(files):,} files, {sum(size for _, size, _ in files) / 1e6:,.1f} MB, in {fits_dir()}"
    if args.action == "clear":
        trim(-1)
        text = f"Removed {text}"
    print(text)
    return 0
