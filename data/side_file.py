"""A small table that goes with a dataset, such as scores or labels, read as cells of text."""

from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import InMemory, ReadOptions
from simlab.data.read.files import read_bytes
from simlab.data.source import Source
from simlab.data.tidy import columns
from simlab.lib import InputError

MOST_ROWS = 5_000_000


def read_cells(location: str | InMemory, options: ReadOptions) -> pd.DataFrame:
    """Every row of the table, a header too, as tidy text under numbered columns. Each is indexed by its line."""
    if isinstance(location, str):
        _require_few_enough(location, _lines(Path(location).expanduser()))
        found = Source(location, ReadOptions(header=False, encoding=options.encoding, every_row=True)).read()[0]
    else:
        given = location.rows
        rows = given if isinstance(given, pd.DataFrame) else pd.DataFrame(np.array(given, object))
        found = Contents(rows.rename(columns=lambda name: str(name + 1) if isinstance(name, int) else name))
    if not isinstance(table := found.records, pd.DataFrame):
        raise InputError(f"{location} holds no table. Save it as CSV, TSV, Excel or Parquet.")
    _require_few_enough(location, len(table))
    cells = pd.DataFrame({i: columns.as_text(column).astype(object) for i, (_, column) in enumerate(table.items())})
    cells.index = pd.RangeIndex(2, len(table) + 2) if found.lines is None else pd.Index(found.lines)
    if list(table.columns) == [str(i + 1) for i in range(table.shape[1])]:
        return cells
    return pd.concat([pd.DataFrame([list(map(str, table.columns))], index=[1], dtype=object), cells])


def _lines(path: Path) -> int:
    """They are counted before any is parsed, so that too long a file is refused at once."""
    content = read_bytes(path) if path.is_file() else b""
    return content.count(b"\n") - content.count(b"\n\n") - content.count(b"\n\r\n")


def _require_few_enough(location: str | InMemory, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{location} has {rows:,} rows, and the most is {MOST_ROWS:,}. Give a random sample of them.")
