"""Whether a side file has a header, and which row that is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from simlab.data.read.grid import Rows
from simlab.data.side.file import SideFile
from simlab.data.side.keys import Keys
from simlab.data.side.layouts import Form, in_a_layout
from simlab.data.side.words import answer, is_amount
from simlab.data.tidy.columns import MISSING
from simlab.data.tidy.table import matches
from simlab.lib import InputError


def first_names(rows: Rows) -> int:
    """For a table that always has a header: its first row that is about as full as the rest."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)[0][0] if any(filled) else 0
    return next((i for i, n in enumerate(filled) if n >= max(min(usual, 2), usual - 1)), 0)


@dataclass(frozen=True)
class HeaderRow:
    """For a file of judgements, which may have none."""

    file: SideFile
    form: Form
    keys: Sequence[Keys]
    gaps: Sequence[str]
    """The words of --missing."""

    def __call__(self, rows: Rows) -> int | None:
        rows = [[cell.strip() for cell in row] for row in rows]
        filled = {i: n for i, row in enumerate(rows) if (n := sum(map(bool, row))) > 1}
        if self.file.has_header is False or not filled:
            return None
        usual = Counter(filled.values()).most_common(1)[0][0]
        full = next(i for i, n in filled.items() if n >= usual)
        # A title has fewer cells than the table, but so has a header whose index has no name.
        tried = [i for i in reversed(filled) if i == full or (i < full and len(rows[i]) >= len(rows[full]) - 1)]
        found = {i: self._is_header(rows[i], rows[max(i + 1, full) :]) for i in tried}
        if (top := next((i for i in tried if found[i]), None)) is not None or self.file.has_header:
            return first_names(rows) if top is None else top
        if found[full] is None:
            header, row = (self.file.saying({"header": [each]}).words for each in ("true", "false"))
            raise InputError(
                f"{self.file} starts with {', '.join(rows[full])[:60]!r}, which could be a header or a row. "
                f"For a header, write {header}. For a row, write {row}."
            )
        return None

    def _is_header(self, row: list[str], below: Rows) -> bool | None:
        """None if it could be either."""
        said = [each for role in self.form.roles for each in self.file.said.get(role, ()) if each != "none"]
        if any(matches(row, each) for each in said if not each.isdecimal()):
            return True
        others = [other for other in below if other != row and any(other)]
        if (names := row if row[0] else row[1:]) == [str(place) for place in range(len(names))]:
            return self._is_from_pandas(row, others)
        cells = zip(row, zip_longest(*others, fillvalue=""), strict=False)
        columns = [(top, list(filter(None, rest))) for top, rest in cells if not self._is_gap(top)]
        over_numbers = [top for top, rest in columns if 2 * sum(map(_is_value, rest)) > len(rest)]
        words, numbers = sum(not _is_value(top) for top in over_numbers), list(filter(is_amount, over_numbers))
        known, ids = in_a_layout(row, self.form), [cell for cell in row if any(it.has(cell) for it in self.keys)]
        if known and (words or (known > max(1, len(ids)) and not numbers)):
            return True
        alike = sum(top in (*rest, *numbers, *ids) for top, rest in columns)
        if words or alike:
            return words >= alike
        if self.keys or known:
            return True
        is_long = any(len(top.split()) > 2 or len(top) > 20 for top in row)
        return False if is_long or over_numbers or said else None

    def _is_gap(self, cell: str) -> bool:
        return cell.casefold() in MISSING or cell in self.gaps

    def _is_from_pandas(self, row: list[str], others: Rows) -> bool | None:
        """pandas calls columns 0, 1, 2… That is also the first of some rows of numbers, if they are in order."""
        if not (row[0] and self.keys and all(cell.isdecimal() for other in others for cell in other[:2])):
            return True
        numbers = [[int(cell) for cell in each[:2]] for each in (row, *others)]
        return False if numbers == sorted(numbers) and numbers[1:2] != numbers[:1] else None


def _is_value(cell: str) -> bool:
    return is_amount(cell) or answer(cell) is not None
