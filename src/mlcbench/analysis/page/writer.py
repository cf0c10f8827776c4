"""Write a report's sections as index.html, with its tables and figures as files beside it."""

import base64
import gzip
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import jinja2

from mlcbench import __version__
from mlcbench.analysis.page import swap
from mlcbench.analysis.page.document import Exhibit, Listing, Plot, ReportTable, Section, is_block
from mlcbench.analysis.page.export import file_keys, to_csv
from mlcbench.analysis.page.latex import latex_document, to_latex
from mlcbench.analysis.plots.style import render
from mlcbench.errors import InputError
from mlcbench.files import locked

# Lists what a report wrote, so that the next one removes that and nothing of the user's.
MANIFEST = ".mlcbench-report"
PIXELS_PER_POINT = 1.45


def check_destination(folder: Path) -> None:
    """Refuse a folder where the report would overwrite files that are not an earlier report's."""
    taken = [name for name in ("index.html", "tables", "figures") if (folder / name).exists()]
    if taken and not (folder / MANIFEST).exists():
        raise _foreign(folder / taken[0])


def _foreign(path: Path) -> InputError:
    return InputError(f"{path} is not from an earlier report. Choose another folder with --output.")


def write_page(folder: Path, title: str, summary: str, sections: Sequence[Section]) -> Path:
    """Write all files, in place of those of an earlier report. Returns the path of index.html."""
    exhibits = Section("", sections).exhibits
    tables = [exhibit for exhibit in exhibits if isinstance(exhibit, ReportTable)]
    plots = [exhibit for exhibit in exhibits if isinstance(exhibit, Plot)]
    keys: dict[Exhibit, str] = {}
    for kind in (tables, plots):
        keys.update(zip(kind, file_keys(exhibit.name for exhibit in kind), strict=True))
    files = {f"text/{part.name}": part.content.encode() for part in exhibits if isinstance(part, Listing)}
    whole = {"tables/all.tex": latex_document(keys[table] for table in tables).encode()}
    for table in tables:
        name = f"tables/{keys[table]}"
        files[f"{name}.csv"] = to_csv(table.data if table.shown is None else table.shown)
        files[f"{name}.tex"] = to_latex(table, keys[table]).encode()
        if table.shown is not None:
            whole[f"{name}.csv"] = to_csv(table.data)
    images = {}
    for plot in plots:
        drawn = render(plot.draw)
        files |= {f"figures/{keys[plot]}.{extension}": content for extension, content in drawn.items()}
        images[plot] = _image(drawn["svg"])
    filled = [section for section in sections if section.parts]
    html = _template().render(
        title=title,
        summary=summary,
        sections=dict(zip(file_keys(section.title for section in filled), filled, strict=True)),
        keys=keys,
        images=images,
        # The page carries its exports, so that they work when it is sent alone. It has the SVGs as images.
        packed={name: _packed(content) for name, content in files.items() if not name.endswith(".svg")},
        version=__version__,
    )
    try:
        _replace_files(folder, files | whole | {"index.html": html.encode()})
    except OSError as error:
        raise InputError(
            f"Cannot write the report ({error}). Choose another folder with --output."
        ) from error
    return folder / "index.html"


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mlcbench.analysis"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.tests["block"] = is_block
    return environment.get_template("report.html")


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _image(svg: bytes) -> dict[str, str | int]:
    """An SVG for an <img> element, which keeps its ids and styles apart from the page's."""
    width, height = (
        round(float(points) * PIXELS_PER_POINT) for points in re.findall(rb'"([\d.]+)pt"', svg)[:2]
    )
    return {
        "source": "data:image/svg+xml;base64," + base64.b64encode(svg).decode(),
        "width": width,
        "height": height,
    }


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write every file aside first, so that a kill or a full disk leaves the earlier report as it is."""
    manifest, staged = folder / MANIFEST, folder / f"{MANIFEST}.partial"
    with locked(folder / f"{MANIFEST}.lock"):
        earlier = set(manifest.read_text(encoding="utf-8").split()) if manifest.exists() else set()
        if taken := [name for name in files if name not in earlier and (folder / name).exists()]:
            raise _foreign(folder / taken[0])
        present = {path.relative_to(folder).as_posix() for path in folder.glob("*/*")}
        shutil.rmtree(staged, ignore_errors=True)  # what a killed report left
        try:
            for name, content in ({MANIFEST: "\n".join([*files, ""]).encode()} | files).items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(content)
        except BaseException:
            shutil.rmtree(staged, ignore_errors=True)
            raise
        outdated = (earlier & present) - files.keys()
        # No call moves many files at once. A process in a session of its own finishes even if we are killed.
        command = [sys.executable, "-I", "-S", swap.__file__, str(staged), str(folder), *outdated]
        mover = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        _, complaint = mover.communicate()
        if mover.returncode:
            raise OSError(complaint.strip().rpartition("\n")[2])
