"""A side file as it was read: its cells, and what each column holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.data.options import ReadOptions
from simlab.data.read.grid import ABSENT
from simlab.data.side.file import SideFile
from simlab.data.side.layouts import ANSWERS, PAIRS_OF_REFERENCE, is_called
from simlab.data.side.words import answer, is_amount
from simlab.data.tidy import columns, types
from simlab.data.tidy.ids import counts_rows, spelled
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count, listing, unknown

SAMPLED = 1000
UNNAMED = re.compile(r"(?i)column 1|unnamed: 0|\.\.\.1")
"""What the column of an index is called, once it has been read."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    file: SideFile
    cells: pd.DataFrame
    """As they are written, under their names or else under numbers from 1. The index gives each row's line."""
    has_header: bool
    options: ReadOptions
    separator: str | None = None
    notes: tuple[str, ...] = ()
    dropped: frozenset[str] = frozenset()
    """The columns that the user left out. They keep their places, so that the others keep their numbers."""
    claimed: tuple[str, ...] = ()
    """The words of --drop, --numeric and --categorical that name its columns, and none of the dataset's."""
    lists: tuple[str, ...] = ()
    """The columns that hold lists. They can take no role, and are dropped."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def names(self) -> list[str]:
        return [name for name in self.cells.columns if name not in self.dropped]

    def part(self, rows: int) -> str:
        """'all its 40 rows', or '38 of its 40 rows'."""
        return f"{'all' if rows == len(self) else f'{rows:,} of'} its {count(len(self), 'row')}"

    def named(self, wanted: str, role: str) -> list[str]:
        """The columns of this name or pattern, or else the one of this number."""
        every = list(self.cells.columns)
        by_number = every[int(wanted) - 1 : int(wanted)] if wanted.isdecimal() and int(wanted) else []
        if not (found := matches(self.names, wanted) or [name for name in by_number if name not in self.dropped]):
            raise InputError(f"For {role}= in {self.file}: {unknown('column', wanted, self.names)}")
        return found

    def typed_as(self, name: str) -> str:
        """A name that could not be typed after role= is given by its number."""
        is_plain = not re.search(r"[,=*?\[]", name) and not UNNAMED.fullmatch(name)
        return name if is_plain else str(list(self.cells.columns).index(name) + 1)

    def text(self, name: str) -> pd.Series:
        """A column as categories of tidy text."""
        if name not in self._texts:
            self._texts[name] = columns.as_text(self.cells[name])
        return self._texts[name]

    def declared_gaps(self, spellings: Sequence[str] | np.ndarray) -> np.ndarray:
        """Which are empty, or named in --missing."""
        cells = types.without_words(pd.DataFrame({"cell": pd.Series(spellings, dtype=object)}), self.options.missing)
        return np.asarray(cells["cell"].isna() | (cells["cell"] == ""))

    def likely_gaps(self, spellings: np.ndarray) -> np.ndarray:
        """Those, and words such as NA. Among texts, such a word may be meant."""
        return np.asarray(
            self.declared_gaps(spellings) | np.array([it.casefold() in columns.MISSING for it in spellings], bool)
        )

    def gaps(self, name: str, among_ids: bool = False) -> np.ndarray:
        text = self.text(name)
        spellings = np.asarray(text.cat.categories)
        return np.asarray((self.likely_gaps if among_ids else self.declared_gaps)(spellings)[text.cat.codes])

    def sample(self, name: str) -> np.ndarray:
        """Some of a column's distinct values, from all its parts, less any that could be a gap."""
        if name not in self._samples:
            values = self._distinct[name]
            found = pd.unique(spelled(values[:: len(values) // SAMPLED + 1]))
            self._samples[name] = found[~self.likely_gaps(found)]
        return self._samples[name]

    def variety(self, name: str) -> int:
        return len(self._distinct[name])

    def likelihood(self, name: str) -> int:
        """For the order of the readings: records vary, but a column that just counts the rows seldom holds them."""
        return (
            0
            if self.variety(name) == len(self) and counts_rows(spelled(self.cells[name].head(SAMPLED)))
            else self.variety(name)
        )

    def holds_numbers(self, name: str) -> bool:
        """Whether most of its values are numbers, or say yes or no."""
        values = self.sample(name)
        return 2 * sum(is_amount(it) or answer(it) is not None for it in values) >= max(len(values), 1)

    def numbers(self, name: str) -> np.ndarray:
        """NaN for a gap. Yes is 1, and no is 0."""
        column = types.without_words(self.cells[[name]], self.options.missing)
        if pd.api.types.is_numeric_dtype(column[name]):
            values = column[name].to_numpy(float, na_value=np.nan)
        else:
            values = self._parsed(column)
        if np.isinf(values).any():
            raise self.fault(name, np.isinf(values), "a number", "Make that cell empty.")
        return values

    def _parsed(self, column: pd.DataFrame) -> np.ndarray:
        (name,), given = column.columns, self.options.decimal_mark
        mark = given or columns.decimal_mark([columns.as_text(column[name].head(SAMPLED))], self.separator)
        if mark and (plain := types.plain_numbers(column, mark)):
            return plain[name]
        text = columns.as_text(column[name])
        answers = {it: found for it in columns.present(text) if (found := answer(it)) is not None}
        values = columns.convert(text, answers).to_numpy(copy=True)
        if any(map(is_amount, columns.present(rest := text[np.isnan(values)]))):
            values[np.isnan(values)] = np.asarray(columns.to_numbers(rest, mark, forced=True))
        if (odd := np.isnan(values) & ~text.astype(object).str.casefold().isin(columns.MISSING).to_numpy()).any():
            if self.file.flag == ANSWERS.flag:
                raise self.fault(name, odd, "yes or no", "If you cannot tell, write unsure.")
            raise self.fault(
                name, odd, "a number", "Correct it or, to leave such rows out, name that word in --missing."
            )
        return values

    def fault(self, name: str, where: np.ndarray, needed: str, cure: str) -> InputError:
        line, cell = self.cells.index[int(where.argmax())], str(self.cells[name].iloc[where.argmax()])
        return InputError(f"{self.file}, row {line}: column {name!r} needs {needed}, not {cell[:40]!r}. {cure}")

    def require_even_rows(self) -> None:
        """A row that is longer than the others may have a separator in a text."""
        short = np.asarray(self.cells.iloc[:, -1] == ABSENT, bool) if not self.has_header else np.zeros(1, bool)
        if short.any():
            odd = short if 2 * short.sum() < len(short) else ~short
            raise InputError(
                f"{self.file}, row {self.cells.index[odd][0]}: it has {'fewer' if odd is short else 'more'} cells "
                "than most. Give every row all its cells, and quote cells that hold the separator."
            )

    @property
    def start(self) -> str:
        """Its first rows, to show in a message."""
        shown = self.cells[self.names].iloc[:3, :12]
        rows = [[repr(it if len(it) <= 24 else f"{it[:23]}…") for it in spelled(row)] for row in shown.to_numpy(object)]
        rows = [[repr(name)[1:-1] for name in shown.columns], *rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        more = "  …" if len(self.names) > shown.shape[1] else ""
        return "\n".join(("  " + "  ".join(map(str.ljust, row, widths)) + more).rstrip() for row in rows)

    @cached_property
    def _texts(self) -> dict[str, pd.Series]:
        return {}

    @cached_property
    def _samples(self) -> dict[str, np.ndarray]:
        return {}

    @cached_property
    def _distinct(self) -> dict[str, np.ndarray]:
        return {str(name): np.asarray(column.unique(), object) for name, column in self.cells.items()}


def falls(table: Table, ratings: Sequence[str]) -> bool:
    """Whether these columns fall as records are more alike. A reference does, unless it is called a similarity."""
    if table.file.flag != PAIRS_OF_REFERENCE.flag:
        return all(is_called(name, "falls") for name in ratings)
    said = table.file.switch("similarity")
    return not (all(is_called(name, "grows") for name in ratings) if said is None else said)


def unmatched(patterns: Sequence[str], names: Sequence[str]) -> list[str]:
    return [each for each in patterns if not matches(list(names), each)]


def some(ids: ArrayLike) -> str:
    return listing(map(repr, pd.unique(np.asarray(ids, object))), 3)
