"""Matrices of distances as R, QIIME, PHYLIP, pandas and numpy write them: square, one triangle, or pairs."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.options import ReadOptions
from simlab.data.read.delimited import DECLARED, separator_of
from simlab.data.read.files import check_size, damaged, read_bytes, read_text, refuse_unread, unpacked, version_of
from simlab.data.stored_matrix import StoredMatrix, as_stored_matrix, with_ids
from simlab.data.tidy.checks import is_symmetric
from simlab.data.tidy.columns import MISSING, as_text
from simlab.data.tidy.types import without_codes, without_words
from simlab.lib import InputError, count

PHYLIP = (".phylip", ".phy")
SUFFIXES = (".csv", ".tsv", ".txt", ".npy", ".dist", *PHYLIP)
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def read_matrix(path: Path, options: ReadOptions | None = None, has_gaps: bool = False) -> StoredMatrix:
    """It is read just once, for as long as the file stays as it is. With `has_gaps`, a pair may have no value."""
    version, options = version_of(path), options or ReadOptions()
    refuse_unread(path)
    bearing = ReadOptions(encoding=options.encoding, missing=options.missing, decimal=options.decimal)
    matrix = _read(path, bearing, version)
    return replace(matrix, has_gaps=has_gaps) if matrix.has_gaps and not has_gaps else matrix


def lists_pairs(path: Path, options: ReadOptions) -> bool:
    try:
        lines = _lines(path, options.encoding)
        return len(lines) > 1 and _lists_pairs(list(islice(_cells(path, lines), 1000)))
    except InputError:  # It is no text.
        return False


def holds_matrix(path: Path) -> bool:
    try:
        return is_symmetric(read_matrix(path).values)
    except InputError:
        return False


@lru_cache(16)
def _read(path: Path, options: ReadOptions, version: object) -> StoredMatrix:
    name, suffix = unpacked(path).stem, unpacked(path).suffix.lower()
    if suffix == ".npy":
        content = read_bytes(path)
        try:
            values = np.lib.format.read_array(io.BytesIO(content))
        except (ValueError, EOFError, MemoryError) as error:
            raise damaged(path, error) from error
        values = without_codes(values, options.missing)
        return as_stored_matrix(name, values, has_gaps=values.dtype.kind == "f" and bool(np.isnan(values).any()))
    numbers = _Numbers(path, lines := _lines(path, options.encoding), options)
    if len(lines) < 2:
        raise InputError(f"{path} holds no matrix. Give it a row and a column for each record.")
    if lines[0].strip().isdecimal() and (suffix in PHYLIP or _is_word(re.split(r"[\s,;|]", lines[1].strip())[0])):
        return _phylip(path, name, lines, numbers)
    if lines[0].strip() == str(len(lines) - 1):  # PHYLIP, with ids that are numbers.
        with suppress(InputError):
            return _phylip(path, name, lines, numbers)
    if _lists_pairs(list(islice(_cells(path, lines), 1000))):
        return _pairs(path, name, list(_cells(path, lines)), numbers)
    check_size(path, cells=len(lines) ** 2, memory=24 * len(lines) ** 2)
    return _delimited(path, name, lines, numbers)


def _lines(path: Path, encoding: str) -> list[str]:
    return [line for line in read_text(path, encoding).splitlines() if line.strip(' \t,;|"')]


def _is_word(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return cell.strip().casefold() not in MISSING
    return False


def _is_number(cell: str) -> bool:
    return not _is_word(cell)


@dataclass(frozen=True)
class _Numbers:
    """Turns the cells of one of a file's rows into numbers. A gap is NaN."""

    path: Path
    lines: list[str]
    options: ReadOptions

    def __call__(self, row: str, cells: list[str]) -> np.ndarray:
        if self.options.missing and cells:
            cells = without_words(pd.DataFrame(cells, dtype=object), self.options.missing)[0].fillna("nan").tolist()
        with suppress(ValueError):
            return np.array(cells, float)
        if word := next(filter(_is_word, cells), None):
            raise InputError(
                f"{self.path} has {word[:40]!r} in the row that starts with {row[:40]!r}. A matrix holds only numbers, "
                "with ids in its first row and column."
            )
        if odd := next((cell for cell in cells if "," in cell), None):
            if any("." in cell for cell in cells):
                raise InputError(f"{self.path} has {odd!r} beside numbers with a decimal point. Write them all alike.")
            if not self._has_decimal_commas:
                raise InputError(
                    f"In {self.path}, the comma of {odd!r} could mark decimals or thousands. "
                    "Save the numbers with no commas in them."
                )
        return np.array(["nan" if it.strip().casefold() in MISSING else it.replace(",", ".") for it in cells], float)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether the user says so, or some number has a comma that could not mark thousands."""
        cells = (cell.strip() for row in _cells(self.path, self.lines) for cell in row if "," in cell)
        return self.options.decimal == "comma" or any(_is_number(it) and not THOUSANDS.fullmatch(it) for it in cells)


def _cells(path: Path, lines: list[str]) -> Iterator[list[str]]:
    """Each line's cells, without empty ones at its end. Comments and titles above the matrix are left out."""
    if declared := DECLARED.fullmatch(lines[0]):
        lines = lines[1:]
    sample = max(lines[-1], lines[len(lines) // 2], key=len)[:10_000].replace('"', "")
    sample = sample.replace("|", "") if _is_word(sample.rpartition("|")[2]) else sample  # The bar is within an id.
    separator = declared[1] if declared else separator_of(path, sample, ReadOptions(header=False))
    start = next((i for i, line in enumerate(lines) if not line.startswith("#")), 0)
    if start and len(lines[start - 1].split(separator)) >= len(lines) - start:  # QIIME's and numpy's headers.
        start -= 1
    for i, line in enumerate(lines[start : start + 10], start):  # Titles have one cell each, and end at a header.
        if len(cells := [cell for cell in line.split(separator) if cell.strip()]) > 1:
            start = i if all(map(_is_word, cells)) else start
            break
    rows = chain([lines[start].removeprefix("# ")], lines[start + 1 :])
    try:
        for row in csv.reader(
            map(str.strip, rows) if separator == " " else rows, delimiter=separator, skipinitialspace=True
        ):
            while len(row) > 1 and not row[-1].strip():
                row.pop()
            yield row
    except csv.Error as error:
        raise damaged(path, error) from error


def _delimited(path: Path, name: str, lines: list[str], numbers: _Numbers) -> StoredMatrix:
    cells = _cells(path, lines)
    head = next(cells)
    # A row's first cell may be an id. The rest become numbers at once, since text takes eight times the room.
    rows = [(row[0], numbers(row[0], row[1:])) for row in cells]
    top, firsts = _as_ids(head), _as_ids([first for first, _ in rows])
    has_header = (
        not top[0]
        or any(map(_is_word, top[1:]))
        or (_is_word(top[0]) and set(top[1:]) == set(firsts))
        or (len(top) == len(rows) > 2 and (all(map(str.isdecimal, top[1:])) or top == firsts))
    )
    if not has_header:
        rows, firsts = [(head[0], numbers(head[0], head[1:])), *rows], [top[0], *firsts]
    n, widest = len(rows), max((len(rest) for _, rest in rows), default=0)
    header = None
    if has_header:
        header = top[1:] if len(top) > n or not top[0] else top
    whole = all(map(str.isdecimal, firsts)) and len(set(firsts)) == n
    named = any(map(_is_word, firsts)) or (whole and (widest == n or set(header or ()) == set(firsts)))
    named = named or (header is not None and not top[0] and set(header) == set(firsts))
    values = [rest if named else np.r_[numbers(first, [first]), rest] for first, rest in rows]
    ids = firsts if named else None
    # A triangle without its diagonal may lack its empty first row too, as when R prints it.
    triangular = [len(row) for row in values] == list(range(1, n + 1))
    if triangular and header and ids and header[1:] == ids[:-1]:
        values, ids, header = [np.empty(0), *values], [header[0], *ids], None
    elif triangular and not (header or ids) and len({row[-1] for row in values}) > 1:
        values = [np.empty(0), *values]
    if header and len(header) != len(values):
        raise _not_square(path, len(values), len(header))
    return _stored(path, name, values, ids, header)


def _lists_pairs(rows: list[list[str]]) -> bool:
    """Whether rows are two ids and a value. A matrix has about as many columns as rows, and no id twice."""
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or not 3 <= min(widths) < len(rows) - 1:
        return False
    firsts, seconds = ({row[i] for row in rows[1:]} for i in (0, 1))
    are_ids = all(map(_is_word, seconds)) or all(it.isdecimal() or _is_word(it) for it in firsts | seconds)
    return (are_ids or len(firsts & seconds) > 2) and min(len(firsts), len(seconds)) < 0.7 * len(rows)


def _pairs(path: Path, name: str, rows: list[list[str]], numbers: _Numbers) -> StoredMatrix:
    """The value is the third cell. A pair that is given one way round holds for both."""
    rows = rows[1:] if len(rows[0]) < 3 or _is_word(rows[0][2]) else rows
    if short := next((row for row in rows if len(row) < 3), None):
        raise InputError(f"{path} has no value for {' and '.join(short)[:80]}. Give two ids and a number on each line.")
    places, ids = pd.factorize(np.array(_as_ids([cell for row in rows for cell in row[:2]]), object))
    check_size(path, cells=len(ids) ** 2, memory=24 * len(ids) ** 2)
    given, values = numbers(rows[0][0], [row[2] for row in rows]), np.full((len(ids), len(ids)), np.nan)
    values[places[::2], places[1::2]] = given
    if (twice := (values[places[::2], places[1::2]] != given) & ~np.isnan(given)).any():
        raise InputError(f"{path} has two values for {' and '.join(rows[twice.argmax()][:2])}. Keep one.")
    return _stored(path, name, list(np.where(np.isnan(values), values.T, values)), ids.tolist())


def _stored(
    path: Path, name: str, rows: list[np.ndarray], ids: list[str] | None, header: list[str] | None = None
) -> StoredMatrix:
    """A diagonal that is wholly missing is 0."""
    values = _filled(path, rows)
    if lacks_diagonal := bool(np.isnan(values.diagonal()).all()):
        np.fill_diagonal(values, 0)
    return replace(with_ids(name, values, ids, header, bool(np.isnan(values).any())), has_diagonal=not lacks_diagonal)


def _as_ids(cells: list[str]) -> list[str]:
    return as_text(pd.Series(cells, dtype=object)).tolist()


def _not_square(path: Path, rows: int, columns: int) -> InputError:
    return InputError(
        f"The matrix in {path} is not square: it has {count(rows, 'row')} and {count(columns, 'column')}. "
        "Give it a row and a column for each record, and nothing else."
    )


def _filled(path: Path, rows: list[np.ndarray]) -> np.ndarray:
    """A triangle that is wholly missing mirrors the other."""
    n, widest = len(rows), max(map(len, rows), default=0)
    if widest > n or (widest < n and all(len(row) == widest for row in rows)):
        raise _not_square(path, n, widest)
    values = np.full((n, n), np.nan)
    for i, row in enumerate(rows):
        values[i, : len(row)] = row
    for half in values, values.T:
        if all(np.isnan(half[i, i + 1 :]).all() for i in range(n)):
            for i in range(n):
                half[i, i + 1 :] = half[i + 1 :, i]
    return values


def _phylip(path: Path, name: str, lines: list[str], numbers: _Numbers) -> StoredMatrix:
    """The number of records, and then each one's id and distances, on any number of lines.

    An id ends at a space or a tab or, in the strict format, after ten characters.
    """
    n, body = int(lines[0]), lines[1:]
    check_size(path, cells=n * n, memory=80 * n * n)
    relaxed = (line.strip().split("\t") if "\t" in line else line.split() for line in body)
    strict = (line.split() if line[0].isspace() else [line[:10], *line[10:].split()] for line in body)
    upper = sum(map(_is_number, body[0].split()[1:])) > max(1, len(body[-1].split()) - 1)
    fault = InputError(
        f"{path} does not hold the {n:,} rows that its first line promises. "
        "Give each an id, and then its distances to all records, or to all earlier or all later ones."
    )
    for cells in (list(chain.from_iterable(each)) for each in (relaxed, strict)):
        for widths in [n] * n, *(each[::-1] if upper else each for each in (range(n), range(1, n + 1))):
            if n and n + sum(widths) == len(cells):
                rows = [cells[i:j] for i, j in pairwise(accumulate((width + 1 for width in widths), initial=0))]
                try:
                    values = [numbers(row[0], row[1:]) for row in rows]
                    values = [np.r_[np.full(n - len(row), np.nan), row] for row in values] if upper else values
                    return _stored(path, name, values, _as_ids([row[0] for row in rows]))
                except InputError as error:
                    fault = error
    raise fault
