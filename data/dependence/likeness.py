"""How alike some pairs of records are, in their labels and in their columns, beyond what chance gives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.data.data import Data

MOST_ROWS, PARTS, MOST_CLASSES, MOST_COLUMNS = 50_000, 10, 20, 30
FEWEST_VALUES = 20
"""A column with fewer values may only code another, as a month does a date."""
CLEAR = 3.5
"""Standard errors. Chance passes it once in about 4,000 tries."""


@dataclass(frozen=True)
class Likeness:
    correlation: np.ndarray
    z: np.ndarray
    """The same in standard errors. Each has the label first, and then the columns."""


@dataclass(frozen=True)
class Signals:
    """The numbers that likeness is read from, for some of a dataset's distinct records."""

    rows: np.ndarray
    label: np.ndarray
    """A column for each of the largest classes, or one of a quantity's ranks."""
    columns: np.ndarray
    """The ranks of a table's measurements, less their means in each stratum."""
    names: list[str]

    @classmethod
    def of(cls, data: Data) -> "Signals":
        rows = np.sort(np.unique(data.copies, return_index=True)[1])
        if len(rows) > MOST_ROWS:  # Runs of rows, so that neighbours stay neighbours.
            rows = np.concatenate([part[: MOST_ROWS // PARTS] for part in np.array_split(rows, PARTS)])
        strata = data.strata.codes[rows]
        if data.continuous:
            label = _ranks(pd.DataFrame(data.known_labels[rows]))
        else:
            label = np.equal.outer(strata, np.argsort(-np.bincount(strata), kind="stable")[:MOST_CLASSES]) * 1.0
        table = data.records.select_dtypes("number") if isinstance(data.records, pd.DataFrame) else pd.DataFrame()
        table = table.iloc[rows, :: 1 + table.shape[1] // MOST_COLUMNS] if table.shape[1] else pd.DataFrame(index=rows)
        table = table.loc[:, table.nunique() >= min(FEWEST_VALUES, len(rows) / 4)].drop(
            columns=list(data.units), errors="ignore"
        )
        return cls(rows, label - label.mean(axis=0), centred(_ranks(table), strata), list(map(str, table.columns)))

    def likeness(self, first: np.ndarray, second: np.ndarray, units: np.ndarray | None = None) -> Likeness:
        """Of the pairs at these places. Pairs that share a number in `units` count as one piece of evidence."""
        labels = (self.label[first] * self.label[second]).sum(axis=1)
        products = np.c_[labels, self.columns[first] * self.columns[second]]
        variances = np.r_[np.square(self.label).sum(axis=1).mean(), np.square(self.columns).mean(axis=0)]
        sums = products if units is None else pd.DataFrame(products).groupby(units).sum().to_numpy()
        totals = products.sum(axis=0)
        return Likeness(totals / (len(first) * variances + 1e-9), totals / (np.linalg.norm(sums, axis=0) + 1e-9))


def centred(values: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Less the mean of each row's part."""
    table = pd.DataFrame(values)
    return (table - table.groupby(parts).transform("mean")).to_numpy() if values.size else values


def _ranks(table: pd.DataFrame) -> np.ndarray:
    return table.rank(pct=True).fillna(0.5).to_numpy(float)
