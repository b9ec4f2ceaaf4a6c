"""The twin of a kind: how its records are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from simlab.data.data import Data
from simlab.experiment.figures.material import Alignment
from simlab.lib import printable
from simlab.report.names import short
from simlab.report.records import DISPLAYS
from simlab.report.style import COLOURS, panels
from simlab.similarities.engine.neighbours import Neighbours

MOST_COLUMNS = 6


@dataclass(frozen=True)
class Display:
    """Shows any record as text. A kind's twin overrides what it can show better."""

    data: Data

    def name(self, row: int) -> str:
        """A record by its own id and its line, as far as its file gives them."""
        data, known = self.data, []
        if data.names is not None:
            known.append(f"id {printable(data.names[row])}")
        if data.lines is not None:
            known.append(f"{'test ' if row >= (data.test_start or len(data)) else ''}line {data.lines[row]}")
        return ", ".join(known) or data.record_name(row)

    def truth(self, row: int) -> str:
        """A record's class, or its quantity."""
        label = self.data.known_labels[row]
        return f"{label:.5g}" if self.data.continuous else printable(label)

    @property
    def noun(self) -> str:
        return "value" if self.data.continuous else "class"

    def described(self, row: int, most: int = 24) -> str:
        """'class 3', or 'value 2.5'."""
        return f"{self.noun} {short(self.truth(row), most)}"

    def unlike(self, row: int, other: int) -> bool:
        """Whether two records are in different classes, or in different quarters of a quantity."""
        return bool(self.data.strata.codes[row] != self.data.strata.codes[other])

    @property
    def orange_key(self) -> str:
        return "Values in another quartile are in orange." if self.data.continuous else "Other classes are in orange."

    def fields(self, row: int) -> dict[str, str]:
        """A record in words, by field."""
        return {"value": short(np.asarray(self.data.records)[row], 200)}

    def thumbnail(self, row: int) -> bytes | None:
        """A record as a small PNG picture, if it makes one."""
        return None

    def beside(self, row: int, other: int, matched: Sequence[tuple[int, int]] = ()) -> Markup | None:
        """A record as a neighbour of another, as HTML, if there is a better way than its fields."""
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
        figure, axes = panels(title, len(rankings), (6.6, 1.35), across=1)
        for ax, (name, found) in zip(axes, rankings.items(), strict=True):
            rows, distances = (
                [row, *found.indices[:5]],
                ["chosen", *(f"{distance:,.5g}" for distance in found.distances[:5])],
            )
            header = ["record", "distance", self.noun, *(short(name, 14) for name in names)]
            lines = [
                [
                    short(self.name(i), 18),
                    distance,
                    *(short(v, 11 if len(names) > 1 else 60) for v in (self.truth(i), *map(self.fields(i).get, names))),
                ]
                for i, distance in zip(rows, distances, strict=True)
            ]
            widths = np.array([2 + max(map(len, column)) for column in zip(header, *lines, strict=True)])
            size = min(8.5, 880 / widths.sum())
            for j, left in enumerate((widths.cumsum() - widths) / widths.sum()):
                odd = [j == 2 and self.unlike(each, row) for each in rows]
                colours = ["#666666", *(COLOURS[5] if it else "black" for it in odd)]
                for i, (line, colour) in enumerate(zip([header, *lines], colours, strict=True)):
                    ax.text(left, i, line[j], color=colour, size=size, va="center", in_layout=False)
            ax.axhspan(0.5, 1.5, color="#e8f0f6")
            ax.set(xlim=(-0.005, 1), ylim=(6.5, -0.5))
            ax.set_title(name.replace("\n", " "), loc="left")
            ax.axis("off")
        cut = f" The first {len(names)} of {len(fields)} columns are shown." if len(fields) > len(names) else ""
        figure.supxlabel(self.orange_key + cut, fontsize=9)
        return figure


def display(data: Data) -> Display:
    twin: type[Display] = resolve_name(DISPLAYS[data.kind.name]) if data.kind.name in DISPLAYS else Display
    return twin(data)
