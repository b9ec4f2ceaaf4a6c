"""The contract of a truth's twin. The page has one view of cases, and a twin gives it its words."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.evaluation.cases import Cases
from simlab.experiment.results.findings import Findings
from simlab.lib import printable
from simlab.report.names import record_name
from simlab.report.truths import TWINS

Tone = Literal["good", "bad", ""]


class Neighbour(NamedTuple):
    row: int
    note: str
    tone: Tone = ""
    """Whether it speaks for the right answer, or against it."""


@dataclass(frozen=True, eq=False)
class Twin(ABC):
    """There is no `data` if the records cannot be had again. `case` is a place among `cases`."""

    results: Findings
    dataset: str
    data: Data | None = None

    nouns: ClassVar[tuple[str, str]]
    """What one case is, and several."""
    errors: ClassVar[tuple[str, ...]] = ("Where {} is wrong",)
    """The title of each list of a measure's errors."""
    groups: ClassVar[tuple[str, ...]] = ()
    """The title of each further list, which is the same for every measure."""
    is_graded: ClassVar[bool] = False
    """Whether nearly every case has some error, so that a count of errors says nothing."""

    @property
    @abstractmethod
    def roles(self) -> tuple[str, ...]:
        """What each of a case's records is to it."""

    @property
    @abstractmethod
    def guide(self) -> str:
        """How to read a case."""

    @abstractmethod
    def truth(self, case: int) -> str:
        """What is known of it."""

    @abstractmethod
    def said(self, name: str, case: int) -> str:
        """What a measure made of it."""

    @abstractmethod
    def totals(self, name: str) -> dict[str, str]:
        """A measure's column of the table of totals."""

    @abstractmethod
    def columns(self) -> Mapping[str, object]:
        """Those of the file of cases, after the records' ids."""

    def why(self, name: str, rival: str) -> str:
        """What lies behind the gap between two measures, as one sentence."""
        return ""

    def neighbours(self, name: str, case: int) -> list[Neighbour]:
        return []

    def sort_of_error(self, case: int) -> int:
        """Its list among `errors`."""
        return 0

    def group(self, case: int) -> int:
        """Its list among `groups`."""
        return 0

    @cached_property
    def cases(self) -> Cases | None:
        details = self.results.details.get(self.dataset)
        return Cases.unpacked(details.cases) if details and details.cases else None

    @property
    def known(self) -> Cases:
        """For a twin that `twin_of` gave."""
        assert self.cases is not None
        return self.cases

    @cached_property
    def measures(self) -> list[str]:
        """The subject, and then its rivals from the strongest down."""
        answer, names = self.results.answers.get(self.dataset), list(self.known.outcomes)
        return [it for it in dict.fromkeys([answer.subject, *answer.shown]) if it in names] if answer else names

    def name(self, row: int) -> str:
        return record_name(self.data, row) if self.data else printable(" ".join(self.known.ids[row]))

    @property
    def is_numbered(self) -> bool:
        """Whether the records have neither ids nor lines, and are named by their places."""
        if self.data:
            return self.data.names is None and self.data.lines is None
        return any(word == "record" for word, _ in self.known.ids.values())

    @property
    def naming(self) -> str:
        if self._known_by:
            return (
                f"A {self.nouns[0]} is named by its row of the file. Records are numbered from 0 as they first appear."
            )
        if self.is_numbered:
            return "A record’s number is its place in its file, counted from 0."
        return "Lines are those of the file, counted from 1." if self.data and self.data.lines is not None else ""

    @cached_property
    def _known_by(self) -> dict[str, np.ndarray]:
        return {word: self.known.truth[word] for word in ("id", "line") if word in self.known.truth}

    def title(self, case: int) -> str:
        """Its own name, if its records have none."""
        return printable(", ".join(f"{word} {each[case]}" for word, each in self._known_by.items()))

    def record(self, name: str, rival: str) -> tuple[int, int]:
        """A measure's wins and its losses."""
        return self.known.wins[name][rival], self.known.wins[rival][name]

    def to_frame(self) -> pd.DataFrame:
        """A row for each case, with the subject's worst first."""
        cases, first = self.known, self.known.outcomes[self.measures[0]]
        ids: dict[str, list[str]] = {}
        for role, rows in zip(self.roles, cases.records.T.tolist(), strict=True):
            ids[role] = [cases.ids[row][1] for row in rows]
            if (names := list(map(self.name, rows))) != [" ".join(cases.ids[row]) for row in rows]:
                ids[f"{role}, as the page names it"] = names
        return pd.DataFrame({**self._known_by, **ids, **self.columns()}).iloc[
            np.lexsort((-first.severity, -first.error))
        ]


def twin_of(results: Findings, dataset: str, data: Data | None = None) -> Twin | None:
    """None if the results hold no cases."""
    if not (path := TWINS.get(results.datasets[dataset].truth)):
        return None
    twin: Twin = resolve_name(path)(results, dataset, data)
    return twin if twin.cases is not None and twin.measures else None


def gains_and_losses(leads: Mapping[str, float]) -> str:
    """The end of a sentence, from a measure's lead in each group of cases."""
    best, worst = (end(leads, key=leads.__getitem__) for end in (max, min))
    parts = [f"gains most on {best}"] if leads[best] > 1e-9 else []
    parts += [f"loses most on {worst}"] if leads[worst] < -1e-9 else []
    return printable(f"; it {', and '.join(parts)}.") if parts and len(leads) > 1 else "."


def number(value: float) -> str:
    """A distance or a value, to four digits or to the unit."""
    return (f"{value:,.0f}" if 1000 <= abs(value) < 10**8 else f"{value:z.4g}").replace("-", "−")


def numbers(a: float, b: float) -> tuple[str, str]:
    """Two that are compared, with as many digits as it takes to tell them apart."""
    return (f"{a:.8g}", f"{b:.8g}") if a != b and number(a) == number(b) else (number(a), number(b))
