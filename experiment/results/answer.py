"""The answer on one dataset: one ranking, by one score in one cell, and the verdicts that go with it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from simlab.evaluation.paired import Evidence
from simlab.evaluation.repeats import RepeatsTest
from simlab.evaluation.verdict import Pair, Verdict
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.conclusion import Answer, Standing, concluded, pairs_to_judge
from simlab.experiment.results.procedure import Procedure
from simlab.experiment.results.recipe import recipe
from simlab.lib import joined, listing
from simlab.truths.truth import Scored

GUESS = "(guess)"
"""The name under which guessing is tested beside the measures."""


class Judging:
    """Tests the measures that finished the answer's cell."""

    def __init__(self, plan: Plan, row: Mapping[str, Scored]) -> None:
        self.plan, self.score, self.resampling = plan, plan.answer_cell.score, plan.answer_resampling
        self.scored = {name: each for name, each in row.items() if each.result.metrics}
        self.own = [each.name for each in plan.measures if each.own]
        self.pairs = pairs_to_judge(list(self.scored), self.own, plan.baseline)

    @property
    def units(self) -> str:
        """What the test's paired differences are over."""
        if self.score.of_clusters:
            return "samples"
        return "held-out groups" if self.plan.data.grouped_by else "held-out records"

    @cached_property
    def verdicts(self) -> dict[Pair, Verdict]:
        """The answer's pairs, both ways round, as one family. Those that only the tables compare are another."""
        found = self._judge(self.pairs)
        found |= {(rival, name): it.mirrored() for (name, rival), it in found.items()}
        others = pairs_to_judge(list(self.scored), (), self.plan.baseline)
        return found | self._judge([pair for pair in others if pair not in found])

    def answer(self, procedure: Procedure) -> Answer:
        results, cell = {name: each.result for name, each in self.scored.items()}, self.plan.answer_cell
        # A clustering that found nothing is never first, whatever its score.
        last = {name: self.score.of_clusters and result.uninformative for name, result in results.items()}
        ranked = sorted(results, key=lambda name: (last[name], -self.score.sign * results[name].mean))
        guess, guessing = self._guessing(ranked)
        found = Answer(
            score=self.score.name,
            title=cell.title,
            ranking=[Standing(name, results[name].mean, guessing=name in guessing) for name in ranked],
            verdicts=[self.verdicts[pair] for pair in self.pairs],
            cautions=[*self._absences(), *self.plan.cautions, *self._doubts(guess, guessing)],
            cell=cell.key,
            guess=guess,
            scored=len(np.unique(self.resampling.scored)),
            recipe=recipe(procedure, ranked[0]),
        )
        return concluded(found, self.own, self.plan.baseline)

    def _judge(self, pairs: list[Pair]) -> dict[Pair, Verdict]:
        if not pairs:
            return {}
        if self.score.of_clusters:
            test = RepeatsTest(self.plan.splitter.overlap, self.plan.sizes.n_test)
            verdicts = test.judge([((a, b), self.scored[a].result, self.scored[b].result) for a, b in pairs])
        else:
            verdicts = self._evidence.judge(pairs)
        return dict(zip(pairs, verdicts, strict=True))

    def _by_unit(self, contributions: np.ndarray | None) -> np.ndarray:
        return np.bincount(self._unit_of, contributions)

    @cached_property
    def _unit_of(self) -> np.ndarray:
        return np.unique(self.plan.truth.units[self.resampling.scored], return_inverse=True)[1]

    @cached_property
    def _evidence(self) -> Evidence:
        units, scored, trained = self.plan.truth.units, self.resampling.scored, self.resampling.trained
        halves = {name: it.halves for name, it in self.scored.items() if it.halves is not None}
        return Evidence(
            self.score,
            {name: self._by_unit(it.contributions) for name, it in self.scored.items()},
            counts=np.bincount(self._unit_of),
            records=len(np.unique(scored)),
            trained=len(np.unique(units[trained])),
            both=len(np.intersect1d(units[scored], units[trained])),
            halves={name: np.array(list(map(self._by_unit, it[::2] - it[1::2]))) for name, it in halves.items()},
        )

    def _guessing(self, names: list[str]) -> tuple[float | None, list[str]]:
        """What guessing scores, and the measures that are not shown to do better."""
        if self.score.of_clusters:
            return 0.0, [name for name in names if self.scored[name].result.uninformative]
        if (guessed := self.plan.truth.guess(self.score, self.resampling)) is None:
            return None, []
        known = self._evidence
        halves = {**known.halves, GUESS: np.zeros(1)} if known.halves else {}
        evidence = replace(known, sums={**known.sums, GUESS: self._by_unit(guessed)}, halves=halves)
        return float(guessed.mean()), [it for it in names if evidence.judge([(it, GUESS)])[0].verdict != "better"]

    def _absences(self) -> list[str]:
        """A measure that failed, or was cut short by Ctrl-C, might have been the best."""
        failed = [each.name for each in self.plan.left_out if each.status == "failed"]
        absent = [*(each.name for each in self.plan.measures if each.name not in self.scored), *failed]
        return [f"This leaves out {listing(absent)}, which gave no score."] if absent else []

    def _doubts(self, guess: float | None, guessing: list[str]) -> Iterator[str]:
        below = [name for name in guessing if self.scored[name].result.uninformative]
        unproven = [name for name in guessing if name not in below]
        for names, one, several, everyone in [
            (below, "does no", "do no", "No measure does"),
            (unproven, "is not shown to do", "are not shown to do", "No measure is shown to do"),
        ]:
            if names:
                some = f"{joined(names)} {several if len(names) > 1 else one}"
                level = ", short of degenerate clusters" if self.score.of_clusters else f" ({guess:.3f})"
                yield f"{everyone if len(names) == len(self.scored) > 1 else some} better than guessing{level}."
