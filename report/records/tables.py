"""Showing rows of a table."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pandas.api.extensions import ExtensionArray

from simlab.data.kinds.tables import is_number, time_text
from simlab.lib import printable, unknown
from simlab.report import point_plots
from simlab.report.records.display import Display

MOST_POINTS, WIDE = 1500, 25


class TableDisplay(Display):
    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.data.records)

    @property
    def key(self) -> str:
        return "A grey value is the same in both records." + " Columns that are 0 are left out." * self.skips_zeros

    def fields(self, row: int) -> dict[str, str]:
        """A wide table, such as one of counts, is mostly zeros, and they are left out."""
        cells = {name: _cell_text(column[row]) for name, column in self._columns.items()}
        return {name: text for name, text in cells.items() if text != "0"} if self.skips_zeros else cells

    @property
    def skips_zeros(self) -> bool:
        return len(self._columns) > WIDE

    @cached_property
    def _columns(self) -> dict[str, ExtensionArray]:
        return {str(name): column.array for name, column in pd.DataFrame(self.data.shown).items()}

    def figure(self, name: str) -> Figure | None:
        rows = np.random.default_rng(0).permutation(len(self.data))[:MOST_POINTS]
        return (
            point_plots.pairs(self.data, self.table.iloc[rows], self.data.strata.codes[rows])
            if name == "pairs"
            else None
        )

    def points(self, columns: Sequence[str]) -> tuple[np.ndarray, list[str]] | None:
        numeric = {name.casefold(): name for name in self.table.columns if is_number(self.table[name])}
        for name in columns:
            if name.casefold() not in numeric:
                raise unknown("numeric column", name, numeric.values())
        chosen = [numeric[name.casefold()] for name in columns]
        return self.table[chosen].to_numpy(), chosen


def _cell_text(value: object) -> str:
    if value is pd.NaT:
        return "–"
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return time_text(value)
    if isinstance(value, float):
        return "–" if np.isnan(value) else f"{value:.7g}"
    return printable(" ".join(str(value).split())) or "–"
