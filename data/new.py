"""Records to predict, typed as those of a dataset were."""

from dataclasses import replace

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.kinds.kind import Records
from simlab.data.source import Source
from simlab.data.tidy.assemble import assemble
from simlab.data.tidy.table import matches, stacked
from simlab.lib import InputError, listing


def typed_like(source: Source, data: Data, given: str | pd.DataFrame) -> Records:
    """`data` is the source as a study has it.

    They are read as a test set, which borrows its labels, groups and times from a known record. No row is dropped.
    """
    known, options = source.read()[0], replace(source.options, test=None)
    if not (data.label and isinstance(known.records, pd.DataFrame)):
        raise InputError("Only tables need load_new. Give other records to predict as they are.")
    table, measured = stacked([known.records]), data.records.columns if isinstance(data.records, pd.DataFrame) else ()
    if isinstance(given, pd.DataFrame):
        new = Contents(given)
    else:  # A file's header is found by the label's name, so another column stands in for it.
        known_column = max(table.columns.drop(data.label), key=lambda name: name in measured)
        new = Source(given, replace(options, label=known_column, label_file=None, every_row=True)).read()[0]
    rows = pd.DataFrame(new.records)
    rows = rows.drop(columns=matches(list(map(str, rows.columns)), data.label))
    first = int(known.places.searchsorted(data.ids[0]))
    borrowed = {data.label, *data.leaks, data.grouped_by, data.timed_by}.intersection(table.columns).difference(
        measured
    )
    rows = rows.assign(**{str(name): table[name].iloc[first] for name in borrowed})
    both = assemble([known, replace(new, records=rows, labels=known.labels)], replace(options, complete=False))
    found = both.take(both.pools[1])
    if not (isinstance(found, pd.DataFrame) and isinstance(data.records, pd.DataFrame)):
        return found
    kinds = {name: each.kind for name, each in found.dtypes.items()}
    if odd := [name for name, each in data.records.dtypes.items() if kinds.get(name) != each.kind]:
        raise InputError(f"The new records hold another type of value in {listing(odd)}. Write them as in the dataset.")
    return found[data.records.columns]
