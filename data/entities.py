"""A column that says which records are one entity."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.collection import Collection, collection_of
from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.tidy import columns, ids, types
from simlab.data.tidy.table import matches, stacked
from simlab.lib import InputError, count

PLACEHOLDER = re.compile(
    r"(?i)-\d+(\.0+)?|\W*(unknown|unk|unassigned|unmatched|no.?match|tbd|todo|singleton|unique|other|noise)?\W*"
)
ROUND = re.compile(r"(0|99+)(\.0+)?")
FEWEST_LARGE = 10


def by_entity(source: Source, sets: Sequence[Contents], column: str) -> tuple[Collection, np.ndarray] | None:
    """The records without that column, and each one's entity. None unless every set has it."""
    tables = [stacked([each.records]) for each in sets if isinstance(each.records, pd.DataFrame)]
    names = [name for table in tables for name in matches(list(table.columns), column)[:1]]
    if len(names) < len(sets):
        return None
    cells = pd.concat(
        [table[name].astype(object) for table, name in zip(tables, names, strict=True)], ignore_index=True
    )
    entities, notes = _entities(cells.rename(names[0]), options := source.options)
    own = [each for each in (*options.drop, *options.categorical) if each.casefold() == names[0].casefold()]
    rest = [
        replace(each, records=table.drop(columns=name)) for each, table, name in zip(sets, tables, names, strict=True)
    ]
    collection = collection_of(replace(source, options=options.without(own)), rest)
    return replace(collection, data=collection.data.noted(*notes)), entities


def _entities(cells: pd.Series, options: ReadOptions) -> tuple[np.ndarray, list[str]]:
    """A number for each record that it shares with those of its entity, and notes. A gap is an entity of its own."""
    is_declared = any(matches([str(cells.name)], each) for each in options.categorical)
    text = columns.as_text(types.without_words(cells.to_frame(), options.missing).iloc[:, 0])
    gaps = text.astype(object).str.casefold().isin(columns.BLANK if is_declared else columns.MISSING).to_numpy()
    notes = [f"{count(int(gaps.sum()), 'record')} without an entity match none."] if gaps.any() else []
    entities = ids.numbered(text, gaps, "entity", notes, exactly=is_declared)
    if not is_declared:
        _require_no_placeholder(text, entities)
    return entities, notes


def _require_no_placeholder(text: pd.Series, entities: np.ndarray) -> None:
    """A value that stands for "not known" would make one entity of records that have nothing in common."""
    sizes, firsts = np.bincount(entities), np.unique(entities, return_index=True)[1]
    values = text.to_numpy(object)[firsts]
    shared = [it for it in np.argsort(-sizes, kind="stable") if sizes[it] > 1]
    shapes = Counter(ids.shape_of(values[it]) for it in shared)
    are_numbers = any("0" in shape and n > 0.9 * len(shared) for shape, n in shapes.items())
    for entity in shared:
        value, others = values[entity], max((sizes[it] for it in shared[:2] if it != entity), default=np.inf)
        is_odd = PLACEHOLDER.fullmatch(value) or (are_numbers and not any(map(str.isdigit, value)))
        is_large = sizes[entity] >= (2 * others if ROUND.fullmatch(value) else max(4 * others, FEWEST_LARGE))
        if is_large or (is_odd and not (value[0] == "-" and _many_are_negative(values))):
            raise InputError(
                f"{sizes[entity]:,} records have {value!r} in column {text.name!r}, which could mean that their "
                f"entity is not known. If so, add {shlex.quote(f'--missing={value}')}. "
                f"If they are one entity, add --categorical {shlex.quote(str(text.name))}."
            )


def _many_are_negative(values: np.ndarray) -> bool:
    """As hashes are."""
    return sum(value.startswith("-") for value in values[:200]) > 3
