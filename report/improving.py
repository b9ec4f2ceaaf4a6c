"""What an answer says of improving the user's measure, and of the seal. The terminal and the page both show it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simlab.evaluation.robustness import Effect
from simlab.evaluation.score import score_sign, score_title
from simlab.evaluation.suggestions import Suggestion
from simlab.experiment.results.conclusion import Answer, Attempt, History
from simlab.experiment.results.procedure import Procedure
from simlab.lib import count, joined
from simlab.report.numbers import Numbers
from simlab.report.ranking import MOST_NAMED, Ranking


@dataclass(frozen=True)
class Part:
    """A sentence or two, perhaps with a table under them."""

    text: str
    rows: tuple[tuple[str, ...], ...] = ()
    """The first is the header."""
    has_code: bool = False
    """Whether its last column is Python."""


@dataclass(frozen=True)
class Improving:
    answer: Answer
    procedure: Procedure
    numbers: Numbers

    @classmethod
    def of(cls, ranking: Ranking) -> "Improving | None":
        if not isinstance(ranking.answer, Answer):
            return None
        return cls(ranking.answer, ranking.results.procedures[str(ranking.dataset)], ranking.numbers)

    def parts(self, with_attempts: bool = False) -> list[Part]:
        """On the best few of the user's measures, and on any that was fitted or learned."""
        answer, found = self.answer, list[Part]()
        for name in answer.shown:
            found += [*self._fitted(name), *self._learned(name)]
        for name in answer.own[:MOST_NAMED]:
            found += [self._history(name, answer.history[name], with_attempts)] if name in answer.history else []
            found += [*self._suggested(name), *self._changes(name)]
        return [*found, *self._sealed()]

    def _history(self, name: str, history: History, with_attempts: bool) -> Part:
        last, sign = history.attempts[-1], score_sign(self.answer.score)
        said = f"This is version {history.version} of {name.partition(':')[0]} on these records. {self._against(last)}"
        leads = {each.version: sign * each.gap.difference for each in history.attempts if each.gap}
        best = min(reversed(history.attempts), key=lambda each: leads.get(each.version, np.inf))
        if best is not last:
            said += f" {self._against(best, 'the best earlier one, ')}"
        rows = {history.version: (name, self.numbers.plain(self.answer.standing(name).mean), "", "this study")}
        for each in history.attempts:
            score = f"{self.numbers.plain(each.score)}{'' if each.title == self.answer.title else f' in {each.title}'}"
            lead = f"{self.numbers.gap(each.gap)}, {each.gap.verdict}" if each.gap else f"none, since {each.unlike}"
            rows[each.version] = each.measure, score, lead, each.file
        header = "version", "measure", "score", "this version's gap to it (95% interval)", "results"
        return Part(said, (header, *((str(number), *rows[number]) for number in sorted(rows))) if with_attempts else ())

    def _against(self, then: Attempt, which: str = "") -> str:
        if not (gap := then.gap):
            return f"It cannot be set against version {then.version}, since {then.unlike}."
        stands = f"is {gap.verdict} than" if gap.loser else "is not shown to differ from"
        scored = f"which scored {self.numbers.plain(then.score)}"
        return f"It {stands} {which}version {then.version}, {scored}. The gap is {self.numbers.gap(gap)}."

    def _suggested(self, name: str) -> Iterator[Part]:
        def row(it: Suggestion) -> tuple[str, ...]:
            return (
                it.column,
                self.numbers.plain(it.gain),
                it.line or f"at a weight of {it.weight:g}, once it is a distance",
            )

        if found := [each for each in self.answer.suggestions if each.measure == name][:MOST_NAMED]:
            which = "any of these columns. Add one" if found[1:] else "this column. Add it"
            said = f"{name} would gain from {which} to the sum that it returns."
            said += f" Gains are rough, and in {score_title(self.answer.score)}."
            yield Part(said, (("column", "gain", "add to the distance"), *map(row, found)), has_code=True)

    def _changes(self, name: str) -> Iterator[Part]:
        def cell(effect: Effect | None) -> str:
            if not effect:
                return "refused"
            return self.numbers.plain(effect.score) + (
                " hurts" if effect.hurts else " ignored" if effect.ignored else ""
            )

        found = self.answer.robustness
        if not ((ours := found.get(name)) and ours.effects):
            return
        rivals = [each for each in self.answer.shown if each in found and each not in self.answer.own]
        shown = [name, *(rivals or [each for each in self.answer.own if each in found and each != name])[:1]]
        sign = score_sign(self.answer.score)
        order = sorted(ours.effects, key=lambda it: (not ours.effects[it].hurts, sign * ours.effects[it].score))
        hurting, ignored = ([it for it in order if getattr(ours.effects[it], way)] for way in ("hurts", "ignored"))
        said = f"{hurting[0].capitalize()} hurts {name} most." if hurting else f"No change is shown to hurt {name}."
        said += f" It ignores {joined(ignored)}." if ignored else ""
        said += (
            f" This is the {self.answer.title} among {ours.records:,} records, when each in turn is changed a little."
        )
        said += " docs/improving.md has ideas for each." if hurting else ""
        rows = [("change", *shown), ("none", *(self.numbers.plain(found[each].score) for each in shown))]
        yield Part(
            said, (*rows, *((change, *(cell(found[it].effects.get(change)) for it in shown)) for change in order))
        )

    def _fitted(self, name: str) -> Iterator[Part]:
        if not ((done := self.procedure.measures.get(name)) and (search := done.search) and search.fitted):
            return
        kept, sets = search.kept_starts
        if kept == sets:
            yield Part(f"Fitting did not help {name} on the training records, so it keeps your values.")
            return
        rows = [("argument", "yours", "fitted", "range" if sets > 1 else "")]
        for key, each in search.fitted.items():
            span = f"{np.min(each.values):g} to {np.max(each.values):g}" if sets > 1 else ""
            rows.append((key, f"{each.start:g}", f"{float(search.usual[key]):g}", span))
        said = f"{name} was fitted on {count(sets, 'training set')}."
        yield Part(said + (f" On {kept} it did not help, and your values were kept." if kept else ""), tuple(rows))

    def _learned(self, name: str) -> Iterator[Part]:
        if (done := self.procedure.measures.get(name)) and done.weights and not self.answer.thresholds:
            shares = [f"{feature} ({share:.1%})" for feature, share in done.weights.items()]
            yield Part(f"The features that weigh most in {name} are {joined(shares)}.")

    def _sealed(self) -> Iterator[Part]:
        if not (seal := self.procedure.seal):
            return
        subject, tried = self.answer.subject, self.procedure.versions
        if not (final := self.answer.final.get(subject)):
            flattered = f", and {tried} versions were tried on them" if tried else ""
            then = f"When you have done improving, add --final to score the {seal.scored:,} sealed ones."
            then = "The sealed ones have been scored already." if seal.is_spent else then
            yield Part(f"These scores are of the open records{flattered}. {then}")
            return
        score = self.numbers.plain(self.answer.standing(subject).mean)
        if final.low is not None and final.high is not None:
            score += f" (95% interval {self.numbers.plain(final.low)} to {self.numbers.plain(final.high)})"
        said = f"On the sealed records, {subject} scores {score}."
        said += " This is the score to report." if seal.final == 1 and not self.procedure.before_the_seal else ""
        if final.open_score is not None:
            among = f", as one of {tried} versions" if tried else ""
            said += f" On the open ones it scored {self.numbers.plain(final.open_score)}{among}."
        yield Part(said)
