"""Excel and OpenDocument workbooks."""

import io
import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, damaged, read_bytes
from simlab.data.read.grid import HEAD, Rows, find_header, first_full, tabulate
from simlab.lib import InputError, listing


def read(path: Path, options: ReadOptions) -> list[Contents]:
    sheets: dict[str, Rows] = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheets[about.name] = _rows(path, book, about.name, options.as_written)
    except CalamineError as error:
        raise damaged(path, error) from error
    if not any(sheets.values()):
        raise InputError(f"{path} has no visible sheet with cells. Unhide the one to read.")
    labelled = [name for name, rows in sheets.items() if find_header(rows, options) is not None]
    if options.labels_elsewhere:  # A sheet of notes has one column.
        labelled = [name for name, rows in sheets.items() if _names(rows, options.label)]
        labelled += [name for name, rows in sheets.items() if first_full(rows, range(min(HEAD, len(rows)))) is not None]
    name = (labelled or [name for name, rows in sheets.items() if rows])[0]
    notes = [f"Read the sheet {name!r}, of {listing(sheets)}."] if len(sheets) > 1 else []
    contents = tabulate(path, sheets[name], range(1, len(sheets[name]) + 1), options)
    return [replace(contents, notes=(*notes, *contents.notes))]


def _names(rows: Rows, column: str | None) -> bool:
    return any(cell.strip().casefold() == str(column).casefold() for row in rows[:HEAD] for cell in row if column)


def _rows(path: Path, book: CalamineWorkbook, name: str, as_written: bool) -> Rows:
    """A cell that spans rows holds for each of them, where the format's merged cells can be read."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    check_size(path, cells=sheet.total_height * sheet.total_width)
    rows = [[_cell_text(cell, as_written) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell_text(cell: object, as_written: bool) -> str:
    """A number is written so that it can be read just one way: 3.0 as 3, and 1.234 as 1.2340."""
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        sign = "-" if cell.days < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if not isinstance(cell, float):
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    return str(cell) if as_written else re.sub(r"(\.\d{3})$", r"\g<1>0", str(cell))
