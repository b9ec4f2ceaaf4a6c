"""The answer on one dataset: one ranking, by one score in one cell, and the verdicts that go with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from simlab.evaluation.paired import Evidence
from simlab.evaluation.statistics import Judgement, judge
from simlab.experiment.planning.criterion import Cell
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.findings import Answer, CellResult, Gap, HeldOut, Standing
from simlab.experiment.results.recipe import recipe
from simlab.experiment.running.tally import Tally, guesses
from simlab.lib import joined, listing

Pair = tuple[str, str]


def pairs_to_judge(names: Sequence[str], own: Collection[str], baseline: str) -> list[Pair]:
    """The user's measures against each built-in one and the baseline. With none, all against the baseline."""
    users, builtin = [name for name in names if name in own], [name for name in names if name not in own]
    if not builtin:
        return [pair[::-1] if pair[0] == baseline else pair for pair in combinations(users, 2)]
    rivals = dict.fromkeys([*builtin, baseline]) if users else [baseline]
    return [(name, rival) for name in users or builtin for rival in rivals if rival != name]


def over_repeats(plan: Plan, pairs: Sequence[tuple[CellResult, CellResult]]) -> list[Judgement]:
    """Judge one family of pairs of cells by their repeats. Degenerate or chance-level clusters never win."""
    gaps = [np.subtract(*(np.array(cell.metrics[cell.main_metric].values) for cell in pair)) for pair in pairs]
    scores = [plan.score_of(bool(ours.cluster_sizes)) for ours, _ in pairs]
    judged = judge(gaps, scores, plan.splitter.overlap, plan.sizes.n_test) if pairs else []
    winners = [pair[each.verdict == "worse"] for pair, each in zip(pairs, judged, strict=True)]
    return [
        replace(each, verdict="inconclusive", uninformative=True)
        if each.verdict != "inconclusive" and winner.cluster_sizes and winner.uninformative
        else each
        for each, winner in zip(judged, winners, strict=True)
    ]


class Answerer:
    """Judges the measures that finished the answer's cell."""

    def __init__(self, plan: Plan, cell: Cell, tallies: Mapping[str, Tally]) -> None:
        self.plan, self.cell = plan, cell
        self.tallies = {name: each for name, each in tallies.items() if each.result.metrics}
        self.score = plan.score_of(cell.is_clustering)

    @cached_property
    def judgements(self) -> dict[Pair, Judgement]:
        """The answer's pairs, both ways round, as one family. Those that only the tables compare are another."""
        judged = self._judge(self._pairs)
        judged |= {(rival, name): it.mirrored() for (name, rival), it in judged.items()}
        others = [(name, self.plan.baseline) for name in self.tallies if name != self.plan.baseline]
        return judged | self._judge([pair for pair in others if pair not in judged])

    def answer(self) -> Answer:
        means = {name: each.result.metrics[self.score.name].mean or 0.0 for name, each in self.tallies.items()}
        # A clustering that found nothing is never first, whatever its score.
        hollow = {name: self.cell.is_clustering and each.result.uninformative for name, each in self.tallies.items()}
        ranked = sorted(means, key=lambda name: (hollow[name], -self.score.sign * means[name]))
        verdicts = [
            Gap(*pair, it.difference, it.low, it.high, it.verdict, it.records_needed)
            for pair in self._pairs
            if (it := self.judgements.get(pair))
        ]
        best = next(each for each in self.plan.measures if each.name == ranked[0])
        guess, guessing = self._guessing(ranked)
        return Answer(
            self.score.name,
            [Standing(name, means[name], guessing=name in guessing) for name in ranked],
            verdicts,
            [*self._absences(), *self.plan.data.cautions, *self.plan.cautions, *self._doubts(guess, guessing)],
            self.cell.key,
            guess,
            len(np.unique(self._rows)),
            recipe(self.plan, best, self.tallies[best.name].result),
        )

    def held_out(self) -> HeldOut:
        passes, data = self.plan.passes(self.cell), self.plan.data
        return HeldOut(
            data.ids[self._rows].tolist(),
            [repeat for repeat, folds in enumerate(passes) for fold in folds for _ in fold.test],
            data.truth[self._rows].tolist(),
            {name: each.predicted.tolist() for name, each in self.tallies.items() if each.predicted is not None},
        )

    @cached_property
    def _pairs(self) -> list[Pair]:
        return pairs_to_judge(
            list(self.tallies), {each.name for each in self.plan.measures if each.own}, self.plan.baseline
        )

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.concatenate([fold.test for folds in self.plan.passes(self.cell) for fold in folds])

    def _judge(self, pairs: list[Pair]) -> dict[Pair, Judgement]:
        pairs = [pair for pair in pairs if set(pair) <= self.tallies.keys()]
        if self.cell.is_clustering:
            judged = over_repeats(self.plan, [(self.tallies[a].result, self.tallies[b].result) for a, b in pairs])
        else:
            place = list(self.tallies).index
            judged = self._evidence.judge([(place(a), place(b)) for a, b in pairs], self.score)
        return dict(zip(pairs, judged, strict=True))

    @cached_property
    def _evidence(self) -> Evidence:
        data, tallies = self.plan.data, self.tallies.values()
        units = np.arange(len(data)) if data.groups is None else data.groups
        trained = np.concatenate([fold.train for folds in self.plan.passes(self.cell) for fold in folds])
        return Evidence(
            np.array([each.contributions for each in tallies]),
            np.unique(units[self._rows], return_inverse=True)[1],
            len(np.unique(self._rows)),
            len(np.unique(units[trained])),
            np.array([each.halves for each in tallies]) if self.plan.halves else None,
            len(np.intersect1d(units[self._rows], units[trained])),
        )

    def _guessing(self, names: list[str]) -> tuple[float | None, list[str]]:
        """What guessing scores, and the measures that are not shown to do better."""
        if self.cell.is_clustering:
            return 0.0, [name for name in names if self.tallies[name].result.uninformative]
        if (guessed := guesses(self.plan, self.plan.passes(self.cell))) is None:
            return None, []
        evidence = self._evidence
        halves = (
            None if evidence.halves is None else np.concatenate([evidence.halves, 0 * evidence.halves[:1] + guessed])
        )
        evidence = replace(evidence, contributions=np.vstack([evidence.contributions, guessed]), halves=halves)
        verdicts = {name: evidence.judge([(i, -1)], self.score)[0].verdict for i, name in enumerate(self.tallies)}
        return float(guessed.mean()), [name for name in names if verdicts[name] != "better"]

    def _absences(self) -> list[str]:
        """A measure that failed, or was cut short by Ctrl-C, might have been the best."""
        failed = [each.name for each in self.plan.left_out if each.status == "failed"]
        absent = [*(each.name for each in self.plan.measures if each.name not in self.tallies), *failed]
        return [f"This leaves out {listing(absent)}, which gave no score."] if absent else []

    def _doubts(self, guess: float | None, guessing: list[str]) -> list[str]:
        def say(names: list[str], one: str, several: str, everyone: str) -> list[str]:
            who = (
                everyone if len(names) == len(self.tallies) > 1 else f"{joined(names)} {several if names[1:] else one}"
            )
            level = ", short of degenerate clusters" if self.cell.is_clustering else f" ({guess:.3f})"
            return [f"{who} better than guessing{level}."] * bool(names)

        if not guessing:
            return []
        below = [name for name in guessing if self.tallies[name].result.uninformative]
        above = [name for name in guessing if name not in below]
        unproven = "is not shown to do", "are not shown to do", "No measure is shown to do"
        return say(below, "does no", "do no", "No measure does") + say(above, *unproven)
