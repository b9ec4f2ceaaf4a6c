"""The one reader of side files. It is the dataset's own, so a file's layout means the same in both."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import InMemory, ReadOptions
from simlab.data.read.files import WrongEncoding, read_bytes, require_file, unpacked
from simlab.data.read.grid import Rows
from simlab.data.read.json import as_table
from simlab.data.reading import read_path
from simlab.data.side.file import SideFile
from simlab.data.side.table import UNNAMED, Table
from simlab.data.tidy.checks import ID_NAME
from simlab.data.tidy.ids import counts_rows, spelled
from simlab.data.tidy.summaries import without_summaries
from simlab.data.tidy.table import matches, stacked
from simlab.lib import InputError, count

MOST_ROWS = 5_000_000


def read_table(
    file: SideFile,
    study: ReadOptions,
    header_row: Callable[[Rows], int | None],
    drop: Sequence[str] = (),
    most_rows: int = MOST_ROWS,
) -> Table:
    """`drop` has those of the study's patterns that are not the dataset's own."""
    options = replace(file.options(study), header_row=header_row)
    found = _in_memory(file.location) if isinstance(file.location, InMemory) else _in_file(file, options, most_rows)
    if not isinstance(cells := found.records, pd.DataFrame):
        raise InputError(f"{file} holds no table. Save it as CSV, TSV, Excel or Parquet.")
    _require_few_enough(file, len(cells), most_rows)
    if cells.empty:
        raise InputError(f"{file} has no rows. Give it one for each judgement or record.")
    cells = _unnamed_as_numbered(stacked([cells]))
    lists = tuple(str(name) for name, column in cells.items() if _holds_lists(column))
    cells = cells.assign(**dict.fromkeys(lists, ""))
    has_header = list(cells.columns) != [str(place + 1) for place in range(cells.shape[1])]
    cells.index = pd.RangeIndex(1, len(cells) + 1) if found.lines is None else pd.Index(found.lines)
    notes = tuple(f"{file}: {note}" for note in found.notes)
    table = Table(
        file=file, cells=cells, has_header=has_header, options=options, separator=found.separator, notes=notes
    )
    dropped = {name for each in drop for name in matches(table.names, each)}
    dropped |= {name for each in file.said.get("drop", ()) for name in table.named(each, "drop")}
    return replace(
        table,
        dropped=frozenset([*dropped, *lists]),
        lists=lists,
        claimed=tuple(it for it in drop if matches(table.names, it)),
    )


def without_totals(table: Table) -> Table:
    """For a table with a row for each record, which may have rows of units or of totals as a dataset may."""
    found = Contents(table.cells.reset_index(drop=True), lines=table.cells.index.to_numpy())
    found = without_summaries(found, replace(table.options, header=table.has_header))
    cells = pd.DataFrame(found.records).set_axis(pd.Index(np.asarray(found.lines)))
    return replace(table, cells=cells, notes=(*table.notes, *(f"{table.file}: {note}" for note in found.notes)))


def _in_file(file: SideFile, options: ReadOptions, most_rows: int) -> Contents:
    """Its lines are counted before any is parsed, so that too long a file is refused at once."""
    require_file(path := file.path)
    if unpacked(path).suffix.lower() in (".parquet", ".pq"):
        from pyarrow import ArrowException, BufferReader, parquet

        try:
            rows = parquet.read_metadata(BufferReader(read_bytes(path))).num_rows
        except (ArrowException, OSError):  # Its reader says what is wrong.
            rows = 0
    else:
        content = read_bytes(path)
        rows = content.count(b"\n") - content.count(b"\n\n") - content.count(b"\n\r\n")
        del content
    _require_few_enough(file, rows, most_rows)
    try:
        return read_path(path, options)[0]
    except WrongEncoding as error:
        cure = f"Name its encoding, such as cp1252 or utf-16: write {file.saying({'encoding': ['utf-16']}).words}."
        raise InputError(error.with_cure(cure)) from error


def _in_memory(given: InMemory) -> Contents:
    """An index that is not pandas' default holds ids: those of the records, or of the two sides of pairs."""
    rows = given.rows.to_frame(index=False) if isinstance(given.rows, pd.MultiIndex) else given.rows
    if isinstance(rows, dict):
        parts = {key: each if isinstance(each, dict) else list(each) for key, each in rows.items()}
        rows = as_table(Path(str(given)), parts, is_side_file=True)
    if isinstance(rows, pd.Series) or (isinstance(rows, list) and rows and isinstance(rows[0], dict)):
        rows = pd.DataFrame(rows)
    if not isinstance(rows, pd.DataFrame):
        cells = (
            rows if isinstance(rows, np.ndarray) else np.array(list(rows) if isinstance(rows, set) else rows, object)
        )
        if cells.ndim not in (1, 2):
            raise InputError(f"{given.setting} takes a file, a DataFrame or a list of rows of one length.")
        return Contents(pd.DataFrame(cells))
    if any(rows.index.names) or rows.index.nlevels == 2:
        names = [
            name or side for name, side in zip(rows.index.names, ["left", "right", *rows.index.names], strict=False)
        ]
        return Contents(rows.rename_axis(names).reset_index(allow_duplicates=True))
    if given.setting == "reference" and not any(ID_NAME.search(str(name)) for name in rows.columns):
        name = "index" if rows.index.equals(pd.RangeIndex(len(rows))) else "its index"
        return Contents(rows.rename_axis(name).reset_index())
    return Contents(rows)


def _unnamed_as_numbered(cells: pd.DataFrame) -> pd.DataFrame:
    """pandas calls columns 0, 1, 2… when they have no names, and may write its index before them."""
    names = list(cells.columns)
    has_index = len(names) > 2 and bool(UNNAMED.fullmatch(names[0]))
    if names[has_index:] != [str(place) for place in range(len(names) - has_index)]:
        return cells
    if has_index and not counts_rows(spelled(cells.iloc[:, 0])):
        return cells
    return cells.iloc[:, int(has_index) :].rename(columns=lambda name: str(int(name) + 1))


def _holds_lists(column: pd.Series) -> bool:
    return column.dtype == object and not set(map(type, column)).isdisjoint([list, dict, frozenset, set, np.ndarray])


def _require_few_enough(file: SideFile, rows: int, most: int) -> None:
    if rows > most:
        raise InputError(f"{file} has {count(rows, 'row')}, and the most is {most:,}. Give a random sample of them.")
