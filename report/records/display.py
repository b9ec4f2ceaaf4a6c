"""The twin of a kind: how its records are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from simlab.data.data import Data
from simlab.experiment.figures.material import Alignment
from simlab.lib import printable
from simlab.report.names import record_name, short
from simlab.report.numbers import quantity
from simlab.report.records import DISPLAYS
from simlab.report.style import COLOURS, panels
from simlab.similarities.engine.neighbours import Neighbours

MOST_COLUMNS = 6


@dataclass(frozen=True)
class Display:
    """Shows any record as text. A kind's twin overrides what it can show better."""

    data: Data

    marks_words: ClassVar[bool] = False
    """Whether the page marks what two records have in common within their fields."""

    @property
    def key(self) -> str:
        """How the page shows a record beside another."""
        return ""

    def name(self, row: int) -> str:
        return record_name(self.data, row)

    def truth(self, row: int) -> str:
        """A record's class, or its quantity."""
        if self.data.labels is None:
            return ""
        label = self.data.labels[row]
        return quantity(label) if self.data.continuous else printable(label)

    @property
    def noun(self) -> str:
        return "" if self.data.labels is None else "value" if self.data.continuous else "class"

    def described(self, row: int, most: int = 24) -> str:
        """'class 3', or 'value 2.5'. It is empty for a record with no label."""
        return "" if self.data.labels is None else f"{self.noun} {short(self.truth(row), most)}"

    def unlike(self, row: int, other: int) -> bool:
        """Whether two records are in different classes, or in different quarters of a quantity."""
        return bool(self.data.strata.codes[row] != self.data.strata.codes[other])

    @property
    def orange_key(self) -> str:
        if self.data.labels is None:
            return ""
        return "Values in another quartile are in orange." if self.data.continuous else "Other classes are in orange."

    def fields(self, row: int) -> dict[str, str]:
        """A record in words, by field. One that is all one field gives it no name."""
        return {"": short(np.asarray(self.data.records)[row], 1000)}

    def thumbnail(self, row: int) -> bytes | None:
        """A record as a small PNG picture, if it makes one."""
        return None

    def line(self, row: int) -> dict[str, object] | None:
        """A record as values to draw, if it is a series."""
        return None

    def figure(self, name: str) -> Figure | None:
        """A figure that only this kind has, by its name in --figure."""
        return None

    def medoids(self, rows: Mapping[int, int], title: str) -> Figure | None:
        """Each class's most central record, if records make pictures."""
        return None

    def alignments(self, found: Mapping[str, Alignment], title: str) -> Figure | None:
        return None

    def points(self, columns: Sequence[str]) -> tuple[np.ndarray, list[str]] | None:
        """Each record's values in two chosen columns, and their names, if records have columns."""
        return None

    def nearest(self, row: int, rankings: Mapping[str, Neighbours], title: str) -> Figure:
        """A record beside those nearest to it under each measure."""
        fields = list(self.fields(row))
        names = fields[:MOST_COLUMNS]

        def line(other: int, distance: str) -> list[str]:
            values = self.truth(other), *map(self.fields(other).get, names)
            return [short(self.name(other), 18), distance, *(short(it, 11 if names[1:] else 60) for it in values)]

        # One table, so that the columns line up. The header and the chosen record stand once, at its top.
        header = ["record", "distance", self.noun, *(short(name, 14) for name in names)]
        lines: dict[float, list[str]] = {0: header, 1: line(row, "chosen")}
        figure, [ax] = panels(title, 1, (6.6, 0.45 + 1.05 * len(rankings)))
        orange, top = set[float](), 2.4
        for name, found in rankings.items():
            ax.text(0, top, name.replace("\n", " "), size=9.5, color=COLOURS[0], va="center", in_layout=False)
            for place, (other, distance) in enumerate(zip(found.indices[:5], found.distances, strict=False), 1):
                lines[top + place] = line(other, f"{distance:,.5g}")
                orange |= {top + place} if self.unlike(other, row) else set()
            top += 6.4
        widths = np.array([2 + max(map(len, column)) for column in zip(*lines.values(), strict=True)])
        size = min(8.5, 880 / widths.sum())
        for j, left in enumerate((widths.cumsum() - widths) / widths.sum()):
            for y, cells in lines.items():
                colour = "#666666" if y == 0 else COLOURS[5] if j == 2 and y in orange else "black"
                ax.text(left, y, cells[j], color=colour, size=size, va="center", in_layout=False)
        ax.axhspan(0.5, 1.5, color="#e8f0f6")
        ax.set(xlim=(-0.005, 1), ylim=(top - 0.9, -0.5))
        ax.axis("off")
        cut = f" The first {len(names)} of {len(fields)} columns are shown." if len(fields) > len(names) else ""
        figure.supxlabel(self.orange_key + cut, fontsize=9)
        return figure


def period(data: Data, first: int, last: int) -> str:
    """From one record in time to another: by their dates, or else by their names."""
    ends = (record_name(data, row) if data.moments is None else printable(data.moments[row]) for row in (first, last))
    return " to ".join(ends)


def display(data: Data) -> Display:
    twin: type[Display] = resolve_name(DISPLAYS[data.kind.name]) if data.kind.name in DISPLAYS else Display
    return twin(data)
