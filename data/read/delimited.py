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
from simlab.data.kinds.text import MOST_CHARACTERS
from simlab.data.options import ReadOptions
from simlab.data.read import READERS_BY_START
from simlab.data.read.files import check_size, read_text
from simlab.data.read.grid import HEAD, Rows, find_header, is_number, tabulate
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
        if min(here, below) >= usual:
            lines[i] = re.sub(r'(?<![^\t]) *"[^\t\r\n]*', escaped, lines[i])
    return "".join(lines)


def split(path: Path, text: str, separator: str, most: int | None = None) -> tuple[Rows, list[int]]:
    """The rows of a text, and the line on which each starts."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))  # A cell may hold a whole document.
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

    if rare := re.match(r"\s*\w+([#%])(\w+\1)*\w+[\r\n]", head):  # A header such as id#title#price.
        return rare[1]
    best = max(SEPARATORS + " ", key=fit)
    return "\t" if best == " " and "\t" not in head and _is_one_column(head, options) else best


def _is_one_column(head: str, options: ReadOptions) -> bool:
    """Whether its spaces only stand between words: its lines differ in length, or are longer than its first."""
    lines = [line.split() for line in head.splitlines()[:HEAD] if line.strip() and not line.startswith("#")]
    if not options.labels_elsewhere or options.header_row or options.kind == "sets" or len(lines) < 2:
        return False
    words = [word for line in lines for word in line]
    usual, often = Counter(map(len, lines)).most_common(1)[0]
    return 2 * sum(map(is_number, words)) < len(words) and (
        len(lines[0]) < usual - 1 or len(lines[0]) == 1 or often < 0.9 * len(lines)
    )


def _check_quotes(path: Path, rows: Rows, separator: str) -> None:
    """A quote that is never closed makes one cell of the rows after it. Other cells of several lines are texts."""
    separators, like_rows = max(map(len, rows[:HEAD]), default=0) - 1, {}
    for number, row in enumerate(rows, 1):
        for place, cell in enumerate(row):
            if ("\n" in cell or "\r" in cell) and len(lines := cell.splitlines()) > 1:
                counts = [line.count(separator) for line in lines[:2]]
                like_rows[number] = counts[1] == separators and counts[0] >= separators - place
    if separators and 2 * sum(like_rows.values()) >= len(like_rows) > 0:
        number = next(number for number, is_like in like_rows.items() if is_like)
        raise InputError(f"{path}, row {number}: a quote opens and takes in the next row. Close or remove it.")
