"""Where the packaged configs, data and results are, and the user's cache folder."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries conf/, data/ and results/ inside the package; a checkout has them at its top level.
_ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]

CONF_DIR = _ROOT / "conf"
BUNDLED_DATA_DIR = _ROOT / "data"
LEADERBOARDS_DIR = _ROOT / "results"
LEADERBOARDS = ("standard", "large")  # the experiments whose results come with mlcbench


def cache_dir() -> Path:
    """The folder for downloads, parsed datasets and cached fits; `MLCBENCH_CACHE` moves it."""
    return Path(os.environ.get("MLCBENCH_CACHE") or platformdirs.user_cache_dir("mlcbench"))


def is_installed(place: Path) -> bool:
    """Whether a package manager put the code there, so that its version stands for it."""
    return bool({"site-packages", "dist-packages"} & set(place.parts))
