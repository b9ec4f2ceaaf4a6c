"""Files of judgements on records: ratings, triplets, grades of relevance, and matches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.collection import Collection, collection_of, require_distinct_ids
from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.kinds.kind import kind_named
from simlab.data.options import ReadOptions
from simlab.data.side import refusals
from simlab.data.side.choices import with_choices
from simlab.data.side.file import SideFile
from simlab.data.side.fit import Fit
from simlab.data.side.header import HeaderRow
from simlab.data.side.joins import Joined, join, told
from simlab.data.side.keys import Key, Keys, Rank, is_id_name
from simlab.data.side.layouts import RATINGS, SIDES, TRIPLETS, Form, Reading, field_of, is_called
from simlab.data.side.roles import are_raters, decide, other_numbers
from simlab.data.side.table import Table, read_table, some, unmatched
from simlab.data.source import Source
from simlab.data.tidy.ids import are_codes
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count, joined, unknown

Load = Callable[[Source], Data]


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


@dataclass(frozen=True, eq=False)
class Judgements:
    """A file whose columns have their roles."""

    table: Table
    reading: Reading
    keys: list[Keys]
    """Those of the sets of records that its ids name, if it does not hold the records."""

    def said(self, how: str, empty: np.ndarray, unknown_ids: np.ndarray, lost: np.ndarray) -> str:
        """The one line on how it was read. `empty` and `lost` mark the rows that were left out."""
        roles = ", ".join(
            f"{role}={'+'.join(names)}" for role, names in refusals.as_typed(self.table, self.reading).items()
        )
        causes = [f"{count(int(empty.sum()), 'row')} with an empty cell"] * bool(empty.any())
        causes += [f"{count(int(lost.sum()), 'row')} with unknown ids, such as {some(unknown_ids)}"] * bool(lost.any())
        kept = self.table.part(int((~empty & ~lost).sum()))
        done = f"Joined {kept} {how}." if how else f"Took {kept}."
        return f"Read {self.table.file} as {roles}. {done}" + (f" Left out {joined(causes)}." if causes else "")

    def by(self, found: Joined) -> str:
        return joined([f"to {each.title} by {key}" for each, key in zip(self.keys, found.keys, strict=True)])


def open_judgements(source: Source, form: Form, sets: Sequence[Contents], switches: Sequence[str] = ()) -> Judgements:
    assert source.judgements
    file = SideFile.of(form.flag, source.judgements, [*form.roles, *(["id"] if sets else []), *switches])
    if not (sets or source.options.header):
        file = replace(file, said={"header": ["false"], **file.said})
    owners = [source, source.collection]
    keys = told([it.keys(found) for it, found in zip(owners, sets, strict=False) if it], file)
    spare = unmatched(source.options.drop, [name for each in keys for name in each.table.columns])
    table = read_table(file, source.options, HeaderRow(file, form, keys, file.options(source.options).missing), spare)
    if not sets and (absent := [each for each in spare if each not in table.dropped_by]):
        raise unknown("column", absent[0], table.cells.columns)
    fit, offered = Fit(table, keys), list[Reading]()
    if form is TRIPLETS:
        table, offered = with_choices(fit)
        fit = fit if table is fit.table else Fit(table, keys)
    return Judgements(table, decide(fit, form, offered), keys)


def read_ratings(source: Source, load: Load) -> Listed:
    return rated_pairs(source, load, open_judgements(source, RATINGS, _sets(source)))


def rated_pairs(source: Source, load: Load, found: Judgements, falls: bool | None = None) -> Listed:
    """A pair that is listed again is another judgement. Unless `falls` says, the rating's name shows if it falls."""
    table, names = found.table, found.reading["rating"]
    ratings = pd.DataFrame({name: table.numbers(name) for name in names})
    falls = all(is_called(name, "falls") for name in names) if falls is None else falls
    values = (-1 if falls else 1) * ratings.mean(axis=1).to_numpy()
    others = other_numbers(table, found.reading)
    raters = names if names[1:] else [name for name in others if is_called(name, "raters")] or others
    has_raters = bool(names[1:]) or are_raters(table, raters)
    data, rows, kept = _records(source, load, found, SIDES, np.isnan(values))
    notes = [f"Its {'mean ' if names[1:] else ''}rating is taken to fall as records are more alike."] if falls else []
    pairs = pd.DataFrame(np.sort(rows)).groupby([0, 1], sort=False).ngroup().to_numpy()
    if again := len(pairs) - pairs.max() - 1:
        differing = int((pd.Series(values[kept]).groupby(pairs).nunique() > 1).sum())
        notes.append(f"{count(again, 'row')} repeated a pair, and each counts. {differing:,} such pairs differ.")
    if not np.ptp(values[kept]):
        raise InputError(
            f"All the ratings in {table.file} are the same. Give pairs that are alike and pairs that are not."
        )
    by_rater = np.column_stack(list(map(table.numbers, raters)))[kept] if has_raters else None
    return Listed(data.noted(*notes), rows, values[kept], by_rater, is_inline=not found.keys)


def read_triplets(source: Source, load: Load) -> Listed:
    """A triplet that is listed again, either way round, is another person's vote."""
    found, notes = open_judgements(source, TRIPLETS, _sets(source)), []
    roles = ("left", "right", "odd") if "odd" in found.reading else TRIPLETS.shapes[0]
    data, rows, _ = _records(source, load, found, roles, np.zeros(len(found.table), bool))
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
    return Listed(data.noted(*notes), rows, np.ones(len(rows)), is_inline=not found.keys)


def _sets(source: Source) -> list[Contents]:
    return [] if source.inline else [as_one(source.read())]


def as_one(sets: Sequence[Contents]) -> Contents:
    """Without labels, a training and a test set are one, and their rows are numbered in turn."""
    if len(sets) == 1:
        return sets[0]
    parts, names = [each.records for each in sets], [each.names for each in sets if each.names is not None]
    tables = [each for each in parts if isinstance(each, pd.DataFrame)]
    records = pd.concat(tables, ignore_index=True) if tables else np.concatenate(parts)
    labels = sets[0].labels if isinstance(sets[0].labels, str) else None
    return replace(sets[0], records=records, labels=labels, lines=None, names=np.concatenate(names) if names else None)


def _records(
    source: Source, load: Load, found: Judgements, roles: Sequence[str], empty: np.ndarray
) -> tuple[Data, np.ndarray, np.ndarray]:
    """The records, each judgement's rows among them, and which of the judgements are kept."""
    table, reading = found.table, {role: found.reading[role] for role in roles}
    if found.keys:
        joint = join(table, reading, found.keys)
        data = load_by(source, load, found.keys[0], joint.keys[0], table)
        rows = np.r_[pd.Index(data.ids).get_indexer(pd.Index(found.keys[0].found.places)), -1][joint.places]
        empty, how = empty | joint.gaps, found.by(joint)
        lost, unknown_ids = ~empty & (rows < 0).any(axis=1), joint.ids[(rows < 0) & ~empty[:, None]]
    else:
        empty = empty | np.any([np.all(list(map(table.gaps, names)), axis=0) for names in reading.values()], axis=0)
        lost, unknown_ids, how = np.zeros(len(table), bool), np.array([]), ""
    require_most(table, empty, lost, unknown_ids)
    kept = np.flatnonzero(~empty & ~lost)
    data, rows = (data, rows[kept]) if found.keys else _held(source, table, reading, kept)
    if len(kept) < len(table):
        data = data.dropping(f"{count(len(table) - len(kept), 'judgement')} with an empty cell or an unknown id")
    return data.noted(*table.notes, found.said(how, empty, unknown_ids, lost)), rows, kept


def require_most(table: Table, empty: np.ndarray, lost: np.ndarray, unknown_ids: np.ndarray) -> None:
    if empty.all():
        raise InputError(f"Every row of {table.file} has an empty cell. Fill them in.")
    if 2 * lost.sum() >= (~empty).sum():
        raise InputError(
            f"Most rows of {table.file} have an id that no record has, such as {some(unknown_ids)}. Spell them alike."
        )


def load_by(source: Source, load: Load, keys: Keys, key: Key, table: Table) -> Data:
    """The dataset, in which the column that a side file was joined by is not measured."""
    options = replace(table.left_for_dataset(source.options), id=id_option(keys, key, source.options))
    return replace(load(source.holding([keys.found], options)), not_its_own=table.dropped_by)


def id_option(keys: Keys, key: Key, options: ReadOptions) -> str | None:
    """Names and words that serve as ids are still part of their records. So is a column that the user asks for."""
    if key.rank != Rank.OTHER_COLUMN:
        return key.name if key.name and key.rank == Rank.CALLED_ID else None
    names = [name for name in keys.table.columns if not is_id_name(name)]
    is_asked_for = any(
        key.name in matches(names, it) for it in (options.column, *options.numeric, *options.categorical) if it
    )
    return key.name if are_codes(key.ids) and names[1:] and not is_asked_for else None


def _held(source: Source, table: Table, reading: Reading, kept: np.ndarray) -> tuple[Data, np.ndarray]:
    """Records that stand in the file itself, as they are written. They are numbered as they first appear."""
    in_order = sorted(reading, key=lambda role: table.names.index(reading[role][0]))
    sides = [table.cells[list(reading[role])].iloc[kept].to_numpy(object) for role in in_order]
    cells = pd.DataFrame(np.stack(sides, axis=1).reshape(len(kept) * len(sides), -1))
    rows = cells.groupby(list(cells.columns), sort=False, dropna=False).ngroup().to_numpy()
    records = cells.iloc[np.unique(rows, return_index=True)[1]].reset_index(drop=True)
    if records.shape[1] > 1:
        records.columns = pd.Index(list(map(field_of, reading["left"], reading["right"])))
        options = replace(source.options, drop=(), missing=table.options.missing, header=True)
        data = collection_of(source.holding([Contents(records)], options), [Contents(records)]).data
        data = replace(data, names=None)
    else:
        data = Data.of(np.array(list(map(str, records[0])), object))
        kind = source.options.kind
        data = replace(data, name=source.name, records=kind_named(kind).adopted(data.records) if kind else data.records)
    return replace(data, not_its_own=table.dropped_by), rows.reshape(len(kept), -1)[
        :, [in_order.index(role) for role in reading]
    ]


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs of a query and a record of the collection, each once, with its grade."""

    collection: Collection
    rows: np.ndarray
    """A document that the collection lacks has a number past its end."""
    grades: np.ndarray
    lost: list[str]
    """The ids of those documents."""


def read_links(source: Source, form: Form, sets: Sequence[Contents]) -> Links:
    """As in trec_eval, a judged document that the collection lacks still counts. An unknown match is left out."""
    found = open_judgements(source, form, sets)
    table, is_search = found.table, "query" in found.reading
    joint = join(table, found.reading, found.keys)
    ids = [
        key.name if keys.all[0].rank == Rank.ROW_NUMBER else id_option(keys, key, source.options)
        for keys, key in zip(found.keys, joint.keys, strict=True)
    ]
    collection = collection_of(replace(source, options=table.left_for_dataset(source.options)), sets, ids)
    require_distinct_ids(source, collection)
    grades = table.numbers(names[0]) if (names := found.reading["grade"]) else np.ones(len(table))
    empty, rows, unknown_at = joint.gaps | np.isnan(grades), joint.places.copy(), joint.places < 0
    if is_search:
        unknown_at[:, 1] = False
    lost, unknown_ids = ~empty & unknown_at.any(axis=1), joint.ids[unknown_at & ~empty[:, None]]
    require_most(table, empty, lost & (not is_search), unknown_ids)
    kept = ~empty & ~lost
    notes = [*table.notes, found.said(found.by(joint), empty, unknown_ids, lost)]
    codes, absent = pd.factorize(joint.ids[(gone := kept & (rows[:, 1] < 0)), 1])
    rows[gone, 1] = len(collection.searched) + codes
    if missed := int((gone & (grades > 0)).sum()):
        notes.append(
            f"{count(missed, 'relevant row')} of {table.file} name documents that the collection lacks, "
            f"such as {some(absent)}. They count as missed."
        )
    ordered = np.sort(rows) if collection.within and not is_search else rows
    distinct = pd.Series(grades[kept]).groupby(list(ordered[kept].T)).max()
    if again := int(kept.sum()) - len(distinct):
        notes.append(f"{count(again, 'row')} of {table.file} repeated a pair, which takes its highest grade.")
    pairs = np.column_stack([distinct.index.get_level_values(level) for level in (0, 1)])
    data = replace(collection.data, not_its_own=table.dropped_by).noted(*notes)
    return Links(replace(collection, data=data), pairs, distinct.to_numpy(), list(absent))
