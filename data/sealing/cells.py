"""What a seal knows records by: a hash of each one's id and of its cells, as its file holds them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.tidy import checks
from simlab.data.tidy.table import stacked

MOST_COLUMNS, WHOLE, LABEL = 32, "(record)", "(label)"
MISSING = "", "na", "n/a", "nan", "none", "null", "?", "<na>", "nat"


@dataclass(frozen=True, eq=False)
class Cells:
    """No option of reading changes these, and nor does saving the file again with another program."""

    names: np.ndarray
    """Of the ids or, where there are none, of the records' numbers."""
    has_ids: bool
    columns: pd.DataFrame
    """Ids are not among them, since they may be dealt out afresh. A record that is no row of a table is one cell."""

    @classmethod
    def of(cls, source: Source, data: Data) -> "Cells":
        has_ids = data.names is not None and any(schema.id_column for schema in data.schemas)
        columns = _of_table(source, data)
        if not columns and data.kind.name != "ids":
            hashes = data.kind.hashes(data.kind.floats(data.records)).tolist()
            columns = {WHOLE: pd.Series([f"#{each!r}" for each in hashes])}  # As words, and not as numbers.
        columns |= {} if data.labels is None else {LABEL: pd.Series(data.labels)}
        hashed = pd.DataFrame({name: _hashed(cells) for name, cells in columns.items()}, range(len(data)))
        return cls(_hashed(pd.Series(data.names if has_ids else data.numbers)), has_ids, hashed)

    def __len__(self) -> int:
        return len(self.names)

    def telling(self) -> "Cells":
        """With only the columns that best tell the records apart, from the best, and the label."""
        most = self.columns.nunique().sort_values(ascending=False, kind="stable").index[:MOST_COLUMNS]
        return Cells(
            self.names, self.has_ids, self.columns[list(dict.fromkeys([*most, *self.columns.filter([LABEL])]))]
        )


def _of_table(source: Source, data: Data) -> dict[str, pd.Series]:
    """The columns of its file, if that holds a table."""
    sets = [] if source.inline else source.read_both() if source.against else source.read()
    if not (sets and all(each.records.ndim == 2 for each in sets)):
        return {}
    starts = np.cumsum([0, *(len(each.records) + len(each.summaries) for each in sets)])
    numbers = np.concatenate([each.places + start for each, start in zip(sets, starts, strict=False)])
    table = stacked([pd.DataFrame(each.records) for each in sets], every_column=True).set_axis(numbers)
    ids = {schema.id_column for schema in data.schemas} | {
        it for it, fault in data.faults if fault == checks.IDENTIFIER
    }
    return {str(name).casefold(): cells for name, cells in table.loc[data.numbers].items() if name not in ids}


def _hashed(cells: pd.Series) -> np.ndarray:
    """A number counts to 12 digits, however it is written."""
    codes, distinct = pd.factorize(cells.astype(str).fillna(""))
    words = pd.Series(distinct, dtype=object).str.strip().str.casefold()
    numbers = pd.to_numeric(words.str.replace(",", "."), errors="coerce").dropna()
    words = words.mask(words.isin(MISSING), "").mask(words.index.isin(numbers.index), numbers.map("{:z.12g}".format))
    return np.asarray(pd.util.hash_array(words.to_numpy(object))[codes], np.uint32)
