"""What a run shows: messages, progress and tables. Users' text is never read as markup."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

import pandas as pd
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

from mlcbench.results.schema import Row

_SHOWN = ("hamming_loss", "zero_one_loss", "macro_f1_loss", "micro_f1_loss")
_MAX_TABLE_ROWS = 200
_SECONDS_BETWEEN_LINES = 30


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


class Display:
    """Standard output, with a progress bar on a terminal and plain lines in a log."""

    def __init__(self, bar: bool = True) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False)
        if not self.console.is_terminal:
            self.console.width = 1000  # a log has no edge to fold tables at
        self.bar = bar and self.console.is_interactive

    def say(self, text: str) -> None:
        self.console.print(text, soft_wrap=True)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]], names: int) -> None:
        """Print a table whose first `names` columns are text, and the others numbers."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        for position, title in enumerate(header):
            is_name = position < names
            table.add_column(
                Text(title), justify="left" if is_name else "right", overflow="fold", no_wrap=not is_name
            )
        for row in rows:
            table.add_row(*(Text(str(value)) for value in row))
        self.console.print(table)

    @contextmanager
    def progress(self, costs: Sequence[int]) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with the cost of each task that ends."""
        start = last_line = time.monotonic()
        done: list[tuple[int, float]] = []
        total = sum(costs)
        columns = BarColumn(), TextColumn("{task.description}")
        bar = Progress(*columns, console=self.console, transient=True, refresh_per_second=2)
        line = bar.add_task(f"0/{len(costs):,} tasks", total=total)

        def advance(cost: int) -> None:
            nonlocal last_line
            now = time.monotonic()
            done.append((cost, now))
            work, (first_cost, first_end) = sum(cost for cost, _ in done), done[0]
            text = (
                f"{len(done):,}/{len(costs):,} tasks, {work / total:.0%} of the work in {_clock(now - start)}"
            )
            # The pace counts from the first task's end, which also had to start a worker and compile.
            if now - first_end > 2:
                text += f", about {_clock((now - first_end) * (total - work) / (work - first_cost))} left"
            bar.update(line, advance=cost, description=text)
            if not self.bar and now - last_line >= _SECONDS_BETWEEN_LINES:
                self.say(text)
                last_line = now

        if self.bar:
            with bar:
                yield advance
        else:
            yield advance

    def results(self, rows: Sequence[Row]) -> None:
        """Print mean ± sd over folds and seeds, for each dataset and method."""
        groups = pd.DataFrame(rows).groupby(["dataset", "method"], sort=False)[list(_SHOWN)]
        if groups.ngroups > _MAX_TABLE_ROWS:
            self.say(f"{groups.ngroups:,} pairs of dataset and method are too many to print; see the report.")
            return
        means, spreads, counts = groups.mean(), groups.std().to_numpy(), groups.size()
        lines = defaultdict(list)
        for (dataset, method), n, mean, sd in zip(
            means.index, counts, means.to_numpy(), spreads, strict=True
        ):
            texts = [f"{m:.3f}±{s:.3f}" if n > 1 else f"{m:.3f}" for m, s in zip(mean, sd, strict=True)]
            lines[dataset].append([method, n, *texts])
        self.say("\nLosses (lower is better), mean ± sd over folds:")
        for dataset, table in lines.items():
            self.say("")
            self.table([dataset, "folds", "Hamming", "zero-one", "macro F1", "micro F1"], table, 1)
