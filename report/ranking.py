"""A conclusion as rows and sentences, which the terminal and the page both show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from msgspec import structs

from simlab.evaluation.score import score_sign, score_title
from simlab.evaluation.verdict import OPPOSITE, Finding, Verdict
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.conclusion import Answer, Conclusion, Overall, Standing, by_rival
from simlab.experiment.results.findings import Findings
from simlab.lib import count, joined
from simlab.report.numbers import Numbers

PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
FEWEST_ACROSS = 3
"""Fewer datasets than this are better read one by one."""
MOST_NAMED = 3
ROUNDS = {"local scaling": "one round of local scaling", "local scaling twice": "two rounds of local scaling"}


@dataclass(frozen=True)
class Row:
    standing: Standing
    place: int
    own: bool
    uses_labels: bool
    contender: bool
    """Whether it is marked as one that could be the best. None is where the scores may mislead."""
    gap: Verdict | None
    """This measure against the subject."""

    @property
    def name(self) -> str:
        return self.standing.measure

    @property
    def score(self) -> float:
        return self.standing.relative or self.standing.mean

    @property
    def verdict(self) -> Finding:
        return self.gap.verdict if self.gap else "inconclusive"

    @property
    def words(self) -> str:
        """The verdict, with the score that it rests on."""
        if self.gap is None:
            return ""
        if self.gap.equivalent:
            return f"as good in {score_title(self.gap.score)}"
        return f"{self.verdict} in {score_title(self.gap.score)}" if self.gap.loser else "inconclusive"


@dataclass(frozen=True)
class Ranking:
    """`dataset` is None for the answer across datasets."""

    results: Findings
    answer: Conclusion
    dataset: str | None = None

    @classmethod
    def on(cls, results: Findings, dataset: str) -> "Ranking":
        return cls(results, results.answers[dataset], dataset)

    @classmethod
    def across(cls, results: Findings) -> "Ranking | None":
        overall = results.overall
        return cls(results, overall) if overall and len(overall.means) >= FEWEST_ACROSS else None

    def about(self, name: str) -> "Ranking":
        """The same, with the gaps to another of the user's measures."""
        return replace(self, answer=structs.replace(self.answer, subject=name))

    @property
    def given(self) -> list[str]:
        """The measures, in the order in which the study named them."""
        return list(dict.fromkeys(name for each in self.datasets for name in self.results.datasets[each].measures))

    @property
    def seconds_a_pair(self) -> dict[str, float]:
        """For each measure that was timed. Across datasets it is the median."""
        facts = [self.results.datasets[name].measures for name in self.datasets]
        times = {name: [it[name].seconds_a_pair or 0 for it in facts if name in it] for name in self.answer.shown}
        return {name: median(filter(None, each)) for name, each in times.items() if any(each)}

    @cached_property
    def datasets(self) -> list[str]:
        return self.answer.datasets if isinstance(self.answer, Overall) else [str(self.dataset)]

    @cached_property
    def rows(self) -> list[Row]:
        answer, facts = self.answer, [self.results.datasets[name].measures for name in self.datasets]
        labelled = {name for measures in facts for name, each in measures.items() if each.uses_labels}
        gaps = {rival: verdict.mirrored() for rival, verdict in answer.against(answer.subject).items()}
        return [
            Row(
                answer.standing(name),
                place,
                name in answer.own,
                name in labelled,
                name in answer.contenders and len(answer.shown) > 1 and not answer.withheld,
                None if answer.withheld else gaps.get(name),
            )
            for name, place in answer.places().items()
        ]

    @property
    def gaps(self) -> list[Verdict]:
        return [row.gap for row in self.rows if row.gap]

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers() if self.is_relative else Numbers.of(self.answer.score, (row.score for row in self.rows))

    @property
    def is_relative(self) -> bool:
        return self.answer.ranking[0].relative is not None

    @property
    def title(self) -> str:
        """What the scores in the rows are."""
        if self.dataset:
            return self.answer.title
        own = {(it.score, it.title) for it in map(self.results.answers.__getitem__, self.datasets)}
        what = own.pop()[1] if [score for score, _ in own] == [self.answer.score] else score_title(self.answer.score)
        return f"{what}, as a multiple of the best" if self.is_relative else f"mean {what}"

    @property
    def sign(self) -> int:
        return score_sign(self.answer.score)

    @property
    def guesses(self) -> dict[str, float]:
        """What each way of guessing scores, the strongest first."""
        if not isinstance(answer := self.answer, Answer) or answer.guess is None:
            return {}
        ways = {"the last known label" if answer.guess_is_last_known else "guessing": answer.guess}
        ways |= {} if answer.blind_guess is None else {"guessing": answer.blind_guess}
        return dict(sorted(ways.items(), key=lambda way: -self.sign * way[1]))

    @property
    def guess(self) -> float | None:
        return next(iter(self.guesses.values()), None)

    @property
    def guessing(self) -> str:
        return next(iter(self.guesses), "guessing")

    @property
    def against_guesses(self) -> str:
        """In time there are two, and they can be hard to beat."""
        if len(self.guesses) < 2 or self.answer.withheld:
            return ""
        both = " and ".join(f"{way} ({self.numbers.plain(score)})" for way, score in self.guesses.items())
        return f"{self.subject.name} is {'not ' * self.subject.standing.guessing}shown to beat both {both}."

    @property
    def subject(self) -> Row:
        return next(row for row in self.rows if row.name == self.answer.subject)

    @property
    def where(self) -> str:
        return f"on {self.dataset}" if self.dataset else f"over {count(len(self.datasets), 'dataset')}"

    @property
    def place(self) -> str:
        """The subject's, as in "joint first of 6"."""
        place = self.subject.place
        word = PLACES[place - 1] if place <= len(PLACES) else f"number {place}"
        shared = sum(row.place == place for row in self.rows) > 1
        return f"joint {word} of {len(self.rows)}" if shared else f"{word} of {len(self.rows)}"

    @property
    def headline(self) -> str:
        subject = self.subject
        cut = self.answer.thresholds.get(subject.name) if isinstance(self.answer, Answer) else None
        if len(self.rows) == 1 and cut and cut.audit:
            return f"The precision of {subject.name} {self.where} is {cut.audit.in_words}"
        if len(self.rows) == 1:
            return f"{subject.name} scores {self.numbers.plain(subject.score)} {self.where}"
        return f"{subject.name} ranks {self.place} {self.where}"

    @property
    def wins_and_losses(self) -> str:
        """'is better than 4 measures, and worse than gower, in accuracy', if there are verdicts."""
        if said := _wins_and_losses(self.gaps):
            return f"{said}{',' if ', and ' in said else ''} in {score_title(self.answer.score)}"
        if not self.gaps:
            return ""
        return f"is not shown to differ from {self.gaps[0].measure if len(self.gaps) == 1 else 'any other'}"

    @property
    def what_would_settle(self) -> str:
        """Which measures are as good as the subject, or else what could settle the strongest open gap."""
        subject, score = self.answer.subject, score_title(self.answer.score)
        if equals := [gap.measure for gap in self.gaps if gap.equivalent]:
            return f"{subject} is as good as {_some(equals)}, to within {self.answer.margin:g} of {score}."
        undecided = [row.gap for row in self.rows if row.gap and row.contender and row.verdict == "inconclusive"]
        undecided = [gap for gap in undecided if gap.measure != subject + TWIN]
        if not (undecided and self.subject.contender):
            return ""
        gap = undecided[0]
        if self.answer.score == "ari" or gap.low is None:
            return gap.reason or ""
        if self.rows[0].standing.guessing:
            return ""
        procedure = self.results.procedures[self.datasets[0]]
        if procedure.asking and procedure.is_audited:
            is_whole = procedure.asking.disputed <= (procedure.scored or 0)
            return "No disputed pair is left to ask about." if is_whole else "A longer audit could settle it."
        if gap.records_needed and isinstance(self.answer, Answer) and self.answer.scored:
            units = "records" if procedure.trained else procedure.units
            return (
                f"If the gap to {gap.measure} is real, about {gap.records_needed:,} {units} would show it, "
                f"in place of {self.answer.scored:,}."
            )
        if gap.records_needed:
            return f"If the gap to {gap.measure} is real, more data could show it."
        return f"The gap to {gap.measure} is so small that more records are unlikely to settle it."

    @property
    def brier_gaps(self) -> list[Verdict]:
        """Each rival against the subject by the Brier score, where that was tested beside the chosen score."""
        answer = self.answer
        if not (isinstance(answer, Answer) and answer.brier) or answer.score == "brier":
            return []
        found = by_rival(answer.brier.verdicts, answer.subject)
        return [found[gap.measure].mirrored() for gap in self.gaps if gap.measure in found]

    @property
    def by_brier(self) -> str:
        if not self.brier_gaps:
            return ""
        meaning = "the Brier score, which also counts how sure each vote was"
        if not (said := _wins_and_losses(self.brier_gaps)):
            return f"There is no clear gap in {meaning}."
        undecided = {gap.measure for gap in self.gaps if not gap.loser}
        sentence = f"By {meaning}, {self.answer.subject} {said}"
        if undecided.isdisjoint(gap.measure for gap in self.brier_gaps if gap.loser):
            return f"{sentence}."
        return f"{sentence}, so --score brier would settle more than {score_title(self.answer.score)} does."

    @property
    def sentences(self) -> list[str]:
        """How the subject stands, the advice, what could settle it, and what the Brier score shows."""
        standing = f"{self.headline}, and {self.wins_and_losses}." if self.wins_and_losses else f"{self.headline}."
        return list(
            filter(None, [standing, self.answer.advice, self.against_guesses, self.what_would_settle, self.by_brier])
        )

    @property
    def beaten_by_others(self) -> dict[str, list[str]]:
        """The measures that cannot be the best though the subject did not beat them, by the measure that did."""
        found: dict[str, list[str]] = {}
        for row in self.rows:
            if row.gap and row.verdict != "worse" and (winner := self.answer.beaten_by.get(row.name)):
                found.setdefault(winner, []).append(row.name)
        return found

    @property
    def notes(self) -> list[str]:
        """What a twin is, who else beat whom, what was chosen, and what is left out."""
        notes = [
            f"{row.name} gets standardised columns, as its rivals do. {row.name.removesuffix(TWIN)} gets the raw ones."
            for row in self.rows
            if row.own and row.name.endswith(TWIN)
        ]
        for winner, beaten in self.beaten_by_others.items():
            notes.append(f"{winner} is shown to beat {joined(beaten)}, which cannot then be the best.")
        cells = self.results.results[self.answer.cell] if isinstance(self.answer, Answer) else {}
        for name, cell in cells.items():
            is_auto = cell.chosen and self.results.datasets[str(self.dataset)].measures[name].builtin == "auto"
            if times := cell.chosen.get("measure") or (cell.chosen.get("weighting") if is_auto else None):
                notes.append(_choices(name, times))
            elif name == self.answer.subject and (usual := self.results.procedures[str(self.dataset)].choices(name)):
                notes.append(f"For {name}, tuning most often chose {usual}.")
        notes += self.results.details[self.dataset].notes if self.dataset in self.results.details else []
        return [*notes, *self.answer.left_out, *self._published()]

    def _published(self) -> Iterator[str]:
        """Each method from elsewhere beside the subject, on the datasets that both have."""
        found, subject, results = self.results.published, self.answer.subject, self.results
        if not found or (self.dataset and results.overall):
            return
        for method, theirs in found.scores.items():
            cells = {name: results.results[results.answers[name].cell].get(subject) for name in self.datasets}
            ours = {name: it.metrics[self.answer.score].mean or 0 for name, it in cells.items() if it and it.metrics}
            if both := [name for name in ours if name in theirs]:
                means = [self.numbers.plain(sum(it[name] for name in both) / len(both)) for it in (theirs, ours)]
                where = "" if self.dataset else f" over {count(len(both), 'dataset')}"
                yield f"From elsewhere, not tested: {method} scores {means[0]}{where}, where {subject} has {means[1]}."
        yield " ".join(found.cautions)


def _choices(name: str, times: dict[str, int]) -> str:
    total, said = sum(times.values()), {ROUNDS.get(choice, choice): n for choice, n in times.items()}
    if len(said) == 1:
        return f"{f'On all {total} training sets, ' if total > 1 else ''}{name} chose {next(iter(said))}."
    return f"Of {total} training sets, {name} chose {joined([f'{choice} on {n}' for choice, n in said.items()])}."


def _wins_and_losses(gaps: list[Verdict]) -> str:
    """The subject's, from its rivals' gaps to it."""
    clauses = [
        f"{ours} than {_some(rivals)}"
        for ours in ("better", "worse")
        if (rivals := [gap.measure for gap in gaps if gap.verdict == OPPOSITE[ours]])
    ]
    return f"is {', and '.join(clauses)}" if clauses else ""


def _some(names: list[str]) -> str:
    return joined(names) if len(names) <= MOST_NAMED else f"{len(names)} measures"
