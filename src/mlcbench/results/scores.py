"""`scores/`: one file for each fold of the methods that differ only in threshold, rules or criteria.

A file is named by a hash of all that its scores depend on, so it is never out of date, only unused.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mlcbench.files import atomic
from mlcbench.hashing import digest
from mlcbench.results.reader import DamagedFile, read_file
from mlcbench.scores import LabelScores, Option, OwnFault, ScoredTestRows, Scores, Selected
from mlcbench.time_folds import NEVER_TESTED

TEST = -1  # the inner fold of a test row
_SCHEMA = pa.schema(
    {
        "scores_key": pa.string(),
        "chosen": pa.string(),
        "beta": pa.float64(),
        "row": pa.int64(),
        "inner_fold": pa.int64(),
        "scores": pa.list_(pa.float64()),
        "decisions": pa.list_(pa.bool_()),
        "details": pa.string(),  # in the first row. The file's metadata would have no checksum
    }
)
_PLAIN_FIELDS = (
    *("has_options", "has_every_option", "candidates", "warnings"),
    *("inner_seconds", "inner_own_seconds", "fit_seconds", "correct_seconds"),
)


class StoredScores(NamedTuple):
    scores: Scores
    train: np.ndarray  # the rows of the dataset that have out-of-fold scores, if any do
    test: np.ndarray
    used: dict[str, str]  # the hashes of the user's modules that the fits loaded, which no key covers


def scores_path(root: Path, scores_key: str) -> Path:
    return root / "scores" / f"{scores_key}.parquet"


def content_hash(scores: Scores) -> str:
    """Of scores that are supplied, and so have one option and no settings to be known by."""
    (test,) = scores.test.values()
    arrays = [array for answer in (test.answer, *scores.out_of_fold.values()) for array in answer]
    hashes = [None if a is None else hashlib.sha256(a.tobytes()).hexdigest() for a in arrays]
    return digest(hashes, test[1:], scores.inner_seconds, scores.inner_fold.tolist())


def write_scores(root: Path, scores_key: str, stored: StoredScores) -> None:
    """Store a fold's scores, and keep the options that only the file has. The caller holds the lock."""
    scores, train, test, used = stored
    if (earlier := read_scores(root, scores_key)) and earlier.used == used:
        train = train if scores.out_of_fold else earlier.train
        scores = scores.joined(earlier.scores)
    folds = scores.inner_fold[scores.scored]
    blocks = [(option, train, folds, answer) for option, answer in scores.out_of_fold.items()]
    blocks += [
        (option, test, np.full(len(test), TEST), found.answer) for option, found in scores.test.items()
    ]
    details = {name: getattr(scores, name) for name in _PLAIN_FIELDS} | {
        "out_of_fold": list(scores.out_of_fold),
        "test": [[option, *found[1:]] for option, found in scores.test.items()],
        "own_fault": scores.own_fault,
        "selected": scores.selected,
        "skipped": list(scores.skipped.items()),
        "n_rows": len(train) + len(test),
        "unscored": np.flatnonzero(~scores.scored).tolist(),  # positions among the training rows
        "used": used,
    }
    options, rows, inner_folds, answers = zip(*blocks, strict=True)
    block_of_row = np.repeat(np.arange(len(blocks)), [len(part) for part in rows])
    chosen = [scores.chosen(option) for option in options]
    columns = [
        pa.repeat(scores_key, len(block_of_row)),
        pa.array(chosen, pa.string()).take(block_of_row),
        pa.array([option.beta for option in options], pa.float64()).take(block_of_row),
        np.concatenate(rows),
        np.concatenate(inner_folds),
        _as_lists(np.concatenate([answer.scores for answer in answers])),
        pa.chunked_array([_decisions(answer) for answer in answers]),
        pa.concat_arrays([pa.array([json.dumps(details)]), pa.nulls(len(block_of_row) - 1, pa.string())]),
    ]
    with atomic(scores_path(root, scores_key)) as file:
        pq.write_table(
            pa.table(columns, schema=_SCHEMA),
            file,
            compression="zstd",
            use_dictionary=False,  # most scores are distinct, and finding that out takes longer than the rest
            use_byte_stream_split=["scores.list.element"],  # like bytes of the numbers compress together
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,
        )


def read_scores(root: Path, scores_key: str) -> StoredScores | None:
    """None if the file is absent or damaged, which costs a fit and nothing else."""
    try:
        table = read_file(scores_path(root, scores_key))
        if table.schema.names != _SCHEMA.names or table["scores_key"][0].as_py() != scores_key:
            return None
        return _parse(table.cast(_SCHEMA, safe=True), json.loads(table["details"][0].as_py()))
    except (DamagedFile, FileNotFoundError, pa.ArrowException):
        return None


def _parse(table: pa.Table, details: dict[str, Any]) -> StoredScores:
    rows, folds = table["row"].to_numpy(), table["inner_fold"].to_numpy()
    test = np.unique(rows[folds == TEST])
    n_test, n_train, start = len(test), details["n_rows"] - len(test) if details["out_of_fold"] else 0, 0
    unscored = details.get("unscored", []) if n_train else []
    inner_fold = np.full(n_train + len(unscored), NEVER_TESTED)
    inner_fold[np.delete(np.arange(len(inner_fold)), unscored)] = folds[:n_train]
    scores = Scores(inner_fold, **{name: details[name] for name in _PLAIN_FIELDS})
    for option in details["out_of_fold"]:
        scores.out_of_fold[Option(*option)] = _answer(table.slice(start, n_train))
        start += n_train
    for option, *rest in details["test"]:
        scores.test[Option(*option)] = ScoredTestRows(_answer(table.slice(start, n_test)), *rest)
        start += n_test
    for key, (option, seconds, undefined) in details["selected"].items():
        scores.selected[key] = Selected(Option(*option), seconds, tuple(undefined))
    scores.own_fault = details["own_fault"] and OwnFault(*details["own_fault"])
    scores.skipped = dict(details["skipped"])
    return StoredScores(scores, rows[:n_train], test, details["used"])


def _as_lists(matrix: np.ndarray) -> pa.Array:
    offsets = np.arange(0, matrix.size + 1, matrix.shape[1], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, matrix.ravel())


def _decisions(answer: LabelScores) -> pa.Array:
    if answer.decisions is None:
        return pa.nulls(len(answer.scores), _SCHEMA.field("decisions").type)
    return _as_lists(np.asarray(answer.decisions, bool))


def _answer(rows: pa.Table) -> LabelScores:
    def matrix(name: str) -> np.ndarray:
        return np.array(pc.list_flatten(rows[name])).reshape(len(rows), -1)

    return LabelScores(matrix("scores"), None if rows["decisions"].null_count else matrix("decisions"))
