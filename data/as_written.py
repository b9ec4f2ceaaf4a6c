"""A user's own table, to be given back with more columns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.source import Source
from simlab.lib import log


def as_written(source: Source, found: Contents, ids: pd.Index) -> pd.DataFrame:
    """A row for each of the records that were `found` in the source. Records that are no rows have just their ids."""
    table = found.records
    if not isinstance(table, pd.DataFrame) or len(table) != len(ids) or source.options.transpose:
        has_labels = isinstance(found.labels, np.ndarray) and found.labels.shape == (len(ids),)
        return pd.DataFrame({"id": ids, **({"label": found.labels} if has_labels else {})})
    if not found.separator or found.lines is None:
        return table
    [cells, *_] = replace(source, options=replace(source.options, as_written=True, every_row=True)).read()
    rows = pd.Index(np.asarray(cells.lines)).get_indexer(pd.Index(found.lines))
    return pd.DataFrame(cells.records).take(rows).reset_index(drop=True) if rows.min() >= 0 else table


def beside(table: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """A name that the table has already stays the table's."""
    taken, names = {str(name).strip().casefold() for name in table.columns}, []
    for name in added.columns:
        names.append(name)
        while names[-1] in taken:
            names[-1] = f"simlab_{names[-1]}"
        if names[-1] != name:
            log.warning(f"The table has a column {name!r}, so the new one is {names[-1]!r}.", extra={"heading": "Note"})
    return pd.concat([table, added.set_axis(names, axis=1).set_axis(table.index)], axis=1)
