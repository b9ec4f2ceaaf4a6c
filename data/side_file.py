"""A small table that goes with a dataset, such as scores or labels, read as cells of text."""

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import InMemory, ReadOptions
from simlab.data.source import Source
from simlab.data.tidy import columns
from simlab.lib import InputError


def read_cells(location: str | InMemory, options: ReadOptions) -> pd.DataFrame:
    """Every row of the table, a header too, as tidy text under numbered columns. Each is indexed by its line."""
    if isinstance(location, str):
        found = Source(location, ReadOptions(header=False, encoding=options.encoding)).read()[0]
    else:
        given = location.rows
        rows = given if isinstance(given, pd.DataFrame) else pd.DataFrame(np.array(given, object))
        found = Contents(rows.rename(columns=lambda name: str(name + 1) if isinstance(name, int) else name))
    if not isinstance(table := found.records, pd.DataFrame):
        raise InputError(f"{location} holds no table. Save it as CSV, TSV, Excel or Parquet.")
    cells = pd.DataFrame({i: columns.as_text(column).astype(object) for i, (_, column) in enumerate(table.items())})
    cells.index = pd.RangeIndex(2, len(table) + 2) if found.lines is None else pd.Index(found.lines)
    if list(table.columns) == [str(i + 1) for i in range(table.shape[1])]:
        return cells
    return pd.concat([pd.DataFrame([list(map(str, table.columns))], index=[1], dtype=object), cells])
