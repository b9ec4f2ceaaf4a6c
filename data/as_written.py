"""A user's own table, to be given back with more columns, and cells that are safe in a spreadsheet."""

from dataclasses import replace

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.source import Source
from simlab.lib import tell_notes


def as_written(source: Source, found: Contents, ids: pd.Index) -> pd.DataFrame | None:
    """A row for each of the records that were `found` in the source. None if they are no rows of a table."""
    if not isinstance(table := found.records, pd.DataFrame) or len(table) != len(ids) or source.options.transpose:
        return None
    if source.contents:
        return table
    cells = replace(source, options=replace(source.options, as_written=True, every_row=True)).read()[0]
    if found.lines is None or cells.lines is None:
        rows = pd.Index(cells.places).get_indexer(pd.Index(found.places))
    else:
        rows = pd.Index(cells.lines).get_indexer(pd.Index(found.lines))
    return pd.DataFrame(cells.records).take(rows).reset_index(drop=True) if rows.min() >= 0 else table


def beside(table: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """A name that the table has already stays the table's."""
    taken, names = {str(name).strip().casefold() for name in table.columns}, []
    for name in added.columns:
        names.append(name)
        while names[-1] in taken:
            names[-1] = f"simlab_{names[-1]}"
        if names[-1] != name:
            tell_notes([f"The table has a column {name!r}, so the new one is {names[-1]!r}."])
    return pd.concat([table, added.set_axis(names, axis=1).set_axis(table.index)], axis=1)


def defused(table: pd.DataFrame) -> pd.DataFrame:
    """With no cell that a spreadsheet would run."""
    worded = {
        name: pd.Series(map(as_plain, it), it.index, object) for name, it in table.items() if it.dtype.kind == "O"
    }
    return pd.DataFrame(dict(table.items()) | worded).rename(columns=as_plain)


def as_plain(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes before it."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
