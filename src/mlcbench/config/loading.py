"""What a config names outside mlcbench: its rows, and the user's modules. This needs no learner."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from mlcbench.config.specs import DataSpec
from mlcbench.datasets import Dataset, load_config, subsample
from mlcbench.hashing import derive_seed


def load_data(spec: DataSpec, say: Callable[[str], None] = lambda text: None) -> Dataset:
    """The dataset, cut to `max_rows`."""
    data = load_config(spec.dataset)
    if spec.max_rows is None or len(data.Y) <= spec.max_rows:
        return data
    say(f"max_rows keeps {spec.max_rows:,} of its {len(data.Y):,} rows.")
    # The same sample under every seed, so that repetitions are of one dataset.
    return replace(subsample(data, spec.max_rows, derive_seed(0, "max_rows")), match="capped")


@contextmanager
def working_directory_importable() -> Iterator[None]:
    """Let `_target_` name a module in the working directory. Local workers inherit the path."""
    folder = os.getcwd()
    sys.path.append(folder)  # last, so that a stray numpy.py cannot hide the real one
    try:
        yield
    finally:
        sys.path.remove(folder)
