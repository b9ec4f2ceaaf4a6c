"""What a seal knows records by: a hash of each one's id and of its cells, as its file holds them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.tidy import checks
from simlab.data.tidy.table import stacked

MOST_COLUMNS, WHOLE = 32, "(record)"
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
        names = _hashed(pd.Series(data.names if has_ids else data.numbers))
        sets = [] if source.inline else source.read_both() if source.against else source.read()
        if not (sets and all(each.records.ndim == 2 for each in sets)):
            hashes = [f"#{each!r}" for each in data.kind.hashes(data.records).tolist()]  # As words, not numbers.
            return cls(names, has_ids, pd.DataFrame({WHOLE: _hashed(pd.Series(hashes))}))
        starts = np.cumsum([0, *(len(each.records) + len(each.summaries) for each in sets)])
        numbers = np.concatenate([each.places + start for each, start in zip(sets, starts, strict=False)])
        table = (
            stacked([pd.DataFrame(each.records) for each in sets], every_column=True)
            .set_axis(numbers)
            .loc[data.numbers]
        )
        ids = {schema.id_column for schema in data.schemas} | {
            name for name, fault in data.faults if fault == checks.IDENTIFIER
        }
        hashed = {str(name).casefold(): _hashed(cells) for name, cells in table.items() if name not in ids}
        return cls(names, has_ids, pd.DataFrame(hashed, range(len(data))))

    def __len__(self) -> int:
        return len(self.names)

    def telling(self) -> "Cells":
        """With only the columns that best tell the records apart."""
        most = self.columns.nunique().sort_values(ascending=False, kind="stable").index[:MOST_COLUMNS]
        return Cells(self.names, self.has_ids, self.columns[most])


def _hashed(cells: pd.Series) -> np.ndarray:
    """A number counts to 12 digits, however it is written."""
    codes, distinct = pd.factorize(cells.astype(str).fillna(""))
    words = pd.Series(distinct, dtype=object).str.strip().str.casefold()
    numbers = pd.to_numeric(words.str.replace(",", "."), errors="coerce").dropna()
    words = words.mask(words.isin(MISSING), "").mask(words.index.isin(numbers.index), numbers.map("{:z.12g}".format))
    return np.asarray(pd.util.hash_array(words.to_numpy(object))[codes], np.uint32)
