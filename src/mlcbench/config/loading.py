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
    if spec.given is None:
        data = load_config(spec.dataset)
    else:
        from mlcbench.datasets.given import load_given  # late, as pandas is slow to import

        data = load_given(spec.given, {key: value for key, value in spec.dataset.items() if key != "given"})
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
        # Not `remove`, which would take the caller's own entry for that folder.
        del sys.path[max(position for position, entry in enumerate(sys.path) if entry == folder)]
