"""Showing rows of a table."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pandas.api.extensions import ExtensionArray

from simlab.data.kinds.tables import is_number, time_text
from simlab.lib import unknown
from simlab.report import point_plots
from simlab.report.records.display import Display

MOST_POINTS = 1500


class TableDisplay(Display):
    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.data.records)

    def fields(self, row: int) -> dict[str, str]:
        return {name: _cell_text(column[row]) for name, column in self._columns.items()}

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
    return str(value)
