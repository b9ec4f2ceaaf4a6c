"""Ratings and triplets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from msgspec import Struct

from simlab.data.collection import collection_of
from simlab.data.contents import Contents, as_one
from simlab.data.data import Data
from simlab.data.judgement_file import JudgementFile, Load, load_by
from simlab.data.kinds.kind import kind_named
from simlab.data.side.gap_codes import require_no_gap_code
from simlab.data.side.joins import find_ids
from simlab.data.side.keys import is_id_name
from simlab.data.side.layouts import RATINGS, SIDES, TRIPLETS, Reading, field_of
from simlab.data.side.roles import other_numbers, raters_among
from simlab.data.side.table import Table, falls
from simlab.data.source import Source
from simlab.lib import InputError, count


class Derivation(Struct, frozen=True, omit_defaults=True):
    """How judgements were made of what their file holds."""

    form: Literal["ratings", "distances", "triplets", "odd one out", "variables", "matrix", "similarities", ""] = ""
    numbers: list[str] = []
    """The columns of ratings, which were averaged, or a reference's variables that hold numbers."""
    categories: list[str] = []
    """Its other variables."""
    file: str = ""
    """The name of the table of variables."""
    symmetrised: bool = False
    """Whether each pair of a matrix got the mean of its two values."""
    drawn_from: int = 0
    """How many pairs there were, if only some were drawn."""


@dataclass(frozen=True, eq=False)
class Listed:
    """Judgements on some of a dataset's records, with notes on how they were read."""

    data: Data
    rows: np.ndarray
    """For each judgement, the rows of its two or three records."""
    values: np.ndarray
    """They grow with likeness."""
    raters: np.ndarray | None = None
    is_inline: bool = False
    """Whether the records stood in the file of judgements itself."""
    derivation: Derivation = Derivation()
    known_by: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Records that stood there have no ids. So this has each judgement's "line", and any "id" that its file gives."""

    def among(self, records: np.ndarray) -> "Listed":
        """The judgements whose records are all in a mask."""
        kept = records[self.rows].all(axis=1)
        raters, known_by = self.raters, {word: each[kept] for word, each in self.known_by.items()}
        raters = None if raters is None else raters[kept]
        return replace(self, rows=self.rows[kept], values=self.values[kept], raters=raters, known_by=known_by)

    def only(self, records: np.ndarray) -> "Listed":
        """The same, in a dataset of just those records."""
        among = self.among(records)
        return replace(among, data=self.data.only(np.flatnonzero(records)), rows=(records.cumsum() - 1)[among.rows])


def read_ratings(source: Source, load: Load) -> Listed:
    """A pair that is listed again is another judgement."""
    listed = rated_pairs(source, load, JudgementFile.open(source, RATINGS, _sets(source)))
    pairs = pd.DataFrame(np.sort(listed.rows)).groupby([0, 1], sort=False).ngroup().to_numpy()
    if not (again := len(pairs) - pairs.max() - 1):
        return listed
    differing = int((pd.Series(listed.values).groupby(pairs).nunique() > 1).sum())
    note = f"{count(again, 'row')} repeated a pair, and each counts. {differing:,} such pairs differ."
    return replace(listed, data=listed.data.noted(note))


def rated_pairs(source: Source, load: Load, found: JudgementFile) -> Listed:
    table, names = found.table, found.reading["rating"]
    ratings, are_distances = pd.DataFrame({name: table.numbers(name) for name in names}), falls(table, names)
    for name in names:
        require_no_gap_code(table.file, ratings[name].to_numpy(), name)
    values = (-1 if are_distances else 1) * ratings.mean(axis=1).to_numpy()
    raters = names if names[1:] else raters_among(table, other_numbers(table, found.reading))
    data, rows, kept = _records(source, load, found, SIDES, np.isnan(values))
    if not np.ptp(values[kept]):
        raise InputError(
            f"All the ratings in {table.file} are the same. Give pairs that are alike and some that are not."
        )
    by_rater = np.column_stack(list(map(table.numbers, raters)))[kept] if raters else None
    data = data.noted(f"The numbers in {table.file} are taken as distances.") if are_distances else data
    derivation = Derivation("distances" if are_distances else "ratings", list(names) if table.has_header else [])
    known_by = _known_by(found, np.flatnonzero(kept))
    return Listed(
        data, rows, values[kept], by_rater, is_inline=not found.keys, derivation=derivation, known_by=known_by
    )


def read_triplets(source: Source, load: Load) -> Listed:
    """A triplet that is listed again, either way round, is another person's vote."""
    found, notes = JudgementFile.open(source, TRIPLETS, _sets(source)), []
    roles = ("left", "right", "odd") if "odd" in found.reading else TRIPLETS.shapes[0]
    data, rows, kept = _records(source, load, found, roles, np.zeros(len(found.table), bool))
    if "odd" in found.reading:
        rows = np.stack([rows, rows[:, [1, 0, 2]]], axis=1).reshape(-1, 3)
        notes.append(
            "Each row makes two triplets: either of the other two is closer to its fellow than to the odd one."
        )
    distinct = len(pd.DataFrame(rows).drop_duplicates())
    questions = len(pd.DataFrame(np.c_[rows[:, 0], np.sort(rows[:, 1:])]).drop_duplicates())
    if questions < len(rows):
        again, opposed = len(rows) - distinct, distinct - questions
        notes.append(f"{count(again, 'row')} repeated a triplet, and {opposed:,} are also there the other way round.")
    derivation = Derivation("odd one out" if "odd" in found.reading else "triplets")
    known_by = _known_by(found, np.flatnonzero(kept).repeat(len(rows) // kept.sum()))
    data, values = data.noted(*notes), np.ones(len(rows))
    return Listed(data, rows, values, is_inline=not found.keys, derivation=derivation, known_by=known_by)


def _known_by(found: JudgementFile, places: np.ndarray) -> dict[str, np.ndarray]:
    """Of these rows of the file."""
    if found.keys:
        return {}
    table, used = found.table, {name for names in found.reading.values() for name in names}
    ids = [table.text(name) for name in table.names if name not in used and is_id_name(name)]
    own = [{"id": each.astype(str).to_numpy(str)[places]} for each in ids if each.is_unique]
    return (own[0] if own else {}) | {"line": table.cells.index.to_numpy()[places]}


def _sets(source: Source) -> list[Contents]:
    return [] if source.inline else [as_one(source.read())]


def _records(
    source: Source, load: Load, found: JudgementFile, roles: Sequence[str], empty: np.ndarray
) -> tuple[Data, np.ndarray, np.ndarray]:
    """The records, each judgement's rows among them, and a mask of the judgements that count."""
    table, reading = found.table, {role: found.reading[role] for role in roles}
    if found.keys:
        joint = find_ids(table, reading, found.keys)
        data = load_by(source, load, found.keys[0], joint.keys[0], table)
        rows = np.r_[pd.Index(data.ids).get_indexer(pd.Index(found.keys[0].found.places)), -1][joint.places]
        kept, notes = found.kept(joint, empty | joint.gaps, rows < 0)
        rows = rows[kept]
    else:
        gaps = np.column_stack([np.all(list(map(table.gaps, names)), axis=0) for names in reading.values()])
        kept, notes = found.kept(None, empty | gaps.any(axis=1), np.zeros_like(gaps))
        data, rows = _held(source, table, reading, kept)
    if not kept.all():
        data = data.dropping(f"{count(int((~kept).sum()), 'judgement')} with an empty cell or an unknown id")
    return data.noted(*notes), np.ascontiguousarray(rows), kept


def _held(source: Source, table: Table, reading: Reading, kept: np.ndarray) -> tuple[Data, np.ndarray]:
    """Records that stand in the file itself, as they are written. They are numbered as they first appear."""
    in_order = sorted(reading, key=lambda role: table.names.index(reading[role][0]))
    sides = np.stack([table.cells.loc[kept, list(reading[role])].to_numpy(object) for role in in_order], axis=1)
    cells = pd.DataFrame(sides.reshape(-1, sides.shape[2]))
    rows = cells.groupby(list(cells.columns), sort=False, dropna=False).ngroup().to_numpy()
    records = cells.iloc[np.unique(rows, return_index=True)[1]].reset_index(drop=True)
    if records.shape[1] > 1:
        sets = [Contents(records.set_axis(list(map(field_of, reading["left"], reading["right"])), axis=1))]
        options = replace(source.options, drop=(), missing=table.options.missing)
        data = replace(collection_of(source.holding(sets, options), sets).data, names=None)
    else:
        data = replace(Data.of(np.array(list(map(str, records[0])), object)), name=source.name)
        data = replace(data, records=kind_named(kind).adopted(data.records)) if (kind := source.options.kind) else data
    rows = rows.reshape(sides.shape[:2])[:, list(map(in_order.index, reading))]
    return data, rows
