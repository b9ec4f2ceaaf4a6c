"""Sets of items, such as baskets or tags: a flat array of frozensets."""

import re
from collections.abc import Iterable

import joblib
import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Kind, Records, lengths, span
from simlab.data.kinds.sparse import Entries, entry_hashes
from simlab.lib import InputError

SEPARATORS = ";|,"
BITS = re.compile("[01]{16,}")
BRACKETS = re.compile(r"^(?:\[(.*)\]|\{(.*)\}|set\(\)|frozenset\((?:\{(.*)\})?\))$", re.DOTALL)


class Sets(Kind):
    name = "sets"
    in_one_column = True
    is_sparse = True

    def holds(self, records: Records) -> bool:
        flat = records.ndim == 1 and records.dtype == object and len(records) > 0
        return flat and all(isinstance(each, set | frozenset) for each in records)

    def adopted(self, records: Records) -> Records:
        """Lists of items, or strings of separated ones."""
        given = np.asarray(records)
        if given.ndim > 1 and given.dtype.kind in "buif" and np.isin(given, (0, 1)).all():
            raise InputError(
                "Rows of 0 and 1 are not lists of items. Leave out --kind: jaccard takes them as they are."
            )
        return self.from_cells(pd.Series(np.fromiter(given, object)))

    def fills(self, column: pd.Series) -> bool:
        return self.holds(column.dropna().to_numpy()) or _are_bits(column)

    def form_of(self, column: pd.Series) -> str | None:
        """Bits, or what parts the items in most cells."""
        texts = [cell for cell in column if isinstance(cell, str)]
        cells_with = {mark: sum(mark in text for text in texts) for mark in SEPARATORS}
        if any(cells_with.values()):
            return max(cells_with, key=cells_with.__getitem__)
        return "bits" if _are_bits(column) else "spaces" if any(text.split()[1:] for text in texts) else None

    def from_cells(self, column: pd.Series, form: str | None = None) -> Records:
        if (form := form or self.form_of(column)) == "bits":
            if not _are_bits(column):
                raise InputError("The dataset's sets are strings of 0 and 1, of one length. Write these alike.")
            return np.fromiter((frozenset(it.start() for it in re.finditer("1", cell)) for cell in column), object)
        separator, sets = None if form == "spaces" else form, np.empty(len(column), object)
        for place, (i, cell) in enumerate(column.items()):
            try:
                sets[place] = frozenset(_items(cell, separator))
            except TypeError as error:
                raise InputError(f"Record {i} is no set: {error}. Give items such as words or numbers.") from error
        return sets

    def notices(self, records: Records, declared: bool) -> list[str]:
        empty = np.count_nonzero(lengths(records) == 0)
        return [f"{empty:,} of the sets are empty. Each is at 1 from every set that is not."] if empty else []

    def validated(self, records: Records) -> Records:
        return self.rows(records)

    def rows(self, records: Records) -> np.ndarray:
        return np.fromiter(map(frozenset, np.asarray(records)), object)

    def entries(self, records: Records) -> np.ndarray:
        """An item's index is a 64-bit hash of it, so that one that training never saw still counts."""
        sets = np.asarray(records)
        items = list(set().union(*sets))
        hashes = pd.util.hash_array(np.array([_spelling(item) for item in items], object), categorize=False)
        index = dict(zip(items, hashes.view(np.int64).tolist(), strict=True))
        indices = (np.sort(np.array([index[item] for item in each], np.int64)) for each in sets)
        return np.fromiter((Entries(each, np.ones(len(each))) for each in indices), object)

    def why_no_vectors(self, records: Records) -> str | None:
        return "It needs vectors of numbers, and these records are sets. Use jaccard or cosine, say."

    def hashes(self, records: Records) -> np.ndarray:
        return entry_hashes(self.entries(records))

    def width(self, records: Records, encoded: bool = False) -> int:
        return 40 + int(6 * lengths(records).mean())

    def edge_cases(self, records: Records) -> list[int]:
        """The smallest and the largest."""
        return [int(lengths(records).argmin()), int(lengths(records).argmax())]

    def headline(self, records: Records) -> str:
        return f"sets, with {span(lengths(records))} of {len(set().union(*np.asarray(records))):,} items"

    def details(self, records: Records) -> list[str]:
        return [self.sketch(records[i:])[0][:76] for i in range(min(3, len(records)))]

    def sketch(self, records: Records) -> list[str]:
        items = (item.item() if isinstance(item, np.generic) else item for item in np.asarray(records)[0])
        return ["{" + ", ".join(sorted(map(repr, items))[:100]) + "}"]

    def describe_input(self, records: Records, to_function: bool) -> str:
        return "two frozensets" if to_function else "a flat array of frozensets"


def _are_bits(column: pd.Series) -> bool:
    """Whether each cell is a fingerprint such as 0110…, which stands for the places of its ones."""
    bits = len(column) > 0 and all(isinstance(cell, str) and BITS.fullmatch(cell) for cell in column)
    return bits and len(set(map(len, column))) == 1


def _items(cell: object, separator: str | None) -> Iterable[object]:
    """A string may be in the brackets and quotes with which Python and JSON write a list."""
    if isinstance(cell, str):
        bare = BRACKETS.sub(r"\1\2\3", cell.strip())
        quotes = "" if bare == cell.strip() else "'\""
        return filter(None, (item.strip().strip(quotes) for item in bare.split(separator)))
    if isinstance(cell, Iterable):
        return (item for item in cell if item is not None and item == item)  # NaN pads a shorter row.
    return [] if pd.isna(np.array(cell, object)) else [str(cell)]


def _spelling(item: object) -> str:
    """The same for equal items, such as 1 and 1.0, in every process."""
    if isinstance(item, np.generic):
        item = item.item()
    if isinstance(item, str):
        return repr(item)
    if isinstance(item, int | float):
        return repr(int(item) if item % 1 == 0 else item)
    if isinstance(item, tuple):
        return repr([_spelling(each) for each in item])
    return f"set {sorted(map(_spelling, item))}" if isinstance(item, frozenset) else f"object {joblib.hash(item)}"
