"""Text with a separator between its cells."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from statistics import mode

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read import READERS_BY_START
from simlab.data.read.files import check_size, read_text
from simlab.data.read.grid import HEAD, Rows, find_header, tabulate
from simlab.lib import InputError

SEPARATORS = "\t;|,"  # On a tie the earlier wins: a comma may be a decimal mark, and the others never are.


def read(path: Path, options: ReadOptions) -> list[Contents]:
    text = read_text(path, options.encoding)
    for start, reader in READERS_BY_START.items():
        if re.match(start, text[: 10**6].lstrip() + "\n"):
            return list(resolve_name(reader)(path, options))
    separator = _separator(path, text[: 10**6], options)
    text = _with_plain_quotes(text) if separator == "\t" and '"' in text else text
    cells = text.count(separator) if separator != " " else sum(len(line.split()) for line in text.splitlines())
    check_size(path, cells=cells, memory=16 * cells + 12 * len(text))
    edge = rf"{re.escape(separator)}\r\n"
    # R quotes every word, so that its bare NA can only be a gap.
    quotes_words = bool(re.search(rf'(?<![^{edge}])"\w+"(?![^{edge}])', text[: 10**6]))
    if quotes_words and "NA" in text:
        text = re.sub(
            rf'(?<![^{edge}])(?:( *"(?:[^"]|"")*")| *NA(?= *(?![^{edge}])))', lambda found: found[1] or '""', text
        )
    rows, lines = split(path, text, separator)
    if '"' in text:
        _check_quotes(path, rows, separator)
    row_names = quotes_words or separator == "\t"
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
        if here == below == usual:
            lines[i] = re.sub(r'(?<![^\t]) *"[^\t\r\n]*', escaped, lines[i])
    return "".join(lines)


def split(path: Path, text: str, separator: str, most: int | None = None) -> tuple[Rows, list[int]]:
    """The rows of a text, and the line on which each starts."""
    source = io.StringIO(text, newline="")
    spaced = (line.replace("\t", " ").strip() + "\n" for line in source)
    reader = csv.reader(spaced if separator == " " else source, delimiter=separator, skipinitialspace=True)
    rows, lines = [], [1]
    try:
        for row in islice(reader, most):
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(f"Cannot read {path}: {error}. Look for a quote that is never closed.") from error
    return rows, lines[:-1]


def _separator(path: Path, head: str, options: ReadOptions) -> str:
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

    if rare := re.match(r"\s*\w+([#%])(\w+\1)*\w+[\r\n]", head):  # A header such as id#title#price.
        return rare[1]
    return max(SEPARATORS + " ", key=fit)


def _check_quotes(path: Path, rows: Rows, separator: str) -> None:
    """A quote that is never closed makes one cell of all the rows after it."""
    separators = max(map(len, rows[:HEAD]), default=0) - 1
    for number, row in enumerate(rows, 1):
        lines = [line for cell in row if "\n" in cell or "\r" in cell for line in cell.splitlines()[1:]]
        if separators and lines and lines[0].count(separator) == separators:
            raise InputError(f"{path}, row {number}: a quote opens and takes in the next row. Close or remove it.")
