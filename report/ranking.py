"""A conclusion as rows and sentences, which the terminal and the page both show."""

from dataclasses import dataclass
from functools import cached_property

from simlab.evaluation.score import score_sign, score_title
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.conclusion import Answer, Conclusion, Overall, Standing
from simlab.experiment.results.findings import Findings
from simlab.lib import count, joined
from simlab.report.numbers import Numbers

PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
FEWEST_ACROSS = 3
"""Fewer datasets than this are better read one by one."""
MOST_NAMED = 3


@dataclass(frozen=True)
class Row:
    standing: Standing
    place: int
    own: bool
    uses_labels: bool
    contender: bool
    gap: Verdict | None
    """This measure against the subject."""

    @property
    def name(self) -> str:
        return self.standing.measure

    @property
    def words(self) -> str:
        """The verdict, with the score that it rests on."""
        if self.gap is None:
            return ""
        if self.gap.verdict == "inconclusive":
            return "inconclusive"
        return f"{self.gap.verdict} in {score_title(self.gap.score)}"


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

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.answer.means) if isinstance(self.answer, Overall) else [str(self.dataset)]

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
                name in answer.contenders,
                gaps.get(name),
            )
            for name, place in answer.places().items()
        ]

    @property
    def gaps(self) -> list[Verdict]:
        return [row.gap for row in self.rows if row.gap]

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers.of(self.answer.score, (each.mean for each in self.answer.ranking))

    @property
    def sign(self) -> int:
        return score_sign(self.answer.score)

    @property
    def guess(self) -> float | None:
        return self.answer.guess if isinstance(self.answer, Answer) else None

    @property
    def subject(self) -> Row:
        return next(row for row in self.rows if row.name == self.answer.subject)

    @property
    def where(self) -> str:
        return f"on {self.dataset}" if self.dataset else f"over {len(self.datasets)} datasets"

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
        if len(self.rows) == 1:
            return f"{subject.name} scores {self.numbers.plain(subject.standing.mean)} {self.where}"
        return f"{subject.name} ranks {self.place} {self.where}"

    @property
    def wins_and_losses(self) -> str:
        """'is better than 4 measures and worse than gower', if the subject has any verdict."""
        beaten, ahead = ([it.measure for it in self.gaps if it.verdict == each] for each in ("worse", "better"))
        clauses = [f"{word} than {_some(names)}" for word, names in [("better", beaten), ("worse", ahead)] if names]
        if clauses:
            return f"is {', and '.join(clauses)}"
        if not self.gaps:
            return ""
        return f"is not shown to differ from {self.gaps[0].measure if len(self.gaps) == 1 else 'any other'}"

    @property
    def prospect(self) -> str:
        """What would settle the gap to the strongest rival, if it is open."""
        closest = self.gaps[0] if self.gaps else None
        if closest is None or closest.verdict != "inconclusive":
            return ""
        if closest.records_needed and isinstance(self.answer, Answer) and self.answer.scored:
            return (
                f"About {closest.records_needed:,} records, in place of {self.answer.scored:,}, "
                f"could tell {closest.rival} from {closest.measure}."
            )
        return closest.reason or ""

    @property
    def sentences(self) -> list[str]:
        """At most three."""
        standing = f"{self.headline}, and {self.wins_and_losses}." if self.wins_and_losses else f"{self.headline}."
        return list(filter(None, [standing, self.answer.advice, self.prospect]))

    @property
    def choices(self) -> list[str]:
        """What each measure that chooses among others chose, and how steadily."""
        cells = self.results.results[self.answer.cell] if isinstance(self.answer, Answer) else {}
        said = []
        for name, cell in cells.items():
            if times := cell.chosen.get("measure"):
                choices = joined([f"{choice} in {n}" for choice, n in times.items()])
                said.append(f"In {count(sum(times.values()), 'fit')}, {name} chose {choices}.")
        return said


def _some(names: list[str]) -> str:
    return joined(names) if len(names) <= MOST_NAMED else f"{len(names)} measures"
