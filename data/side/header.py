"""Whether a side file has a header, and which row that is."""

from collections import Counter
from collections.abc import Callable
from itertools import zip_longest

from simlab.data.read.grid import Rows
from simlab.data.side.file import READING, SideFile
from simlab.data.side.layouts import Form, in_a_layout
from simlab.data.side.table import answer, is_number
from simlab.data.tidy.columns import MISSING
from simlab.data.tidy.table import matches
from simlab.lib import InputError


def first_names(rows: Rows) -> int:
    """For a table that always has a header: its first row that is about as full as the rest."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)[0][0] if any(filled) else 0
    return next((i for i, n in enumerate(filled) if n >= max(min(usual, 2), usual - 1)), 0)


def header_row(
    file: SideFile, form: Form, is_id: Callable[[str], bool] | None, gaps: tuple[str, ...], rows: Rows
) -> int | None:
    """`is_id` knows the records' ids, where the file holds those."""
    if file.has_header is False:
        return None
    rows = [[cell.strip() for cell in row] for row in rows]
    if not (filled := {i: n for i, row in enumerate(rows) if (n := sum(map(bool, row))) > 1}):
        return None
    usual = Counter(filled.values()).most_common(1)[0][0]
    full = next(i for i, n in filled.items() if n >= usual)
    # A title has fewer cells than the table, but so has a header whose index has no name.
    tried = [i for i in reversed(filled) if i == full or (i < full and len(rows[i]) >= len(rows[full]) - 1)]
    found = {i: _is_header(rows[i], rows[max(i + 1, full) :], file, form, is_id, gaps) for i in tried}
    if (top := next((i for i in tried if found[i]), None)) is not None or file.has_header:
        return first_names(rows) if top is None else top
    if found[full] is None:
        ways = [file.saying({"header": [each]}).words for each in ("true", "false")]
        raise InputError(
            f"{file} starts with {', '.join(rows[full])[:60]!r}, which could be a header or a row. "
            f"For a header, write {ways[0]}. For a row, write {ways[1]}."
        )
    return None


def _is_header(
    row: list[str], below: Rows, file: SideFile, form: Form, is_id: Callable[[str], bool] | None, gaps: tuple[str, ...]
) -> bool | None:
    """None if it could be either."""
    said = [each for role, values in file.said.items() if role in form.roles and role not in READING for each in values]
    if any(matches(row, each) for each in said if not each.isdecimal() and each != "none"):
        return True
    others = [other for other in below if other != row and any(other)]
    if (names := row[1:] if not row[0] else row) == [str(place) for place in range(len(names))]:
        return _is_pandas(row, others, is_id)
    cells = zip(row, zip_longest(*others, fillvalue=""), strict=False)
    columns = [
        (top, list(filter(None, rest))) for top, rest in cells if top.casefold() not in MISSING and top not in gaps
    ]
    over_numbers = [top for top, rest in columns if 2 * sum(map(_is_value, rest)) > len(rest)]
    words, numbers = (
        sum(not is_number(top) and not _is_value(top) for top in over_numbers),
        sum(map(is_number, over_numbers)),
    )
    known = in_a_layout(row, form)
    ids = sum(map(is_id, row)) if is_id else 0
    if known and (words or (known > 1 and not numbers and ids < known)):
        return True
    alike = sum(
        top in rest or (top in over_numbers and is_number(top)) or bool(is_id and is_id(top)) for top, rest in columns
    )
    if words or alike:
        return words >= alike
    if is_id or known:
        return True
    is_long = any(len(top.split()) > 2 or len(top) > 20 for top in row)
    return False if is_long or over_numbers or (said and all(map(str.isdecimal, said))) else None


def _is_value(cell: str) -> bool:
    return is_number(cell) or answer(cell) is not None


def _is_pandas(row: list[str], others: Rows, is_id: Callable[[str], bool] | None) -> bool | None:
    """pandas calls columns 0, 1, 2… That is also the first row of numbers in order."""
    if not (row[0] and is_id and all(cell.isdecimal() for other in others for cell in other[:2])):
        return True
    numbers = [[int(cell) for cell in each[:2]] for each in (row, *others)]
    return False if numbers == sorted(numbers) and numbers[1:2] != numbers[:1] else None
