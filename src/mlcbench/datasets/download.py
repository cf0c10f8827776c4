"""Find a catalogue entry's files on disk, and download the missing ones."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from mlcbench.errors import InputError
from mlcbench.paths import BUNDLED_DATA_DIR, cache_dir

_TIMEOUT = (4, 8)  # seconds to connect, and of silence during a download


class DatasetUnavailable(InputError):
    """A dataset's files are not on this machine and cannot be downloaded."""


def data_folders() -> list[Path]:
    """Where files are looked for: `MLCBENCH_DATA` if it is set, then the user's cache."""
    chosen = os.environ.get("MLCBENCH_DATA")
    return [*([Path(chosen).expanduser()] if chosen else []), cache_dir() / "datasets"]


def find(file: dict[str, Any]) -> Path | None:
    folders = [BUNDLED_DATA_DIR] if file.get("bundled") else data_folders()
    return next((folder / file["path"] for folder in folders if (folder / file["path"]).is_file()), None)


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def fetch(entry: dict[str, Any]) -> list[Path]:
    """The entry's files, each checked against its SHA-256. Only missing ones are downloaded."""
    paths = []
    for file in entry.get("files", []):
        path = find(file)
        if path is None:
            if "url" not in file:
                raise _unavailable(entry, f"it has no download; see {entry.get('homepage', 'its authors')}")
            if os.environ.get("MLCBENCH_OFFLINE", "0") not in ("", "0"):
                raise _unavailable(entry, "MLCBENCH_OFFLINE is set")
            path = _download(entry, file)
        elif "sha256" in file and file_hash(path) != file["sha256"]:
            raise InputError(
                f"{path} is not the file that {entry['name']} is defined by: its SHA-256 should be "
                f"{file['sha256']}. Delete it to have it downloaded again, or load it with dataset=file."
            )
        paths.append(path)
    return paths


def _unavailable(entry: dict[str, Any], reason: str) -> DatasetUnavailable:
    missing = [file for file in entry["files"] if find(file) is None]
    steps = [
        f"{file.get('url', Path(file['path']).name)} at {data_folders()[0] / file['path']}"
        for file in missing
    ]
    more = f", and likewise the {len(steps) - 3} other files in its config" if len(steps) > 3 else ""
    return DatasetUnavailable(
        f"{entry['name']} is not available ({reason}). Put {' and '.join(steps[:3])}{more}"
    )


def _is_writable(folder: Path) -> bool:
    return os.access(next(path for path in (folder, *folder.absolute().parents) if path.exists()), os.W_OK)


def _download(entry: dict[str, Any], file: dict[str, Any]) -> Path:
    import pooch  # slow to import, and most runs download nothing

    folder = next(filter(_is_writable, data_folders()), data_folders()[-1])
    target = folder / file["path"]
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Only a complete and checked file leaves the scratch folder, in one rename.
        with (
            tempfile.TemporaryDirectory(dir=folder, prefix=".download-") as scratch,
            Progress(
                *columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True
            ) as progress,
        ):
            part = Path(scratch, target.name)
            download = pooch.HTTPDownloader(progressbar=_Bar(progress, file["path"]), timeout=_TIMEOUT)
            download(file["url"], os.fspath(part), None)
            if file_hash(part) != file["sha256"]:
                raise _unavailable(entry, f"the download of {target.name} has the wrong checksum")
            target.parent.mkdir(exist_ok=True)
            part.replace(target)
    except OSError as error:  # which the errors of requests are too
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
        raise _unavailable(entry, f"the download of {target.name} failed: {cause}") from error
    return target


class _Bar:
    """A rich task with the interface that pooch expects of a progress bar."""

    def __init__(self, progress: Progress, description: str) -> None:
        self.total = 0
        self._progress, self._task = progress, progress.add_task(description, total=None)

    def update(self, n_bytes: int) -> None:
        self._progress.update(self._task, advance=n_bytes, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop_task(self._task)
