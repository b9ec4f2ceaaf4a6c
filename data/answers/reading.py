"""Reading a file of answers, and checking that its records are still the dataset's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.answers.originals import Originals
from simlab.data.answers.replies import AUDIT, GIVEN, NO, OPEN, TEACH, UNSURE, YES, Replies, Reply
from simlab.data.collection import collection_of, require_distinct_ids
from simlab.data.contents import Contents
from simlab.data.judgement_file import JudgementFile
from simlab.data.links import joined_to
from simlab.data.options import ROW_NUMBERS
from simlab.data.pairs import pair_numbers
from simlab.data.side import asked
from simlab.data.side.file import SideFile
from simlab.data.side.keys import NAMES
from simlab.data.side.layouts import ANSWERS
from simlab.data.side.table import Table
from simlab.data.source import Source
from simlab.lib import InputError, count, listing

LONGEST_HEADER = 1000


@dataclass(frozen=True, eq=False)
class AnswerFile:
    originals: Originals
    replies: Replies
    side_file: SideFile
    """As the user named it."""
    encoding: str
    found: JudgementFile | None = None
    """None if it has yet to get its first row."""

    @property
    def path(self) -> Path | None:
        return None if self.side_file.in_memory else self.side_file.path

    @property
    def words(self) -> str:
        return self.side_file.words


def read_answers(source: Source) -> AnswerFile:
    assert source.judgements
    sets, file = source.read_both(), SideFile.of(ANSWERS.flag, source.judgements, [*ANSWERS.roles, "id"])
    encoding = file.options(source.options).encoding
    if not file.in_memory and _has_no_rows(file.path):
        return AnswerFile(_by_their_own_ids(source, sets), Replies(), file, encoding)
    found = JudgementFile.open(source, ANSWERS, sets)
    table, (joint, collection) = found.table, joined_to(source, found, sets)
    if asked.is_simlabs(table) and (joint.places < 0).any(axis=1).mean() >= 0.5:
        raise asked.about_other_records(table)
    kept, notes = found.kept(joint, joint.gaps, joint.places < 0)
    rows = np.c_[joint.places[:, 0], collection.searched[joint.places[:, 1]]]
    if (alone := kept & (rows[:, 0] == rows[:, 1])).any():
        notes.append(f"Left out {count(int(alone.sum()), 'row')} of {table.file} with one record on both sides.")
    cells = pair_numbers(*rows.T), _said(found), _purposes(table), _own(table, asked.BY), table.cells.index
    replies = Replies(pd.DataFrame(dict(zip(Reply._fields, cells, strict=True)))[kept & ~alone])
    is_whole = asked.is_simlabs(table) and kept.all()  # There is then nothing to tell of how it was read.
    collection = replace(collection, data=collection.data.noted(*(table.notes if is_whole else notes)))
    originals = Originals(collection=collection, sets=found.keys, keys=joint.keys, dropped=source.options.drop)
    _require_unchanged(table, originals, replies, _own(table, asked.CHECK)[kept & ~alone])
    return AnswerFile(originals, replies, file, encoding, found)


def _has_no_rows(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > LONGEST_HEADER:
        return not path.exists()
    lines = path.read_bytes().lower().strip().splitlines()
    return not lines or (len(lines) == 1 and asked.ANSWER.encode() in lines[0])


def _by_their_own_ids(source: Source, sets: Sequence[Contents]) -> Originals:
    collection, keys = collection_of(source, sets), []
    require_distinct_ids(source, collection)
    every = [own.keys(found) for own, found in zip(source.sets, sets, strict=True)]
    for each, schema in zip(every, [*collection.data.schemas, None, None], strict=False):
        rows = each.given if each.given in ROW_NUMBERS else "row0" if each.found.names is None else NAMES
        keys.append(replace(each, given=(schema and schema.id_column) or rows).all[0])
    return Originals(collection=collection, sets=every, keys=keys, dropped=source.options.drop)


def _said(found: JudgementFile) -> np.ndarray:
    table, (name, *others) = found.table, found.reading["grade"]
    if others:
        raise InputError(f"{table.file} has several columns of answers. Name one with grade=COLUMN after its name.")
    numbers = table.numbers(name)
    if (odd := ~np.isin(numbers, (-1, 0, 1)) & ~np.isnan(numbers)).any():
        raise table.fault(name, odd, "yes or no", "Write 1 or 0, or leave it empty.")
    return np.select([np.asarray(table.text(name) == ""), np.isnan(numbers), numbers == 1], [OPEN, UNSURE, YES], NO)


def _own(table: Table, name: str) -> np.ndarray:
    """One of the columns that simlab adds, in lower case."""
    if not (asked.is_simlabs(table) and (column := asked.column(table, name))):
        return np.full(len(table), "", object)
    return table.text(column).astype(object).str.casefold().to_numpy(object)


def _purposes(table: Table) -> np.ndarray:
    purposes = _own(table, asked.PURPOSE)
    if (odd := ~np.isin(purposes, (TEACH, AUDIT, GIVEN))).any():
        name = str(asked.column(table, asked.PURPOSE))
        raise table.fault(name, odd, f"{TEACH} or {AUDIT}", "Leave it empty for a pair of your own.")
    return purposes


def _require_unchanged(table: Table, originals: Originals, replies: Replies, checks: np.ndarray) -> None:
    rows = replies.rows[checks != ""]
    changed = rows[checks[checks != ""] != np.array(originals.checks(rows["pair"].to_numpy()), object)]
    if len(changed):
        first, second = originals.ids_of(changed["pair"].iloc[0])
        raise InputError(
            f"The dataset has changed since {table.file} was answered: {first!r} and {second!r} are no longer the "
            f"pair that was asked about. That holds for its row{'s' * (len(changed) > 1)} {listing(changed['line'])}. "
            "For another list, or one that is numbered anew, name a new file in --answers. "
            f"If the records were only corrected, or got a new column, empty the column {asked.CHECK} in those rows."
        )
