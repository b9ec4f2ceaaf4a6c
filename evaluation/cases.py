"""The cases behind a score, and how each measure did on each. They are ids and numbers, and no contents."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import msgspec
import numpy as np
import pandas as pd

MOST_KEPT = 50_000
NO_RECORD = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcomes:
    """One measure's. Each array has an item, or a row, for each case."""

    error: np.ndarray
    """0 where the measure is right, and larger the more it is wrong."""
    severity: np.ndarray
    """Of two equal errors, the one with more of this is the worse."""
    values: Mapping[str, np.ndarray] = field(default_factory=dict)
    """What it found, in the truth's own terms. "neighbours" are records."""
    totals: Mapping[str, float] = field(default_factory=dict)
    """Over all the cases, kept or not."""

    def of(self, cases: np.ndarray) -> "Outcomes":
        values = {name: each[cases] for name, each in self.values.items()}
        return replace(self, error=self.error[cases], severity=self.severity[cases], values=values)


@dataclass(frozen=True, eq=False, kw_only=True)
class Cases:
    records: np.ndarray
    """A row for each case, of its records' rows in the dataset."""
    truth: Mapping[str, np.ndarray]
    """What is known of each case. "others" are further records that belong to it."""
    outcomes: Mapping[str, Outcomes]
    total: int
    """How many there were, before any were left out."""
    wins: Mapping[str, Mapping[str, int]]
    """Over all of them: on how many one measure has less error than another."""
    ids: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    """Each record's name in two parts, as in "id" and "s40", or "record" and "12"."""

    @classmethod
    def of(cls, records: np.ndarray, truth: Mapping[str, np.ndarray], outcomes: Mapping[str, Outcomes]) -> "Cases":
        wins = {
            name: {rival: int((ours.error < theirs.error - 1e-9).sum()) for rival, theirs in outcomes.items()}
            for name, ours in outcomes.items()
        }
        return cls(records=records, truth=truth, outcomes=outcomes, total=len(records), wins=wins)

    def __len__(self) -> int:
        return len(self.records)

    def only(self, cases: np.ndarray) -> "Cases":
        return replace(
            self,
            records=self.records[cases],
            truth={name: each[cases] for name, each in self.truth.items()},
            outcomes={name: each.of(cases) for name, each in self.outcomes.items()},
        )

    def foremost(self) -> np.ndarray:
        """The cases in the order in which they are worth keeping.

        Each measure's worst errors, and its widest losses to each rival, take turns.
        """
        places = np.full(len(self), len(self))
        for ours, theirs in product(self.outcomes.values(), repeat=2):
            size = ours.error if theirs is ours else ours.error - theirs.error
            cases = np.flatnonzero(size > 0)
            order = cases[np.lexsort((-ours.severity[cases], -size[cases]))]
            places[order] = np.minimum(places[order], np.arange(len(order)))
        return np.argsort(places, kind="stable")

    def kept(self) -> "Cases":
        return self.only(np.sort(self.foremost()[:MOST_KEPT])) if len(self) > MOST_KEPT else self

    @property
    def rows(self) -> np.ndarray:
        """Every record that is mentioned."""
        lists = [self.truth.get("others"), *(each.values.get("neighbours") for each in self.outcomes.values())]
        rows = np.unique(np.concatenate([each.ravel() for each in (self.records, *lists) if each is not None]))
        return np.asarray(rows[rows != NO_RECORD])

    def with_measures(self, other: "Cases", names: Mapping[str, str]) -> "Cases":
        """With the other's measures that are in `names`, each under its name there. Both must be whole.

        Where the two list different cases, each lists all its errors. So its measures are right on the rest.
        """
        ours, theirs = self, other
        if not np.array_equal(self.records, other.records):
            records, first = np.unique(np.vstack([self.records, other.records]), axis=0, return_index=True)
            truth = {name: np.concatenate([it, other.truth[name]])[first] for name, it in self.truth.items()}
            ours, theirs = (replace(each._spread_over(records), truth=truth) for each in (self, other))
        added = {names[name]: each for name, each in theirs.outcomes.items() if name in names}
        return replace(Cases.of(ours.records, ours.truth, {**ours.outcomes, **added}), ids={**self.ids, **other.ids})

    def _spread_over(self, records: np.ndarray) -> "Cases":
        places = pd.MultiIndex.from_arrays(list(self.records.T)).get_indexer(pd.MultiIndex.from_arrays(list(records.T)))

        def spread(values: np.ndarray, absent: float) -> np.ndarray:
            return np.append(values, absent)[places]

        outcomes = {
            name: replace(
                each,
                error=spread(each.error, 0),
                severity=spread(each.severity, 0),
                values={key: spread(it, np.nan) for key, it in each.values.items()},
            )
            for name, each in self.outcomes.items()
        }
        return replace(self, records=records, outcomes=outcomes)

    def packed(self) -> bytes:
        totals = {name: each.totals for name, each in self.outcomes.items()}
        summary = {"total": self.total, "wins": self.wins, "totals": totals, "ids": self.ids}
        arrays = {"records": self.records, "summary": np.frombuffer(msgspec.json.encode(summary), np.uint8)}
        arrays |= {f"truth.{name}": each for name, each in self.truth.items()}
        for i, each in enumerate(self.outcomes.values()):
            own = {"error": each.error, "severity": each.severity, **each.values}
            arrays |= {f"{i}.{name}": it for name, it in own.items()}
        return packed(arrays)

    @classmethod
    def unpacked(cls, content: bytes) -> "Cases":
        arrays = unpacked(content)
        summary, outcomes = msgspec.json.decode(arrays["summary"].tobytes()), {}

        def under(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): it for name, it in arrays.items() if name.startswith(prefix)}

        for i, (name, totals) in enumerate(summary["totals"].items()):
            values = under(f"{i}.")
            outcomes[name] = Outcomes(
                error=values.pop("error"), severity=values.pop("severity"), values=values, totals=totals
            )
        return cls(
            records=arrays["records"],
            truth=under("truth."),
            outcomes=outcomes,
            total=summary["total"],
            wins=summary["wins"],
            ids={int(row): (word, own) for row, (word, own) in summary["ids"].items()},
        )


def packed(arrays: Mapping[str, np.ndarray]) -> bytes:
    """As an .npz file."""
    named: dict[str, Any] = {
        name: each.astype(np.int32) if each.dtype == int else each for name, each in arrays.items()
    }
    np.savez_compressed(file := io.BytesIO(), **named)
    return file.getvalue()


def unpacked(content: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(content)))
