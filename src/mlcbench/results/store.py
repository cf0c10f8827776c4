"""The output folder: which results it holds, and how they get in and are superseded."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mlcbench.errors import InputError
from mlcbench.files import locked, locked_for_reading, read_json, write_json
from mlcbench.hashing import digest
from mlcbench.results.conflicts import agreeing
from mlcbench.results.decisions import Decisions, write_decisions
from mlcbench.results.folds import damaged_folds
from mlcbench.results.legacy import needs_its_method
from mlcbench.results.reader import DamagedFile, read_file
from mlcbench.results.schema import (
    EXTRA_TABLES,
    IDS,
    LIBRARY_PART,
    OPTIONS,
    PAPER_CRITERIA,
    PLAN_SCHEMA,
    SKIPPED,
    USED_PART,
    Identity,
    Row,
    filled,
    identity,
    member_keys,
    schema_with,
    with_nulls,
)
from mlcbench.results.scores import StoredScores, write_scores
from mlcbench.results.tables import MetricsFolder, TableFolder, write_parquet

_ONLY_SOMETIMES = {"rule_scores"}


class Store:
    """An output folder. Any number of processes may use one at once.

    Parameters
    ----------
    root : Path
    say : callable
        Is told about damaged files and long waits.
    """

    def __init__(self, root: Path, say: Callable[[str], None]) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file. Name a folder for the results.")
        self.root = root
        self.say = say
        self.metrics = MetricsFolder(root / "metrics")
        self.extras = {name: TableFolder(root / name) for name in EXTRA_TABLES}
        self.old_metrics = MetricsFolder(root / "superseded" / "metrics")
        self.old_extras = {name: TableFolder(root / "superseded" / name) for name in EXTRA_TABLES}
        self._planned: tuple[bytes, dict[str, str]] = b"", {}

    def _waiting(self) -> None:
        self.say(f"Waiting for another command that holds {self.root / '.lock'}.")

    @contextmanager
    def reading(self) -> Iterator[list[Path]]:
        """Hold the folder still, read what is there and yield the damaged files. It may be read-only."""
        with locked_for_reading(self.root / ".lock", self._waiting):
            yield self._refresh()

    def _refresh(self) -> list[Path]:
        return [path for table in (self.metrics, *self.extras.values()) for path in table.refresh()]

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Lock the folder, catch up with other processes, set damaged files aside and migrate old ones."""
        with locked(self.root / ".lock", self._waiting):
            self.metrics.folder.mkdir(exist_ok=True)
            for path in self._refresh():
                self._set_aside(path, "its folds count as not done")
            self.metrics.unify()
            yield

    def _set_aside(self, path: Path, consequence: str) -> None:
        aside = self.root / "superseded" / "damaged" / f"{path.parent.name}-{path.name}"
        aside.parent.mkdir(parents=True, exist_ok=True)
        path.replace(aside)
        self.say(f"{path} is damaged. It moves to {aside.parent}, and {consequence}.")

    def finished(self) -> dict[str, set[str]]:
        """For each stored key, the save_* options whose tables are there too."""
        have = {
            option: set.intersection(
                *(self.extras[n].stored_keys() for n in names if n not in _ONLY_SOMETIMES)
            )
            for option, names in OPTIONS.items()
        }
        return {
            key: {option for option in OPTIONS if key in have[option]} for key in self.metrics.stored_keys()
        }

    def adopt(self, planned: Sequence[Row], is_outdated: Callable[[Row], bool]) -> tuple[int, int]:
        """Make the folder agree with a plan. Returns the numbers of rows superseded and brought back."""
        for partial in self.root.glob("*/.*.partial"):  # left by a killed run
            partial.unlink()
        for path in damaged_folds(self.root):
            self._set_aside(path, "a run of its dataset writes it anew")
        seen: set[Identity] = set()

        def must_go(row: Row) -> bool:
            if is_outdated(row) or identity(row) in seen:  # twice there, if folders were merged by hand
                return True
            seen.add(identity(row))
            return False

        superseded = self.supersede(must_go)
        stored = self.metrics.stored_keys()
        # No run computes an ensemble again, so one that has gone is not left pending.
        earlier = [row for row in self.plan() if row["key"] in stored or not member_keys(row)]
        plan = {identity(row): row for row in earlier if not is_outdated(row)}
        plan |= {identity(row): row for row in planned}
        restored = self._holding_again(plan, {row["method"] for row in planned}, is_outdated)
        plan = {identity(row): row for row in restored} | plan
        write_parquet(self.root / "plan.parquet", pa.Table.from_pylist(list(plan.values()), PLAN_SCHEMA))
        return superseded, self._restore(restored)

    def plan(self) -> list[Row]:
        """Every row that a command has asked for and that still holds."""
        with suppress(DamagedFile, FileNotFoundError):  # each run writes its part anew
            return read_file(self.root / "plan.parquet").to_pylist()
        return []

    def _is_planned(self) -> Callable[[Row], bool]:
        """A test against the plan as it is now, which is parsed only when it has changed."""
        path = self.root / "plan.parquet"
        content = path.read_bytes() if path.exists() else b""
        if content != self._planned[0] or not self._planned[1]:
            self._planned = content, {row["key"]: row["parts"] for row in self.plan()}
        plan = self._planned[1]
        return lambda row: row["key"] in plan and _libraries(plan[row["key"]]) == _libraries(row["parts"])

    def add(
        self,
        results: Sequence[tuple[Row, dict[str, pd.DataFrame]]],
        is_outdated: Callable[[Row], bool] = lambda row: False,
        scores: Mapping[str, StoredScores] | None = None,
        decisions: Mapping[str, Decisions] | None = None,
    ) -> int:
        """Store one fold's rows. The other tables go first, so a row in `metrics/` means a finished fold.

        Rows that are outdated, or that a later command has taken out of the plan, go straight to
        `superseded/`. Returns the number of the others.
        """
        with self.changing():
            for scores_key, stored_scores in (scores or {}).items():
                write_scores(self.root, scores_key, stored_scores)
            for row, _ in results:
                if decisions and row["key"] in decisions:
                    write_decisions(self.root, row, decisions[row["key"]])
            is_planned = self._is_planned()
            late = {r["key"]: with_nulls(r) for r, _ in results if not is_planned(r) or is_outdated(r)}
            if late:
                schema = schema_with(set().union(*late.values()))
                self.old_metrics.add(pa.Table.from_pylist(list(late.values()), schema))
            results = [(row, tables) for row, tables in results if row["key"] not in late]
            new = {identity(row): with_nulls(row) for row, _ in results}

            def is_replaced(row: Row) -> bool:
                # The numbers count too: predictions must belong to the metrics beside them.
                other = new.get(identity(row))
                return other is not None and (
                    is_outdated(row) or any(row[name] != other[name] for name in ("key", *PAPER_CRITERIA))
                )

            self.supersede(is_replaced)
            for name, table in self.extras.items():
                stored = table.stored_keys()
                frames = [
                    tables[name].assign(**{column: row[column] for column in (*IDS, "key", "condition")})
                    for row, tables in results
                    if name in tables and len(tables[name]) and row["key"] not in stored
                ]
                if frames:
                    table.upgrade()
                    table.add(pa.Table.from_pandas(pd.concat(frames), preserve_index=False))
            old = {row["key"]: row for row in self.metrics}
            self.amend(filled(old[row["key"]], row) for row in new.values() if row["key"] in old)
            if rows := [row for row in new.values() if row["key"] not in old]:
                self.metrics.add(pa.Table.from_pylist(rows, self.metrics.unify(set().union(*rows))))
        return len(new)

    def amend(self, rows: Iterable[Row]) -> None:
        """Put these rows in place of the stored ones with their keys. The caller holds the lock."""
        new = {row["key"]: with_nulls(row) for row in rows}
        if not new:
            return
        schema = self.metrics.unify(set().union(*new.values()))
        for name, stored in list(self.metrics.files.items()):
            if any(row["key"] in new for row in stored):
                amended = [new.get(row["key"], row) for row in stored]
                self.metrics.rewrite(name, pa.Table.from_pylist(amended, schema))

    def name_datasets(self, datasets: Sequence[tuple[str, str, str]], keep: bool) -> list[str]:
        """The name in this folder of each dataset, given as (its own name, its source, its content's hash).

        An edited file keeps its name, and so does a moved one. Another file of the same name gets a number.
        The names are stored if `keep` is true.
        """
        path = self.root / "datasets.json"
        owners = read_json(path)
        current = {source for _, source, _ in datasets}
        contents = {row["dataset"]: row["data_hash"] for row in self.metrics}
        names = []
        for own, source, content in datasets:
            candidates = [own, *(f"{own} ({number})" for number in range(2, len(owners) + 2))]
            mine = [name for name, owner in owners.items() if owner == source]
            moved = [n for n in candidates if contents.get(n) == content and owners.get(n) not in current]
            name = (mine or moved or [name for name in candidates if name not in owners])[0]
            owners[name] = source
            names.append(name)
        if keep:
            write_json(path, owners)
        return names

    def skipped(self) -> dict[str, str]:
        """The reason for each dataset that an experiment had to leave out."""
        with suppress(DamagedFile, FileNotFoundError):
            return {row["dataset"]: row["reason"] for row in read_file(self.root / SKIPPED).to_pylist()}
        return {}

    def list_skipped(self, reasons: dict[str, str], loaded: Collection[str]) -> None:
        """Record the datasets that could not be loaded and have no results; forget those that now could."""
        path = self.root / SKIPPED
        reasons = self.skipped() | reasons
        names = sorted(reasons.keys() - set(loaded) - {row["dataset"] for row in self.metrics})
        if names:
            write_parquet(path, pa.table({"dataset": names, "reason": [reasons[name] for name in names]}))
        elif path.exists():
            path.unlink()
            path.parent.rmdir()

    def add_failure(self, record: Row) -> Path:
        """Keep a failed fold's config and traceback. A second failure of the same work replaces the first."""
        path = self.root / "failures" / f"{digest(record['keys'])}.json"
        with locked(self.root / ".lock", self._waiting):
            write_json(path, record)
        return path

    def failures(self) -> dict[Path, Row]:
        """The recorded failures, oldest first."""
        records = [(path, read_json(path)) for path in self.root.glob("failures/*.json")]
        return dict(sorted(((p, r) for p, r in records if r), key=lambda item: item[1]["time"]))

    def supersede(self, selects: Callable[[Row], bool]) -> int:
        """Move these rows and their ensembles to `superseded/`, and count them. The caller has the lock."""
        count = self.metrics.move(self.old_metrics, selects)
        left = self.metrics.stored_keys()
        count += self.metrics.move(self.old_metrics, lambda row: not member_keys(row) <= left)
        keys = self.metrics.stored_keys()
        for name, table in self.extras.items():
            table.move(self.old_extras[name], lambda row: row["key"] not in keys)
        return count

    def _holding_again(
        self, plan: dict[Identity, Row], named_methods: set[str], is_outdated: Callable[[Row], bool]
    ) -> list[Row]:
        """The superseded rows that hold again, as after an edit that was undone, whether named or not."""
        self.old_metrics.refresh()
        stored = self.metrics.stored_keys()
        old = [row for row in self.old_metrics if row["key"] not in stored and not is_outdated(row)]
        old = [row for row in old if row["method"] in named_methods or not needs_its_method(row)]
        old.sort(key=lambda row: row["run_id"] or "", reverse=True)  # of several forms, the latest counts
        keys = {row["key"] for row in plan.values()}
        named = list({row["key"]: row for row in reversed(old) if row["key"] in keys}.values())
        # Not an ensemble, as a member may since have got other scores under the same key.
        others = [row for row in old if row["key"] not in keys and not member_keys(row)]
        return [*named, *agreeing(others, [*self.metrics, *plan.values(), *named])] if others else named

    def _restore(self, rows: Sequence[Row]) -> int:
        holding = {row["key"]: row for row in rows}
        if not holding:
            return 0
        # One key has several forms if code or files outside it changed, or an earlier release's row was
        # computed again. Nothing then tells which of its tables belong to which row.
        forms = defaultdict(set)
        for row in self.old_metrics:
            parts = json.loads(row["parts"]).items()
            outside = frozenset(part for part in parts if part[0].startswith((USED_PART, LIBRARY_PART)))
            forms[row["key"]].add((outside, row["scores_key"] is None))
        doubtful = {key for key, found in forms.items() if len(found) > 1}
        for name, table in self.old_extras.items():
            table.refresh()
            table.move(self.extras[name], _each_once(holding.keys() - doubtful))
        count = self.old_metrics.move(self.metrics, lambda row: holding.get(row["key"]) is row)
        self._refresh()
        self.metrics.unify()
        for table in self.extras.values():
            table.upgrade()
        return count


def open_output(folder: Path, say: Callable[[str], None]) -> Store:
    """The store of a folder that must already hold a study."""
    if not (folder / "metrics").is_dir():
        raise InputError(f"{folder} has no metrics/ folder. Name the `output` of an earlier `mlcbench run`.")
    return Store(folder, say)


def _libraries(parts: str) -> dict[str, str]:
    return {name: value for name, value in json.loads(parts).items() if name.startswith(LIBRARY_PART)}


def _each_once(keys: set[str]) -> Callable[[Row], bool]:
    left = dict.fromkeys(keys, True)
    return lambda row: left.pop(row["key"], False)
