"""Text with a separator between its cells."""

import csv
import io
import re
from collections import Counter, deque
from dataclasses import replace
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from statistics import mode

from simlab.data.contents import Contents
from simlab.data.kinds.text import MOST_CHARACTERS
from simlab.data.options import ReadOptions
from simlab.data.read import READERS_BY_START
from simlab.data.read.files import check_size, read_text, unpacked
from simlab.data.read.grid import COLUMN_NAME, HEAD, Rows, find_header, is_number, tabulate
from simlab.lib import InputError

SEPARATORS = "\t;|,"  # On a tie the earlier wins: a comma may be a decimal mark, and the others never are.
DECLARED = re.compile(r'(?m)"?sep=(.)"?\1*(?=\r|$)')
"""The first line by which Excel is told the separator."""


def read(path: Path, options: ReadOptions) -> list[Contents]:
    text = read_text(path, options.encoding)
    for start, reader in READERS_BY_START.items():
        if re.match(start, text[: 10**6].lstrip() + "\n"):
            return list(resolve_name(reader)(path, options))
    if declared := DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else separator_of(path, text[: 10**6], options)
    text = _with_plain_quotes(text) if separator == "\t" and '"' in text else text
    cells = text.count(separator) if separator != " " else sum(len(line.split()) for line in text.splitlines())
    check_size(path, cells=cells, memory=16 * cells + 12 * len(text))
    edge = rf"{re.escape(separator)}\r\n"
    # R quotes every word, so that its bare NA can only be a gap.
    quotes_words = bool(re.search(rf'(?<![^{edge}])"\w+"(?![^{edge}])', text[: 10**6]))
    if quotes_words and "NA" in text and not options.as_written:
        text = re.sub(
            rf'(?<![^{edge}])(?:( *"(?:[^"]|"")*")| *NA(?= *(?![^{edge}])))', lambda found: found[1] or '""', text
        )
    rows, lines = split(path, text, separator, keeps_spaces=options.as_written and f'{separator} "' not in text)
    if '"' in text:
        _check_quotes(path, text, rows, separator)
    if separator == " " and rows[1:] and rows[0][:1] == ["#"] and len(rows[0]) == len(rows[1]) + 1:  # numpy's header.
        rows[0] = rows[0][1:]
    row_names = quotes_words or separator == "\t" or (separator == " " and bool(options.header_row))
    return [replace(tabulate(path, rows, lines, options, row_names), separator=separator)]


def _with_plain_quotes(text: str) -> str:
    """Most writers of tabs quote nothing. So in a whole row before another, a quote that ends no cell is text."""
    lines = [*io.StringIO(text, newline="")]
    filled = [i for i, line in enumerate(lines) if line.strip()]
    tabs = [lines[i].count("\t") for i in filled]
    usual = mode(tabs)

    def escaped(cell: re.Match[str]) -> str:
        return cell[0] if re.fullmatch(r' *"([^"]|"")*" *', cell[0]) else '"' + cell[0].replace('"', '""') + '"'

    for i, here, below in zip(filled, tabs, [*tabs[1:], usual], strict=True):
        if min(here, below) >= usual:
            lines[i] = re.sub(r'(?<![^\t]) *"[^\t\r\n]*', escaped, lines[i])
    return "".join(lines)


def split(
    path: Path, text: str, separator: str, most: int | None = None, keeps_spaces: bool = False
) -> tuple[Rows, list[int]]:
    """The rows of a text, and the line on which each starts."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))  # A cell may hold a whole document.
    source = io.StringIO(text, newline="")
    spaced = (line.replace("\t", " ").strip() + "\n" for line in source)
    skips = separator == " " or not keeps_spaces
    reader = csv.reader(spaced if separator == " " else source, delimiter=separator, skipinitialspace=skips)
    rows, lines = [], [1]
    try:
        for row in islice(reader, most):
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(f"Cannot read {path}: {error}. Look for a quote that is never closed.") from error
    return rows, lines[:-1]


def separator_of(path: Path, head: str, options: ReadOptions) -> str:
    def fit(separator: str) -> tuple[bool, float]:
        """Whether the separator reveals the header, and how many rows it cuts to one width."""
        try:
            plain = _with_plain_quotes(head) if separator == "\t" and '"' in head else head
            rows = split(path, plain, separator, HEAD)[0] if separator in head else []
        except InputError:
            rows = []
        header = find_header(rows, options) if options.header else None
        alike = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        if separator != " ":
            return header is not None, alike
        # Cells often hold spaces, so these count for less, and reveal no header that has another separator.
        return header is not None and set(SEPARATORS).isdisjoint("".join(rows[header])), alike / 2

    if options.column and head.lstrip().partition("\n")[0].strip('"\r ').casefold() == options.column.casefold():
        return "\t"  # That is its one column, whatever the cells hold.
    if rare := re.match(r"\s*\w+([#%])(\w+\1)*\w+[\r\n]", head):  # A header such as id#title#price.
        return rare[1]
    best = max(SEPARATORS + " ", key=fit)
    if best == "\t" and re.match(r"\S+ +(0|Q0) +\S+[ \t]+-?\d", head):  # TREC's tools take tabs for spaces.
        return " "
    return "\t" if best == " " and "\t" not in head and _is_one_column(path, head, options) else best


def _is_one_column(path: Path, head: str, options: ReadOptions) -> bool:
    """Whether its spaces only stand between the words of texts, so that its lines have no one number of cells."""
    if not options.labels_elsewhere or options.header_row or options.kind == "sets":
        return False
    rows = [row for row in split(path, head, " ", HEAD)[0] if any(row) and not row[0].startswith("#")]
    cells, widths = [cell for row in rows for cell in row], Counter(map(len, rows[1:]))
    if not widths or 2 * sum(map(is_number, cells)) >= len(cells):
        return False
    if options.kind == "text" or (len(rows[0]) == 1 and COLUMN_NAME.search(rows[0][0])):
        return True
    if unpacked(path).suffix.lower() in (".csv", ".tsv"):
        return len(rows[0]) == 1 or len(widths) > 1
    are_names = '"' not in head and not any(map(is_number, cells)) and len(set(cells)) > len(rows) > 10
    return max(widths.values()) < 0.75 * widths.total() or (are_names and not options.label_file)


def _check_quotes(path: Path, text: str, rows: Rows, separator: str) -> None:
    """A quote that is never closed makes one cell of the rows after it. A text of two lines may look so by chance."""
    separators, like_rows = max(map(len, rows[:HEAD]), default=0) - 1, {}
    for number, row in enumerate(rows, 1):
        for place, cell in enumerate(row):
            if ("\n" in cell or "\r" in cell) and len(lines := list(filter(str.strip, cell.splitlines()))) > 1:
                counts = [line.count(separator) for line in lines[:2]]
                like_rows[number] = counts[1] == separators and counts[0] >= separators - place
    suspects = [number for number, is_like in like_rows.items() if is_like and separators]
    if suspects and (2 * len(suspects) >= len(like_rows) or not _is_well_quoted(text, separator)):
        raise InputError(f"{path}, row {suspects[0]}: a quote opens and takes in the next row. Close or remove it.")


def _is_well_quoted(text: str, separator: str) -> bool:
    try:
        deque(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True), 0)
    except csv.Error:
        return False
    return True
