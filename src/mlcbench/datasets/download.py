"""Find a catalogue entry's files on disk, and download the missing ones."""

import hashlib
import math
import os
import ssl
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from mlcbench.errors import InputError
from mlcbench.files import is_writable
from mlcbench.paths import BUNDLED_DATA_DIR, cache_dir

_TIMEOUT = (5, 30)  # seconds to connect, and of silence during a download
_PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_LONGEST_PAUSE = 900  # that a server may ask for
_PASSING = {408, 425, 429, 500, 502, 503, 504}
_REMEMBERED = 15  # seconds for which a host counts as out of reach, so that an experiment finds that out once
_unreachable: dict[str, tuple[float, str]] = {}  # when and why
_reached: set[str] = set()


class DatasetUnavailable(InputError):
    """A dataset's files are not on this machine and cannot be downloaded."""


def data_folders() -> list[Path]:
    """Where files are looked for: `MLCBENCH_DATA` if it is set, then the user's cache."""
    chosen = os.environ.get("MLCBENCH_DATA")
    return [*([Path(chosen).expanduser()] if chosen else []), cache_dir() / "datasets"]


def find(file: dict[str, Any]) -> Path | None:
    folders = [BUNDLED_DATA_DIR] if file.get("bundled") else data_folders()
    return next((folder / file["path"] for folder in folders if (folder / file["path"]).is_file()), None)


def can_download(entry: dict[str, Any]) -> bool:
    """Whether each of the entry's files that is not on disk has a URL."""
    return all("url" in file or find(file) for file in entry.get("files", []))


def sha256_of(path: Path) -> str:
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
            if "sha256" not in file:
                raise InputError(f"{entry['name']} gives {file['path']} a url but no sha256. Add it.")
            if os.environ.get("MLCBENCH_OFFLINE", "0") not in ("", "0"):
                raise _unavailable(entry, "MLCBENCH_OFFLINE is set")
            path = _download(entry, file)
        elif "sha256" in file and sha256_of(path) != file["sha256"]:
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


def _download(entry: dict[str, Any], file: dict[str, Any]) -> Path:
    folder = next(filter(is_writable, data_folders()), data_folders()[-1])
    target = folder / file["path"]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Only a complete and checked file leaves the scratch folder, in one rename.
        with tempfile.TemporaryDirectory(dir=folder, prefix=".download-") as scratch:
            part = Path(scratch, target.name)
            _persist(file, part)
            target.parent.mkdir(parents=True, exist_ok=True)
            part.replace(target)
    except (_Failure, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise _unavailable(entry, f"the download of {target.name} failed: {cause}") from error
    return target


class _Failure(Exception):
    """One try's failure. `wait` is the pause that the server asks for; None if no pause would help."""

    def __init__(self, cause: str, wait: float | None = 0, connected: bool = True) -> None:
        super().__init__(cause)
        self.wait, self.connected = wait, connected


def _persist(file: dict[str, Any], part: Path) -> None:
    """Try until the file is whole, with ever longer pauses. Only a host that has answered is waited for."""
    host, console = urlsplit(file["url"]).netloc, Console(stderr=True, markup=False, highlight=False)
    since, cause = _unreachable.get(host, (-math.inf, ""))
    if time.monotonic() - since < _REMEMBERED:
        raise _Failure(cause)
    for n_tries in count(1):
        try:
            _try(file, part, console)
            _reached.add(host)
            return
        except _Failure as failure:
            if failure.connected:
                _reached.add(host)
            pauses = _PAUSES if host in _reached else _PAUSES[:1]
            if failure.wait is None or n_tries > len(pauses):
                if not failure.connected:
                    _unreachable[host] = time.monotonic(), str(failure)
                raise
            pause = max(pauses[n_tries - 1], failure.wait)
            console.print(f"{file['path']}: {failure}. Trying again in {pause:.0f} s.", soft_wrap=True)
            time.sleep(pause)


def _try(file: dict[str, Any], part: Path, console: Console) -> None:
    import requests  # slow to import, and most runs download nothing

    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    bar = Progress(*columns, TimeRemainingColumn(), console=console, transient=True)
    try:
        with requests.get(file["url"], stream=True, timeout=_TIMEOUT) as response:
            if not response.ok:
                raise _refusal(response.status_code, response.headers.get("Retry-After", "0"))
            size = response.headers.get("Content-Length", "")
            with bar, part.open("wb") as output:
                line = bar.add_task(file["path"], total=int(size) if size.isdecimal() else None)
                for chunk in response.iter_content(1 << 16):
                    bar.advance(line, output.write(chunk))
    except requests.RequestException as error:
        raise _diagnosis(error) from error
    if sha256_of(part) != file["sha256"]:
        # Without a stated size, a cut connection looks like the end of the file.
        raise _Failure("it has the wrong checksum", None if size else 0)


def _diagnosis(error: Exception) -> _Failure:
    """The cause of an error of requests."""
    from requests.exceptions import ProxyError
    from urllib3.exceptions import MaxRetryError

    first: BaseException = error
    while first.__context__ and not isinstance(first, ssl.SSLCertVerificationError):
        first = first.__context__
    if isinstance(first, ssl.SSLCertVerificationError):
        advice = (
            "if your network signs with its own authority, set REQUESTS_CA_BUNDLE to that certificate's file"
        )
        return _Failure(f"the server's certificate is not trusted: {first.verify_message}; {advice}", None)
    if isinstance(error, ValueError) and "SOCKS" in str(error):
        return _Failure("a SOCKS proxy is set, which needs: pip install PySocks", None)
    if isinstance(error, ValueError):
        return _Failure(f"its URL or the proxy's is not valid ({type(error).__name__})", None)
    if error.args and isinstance(error.args[0], MaxRetryError):
        way = " through the proxy" if isinstance(error, ProxyError) else ""
        return _Failure(f"no connection{way}: {getattr(first, 'strerror', None) or first}", connected=False)
    return _Failure("the connection was cut or fell silent")


def _refusal(status: int, retry_after: str) -> _Failure:
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    wait = 0.0
    with suppress(InvalidHeader):
        wait = Retry().parse_retry_after(retry_after)
    if wait > _LONGEST_PAUSE:
        return _Failure(f"HTTP {status}, and the server asks for a pause of {wait / 60:.0f} minutes", None)
    # Some hosts answer 403 at their rate limit, and then say how long it lasts.
    return _Failure(f"HTTP {status}", wait if status in _PASSING or wait else None)
