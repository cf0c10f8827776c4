"""The leaderboards that come with mlcbench. Each is the output folder of the experiment of its name."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mlcbench import paths
from mlcbench.errors import InputError

# Overrides of these keys keep a run from being paired with a leaderboard, or send it elsewhere.
_SET_BY_EXPERIMENT = ("experiment", "output", "seed", "cv", "training", "max_rows", "zero_division")


def other_folder(name: str | Path, flag: str = "--against") -> Path:
    """The folder that this flag means: a path, or the name of a leaderboard."""
    if name not in paths.LEADERBOARDS:
        if not Path(name).is_dir():
            raise InputError(
                f"{flag} {name}: there is no such folder. Give a run's output, `standard` or `large`."
            )
        return Path(name)
    folder = paths.LEADERBOARDS_DIR / name
    if not (folder / "metrics").is_dir():
        raise InputError(
            f"This copy of mlcbench has no {name} results in {folder}. Compute them with "
            f"`mlcbench run experiment={name} output=DIR`, and give {flag} DIR."
        )
    return folder


def leaderboard_at(folder: Path) -> str | None:
    """The name of the leaderboard, if this folder is one."""
    return next((name for name in paths.LEADERBOARDS if folder == paths.LEADERBOARDS_DIR / name), None)


def leaderboard_title(name: str) -> str:
    return f"{name}, as it comes with mlcbench"  # a user may have a folder of that name too


def how_to_rerun(leaderboard: str, source: Path, runs: Iterable[Mapping[str, Any]]) -> str:
    """What to do so that the methods of these runs can be ranked against a leaderboard."""
    commands = []
    for run in runs:
        if run.get("command", [])[:2] == ["mlcbench", "run"]:
            kept = [word for word in run["command"] if _group_of(word) not in _SET_BY_EXPERIMENT]
            commands.append(shlex.join([*kept, f"experiment={leaderboard}", f"output={source}"]))
    advice = (
        f"Run your methods with this release and experiment={leaderboard}, and change none of seed, cv, "
        "training, max_rows and zero_division."
    )
    if commands:
        advice += " For this folder, that is:" + "".join(f"\n  {line}" for line in dict.fromkeys(commands))
    return advice


def _group_of(word: str) -> str | None:
    """`cv` for `cv.folds=3`, and None for what is no override."""
    key, equals, _ = word.partition("=")
    return key.lstrip("+~").partition(".")[0] if equals else None
