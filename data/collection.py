"""Records that are looked up, and the collection that they are looked up in."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.kinds.text import Text
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.tidy import checks, columns
from simlab.data.tidy.table import matches, stacked
from simlab.data.unlabelled import assembled, in_memory, of_texts
from simlab.lib import InputError, count, listing, unknown


@dataclass(frozen=True, eq=False)
class Collection:
    """The records that are looked up, and then any others that they are looked up among."""

    data: Data
    ids: list[pd.Index]
    """For each of the one or two sets: its own ids, or else its rows' numbers from 0."""
    fields: pd.DataFrame | None
    """Where a record's text was joined from columns: those that both sets have."""
    entities: np.ndarray | None
    """Each record's cell in the column that --matches names."""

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


def load_collection(source: Source) -> Collection:
    """A table with words in it is one text for each record, unless a kind is named."""
    options, sets = source.options, source.read()[:1]
    if (given := source.tables.get(options.against or "")) is not None:
        sets.append(in_memory(given))
    elif options.against:
        sets += Source(options.against, options).read()[:1]
    ids, tables, entities, unused = [], [], [], list[str]()
    for found, file in zip(sets, [source.location, options.against], strict=False):
        table = stacked([found.records]) if isinstance(found.records, pd.DataFrame) else pd.DataFrame()
        names = list(table.columns)
        entity = matches(names, options.matches)[:1] if options.matches else []
        told = [it for each in (*options.drop, *options.numeric, *options.categorical) for it in matches(names, each)]
        keys = [name for name in names if checks.ID_NAME.search(name) and name not in (*entity, *told)]
        keys.sort(key=lambda name: (name.strip("_").lower() != "id", not name.lower().endswith("id")))
        unused += [name for name in keys[1:] if name not in unused]
        own = table[keys[0]] if keys else range(len(found.records)) if found.names is None else found.names
        ids.append(pd.Index(np.asarray(own)))
        if not (entity or ids[-1].is_unique):
            twice = ids[-1][ids[-1].duplicated()]
            raise InputError(f"{file} has {count(len(twice), 'repeated id')}, such as {twice[0]!r}. Give each its own.")
        entities += [columns.as_text(table[name]).to_numpy(object) for name in entity]
        tables.append(table.drop(columns=[*keys, *entity]))
    known = np.concatenate(entities) if len(entities) == len(sets) else None
    every = [name for table in tables for name in table.columns]
    if absent := [it for it in options.drop if "*" not in it and it != options.matches and not matches(every, it)]:
        raise unknown("column", absent[0], every)
    as_text = options.kind in (None, "text") and options.features
    if as_text and all(Text().holds(found.records) for found in sets):
        tables = [pd.DataFrame({"text": np.asarray(found.records, object)}).fillna("") for found in sets]
        data, fields = _joined(source, ids, tables)
    elif as_text and all(map(_has_words, tables)):
        data, fields = _joined(source, ids, [_measured(table, options) for table in tables])
    else:
        sets = [replace(found, records=it) if len(it) else found for found, it in zip(sets, tables, strict=True)]
        data, fields = assembled(sets, replace(options, complete=False)), None
        if len(data) < sum(map(len, ids)):
            raise InputError(f"Some records cannot be read: {listing(data.dropped)}. Correct them, or take them out.")
    if unused:
        cure = "To keep one, name it in --numeric or --categorical."
        data = data.noted(f"Left out as {checks.IDENTIFIER}: {listing(map(repr, unused))}. {cure}")
    data = replace(data, name=source.name, names=_names(ids), unused=(*data.unused, *unused))
    return Collection(data, ids, fields, known)


def _has_words(table: pd.DataFrame) -> bool:
    cells = pd.Series(table.head(1000).to_numpy(object).ravel()).dropna().map(lambda it: it if type(it) is str else "")
    words = cells[~cells.str.casefold().isin(columns.MISSING)] if len(cells) else cells
    return len(words) > 0 and bool(words.str.contains(r"[^\W\d_eE]").any())


def _measured(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    names = list(table.columns)
    if options.column and not matches(names, options.column):
        raise unknown("column to measure", options.column, names)
    dropped = [name for each in options.drop for name in matches(names, each)]
    kept = [name for name in (matches(names, options.column) if options.column else names) if name not in dropped]
    if not kept:
        raise InputError("No column is left to measure. Take one out of --drop.")
    return pd.DataFrame({name.casefold(): columns.as_text(table[name]).astype(object) for name in kept})


def _joined(source: Source, ids: list[pd.Index], tables: list[pd.DataFrame]) -> tuple[Data, pd.DataFrame]:
    """One text for each record, and the columns that all the tables have."""
    texts = [" ".join(filter(None, row)) for table in tables for row in table.to_numpy()]
    widest_first = sorted(tables, key=lambda table: -table.shape[1])
    names = dict.fromkeys(name for table in widest_first for name in table.columns)
    notes = []
    if len(names) > 1:
        other_way = " With --kind table, a function gets the fields by name." if source.options.matches else ""
        notes.append(f"Each record is one text, joined from {listing(names)}.{other_way}")
    notes += [f"{count(texts.count(''), 'record')} of {len(texts):,} had no text."] if "" in texts else []
    data = replace(
        of_texts(texts, source.name),
        test_start=len(ids[0]) if len(ids) > 1 else None,
        given=tuple(map(len, ids)),
        ids=np.concatenate([np.arange(len(each)) for each in ids]),
        notes=tuple(notes),
    )
    return data, pd.concat(tables, join="inner", ignore_index=True)


def _names(ids: list[pd.Index]) -> np.ndarray:
    return np.concatenate([columns.as_text(pd.Series(each)).to_numpy(str) for each in ids])
