"""The one reader of side files. It is the dataset's own, so a file's layout means the same in both."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.data.contents import Contents
from simlab.data.options import InMemory, ReadOptions
from simlab.data.read.files import WrongEncoding, read_bytes, require_file, unpacked
from simlab.data.read.grid import ABSENT, Rows
from simlab.data.reading import read_path
from simlab.data.side.file import SideFile
from simlab.data.side.layouts import PAIRS_OF_REFERENCE, is_called
from simlab.data.tidy import columns, types
from simlab.data.tidy.checks import ID_NAME
from simlab.data.tidy.ids import counts_rows, spelled
from simlab.data.tidy.summaries import without_summaries
from simlab.data.tidy.table import matches, stacked
from simlab.lib import InputError, count, listing, unknown

MOST_ROWS = 5_000_000
SAMPLED = 1000
UNNAMED = re.compile(r"(?i)column 1|unnamed: 0|\.\.\.1")
"""What the column of an index is called, once it has been read."""
_YES = r"(a )?match(ed)?|same|duplicate|relevant|similar|accept(ed)?"
YES = re.compile(rf"(?i)y|yes|t|true|wahr|vrai|verdadero|ja|oui|{_YES}")
NO = re.compile(
    rf"(?i)n|no|f|false|falsch|faux|falso|nein|non|different|distinct|reject(ed)?|(no[nt]?[ _-]?|un|ir|dis|mis)({_YES})"
)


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
        cells = pd.DataFrame({"cell": pd.Series(spellings, dtype=object)})
        cells = types.without_words(cells, self.options.missing) if self.options.missing else cells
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
        column = self.cells[[name]]
        column = types.without_words(column, self.options.missing) if self.options.missing else column
        if pd.api.types.is_numeric_dtype(column[name]):
            values = column[name].to_numpy(float, na_value=np.nan)
        else:
            values = self._parsed(column)
        if np.isinf(values).any():
            raise self._fault(name, np.isinf(values), "Make that cell empty.")
        return values

    def _parsed(self, column: pd.DataFrame) -> np.ndarray:
        (name,), given = column.columns, {"point": ".", "comma": ","}.get(self.options.decimal or "")
        mark = given or columns.decimal_mark([columns.as_text(column[name].head(SAMPLED))], self.separator)
        if mark and (plain := types.plain_numbers(column, mark)):
            return plain[name]
        text = columns.as_text(column[name])
        answers = {it: found for it in columns.present(text) if (found := answer(it)) is not None}
        values = columns.convert(text, answers).to_numpy(copy=True)
        if any(map(is_amount, columns.present(rest := text[np.isnan(values)]))):
            values[np.isnan(values)] = np.asarray(columns.to_numbers(rest, mark, forced=True))
        if (odd := np.isnan(values) & ~text.astype(object).str.casefold().isin(columns.MISSING).to_numpy()).any():
            raise self._fault(name, odd, "Correct it or, to leave such rows out, name that word in --missing.")
        return values

    def _fault(self, name: str, where: np.ndarray, cure: str) -> InputError:
        line, cell = self.cells.index[int(where.argmax())], str(self.cells[name].iloc[where.argmax()])
        return InputError(f"{self.file}, row {line}: column {name!r} needs a number, not {cell[:40]!r}. {cure}")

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


def is_amount(cell: str) -> bool:
    bare = columns.UNIT.sub("", columns.OWED.sub(r"-\1\2", cell)).replace("−", "-").strip() if len(cell) < 40 else ""
    return any(pattern.fullmatch(bare) for pattern in columns.NUMBERS.values())


def answer(cell: str) -> float | None:
    """The number that a word stands for. L0 to L9 are NTCIR's grades."""
    if re.fullmatch(r"L\d", cell):
        return float(cell[1])
    return 1.0 if YES.fullmatch(cell) else 0.0 if NO.fullmatch(cell) else None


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
    require_file(path := Path(str(file)).expanduser())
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
        raise InputError(f"{file} is not {options.encoding.removesuffix('-sig')} text. {cure}") from error


def _in_memory(given: InMemory) -> Contents:
    """An index that is not pandas' default holds ids: those of the records, or of the two sides of pairs."""
    rows = given.rows.to_frame(index=False) if isinstance(given.rows, pd.MultiIndex) else given.rows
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


def unmatched(patterns: Sequence[str], names: Sequence[str]) -> list[str]:
    return [each for each in patterns if not matches(list(names), each)]


def some(ids: ArrayLike) -> str:
    return listing(map(repr, pd.unique(np.asarray(ids, object))), 3)
