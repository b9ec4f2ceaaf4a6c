"""Records that are looked up, and the collection that they are looked up in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.kinds.kind import Records
from simlab.data.kinds.text import Text, word_count
from simlab.data.options import ReadOptions
from simlab.data.pairs import pair_numbers
from simlab.data.schema import Schema
from simlab.data.side.keys import Key, Keys, is_id_name
from simlab.data.source import Source
from simlab.data.tidy import checks, columns, types
from simlab.data.tidy.assemble import NOT_MEASURED, assemble, label_columns
from simlab.data.tidy.ids import are_codes, require_distinct, spelled
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count, listing, unknown

BEIR_FIELDS = "_id", "title", "text"
NUMBER_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|num|number|ref|key)\W*$|#$")
MOST_CATEGORIES = 30
"""A column with more distinct words than this holds text."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Collection:
    """The records that are looked up, and then any others that they are looked up among."""

    data: Data
    ids: list[pd.Index]
    """For each of the one or two sets: its own ids, or else its rows' numbers from 0."""
    fields: pd.DataFrame | None = None
    """Where a record's text was joined from columns: those that both sets have."""
    blanks: np.ndarray = field(default_factory=lambda: np.arange(0))
    """The records that hold nothing."""

    @property
    def within(self) -> bool:
        """Whether the records are looked up among themselves."""
        return len(self.ids) == 1

    @property
    def queries(self) -> np.ndarray:
        return np.arange(len(self.ids[0]))

    @property
    def searched(self) -> np.ndarray:
        return np.arange(len(self.data) - len(self.ids[-1]), len(self.data))

    def only(self, kept: np.ndarray) -> "Collection":
        """With just a mask of its records."""
        rows, masks = np.flatnonzero(kept), np.split(kept, [len(self.ids[0])])
        return Collection(
            data=self.data.only(rows),
            ids=[ids[mask] for ids, mask in zip(self.ids, masks, strict=False)],
            fields=None if self.fields is None else self.fields.iloc[rows].reset_index(drop=True),
            blanks=np.flatnonzero(np.isin(rows, self.blanks)),
        )

    def listed(self, indices: np.ndarray) -> np.ndarray:
        """The number of each pair, given a row of places among the searched records for each query."""
        return pair_numbers(self.queries[:, None], self.searched[indices])

    def others_within(self, entities: np.ndarray) -> np.ndarray:
        """For each query, how many of the searched records are of its entity, itself aside."""
        sizes = np.bincount(entities[self.searched], minlength=entities.max() + 1)
        return np.asarray(sizes[entities[self.queries]] - self.within)

    def pairs_within(self, entities: np.ndarray, enough: int) -> np.ndarray:
        """The numbers of the pairs that are of one entity, for as many queries as have enough of them."""
        ours, theirs = (pd.DataFrame({"row": rows, "entity": entities[rows]}) for rows in (self.queries, self.searched))
        others = self.others_within(entities)
        both = ours[others.cumsum() - others < enough].merge(theirs, on="entity").query("row_x != row_y")
        return np.unique(pair_numbers(both["row_x"].to_numpy(), both["row_y"].to_numpy()))


def are_blank(records: Records) -> np.ndarray:
    """Which have no text, or no value in any column."""
    if isinstance(records, pd.DataFrame):
        return records.isna().all(axis=1).to_numpy()
    return np.array([isinstance(each, str) and not each.strip() for each in records], bool)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Part:
    """One set of records, with its ids taken out."""

    ids: pd.Index
    id_column: str | None
    table: pd.DataFrame
    """It is empty if the records are no table."""
    names: list[str]
    other_ids: list[str]
    """The columns that are left out as ids, but for one that is called so, or was named, and gives them."""
    extras: list[str]
    """The fields that BEIR does not read."""
    aside: list[str]
    """The columns that the file itself does not count as part of a record."""

    @classmethod
    def of(cls, keys: Keys, given: str | None, options: ReadOptions, is_alone: bool) -> "_Part":
        table, names = keys.table, list(keys.table.columns)
        told = [it for each in (*options.drop, *options.numeric, *options.categorical) for it in matches(names, each)]
        free = table.drop(columns=told)
        named = id_columns_of(free)
        id_columns = named or [name for name in free.columns if is_alone and _numbers_rows(free[name])]
        key, ids = key_of(replace(keys, given=given or keys.given), id_columns)
        told += [*id_columns, key.name, *matches(names, options.column or "")]
        extras = [name for name in names if name not in (*BEIR_FIELDS, *told) and {"_id", "text"} <= set(names)]
        only = None if options.column else keys.found.column
        aside = [name for name in names if name not in told and (name in keys.found.aside or only not in (None, name))]
        table = table.drop(columns=[*id_columns, *extras, *aside, *filter(None, [key.column])])
        return cls(
            ids=ids,
            id_column=key.column,
            table=types.without_words(table, options.missing),
            names=names,
            other_ids=[name for name in id_columns if name != key.name or not (named or given or keys.given)],
            extras=extras,
            aside=aside,
        )


def key_of(keys: Keys, id_columns: Sequence[str]) -> tuple[Key, pd.Index]:
    """What names the records, and their ids: as the user said, or by a column, their own names or their rows."""
    usual = id_columns[0] if id_columns else "row0" if keys.found.names is None else None
    key = replace(keys, given=keys.given or usual).all[0]
    return key, pd.Index(np.asarray(key.values if key.name else keys.found.names))


def collection_of(source: Source, sets: Sequence[Contents], given_ids: Sequence[str | None] = ()) -> Collection:
    """A table that holds text is one text for each record, unless its kind or its measures say otherwise.

    `sets` are the source's own. `given_ids` are as after `id=`, where a side file has shown what the ids are.
    """
    options, givens = source.options, [*given_ids, None, None]
    parts = [
        _Part.of(own.keys(it), given, options, len(sets) == 1)
        for own, it, given in zip(source.sets, sets, givens, strict=False)
    ]
    ids, tables = [part.ids for part in parts], [part.table for part in parts]
    every, kept = [name for it in parts for name in it.names], [name for it in tables for name in it.columns]
    if absent := [it for it in options.drop if "*" not in it and not matches(every, it)]:
        raise unknown("column", absent[0], every)
    options = replace(options, id=None, drop=tuple(each for each in options.drop if matches(kept, each)))
    as_text = options.kind in (None, "text") and options.features
    if as_text and any(Text().holds(found.records) for found in sets) and all(map(_can_be_text, sets)):
        tables = [
            _measured(table, options)
            if len(table)
            else pd.DataFrame({"text": np.asarray(it.records, object)}).fillna("")
            for it, table in zip(sets, tables, strict=True)
        ]
        data, fields = _joined(ids, tables)
    elif as_text and _are_text(tables, options):
        labels = [_labels(table, found, options) for table, found in zip(tables, sets, strict=True)]
        tables = [_measured(table.drop(columns=own), options) for table, own in zip(tables, labels, strict=True)]
        data, fields = _joined(ids, tables)
        if left_out := list(dict.fromkeys(name for own in labels for name in own)):
            data = data.noted(NOT_MEASURED.format(listing(left_out)))
    else:
        sets = [replace(found, records=it) if len(it) else found for found, it in zip(sets, tables, strict=True)]
        # Names are all distinct, and a function that asks for a table is to get them.
        data, fields = assemble(sets, options, keeps_columns=options.kind == "tables"), None
        if len(data) < sum(map(len, ids)):
            raise data.unreadable()
    if unused := list(dict.fromkeys(name for part in parts for name in part.other_ids)):
        cure = "To keep one, name it in --numeric or --categorical."
        data = data.noted(f"Left out as {checks.IDENTIFIER}: {listing(map(repr, unused))}. {cure}")
    if aside := list(dict.fromkeys(name for part in parts for name in part.aside)):
        data = data.noted(f"Left out as the file asks: {listing(aside)}. To keep one, name it in --categorical.")
    if extras := list(dict.fromkeys(name for part in parts for name in part.extras)):
        cure = "To keep another field, name it in --categorical."
        data = data.noted(f"As in BEIR, only the title and the text are read, and not {listing(extras)}. {cure}")
    data = replace(data, name=source.name, names=_names(ids), names_are_ids=True, unused=(*data.unused, *unused))
    data = replace(data, schemas=_schemas(data, parts))
    return Collection(data=data, ids=ids, fields=fields, blanks=np.flatnonzero(are_blank(data.records)))


def _schemas(data: Data, parts: Sequence[_Part]) -> tuple[Schema, ...]:
    """One for each set, with the columns that were taken out of it put back."""
    schemas = (data.schemas * 2)[: len(parts)]
    return tuple(
        replace(schema, names=tuple(part.names), id_column=part.id_column, is_named=bool(part.names))
        if part.names or schema.is_joined
        else schema
        for schema, part in zip(schemas, parts, strict=False)
    )


def require_distinct_ids(source: Source, collection: Collection) -> None:
    for ids, own in zip(collection.ids, source.sets, strict=True):
        require_distinct(own.location, ids[ids.duplicated()].tolist())


def id_columns_of(table: pd.DataFrame) -> list[str]:
    """The likeliest first. With no header, it is a first column of distinct codes before text."""
    names = [name for name in table.columns if is_id_name(name)]
    if list(table.columns[:2]) == ["1", "2"] and any(_is_text(column) for _, column in table.iloc[:, 1:].items()):
        return ["1"] if table["1"].is_unique and are_codes(spelled(table["1"].head(200))) else []
    return sorted(names, key=lambda name: (name.strip("_").lower() != "id", not name.lower().endswith(("id", "no"))))


def _numbers_rows(column: pd.Series) -> bool:
    """As "Customer No" does. Between two tables, such a number could be what the matching records share."""
    is_named = NUMBER_NAME.search(str(column.name)) and len(column) >= checks.FEWEST_IDS
    return bool(is_named and column.is_unique and column.astype(str).str.fullmatch(r"\D{0,4}\d+").all())


def _can_be_text(found: Contents) -> bool:
    return isinstance(found.records, pd.DataFrame) or Text().holds(found.records)


def _are_text(tables: list[pd.DataFrame], options: ReadOptions) -> bool:
    """Numbers and categories alone make a table, unless text was asked for."""
    is_asked_for = options.as_text or options.kind == "text" or options.column
    if not is_asked_for and options.as_text is not None:
        return False
    if not all(any(len(_words(column)) for _, column in table.items()) for table in tables):
        return False
    measured = [_measured(table.head(1000), options) for table in tables]
    return bool(is_asked_for) or any(it.shape[1] == 1 or any(_is_text(it[name]) for name in it) for it in measured)


def _words(column: pd.Series) -> pd.Series:
    """Among the first cells, those that hold letters."""
    cells = pd.Series(
        [it for it in column.head(1000) if type(it) is str] if column.dtype.kind == "O" else [], dtype=str
    )
    return cells[cells.str.contains(r"[^\W\d_eE]", flags=re.UNICODE) & ~cells.str.casefold().isin(columns.MISSING)]


def _is_text(column: pd.Series) -> bool:
    """Categories are few, and recur. Cells of several words need to differ less, since duplicates repeat them."""
    words = _words(column)
    share = 0.3 if 2 * (words.map(word_count) > 1).sum() > len(words) else 0.9
    return words.nunique() > min(MOST_CATEGORIES, share * len(words))


def _labels(table: pd.DataFrame, found: Contents, options: ReadOptions) -> list[str]:
    """A column of text, or a table's only one, is the record itself, even if it is called label."""
    names = label_columns(list(table.columns), found, options)
    return [name for name in names if options.label or (table.shape[1] > 1 and not _is_text(table[name]))]


def _measured(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    names = list(table.columns)
    if options.column and not matches(names, options.column):
        raise unknown("column to measure", options.column, names)
    dropped = [name for each in options.drop for name in matches(names, each)]
    kept = [name for name in (matches(names, options.column) if options.column else names) if name not in dropped]
    if not kept:
        raise InputError("No column is left to measure. Take one out of --drop.")
    return fields_of(table[kept])


def fields_of(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({str(name).casefold(): columns.as_text(it).astype(object) for name, it in table.items()})


def texts_of(fields: pd.DataFrame) -> list[str]:
    return [" ".join(filter(None, row)) for row in fields.to_numpy()]


def _joined(ids: list[pd.Index], tables: list[pd.DataFrame]) -> tuple[Data, pd.DataFrame]:
    """One text for each record, and the columns that all the tables have."""
    tables = [_ordered_as(tables[0], table) for table in tables]
    texts = [text for table in tables for text in texts_of(table)]
    widest_first = sorted(tables, key=lambda table: -table.shape[1])
    names = dict.fromkeys(name for table in widest_first for name in table.columns)
    notes = []
    if widest_first[0].shape[1] > 1:
        other_way = "With --kind table, a function gets the fields by name."
        notes.append(f"Each record is one text, joined from {listing(names)}. {other_way}")
    notes += [f"{count(texts.count(''), 'record')} of {len(texts):,} had no text."] if "" in texts else []
    sets = np.split(np.array(texts, object), [len(ids[0])])[: len(ids)]
    schemas = tuple(Schema(names=(), measured=tuple(table.columns), is_joined=True) for table in tables)
    data = replace(Data.of(*sets), given=tuple(map(len, ids)), notes=tuple(notes), schemas=schemas)
    return data, pd.concat(tables, join="inner", ignore_index=True)


def _ordered_as(first: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that both have trade places, until they are in the first table's order."""
    shared = (name for name in first.columns if name in table)
    return table[[next(shared) if name in first else name for name in table.columns]]


def _names(ids: list[pd.Index]) -> np.ndarray:
    return np.concatenate([columns.as_text(pd.Series(each)).to_numpy(str) for each in ids])
