"""Hashes of settings, and seeds derived from names."""

import hashlib
import json
from typing import Any


def digest(*values: Any) -> str:
    """A 64-bit hash of JSON values that is the same on every machine."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def derive_seed(seed: int, *names: str | int) -> int:
    """The seed of one named use, whatever ran before it."""
    return int(digest(seed, *names), 16) % 2**31


def fold_seed(seed: int, fold: int) -> int:
    """The seed of every fit in one outer fold."""
    return derive_seed(seed, "fold", fold)
