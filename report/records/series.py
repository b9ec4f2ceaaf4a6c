"""Showing time series. Of several channels, the first is drawn."""

from collections.abc import Mapping

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from simlab.experiment.figures.material import Alignment
from simlab.report.names import short
from simlab.report.records.display import Display
from simlab.report.style import COLOURS, look, panels
from simlab.similarities.engine.neighbours import Neighbours

NEIGHBOURS, MOST_LINKS, MOST_DRAWN = 3, 60, 200


class SeriesDisplay(Display):
    @property
    def key(self) -> str:
        said = (
            "A series in blue lies over the case’s own, in grey. Thin lines join any points that the measure matched."
        )
        return said + self._channels

    def fields(self, row: int) -> dict[str, str]:
        return {}

    def line(self, row: int) -> dict[str, object] | None:
        """Every `step`-th value, with as many digits as a drawing can show."""
        values = self._values(row)
        step, digits = 1 + len(values) // MOST_DRAWN, 2 - int(np.floor(np.log10(np.ptp(values) or 1)))
        return {"step": step, "values": values[::step].astype(float).round(digits).tolist()}

    def nearest(self, row: int, rankings: Mapping[str, Neighbours], title: str) -> Figure:
        figure, axes = panels(title, NEIGHBOURS * len(rankings), (2.2, 1.5), NEIGHBOURS)
        for i, (name, found) in enumerate(rankings.items()):
            for ax, distance, other in zip(axes[NEIGHBOURS * i :][:NEIGHBOURS], *found, strict=False):
                ax.plot(self._values(row), color="#999999")
                ax.plot(self._values(other), color=COLOURS[5 if self.unlike(row, other) else 0])
                ax.set_title(
                    f"{name}\n{self.described(other, 12) or short(self.name(other), 18)}, at {distance:,.4g}",
                    fontsize=9,
                )
        figure.supxlabel(f"The chosen series is grey. {self.orange_key}{self._channels}", fontsize=9)
        return figure

    def medoids(self, rows: Mapping[int, int], title: str) -> Figure | None:
        figure, axes = panels(title, len(rows), (2.2, 1.6))
        for ax, (code, row) in zip(axes, rows.items(), strict=True):
            for member in np.flatnonzero(self.data.strata.codes == code)[:15]:
                ax.plot(self._values(member), color="#dddddd", linewidth=0.7)
            ax.plot(self._values(row), color=look(code)[0], linewidth=2)
            ax.set_title(f"{self.noun} {short(self.data.strata.names[code])}")
        figure.supxlabel(
            f"A medoid is the member nearest to the rest, some of which are grey.{self._channels}", fontsize=9
        )
        return figure

    def alignments(self, found: Mapping[str, Alignment], title: str) -> Figure | None:
        figure, axes = panels(title, len(found), (3.3, 2), across=2)
        for ax, (name, each) in zip(axes, found.items(), strict=True):
            upper, lower = self._values(each.row), self._values(each.other)
            upper = upper - upper.min() + lower.max() + 0.2 * np.ptp(lower)
            links = [[(i, upper[i]), (j, lower[j])] for i, j in each.pairs[:: 1 + len(each.pairs) // MOST_LINKS]]
            ax.add_collection(LineCollection(links, colors="#bbbbbb", linewidths=0.7))
            ax.plot(upper, color="#555555")
            ax.plot(lower, color=COLOURS[0])
            ax.set(title=f"{name}: {short(self.name(each.other), 30)}", yticks=[])
        figure.supxlabel(f"Lines join the points that were matched.{self._channels}", fontsize=9)
        return figure

    def _values(self, row: int) -> np.ndarray:
        return np.asarray(np.asarray(self.data.records)[row][0])

    @property
    def _channels(self) -> str:
        channels = len(np.asarray(self.data.records)[0])
        return f" The first of {channels} channels is drawn." if channels > 1 else ""
