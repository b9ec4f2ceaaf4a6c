"""Finding a dataset's columns in a table of new records."""

import pandas as pd

from simlab.data.schema import Schema
from simlab.data.tidy.checks import ID_NAME
from simlab.data.tidy.ids import counts_rows
from simlab.data.tidy.series_table import stem_of
from simlab.data.tidy.table import USUAL_LABELS, stacked
from simlab.lib import InputError, listing

NO_HEADER = " If a file has no header, write :header=false after its name."


def columns_like(table: pd.DataFrame, schema: Schema, is_uneven: bool) -> pd.DataFrame:
    """Those that records are made of, under the dataset's names and in its order.

    With `is_uneven`, they are the points of series that differ in length, so there may be fewer or more.
    """
    table = _named(stacked([table]), schema)
    wanted = [*filter(None, [schema.time_column and schema.id_column, schema.time_column]), *schema.measured]
    spellings = {name.casefold(): name for name in table.columns}
    found = {name: name if name in table else spellings.get(name.casefold()) for name in wanted}
    if is_uneven and not schema.time_column:
        while len(found) > 1 and not found[next(reversed(found))]:
            found.popitem()
        found |= {it: it for it in table if it not in schema.names and stem_of(str(it)) == stem_of(wanted[-1])}  # type: ignore[misc]
    if absent := [name for name, own in found.items() if own is None]:
        raise InputError(
            f"The table of new records lacks {listing(absent)}, which the measure needs. "
            f"Its columns are {listing(table.columns)}. Add or rename {'them' if absent[1:] else 'it'}."
            + (NO_HEADER if len(absent) == len(found) else "")
            + (" To take another column, write :column=NAME." if len(found) == 1 else "")
        )
    return table[list(found.values())].set_axis(list(found), axis=1).reset_index(drop=True)


def _named(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """Columns that have no names, on either side, are known by their places."""
    measured, names = list(schema.measured), list(table.columns)
    is_numbered = counts_rows(names)
    if not schema.is_named and not set(measured) <= set(names):
        table = table[[name for name in names if not ID_NAME.search(name) and name.casefold() not in USUAL_LABELS]]
    elif not is_numbered:
        return table
    elif len(table) > 1 and set(measured) <= set(first := table.iloc[0].astype(str).str.strip()):
        return table.iloc[1:].set_axis(list(first), axis=1)  # A header of numbers was taken for a record.
    layouts = [list(schema.names), [name for name in schema.names if name != schema.label], measured]
    layout = next((each for each in layouts if len(each) == table.shape[1]), None)
    if layout is None and (not schema.is_named or schema.label in names):
        raise InputError(
            f"The new records have {table.shape[1]:,} columns. Give the dataset's {len(layouts[1] or measured):,}."
        )
    table = table if layout is None else table.set_axis(layout, axis=1)
    if (
        schema.is_joined
        and schema.id_column in table
        and table[schema.id_column].astype(str).str.strip().str.contains(" ").any()
    ):
        raise InputError(
            "The first part of each row could be an id, or text. Give a header, and quote texts with commas."
        )
    return table
