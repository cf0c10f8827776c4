"""Write a report's sections as index.html, with its tables and figures as files beside it."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import jinja2

from mlcbench import __version__
from mlcbench.analysis.page.document import Plot, ReportTable, Section
from mlcbench.analysis.page.export import file_keys, latex_document, to_csv, to_latex
from mlcbench.analysis.plots.style import render
from mlcbench.errors import InputError

# Lists what a report wrote, so that the next one removes that and nothing of the user's.
MANIFEST = ".mlcbench-report"
PIXELS_PER_POINT = 1.45

Exhibit = TypeVar("Exhibit", ReportTable, Plot)


def check_destination(folder: Path) -> None:
    """Refuse a folder where the report would overwrite files that are not an earlier report's."""
    taken = [name for name in ("index.html", "tables", "figures") if (folder / name).exists()]
    if taken and not (folder / MANIFEST).exists():
        raise InputError(
            f"{folder / taken[0]} is not from an earlier report. Choose another folder with --output."
        )


def write_page(folder: Path, title: str, summary: str, sections: Sequence[Section]) -> Path:
    """Write all files, in place of those of an earlier report. Returns the path of index.html."""
    exhibits = Section("", sections).exhibits
    tables = _keyed([exhibit for exhibit in exhibits if isinstance(exhibit, ReportTable)])
    plots = _keyed([exhibit for exhibit in exhibits if isinstance(exhibit, Plot)])
    files = {"tables/all.tex": latex_document(tables.values()).encode()}
    for table, key in tables.items():
        files[f"tables/{key}.csv"] = to_csv(table.data)
        files[f"tables/{key}.tex"] = to_latex(table, key).encode()
    images = {}
    for plot, key in plots.items():
        drawn = render(plot.draw)
        files |= {f"figures/{key}.{extension}": content for extension, content in drawn.items()}
        images[plot] = _image(drawn["svg"])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mlcbench.analysis"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    filled = [section for section in sections if section.parts]
    html = environment.get_template("report.html").render(
        title=title,
        summary=summary,
        sections=dict(zip(file_keys(section.title for section in filled), filled, strict=True)),
        keys={**tables, **plots},
        images=images,
        version=__version__,
    )
    try:
        _replace_files(folder, files | {"index.html": html.encode()})
    except OSError as error:
        raise InputError(
            f"Cannot write the report ({error}). Choose another folder with --output."
        ) from error
    return folder / "index.html"


def _keyed(exhibits: Sequence[Exhibit]) -> dict[Exhibit, str]:
    return dict(zip(exhibits, file_keys(exhibit.name for exhibit in exhibits), strict=True))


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
    manifest = folder / MANIFEST
    earlier = set(manifest.read_text(encoding="utf-8").split()) if manifest.exists() else set()
    for path in folder.glob("*/*"):
        if path.relative_to(folder).as_posix() in earlier:
            path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(files) + "\n", encoding="utf-8")
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
