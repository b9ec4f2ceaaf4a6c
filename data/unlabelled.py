"""Records that need no labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.data import Data, Strata
from simlab.data.kinds.kind import as_records
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.tidy.assemble import LABEL, assemble
from simlab.data.tidy.table import USUAL_LABELS, matches, stacked
from simlab.lib import InputError, listing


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


def in_memory(given: object) -> Contents:
    """An index other than pandas' default gives the ids."""
    index = given.index if isinstance(given, pd.DataFrame | pd.Series) else None
    index = None if index is None or index.equals(pd.RangeIndex(len(index))) else index
    return Contents(as_records(given), names=None if index is None else index.to_numpy())
