"""Finding the table in a grid of cells, among titles, blank rows and footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.tidy.columns import MISSING, NUMBERS
from simlab.data.tidy.ids import counts_rows, is_code, shape_of
from simlab.data.tidy.table import USUAL_LABELS, matches, missing_label
from simlab.lib import InputError, count

HEAD = 100  # The header is among this many rows.
Rows = list[list[str]]
COLUMN_NAME = re.compile(r"(?i)\b(name|text|title|address|description|sentence|label|class|id)s?\W*$")
ABSENT = "\x1f"
"""White space that stands for a cell past the end of a side file's row."""


def _filled(row: list[str]) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def _labels(options: ReadOptions) -> set[str]:
    return {options.label.strip().casefold()} if options.label else set(USUAL_LABELS)


def find_header(rows: Rows, options: ReadOptions) -> int | None:
    """The header is the first row that names the label, unless that is a title with far fewer cells, or a record."""
    if options.labels_elsewhere:
        return None
    labels = _labels(options)
    named = [i for i, row in enumerate(rows[:HEAD]) if not labels.isdisjoint(map(str.casefold, map(str.strip, row)))]
    start = first_full(rows, named)
    if start is None:  # Row names and labels alone.
        start = next((i for i in named if len(rows[i]) == 2 and not rows[i][0]), None)
    return None if start is None or is_record(rows, start, labels) else start


def first_full(rows: Rows, among: Sequence[int]) -> int | None:
    enough = max([3, *(_filled(rows[i]) for i in among)]) - 1  # An index column may have no name.
    return next((i for i in among if _filled(rows[i]) >= enough), None)


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBERS.values())


def is_record(rows: Rows, at: int, labels: set[str]) -> bool:
    """Whether a row is like the others: no word stands over numbers, and most cells are numbers or recur."""
    row = [cell.strip() for cell in rows[at]]
    counted = [cell for cell in row if cell]
    if at == 0 and counts_rows(counted):
        return False  # Numbered columns, as pandas writes them.
    others = [other for other in rows[:1000] if len(other) == len(row) and other != rows[at]]
    alike = 0
    for i, cell in enumerate(row):
        if is_number(cell) or cell.casefold() in MISSING:
            alike += 1
            continue
        column = [other[i].strip() for other in others]
        if cell in column:
            alike += 1
        elif cell.casefold() in labels or 2 * sum(map(is_number, column)) > len(column):
            return False
    return bool(others) and 2 * alike >= len(row)


def _header_row(path: Path, rows: Rows, options: ReadOptions) -> int:
    if (start := find_header(rows, options)) is not None:
        return start
    widths, likely = Counter(map(_width, filter(_filled, rows[:HEAD]))), first_full(rows, range(min(HEAD, len(rows))))
    # Under a header, records whose last cells are empty differ in width too.
    is_table = likely is not None and _heads_table(rows, likely)
    if len(widths) > 2 and 2 * max(widths.values()) < widths.total() and not is_table:
        raise InputError(
            f"The rows of {path} differ in length, and none names the label. If each is a label and then items, "
            "add --kind sets --no-header --label 1. Otherwise give every row all its cells, under a header."
        )
    if likely is None:
        raise _no_table(path)
    if options.labels_elsewhere:
        return likely
    cells = [cell.strip() for cell in rows[likely] if cell.strip()]
    if is_record(rows, likely, _labels(options)):
        raise InputError(
            f"{path} starts with {', '.join(cells)[:40]!r}, which looks like a record. If there is no header, add "
            f"--no-header and give --label a column's number, from 1 to {len(rows[likely])}. If that is the header, "
            "call the column of classes by a word, and give that to --label."
        )
    raise InputError(
        f"{missing_label(options.label, cells)} If the labels are in another file, give it to --label-file, "
        "and add --transpose if the records are this file's columns."
    )


def _heads_table(rows: Rows, at: int) -> bool:
    """Whether no record comes before this row, and it has a name for every cell of the rows below."""
    lengths = {len(row) for row in rows[at:HEAD] if _filled(row)}
    return lengths == {_width(rows[at])} and not any(_filled(row) > 1 for row in rows[:at])


def _starts_with_record(rows: Rows, options: ReadOptions) -> bool:
    """Whether the first full row is numbers alone, or starts with a code like the distinct ones below it.

    The numbers that pandas gives to columns are no record, and neither is a row with a word above numbers.
    """
    if (at := first_full(rows, range(min(HEAD, len(rows))))) is None:
        return False
    row = [cell.strip() for cell in rows[at]]
    if all(map(is_number, row)):
        return is_record(rows, at, set())
    others = [other for other in rows[at + 1 : at + HEAD] if len(other) == len(row)]
    below = [[cell.strip() for cell in column] for column in zip(*others, strict=True)]
    named = [it for it in (options.column, options.id, *options.drop) if it and not it.isdecimal() and "*" not in it]
    if not below or len(set(below[0])) < len(others) or any(matches(row, each) for each in named):
        return False
    if any(_mostly(is_number, cells) and not is_number(top) for top, cells in zip(row, below, strict=True)):
        return False
    has_text = any(len(cell.split()) > 4 for cell in row) and _mostly(is_code, below[0])
    return is_code(row[0]) and (has_text or _mostly(lambda it: shape_of(it) == shape_of(row[0]), below[0]))


def _mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    return 2 * sum(map(test, cells)) > len(cells)


def _one_column(path: Path, rows: Rows, lines: Sequence[int], options: ReadOptions) -> Contents:
    """Its first cell is its name, unless that is a number, or words that are written as the records are."""
    top = next(i for i, row in enumerate(rows) if _filled(row))
    first = rows[top][0].strip()
    has_header = options.header and not (is_number(first) and first != "0")
    if has_header and " " in first and not COLUMN_NAME.search(first) and not (options.column or options.header_row):
        raise InputError(
            f"{path} starts with {first[:40]!r}, which looks like a record. If there is no header, add --no-header. "
            "If that is the header, give it to --column."
        )
    start = top + has_header
    table, kept = records_of(path, [first if has_header else "1"], rows[start:], lines[start:], has_header)
    return Contents(table, lines=kept)


def _no_table(path: Path) -> InputError:
    return InputError(f"{path} holds no table. Separate columns by commas, semicolons, tabs, bars or spaces.")


def _starts_table(row: list[str]) -> bool:
    """A title fills one cell. So does a record with a gap, in a table of two columns."""
    return _filled(row) > 1 or (_filled(row) == 1 and len(row) == 2)


def _width(row: list[str]) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def tabulate(path: Path, rows: Rows, lines: Sequence[int], options: ReadOptions, row_names: bool = False) -> Contents:
    """Cut the table out of its surroundings: titles, blank rows, repeated headers and footnotes.

    With `row_names`, a header that is one cell short of every row leaves the first column unnamed, as R does.
    """
    is_baskets = options.kind == "sets" and not options.column
    if options.labels_elsewhere and not is_baskets and max(map(_width, rows), default=0) == 1:
        return _one_column(path, rows, lines, options)
    if not any(map(_filled, rows)):
        raise _no_table(path)
    top = options.header_row(rows[:HEAD]) if options.header_row else None
    if options.header_row:
        options = replace(options, header=top is not None)
    elif not options.labelled and options.header and not options.transpose and _starts_with_record(rows, options):
        options = replace(options, header=False)
    if options.header:
        top = _header_row(path, rows, options) if top is None else top
        header, start = rows[top], top + 1
    else:
        header = [str(i + 1) for i in range(max(map(_width, rows), default=0))]
        top = start = next((i for i, row in enumerate(rows) if _starts_table(row)), -1)
        if top < 0:
            raise _no_table(path)
    end, notes, first = len(rows), [], start
    remarks = list(takewhile(lambda row: not _filled(row) or row[0].startswith("#"), rows[start:]))
    if options.header and not any(row[0].startswith("#") for row in rows[start + len(remarks) :] if row):
        start += len(remarks) if start + len(remarks) < end else 0
    while end > start and (_filled(rows[end - 1]) == 0 or (_filled(rows[end - 1]) == 1 and _width(header) > 2)):
        end -= 1
    for where, others in (
        (f"above the {'header' if options.header else 'table'}", rows[:top]),
        ("under the header", rows[first:start]),
        ("below the table", rows[end:]),
    ):
        if skipped := [" ".join(row).strip() for row in others if _filled(row)]:
            notes.append(f"Skipped {count(len(skipped), 'row')} {where}, starting {skipped[0][:40]!r}.")
    body = rows[start:end]
    if options.kind == "sets" and not options.header and len({_width(row) for row in body if _filled(row)}) > 1:
        return _baskets(body, lines[start:end], options, notes)
    if row_names and any(_width(row) > len(header) for row in body[:HEAD]):
        firsts = [row[0] if len(row) == len(header) + 1 else "" for row in body if _filled(row)]
        header = ["", *header] if all(firsts) and len(set(firsts)) == len(firsts) else header
    if options.header_row and _width(header) < len(header) and all(_width(row) == len(header) for row in body[:3]):
        header = [*header[:-1], f"column {len(header)}"]  # An index with no name may be the last column too.
    if options.header_row and not options.header:
        body = [row + [ABSENT] * (len(header) - len(row)) if len(row) < len(header) else row for row in body]
    table, kept = records_of(path, header, body, lines[start:end], options.header)
    return Contents(table, notes=tuple(notes), lines=kept)


def _baskets(rows: Rows, lines: Sequence[int], options: ReadOptions, notes: list[str]) -> Contents:
    """Rows of any length: a label and then items."""
    if options.label != "1":
        raise InputError("Where rows of items differ in length, each starts with its label. Add --label 1.")
    kept = {line: row for line, row in zip(lines, rows, strict=True) if _filled(row)}
    baskets = [(label, frozenset(filter(None, map(str.strip, items)))) for label, *items in kept.values()]
    return Contents(pd.DataFrame(baskets, columns=["1", "items"]), notes=tuple(notes), lines=np.array(list(kept)))


def records_of(
    path: Path, header: list[str], rows: Rows, lines: Sequence[int], repeats: bool = True
) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows as a table, with their lines, less blank ones and any `repeats` of the header."""
    width, body, kept = _width(header), [], []
    for line, row in zip(lines, rows, strict=True):
        if not any(map(str.strip, row)) or (repeats and row == header):
            continue
        if len(row) != width and (len(row) < width or _filled(row[width:])):
            raise InputError(
                f"{path}, row {line}: {count(len(row), 'cell')} {'under a header' if repeats else 'in a table'} of "
                f"{width}. Give every column a name and every row all its cells, "
                "and quote cells that hold the separator."
                + ("" if repeats else " If a row is a label and then items, add --kind sets.")
            )
        body.append(row[:width])
        kept.append(line)
    cells = np.array(body, object).reshape(len(body), width)
    return pd.DataFrame(cells, columns=header[:width], dtype=object), np.array(kept, int)
