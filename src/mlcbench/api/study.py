"""`mlcbench.Study`."""

import html
import logging
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mlcbench.analysis.options import ReportOptions
from mlcbench.analysis.results import read_table
from mlcbench.analysis.status import Status, read_status
from mlcbench.errors import InputError
from mlcbench.results.edits import edit_notes
from mlcbench.results.store import open_output

if TYPE_CHECKING:
    from mlcbench.analysis.gain import Gain
    from mlcbench.analysis.report import Report

_LOGGER = logging.getLogger("mlcbench")


class Study:
    """The results in an output folder. A notebook shows it as its leaderboard.

    Every call reads the folder anew, so a study also follows a run that is going.

    Parameters
    ----------
    path : path
        The `output` of a run.

    Attributes
    ----------
    path : Path
        Absolute.
    metrics : DataFrame
        A row per dataset, method, seed and fold, with a column per criterion. Reading it warns of
        results whose code or files have changed.

    Raises
    ------
    InputError
        A ValueError, if the folder is not the output of a run. The methods raise it for options that
        cannot be used.

    Examples
    --------
    >>> Study("results/mine").leaderboard(against="standard")  # doctest: +SKIP
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        open_output(self.path, _LOGGER.info)

    @property
    def metrics(self) -> pd.DataFrame:
        table = read_table(self.path, "metrics")
        for note in edit_notes(self.path, table.filter(["method", "parts", "run_id"]).to_dict("records")):
            warnings.warn(note, stacklevel=2)
        return table

    def leaderboard(self, against: str | Path | None = None, **options: Any) -> pd.DataFrame:
        """The ranking that the report opens with. It writes nothing.

        A method or a fold that the ranking has to leave out gives a warning. The verdict and the other
        notes are logged at the level INFO.

        Parameters
        ----------
        against : path, "standard" or "large", optional
            Another output folder, whose methods are ranked too where the data and folds are the same.
        **options
            Those of `mlcbench report`, such as ``headline="hamming_loss"``, ``as_scores=True``,
            ``baseline="Ours"`` or ``where={"dataset": ["yeast", "scene"]}``. See `ReportOptions`.

        Returns
        -------
        DataFrame
            A row per method, best first, with the columns of the report's `tables/leaderboard.csv`:
            `method` as in `metrics`, `place`, `title`, `mean`, `average_rank`, `wins` and more. Where each
            `dataset`, `zero_division` or `condition` has a ranking of its own, a first column says which.
        """
        report = self._report(against=against, **options)
        tables = []
        for board in report.analysis.boards:
            group = board.comparison.group
            tables.append(board.data.assign(**group)[[*group, *board.data]])
        if not tables:
            raise InputError(f"There is no ranking, as too few methods have {report.analysis.headline.key}.")
        _tell(report)
        return pd.concat(tables, ignore_index=True)

    def report(
        self, against: str | Path | None = None, *, output: str | Path | None = None, **options: Any
    ) -> Path:
        """Write the report, with its tables and figures, as `mlcbench report` does.

        Parameters
        ----------
        against : path, "standard" or "large", optional
            As for `leaderboard`.
        output : path, optional
            The report's folder; by default `report` within the study's.
        **options
            As for `leaderboard`.

        Returns
        -------
        Path
            Of `index.html`.
        """
        report = self._report(against=against, **options)
        index = report.write(output)
        _tell(report)
        return index

    def ensemble(
        self,
        with_: str | Path | None = None,
        *overrides: str,
        methods: Sequence[str] = (),
        name: str | None = None,
        headline: str = "micro_f1_loss",
        data: Any = None,
        config_dir: str | Path | None = None,
    ) -> "Gain":
        """Mix methods from their stored scores, and store the mix as a method, as `mlcbench ensemble` does.

        Parameters
        ----------
        with_ : path or "standard", optional
            Another output folder, whose methods are mixed in and are the baseline; "standard" is `auto`.
            Without it, the baseline is the one method that is best on each fold's training rows.
        *overrides : str
            How the ensemble decides and is scored, such as ``"threshold=matched"``.
        methods : list of str, optional
            Mix only these of the study's methods.
        name : str, optional
            By default "Ensemble", or "Ensemble with" and the other folder's name.
        headline : str, default="micro_f1_loss"
            The loss that the gain is given in.
        data : tuple (X, Y) or Dataset, optional
            What `benchmark` got as `data`, of which the folder has no copy.
        config_dir : path, optional
            A folder of your own choices, as for ``--config-dir``.

        Returns
        -------
        Gain
            With the `mean` gain and its interval, and the DataFrames `datasets` and `weights`.
        """
        from mlcbench.api.ensemble import ensemble  # late, as it imports scikit-learn
        from mlcbench.runner.logged_display import LoggedDisplay

        display = LoggedDisplay()
        with display.warning_at_the_end():
            return ensemble(
                self.path,
                overrides,
                ["mlcbench.Study.ensemble", *overrides],
                display,
                other=with_,
                methods=[methods] if isinstance(methods, str) else methods,
                name=name,
                headline=headline,
                data=data,
                config_dir=None if config_dir is None else Path(config_dir),
            )

    def status(self) -> Status:
        """The done, failed and pending work, as `mlcbench status` prints it.

        Returns
        -------
        Status
            With `counts`, a DataFrame with a row per dataset, and `notes`, a list of sentences.
        """
        return read_status(open_output(self.path, _LOGGER.info))

    def _report(self, **options: Any) -> "Report":
        from mlcbench.analysis.report import Report  # late, so that a run does not wait for matplotlib

        return Report(self.path, ReportOptions(**options))

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _repr_html_(self) -> str:
        parts = [f"<p><code>{html.escape(repr(self))}</code></p>"]

        def say(text: str) -> None:
            parts.append(f"<p>{html.escape(text.strip())}</p>")

        def show_table(header: Any, rows: Any, n_names: int) -> None:
            table = pd.DataFrame(rows, columns=header)
            with pd.option_context("display.max_colwidth", None):
                parts.append(table.to_html(index=False, border=0))

        try:
            self._report().show(say, show_table)
        except InputError as error:  # looking at a study that has no results yet is no mistake
            say(str(error))
        # Jupyter would set the text between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


class PlannedStudy(Study):
    """What a dry run returns. Its folder need not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()


def _tell(report: "Report") -> None:
    report.show(lambda text: _LOGGER.info("%s", text.strip()), lambda *table: None)
    for text in report.omissions:
        warnings.warn(text, stacklevel=3)
