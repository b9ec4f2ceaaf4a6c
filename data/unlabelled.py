"""Records that need no labels: those of one dataset, or of a dataset and the collection that it is looked up in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.data import Data, Strata
from simlab.data.kinds.kind import as_records
from simlab.data.kinds.text import Text
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.tidy import checks, columns
from simlab.data.tidy.assemble import LABEL, assemble
from simlab.data.tidy.table import USUAL_LABELS, matches, stacked
from simlab.lib import InputError, count, listing, unknown


def load_records(source: Source) -> Data:
    """A fixed test set, if the dataset has one, is just more records."""
    return replace(assembled(source.read(), source.options), name=source.name)


def assembled(sets: Sequence[Contents], options: ReadOptions) -> Data:
    """The readers need labels, so the records get two in turn, which nothing reads. Real ones are not measured."""
    ready, notes = [], []
    for found in sets:
        if not len(found.records) or sum(len(each.records) for each in sets) < 3:
            raise InputError("There are too few records to compare. Give more.")
        if isinstance(found.records, pd.DataFrame) and not isinstance(found.labels, np.ndarray):
            table = stacked([found.records])
            named = options.label or found.labels
            wanted = [named] if named else [name for name in USUAL_LABELS if name != "y"]
            if labels := [name for each in wanted for name in matches(list(table.columns), each)]:
                notes.append(f"The label {listing(labels)} is not measured.")
            table = table.drop(columns=labels).assign(**{LABEL: _in_turn(len(table))})
            ready.append(replace(found, records=table, labels=LABEL))
        else:
            ready.append(replace(found, labels=_in_turn(len(found.records))))
    data = assemble(ready, replace(options, label=None, continuous=False))
    return replace(data, label=None, cautions=(), notes=(*dict.fromkeys(notes), *data.notes))


def of_texts(texts: Sequence[str], name: str) -> Data:
    labels = _in_turn(len(texts))
    return Data(np.array(texts, object), labels, np.arange(len(texts)), Strata.of(labels), name=name)


def _in_turn(n: int) -> np.ndarray:
    return np.arange(n) % 2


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
    ids, tables, entities, notes = [], [], [], list[str]()
    for found, file in zip(sets, [source.location, options.against], strict=False):
        table = stacked([found.records]) if isinstance(found.records, pd.DataFrame) else pd.DataFrame()
        names = list(table.columns)
        entity = matches(names, options.matches)[:1] if options.matches else []
        dropped = [name for each in options.drop for name in matches(names, each)]
        keys = [name for name in names if checks.ID_NAME.search(name) and name not in (*entity, *dropped)]
        keys.sort(key=lambda name: (name.strip("_").lower() != "id", not name.lower().endswith("id")))
        notes += [f"Left out as further ids: {listing(keys[1:])}."] if keys[1:] else []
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
    if all(Text().holds(found.records) for found in sets) and options.kind in (None, "text") and options.features:
        tables = [pd.DataFrame({"text": np.asarray(found.records, object)}) for found in sets]
        return _joined(source, ids, [table.fillna("") for table in tables], known, notes)
    if options.kind in (None, "text") and options.features and all(map(_has_words, tables)):
        return _joined(source, ids, [_measured(table, options) for table in tables], known, notes)
    sets = [replace(found, records=it) if len(it) else found for found, it in zip(sets, tables, strict=True)]
    data = assembled(sets, replace(options, complete=False))
    if len(data) < sum(map(len, ids)):
        raise InputError(f"Some records cannot be read: {listing(data.dropped)}. Correct them, or take them out.")
    return Collection(replace(data, name=source.name, names=_names(ids), notes=(*notes, *data.notes)), ids, None, known)


def in_memory(given: object) -> Contents:
    """An index other than pandas' default gives the ids."""
    index = given.index if isinstance(given, pd.DataFrame | pd.Series) else None
    index = None if index is None or index.equals(pd.RangeIndex(len(index))) else index
    return Contents(as_records(given), names=None if index is None else index.to_numpy())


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


def _joined(
    source: Source, ids: list[pd.Index], tables: list[pd.DataFrame], known: np.ndarray | None, notes: list[str]
) -> Collection:
    texts = [" ".join(filter(None, row)) for table in tables for row in table.to_numpy()]
    names = dict.fromkeys(name for table in tables for name in table.columns)
    notes = list(dict.fromkeys(notes))
    notes += [f"Each record is one text, joined from {listing(names)}."] if len(names) > 1 else []
    notes += [f"{count(texts.count(''), 'record')} of {len(texts):,} had no text."] if "" in texts else []
    data = replace(
        of_texts(texts, source.name),
        test_start=len(ids[0]) if len(ids) > 1 else None,
        given=tuple(map(len, ids)),
        ids=np.concatenate([np.arange(len(each)) for each in ids]),
        names=_names(ids),
        notes=tuple(notes),
    )
    return Collection(data, ids, pd.concat(tables, join="inner", ignore_index=True), known)


def _names(ids: list[pd.Index]) -> np.ndarray:
    return np.concatenate([columns.as_text(pd.Series(each)).to_numpy(str) for each in ids])
