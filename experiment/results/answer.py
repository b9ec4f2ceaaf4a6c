"""The answer on one dataset: one ranking, by one score in one cell, and the verdicts that go with it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from simlab.evaluation.evidence import GUESS, LAST_KNOWN, Evidence
from simlab.evaluation.family import Family
from simlab.evaluation.score import get_score
from simlab.evaluation.sign_tests import SignTests
from simlab.evaluation.verdict import ALPHA, Pair, Verdict
from simlab.experiment.results.conclusion import Answer, BySecondScore, Standing, concluded, subject_of, with_recipe
from simlab.experiment.results.fairness import left_out, of_repeated_trials, unequal_tuning
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.pairs import pairs_to_judge, pairs_to_keep, tabled_pairs
from simlab.lib import joined, listing


class MeasureTests:
    """Tests the measures that finished the answer's cell. All else about the dataset is in the findings already."""

    def __init__(self, findings: Findings, dataset: str, evidence: Evidence) -> None:
        self.findings, self.dataset, self.evidence = findings, dataset, evidence
        self.facts, self.procedure = findings.datasets[dataset], findings.procedures[dataset]
        self.score = get_score(self.procedure.score)
        self.families = {it.score.name: SignTests(it) if it.is_exact else Family(it) for it in evidence.contributions}
        self.cells = {name: it for name, it in findings.results.get(self.procedure.cell, {}).items() if it.metrics}
        self.own = [name for name in self.cells if self.facts.measures[name].own]
        self.shown = [name for name in self.cells if self.facts.measures[name].shown]

    @cached_property
    def verdicts(self) -> dict[tuple[str, Pair], Verdict]:
        """By score and pair, both ways round. The answer's pairs are one family, and the tables' others another."""
        pairs = pairs_to_judge(self.shown, self.own, self.facts.baseline)
        known = {*pairs, *(pair[::-1] for pair in pairs)}
        others = [pair for pair in tabled_pairs(list(self.cells), self.own, self.facts.baseline) if pair not in known]
        found = [*self._judge(others), *self._judge(pairs)]
        found = [it.within(self.findings.study.margin) if it.score == self.score.name else it for it in found]
        return {(each.score, each.pair): each for it in found for each in (it, it.mirrored())}

    def answer(self) -> Answer:
        guesses, guessing = self._guessing()
        ranking = self._ranking(self.score.name, guessing)
        names = [each.measure for each in ranking if each.shown]
        subject = subject_of(names, self.own)
        withheld = self.procedure.withheld
        pairs = [] if withheld else pairs_to_keep(list(self.cells), self.own, self.facts.baseline, subject)

        def verdicts(score: str) -> list[Verdict]:
            return [self.verdicts[score, pair] for pair in pairs if (score, pair) in self.verdicts]

        found = Answer(
            score=self.score.name,
            title=self.procedure.title,
            ranking=ranking,
            verdicts=verdicts(self.score.name),
            brier=BySecondScore(self._ranking("brier"), verdicts("brier")) if "brier" in self.families else None,
            cautions=[
                *of_repeated_trials(self.procedure),
                *self._absences(),
                *self.procedure.cautions,
                *unequal_tuning(self.findings, [self.dataset], subject),
                *self._doubts(guesses, [name for name in names if name in guessing]),
            ],
            left_out=left_out(self.findings, [self.dataset]),
            subject=subject,
            margin=self.findings.study.margin,
            cell=self.procedure.cell,
            guess=next(iter(guesses.values()), None),
            guess_is_last_known=LAST_KNOWN in guesses,
            blind_guess=guesses.get(GUESS) if LAST_KNOWN in guesses else None,
            withheld=withheld,
            scored=self.procedure.scored,
        )
        beaten = {name: other for name in names if (other := self._better_rival(name, subject))}
        return with_recipe(concluded(found, self.own, beaten), self.dataset, self.facts.measures[names[0]].source)

    def _ranking(self, score: str, guessing: Sequence[str] = ()) -> list[Standing]:
        """A clustering that found nothing is never first, whatever its score."""
        means, sign = {name: it.metrics[score].mean or 0.0 for name, it in self.cells.items()}, get_score(score).sign
        last = {name: self.score.of_clusters and it.uninformative for name, it in self.cells.items()}
        return [
            Standing(name, means[name], guessing=name in guessing, shown=name in self.shown)
            for name in sorted(means, key=lambda name: (last[name], -sign * means[name]))
        ]

    def _judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        if self.score.of_clusters:
            assert self.evidence.over_repeats
            return self.evidence.over_repeats.judge([((a, b), self.cells[a], self.cells[b]) for a, b in pairs])
        return [verdict for family in self.families.values() for verdict in family.judge(pairs)]

    def _better_rival(self, name: str, subject: str) -> str | None:
        """A measure that beats this one, other than the subject, whose verdicts decide for themselves."""
        rivals = [each for each in self.shown if each != name]
        counted = [] if name == subject else [rival for rival in rivals if rival != subject]
        if self.score.of_clusters:
            return next((it.rival for it in self._judge([(name, each) for each in counted]) if it.loser == name), None)
        return self.families[self.score.name].better_rival(name, rivals, counted)

    def _guessing(self) -> tuple[dict[str, float], list[str]]:
        """What each way of guessing scores, and the measures that are not shown to do better than all of them."""
        if self.score.of_clusters:
            return {GUESS: 0.0}, [name for name, cell in self.cells.items() if cell.uninformative]
        family = self.families[self.score.name]
        guesses = [name for name in (LAST_KNOWN, GUESS) if name in family.contributions.sums]

        def beats(name: str, way: str) -> bool:
            if (cell := self.cells[name]).p is not None:
                return cell.p <= ALPHA and not cell.chance
            return family.judge([(name, way)])[0].verdict == "better"

        unproven = [name for name in self.cells if not all(beats(name, way) for way in guesses)]
        return {name: family.contributions.mean(name) for name in guesses}, unproven

    def _absences(self) -> list[str]:
        """A measure that failed, or was cut short by Ctrl-C, might have been the best."""
        row = self.findings.results[self.procedure.cell]
        absent = [name for name in self.facts.measures if name not in row]
        absent += [name for name, cell in row.items() if cell.status == "failed"]
        return [f"This leaves out {listing(absent)}, which gave no score."] if absent else []

    def _doubts(self, guesses: dict[str, float], guessing: list[str]) -> Iterator[str]:
        sign = self.score.sign
        guess = max(guesses.values(), key=lambda value: sign * value, default=0)
        way = "the last known label" if guesses.get(LAST_KNOWN) == guess else "guessing"
        below = [it for it in guessing if self.cells[it].uninformative or sign * self.cells[it].mean <= sign * guess]
        unproven = [name for name in guessing if name not in below]
        for names, one, several, everyone in [
            (below, "does no", "do no", "No measure does"),
            (unproven, "is not shown to do", "are not shown to do", "No measure is shown to do"),
        ]:
            if names:
                some = f"{joined(names)} {several if len(names) > 1 else one}"
                level = ", short of degenerate clusters" if self.score.of_clusters else f" ({_number(guess)})"
                yield f"{everyone if len(names) == len(self.shown) > 1 else some} better than {way}{level}."


def _number(value: float) -> str:
    return (f"{value:.3f}" if 0.1 <= abs(value) < 10 else f"{value:,.4g}").replace("-", "−")
