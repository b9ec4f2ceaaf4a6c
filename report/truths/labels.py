"""The twin of classes and of a quantity: the records on which two measures disagree, and the classes that gain."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from simlab.experiment.figures.material import Example, Vote
from simlab.report.records.display import Display, display
from simlab.report.truths.why import Why


class Disagreements(Why):
    """Two measures' answers, each time that a record was scored."""

    template = "labels.html.jinja"

    @cached_property
    def shown(self) -> Display | None:
        return display(self.material.data) if self.material else None

    @property
    def examples(self) -> list[Example]:
        return self.material.examples.get((self.name, self.rival), []) if self.material else []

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
    def record(self) -> tuple[int, int]:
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

    def to_frame(self) -> pd.DataFrame | None:
        if self.answers.empty:
            return None
        table = self.disagreements
        winner = np.select([table["lead"] > 0, table["lead"] < 0], [self.name, self.rival], "")
        table = table[["name", "record", "repeat", "truth", "ours", "theirs"]].assign(better=winner)
        return table.rename(columns={"ours": f"{self.name} says", "theirs": f"{self.rival} says"})

    def spelled(self, value: float) -> str:
        return self.classes[int(value)] if self.classes else f"{value:.5g}"

    def count(self, vote: Vote) -> str:
        """'3 for a, 2 for b'."""
        assert self.shown
        totals = np.bincount(self.shown.data.strata.codes[vote.voters.indices], vote.weights).round(9)
        order = sorted(np.flatnonzero(totals), key=lambda code: (-totals[code], code != vote.answer))
        votes = ", ".join(f"{totals[it]:.3g} for {self.classes[it]}" for it in order)
        if len(order) == 1 or totals[order[0]] > totals[order[1]]:
            return votes
        rule = "the nearer class" if self.results.procedures[self.dataset].ties == "share" else "the first class"
        return f"{votes}; a tie goes to {rule}"

    def _record_name(self, record: int) -> str:
        return self.shown.name(self._rows[record]) if self.shown else f"record {record}"

    @cached_property
    def _rows(self) -> dict[int, int]:
        assert self.shown
        pool = self.shown.data.pools[1]
        return dict(zip(self.shown.data.ids[pool].tolist(), pool.tolist(), strict=True))
