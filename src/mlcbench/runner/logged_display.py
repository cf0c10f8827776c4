"""What a run shows when it is called from Python: log records, warnings and a progress bar."""

import html
import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console

from mlcbench.results.schema import Row
from mlcbench.runner.display import Display, Labelled

_LOGGER = logging.getLogger("mlcbench")
_MAX_TRACEBACKS = 3


class LoggedDisplay(Display):
    def __init__(self) -> None:
        super().__init__(console=Console(stderr=True))
        self.bar = self.bar or self.console.is_jupyter
        self.warnings: list[str] = []

    def say(self, text: str) -> None:
        _LOGGER.info("%s", text)

    def warn(self, text: str, first_in: Labelled | None = None) -> None:
        self.warnings.append(f"{text} (first in {first_in.label})" if first_in else text)

    @contextmanager
    def warning_at_the_end(self) -> Iterator[None]:
        """Give the warnings once the work is stored, as a filter may turn one into an exception."""
        try:
            yield
        finally:
            for text in self.warnings:
                warnings.warn(text, stacklevel=4)  # past contextlib and `benchmark`

    def account_of_failure(self) -> str:
        """The first tracebacks, and then every fault in a line, where the end of an exception shows it."""
        return "\n\n".join([*self.errors[:_MAX_TRACEBACKS], "\n".join(self.faults)]).strip()

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]], names: int) -> None:
        for row in (header, *rows):
            self.say("  ".join(map(str, row)))

    def results(self, rows: Sequence[Row], folder: Path, failed: set[str], against: str | None) -> None:
        """The caller gets a `Study`, which has them."""

    @contextmanager
    def _bar(self) -> Iterator[Callable[[float, str], None]]:
        if not self.console.is_jupyter:
            with super()._bar() as update:
                yield update
            return
        notebook = sys.modules["IPython.display"]  # rich's own bar would need ipywidgets
        handle = notebook.display(notebook.HTML(""), display_id=True)

        def show(share: float, text: str) -> None:
            handle.update(notebook.HTML(f'<progress value="{share}"></progress> {html.escape(text)}'))

        try:
            yield show
        finally:
            handle.update(notebook.HTML(""))
