"""Why one measure scores above another: the records on which the two disagree, and the classes that gain."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from simlab.experiment.figures.material import Vote
from simlab.experiment.results.findings import Findings
from simlab.report.records.display import Display
from simlab.report.sentences import answer_of

MOST_DUELS = 2


def rivalries(results: Findings, dataset: str) -> list[tuple[str, str]]:
    """The user's best measures, each with its strongest rival. With none, the baseline with the best of the rest."""
    if (answer := answer_of(results, dataset)) is None:
        return []
    order, facts = [each.measure for each in answer.ranking], results.datasets[dataset].measures
    pairs = [(it.measure, it.rival) for it in answer.verdicts if it.measure in order and it.rival in order]
    pairs.sort(key=lambda pair: (order.index(pair[0]), order.index(pair[1])))
    strongest = {name: next(rival for other, rival in pairs if other == name) for name, _ in pairs}
    return [pair for pair in strongest.items() if facts[pair[0]].own][:MOST_DUELS] or pairs[:1]


@dataclass(frozen=True)
class Disagreements:
    """Two measures' answers, each time that a record was scored. `shown` names the records, if they are at hand."""

    results: Findings
    dataset: str
    name: str
    rival: str
    shown: Display | None

    @property
    def classes(self) -> list[str]:
        """None, if the label is a quantity. One that is a number is called "class 2", so as not to read as a count."""
        names = self.results.datasets[self.dataset].classes
        return [f"class {name}" if re.fullmatch(r"[-\d.]+", name) else name for name in names]

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row for each. An error is 0 or 1 for a class, and `lead` is by how much the measure's is the smaller."""
        found = self.results.held_out.get(self.dataset)
        if found is None or not {self.name, self.rival} <= found.predicted.keys():
            return pd.DataFrame()
        table = pd.DataFrame({"record": found.record, "repeat": found.repeat, "truth": found.truth})
        for side, name in ("ours", self.name), ("theirs", self.rival):
            table[side] = found.predicted[name]
            error = (table[side] - table["truth"]).abs()
            table[f"{side}_error"] = error.clip(upper=1) if self.classes else error
        return table.assign(lead=(table["theirs_error"] - table["ours_error"]).round(12))

    @property
    def tally(self) -> tuple[int, int]:
        """The measure's wins and its losses."""
        return int((self.answers["lead"] > 0).sum()), int((self.answers["lead"] < 0).sum())

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """From the class that gains most to the one that loses most. A quantity is cut at its quartiles."""
        table = self.answers.assign(won=self.answers["lead"] > 0, lost=self.answers["lead"] < 0)
        quarter = (4 * (table["truth"].rank(method="min") - 1) // len(table)).astype(int)
        found = table.groupby(table["truth"] if self.classes else quarter).agg(
            low=("truth", "min"),
            high=("truth", "max"),
            answers=("lead", "size"),
            wins=("won", "sum"),
            losses=("lost", "sum"),
            ours=("ours_error", "mean"),
            theirs=("theirs_error", "mean"),
            lead=("lead", "mean"),
        )
        spans = zip(map(self.spelled, found["low"]), map(self.spelled, found["high"]), strict=True)
        found["group"] = [low if low == high else f"{low} to {high}" for low, high in spans]
        return found.sort_values("lead", ascending=False, kind="stable") if self.classes else found

    def groups(self, sign: int) -> list[str]:
        """The classes that gain, for 1, or that lose, for -1. Those that do so most come first."""
        leads = sign * self.by_class["lead"].round(12)
        return list(self.by_class["group"][leads[leads > 0].sort_values(ascending=False, kind="stable").index])

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """Every time that the two gave different answers, with the widest leads first."""
        table = self.answers[(self.answers["ours"] - self.answers["theirs"]).round(12) != 0]
        table = table.sort_values("record", kind="stable").sort_values(
            "lead", key=lambda lead: -lead.abs(), kind="stable"
        )
        spelled = {column: table[column].map(self.spelled) for column in ("truth", "ours", "theirs")}
        return table.assign(name=table["record"].map(self._record_name), **spelled)

    def to_frame(self) -> pd.DataFrame:
        table = self.disagreements
        winner = np.select([table["lead"] > 0, table["lead"] < 0], [self.name, self.rival], "")
        table = table[["name", "record", "repeat", "truth", "ours", "theirs"]].assign(better=winner)
        return table.rename(columns={"ours": f"{self.name} says", "theirs": f"{self.rival} says"})

    def spelled(self, value: float) -> str:
        return self.classes[int(value)] if self.classes else f"{value:.5g}"

    def count(self, vote: Vote) -> str:
        """'3 for a, 2 for b'."""
        assert self.shown
        totals = np.bincount(self.shown.data.codes[vote.voters.indices], vote.weights).round(9)
        order = sorted(np.flatnonzero(totals), key=lambda code: (-totals[code], code != vote.answer))
        tied = len(order) > 1 and totals[order[0]] == totals[order[1]]
        rule = "the nearer class" if self.results.study.ties == "share" else "the first class"
        return ", ".join(f"{totals[it]:.3g} for {self.classes[it]}" for it in order) + f"; a tie goes to {rule}" * bool(
            tied
        )

    def _record_name(self, record: int) -> str:
        return self.shown.name(self._rows[record]) if self.shown else f"record {record}"

    @cached_property
    def _rows(self) -> dict[int, int]:
        assert self.shown
        pool = self.shown.data.pools[1]
        return dict(zip(self.shown.data.ids[pool].tolist(), pool.tolist(), strict=True))
