"""What the page's scripts are given of one dataset: its cases, its map, and the records that those show.

Every text is stored once, in a list, and stands elsewhere as its place there. What does not fit is counted.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from simlab.evaluation.cases import NO_RECORD
from simlab.experiment.figures.material import Material
from simlab.report.files import data_url
from simlab.report.names import record_name, short
from simlab.report.records.display import Display, display
from simlab.report.style import MARKERS, look
from simlab.report.truths.twin import Twin, number

MOST_FIELDS, FIRST_CASES = 60, 200
"""The records of the first cases have a claim to room before those of the map."""
CASES_SHARE, MAP_SHARE = 0.45, 0.25
"""Of the room. The records' contents take the rest."""
SYMBOLS = dict(zip(MARKERS, "●▲■◆▼✚✖◀▶★", strict=True))
TONES = {"good": 1, "bad": -1, "": 0}


@dataclass(frozen=True)
class Payload:
    content: dict[str, object]
    cases: int
    """How many it holds."""
    mapped: int
    named_only: int
    """The records whose contents did not fit."""


def payload(twin: Twin | None, material: Material | None, room: int) -> Payload:
    """In about so many characters."""
    shown = display(material.shown) if material else None
    store = _Store(twin, shown)
    cases = list(store.cases(CASES_SHARE * room)) if twin else []
    first = [row for _, rows in cases[:FIRST_CASES] for row in rows]
    scene, mapped = store.scene(material, MAP_SHARE * room) if material and material.mapped else (None, [])
    named_only = store.fill(chain(first, mapped, (row for _, rows in cases[FIRST_CASES:] for row in rows)), room)
    matched = material.matched if material else {}
    content = {
        "words": list(store.words),
        "records": store.records,
        "marks": material is not None and display(material.data).marks_words,
        "cases": twin and _about(twin) | {"list": [case for case, _ in cases]},
        "matched": {name: {f"{it.row} {it.other}": it.pairs for it in found} for name, found in matched.items()},
        "scene": scene,
    }
    return Payload(content, len(cases), len(mapped), named_only)


def _about(twin: Twin) -> dict[str, object]:
    names = twin.measures
    return {
        "measures": names,
        "nouns": twin.nouns,
        "roles": twin.roles,
        "errors": twin.errors,
        "groups": twin.groups,
        "isGraded": twin.is_graded,
        "total": twin.known.total,
        "wins": [[twin.known.wins[name][rival] for rival in names] for name in names],
        "totals": [list(twin.totals(name).items()) for name in names],
    }


@dataclass
class _Store:
    twin: Twin | None
    shown: Display | None
    words: dict[str, int] = field(default_factory=dict)
    records: dict[int, dict[str, object]] = field(default_factory=dict)
    size: int = 0

    def word(self, text: str) -> int:
        if text not in self.words:
            self.words[text] = len(self.words)
            self._count(text)
        return self.words[text]

    def _count(self, value: object) -> None:
        """The page spells out the characters that mean something to HTML."""
        text = json.dumps(value, separators=(",", ":"))
        self.size += 1 + len(text) + 5 * sum(map(text.count, "<>&'"))

    def named(self, row: int) -> int:
        if row not in self.records:
            record: dict[str, object] = {"name": self._name(row)}
            if self.shown and row != NO_RECORD and self.shown.data.labels is not None:
                record["label"] = self.word(self.shown.described(row, 60))
            self.records[row] = record
            self._count({row: record})
        return row

    def _name(self, row: int) -> str:
        if self.twin:
            return self.twin.name(row)
        assert self.shown
        return record_name(self.shown.data, row)

    def cases(self, room: float) -> Iterator[tuple[list[object], list[int]]]:
        """Those most worth showing first, each with the records that it mentions."""
        twin = self.twin
        assert twin
        outcomes = [twin.known.outcomes[name] for name in twin.measures]
        for i in twin.known.foremost().tolist():
            if self.size > room:
                return
            rows, found = list(map(self.named, twin.known.records[i].tolist())), []
            case = [twin.title(i), list(rows), self.word(twin.truth(i)), twin.sort_of_error(i)]
            for name, each in zip(twin.measures, outcomes, strict=True):
                near = twin.neighbours(name, i)
                rows += (self.named(it.row) for it in near)
                listed = [part for it in near for part in (it.row, self.word(it.note), TONES[it.tone])]
                said = self.word(twin.said(name, i))
                found.append([_rounded(each.error[i]), _rounded(each.severity[i]), said, listed])
            self._count(whole := [*case, found, *([twin.group(i)] if twin.groups else [])])
            yield whole, rows

    def scene(self, material: Material, room: float) -> tuple[dict[str, object] | None, list[int]]:
        """Every embedding under every measure, of as many of the mapped records as fit, and those records."""
        views = {each.title: each.pictures for each in material.embeddings if each.pictures}
        if not (views and material.mapped):
            return None, []
        rows, neighbours = material.mapped.rows.tolist(), material.mapped.neighbours
        order = np.random.default_rng(0).permutation(len(rows)).tolist()
        end, near = self.size + room, {}
        for place in sorted(order, key=lambda place: rows[place] != material.chosen):
            if self.size > end:
                break
            self.named(rows[place])
            near[place] = [self._listed(it.indices[place], it.distances[place]) for it in neighbours.values()]
            self._count(near[place])
            self.size += 12 * sum(map(len, views.values()))
        places = sorted(near, key=rows.__getitem__)

        def coordinates(points: list[list[float]]) -> list[list[int] | None]:
            """In thousandths of the longer side. Some embeddings hold only the first of the mapped records."""
            some = np.array(points[: len(rows)])
            whole = (1000 * (some - some.min(axis=0)) / (np.ptp(some, axis=0).max() or 1)).round().astype(int)
            return [whole[place].tolist() if place < len(whole) else None for place in places]

        strata = material.data.strata
        scene: dict[str, object] = {
            "rows": [rows[place] for place in places],
            "codes": [int(strata.codes[rows[place]]) for place in places],
            "chosen": material.chosen,
            "measures": list(neighbours),
            "neighbours": [near[place] for place in places],
            "classes": [
                {"name": short(name, 40), "colour": colour, "symbol": SYMBOLS[marker], "marker": marker}
                for name, (colour, marker) in zip(strata.names, map(look, range(len(strata.names))), strict=True)
            ],
            "views": [
                {"title": title, "points": {name: coordinates(it.points + it.training) for name, it in found.items()}}
                for title, found in views.items()
            ],
        }
        return scene, [rows[place] for place in places]

    def _listed(self, rows: np.ndarray, distances: np.ndarray) -> list[int]:
        pairs = zip(rows.tolist(), distances.tolist(), strict=True)
        return [part for row, distance in pairs for part in (self.named(row), self.word(f"{number(distance)} away"))]

    def fill(self, first: Iterable[int], room: float) -> int:
        """Give the records their contents, these before the others. It tells how many found no room."""
        left = 0
        for row in (row for row in dict.fromkeys([*first, *self.records]) if row != NO_RECORD) if self.shown else ():
            contents = self._contents(row, room - self.size) if self.size < room else None
            left += contents is None
            self.records[row] |= {"absent": 1} if contents is None else contents
            self._count(contents)
        return left

    def _contents(self, row: int, room: float) -> dict[str, object] | None:
        assert self.shown
        fields, picture = self.shown.fields(row), self.shown.thumbnail(row)
        some = list(islice(fields.items(), MOST_FIELDS))
        if sum(len(json.dumps(value)) for _, value in some) > room:
            return None
        contents = {
            "fields": [self.word(text) for name, value in some for text in (short(name, 40), value)],
            "more": len(fields) - len(some),
            "picture": picture and data_url(picture),
            "series": self.shown.line(row),
        }
        return {key: value for key, value in contents.items() if value}


def _rounded(value: float) -> float:
    """Whole numbers are shorter without their point."""
    return int(value) if value == int(value) else float(f"{value:.7g}")
