"""Answers once every measure has been taught. Where an audit has checked the measures, it gives their scores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec import structs

from simlab.data.answers.replies import AUDIT, NO, UNSURE, YES
from simlab.evaluation.audit import Audit, sample_of, tally
from simlab.evaluation.cases import Cases
from simlab.evaluation.details import Details
from simlab.evaluation.pair_scores import AUDITED, DISPUTED, Decided
from simlab.evaluation.paired import Contributions
from simlab.lib import count, joined, listing
from simlab.similarities.recall import recall_notes
from simlab.truths.answer_cases import answer_cases
from simlab.truths.answers import Answers
from simlab.truths.design import Design, Evaluated

MOST_TOLD = 3
"""The contradictions that get a caution each."""
OBEYED = (
    "--apply and link() obey the answers, and so leave out the false pairs that the audit found. The precision is "
    "that of the matcher without such help."
)
NO_RECALL = (
    "Recall is not known. The missed matches lie among a great many pairs that do not match, so an audit would "
    "seldom meet one, and would claim too much."
)


class Checked(Answers):
    """Several measures are scored on the pairs on which they disagree, and one alone on those that it matches.

    If the audit has no answer for those, the score stays that of the answers that teach.
    """

    def __init__(self, truth: Answers, draw: Audit) -> None:
        vars(self).update(vars(truth))
        self.draw, self.said = draw, draw.counted(self.replies.of(AUDIT))
        self.scored = draw.disputed if len(draw.disputed) else next(iter(draw.matched.values())).pairs
        sample = sample_of(self.scored, self.said)
        self.sampled = sample if len(draw.disputed) else sample[sample != UNSURE]
        self.is_audited = bool((sample != UNSURE).any())
        if self.is_audited:
            self.scored_by, self.judged = DISPUTED if len(draw.disputed) else AUDITED, "its decisions"
            self.unit, self.scored_on = "disputed pairs" if len(draw.disputed) else "audited pairs", ""

    @property
    def items(self) -> np.ndarray:  # type: ignore[override]
        return np.arange(len(self.sampled))[:, None] if self.is_audited else super().items

    @property
    def identity(self) -> object:
        return super().identity, self.is_audited and (self.scored, self.sampled.to_numpy())

    def design(self, chooses: bool) -> Design:
        design = super().design(chooses)
        if not self.is_audited:
            return design
        which = "on which the measures disagree" if len(self.draw.disputed) else "that it matches"
        return replace(design, split=f"{_some(len(self.sampled), len(self.scored))} {which}")

    def rescored(self, name: str, found: Evaluated) -> Evaluated:
        """What a measure's step gave, with what the audit shows of it."""
        assert found.threshold
        pairs, within = (tally(each, self.said) for each in self.draw.matched[name])
        threshold = structs.replace(found.threshold, audit=pairs, entity_audit=within, entity_precision=within.share)
        if pairs.share is not None:
            threshold = structs.replace(
                threshold, precision=pairs.share, precision_low=pairs.low, precision_high=pairs.high
            )
        if self.is_audited:
            taken, said = np.isin(self.sampled.index, found.kept["pairs"]), self.sampled.to_numpy()
            decided = Decided(taken=taken, same=said == YES, unsure=said == UNSURE)
            found = structs.replace(found, contributions=self.observed(decided))
        return structs.replace(found, threshold=threshold)

    def chance(self) -> float | None:
        return None if self.is_audited else super().chance()

    def doubt(self, scores: object) -> str:
        return "" if self.is_audited else super().doubt(scores)

    def by_case(self, sums: Mapping[str, np.ndarray]) -> Contributions:
        return replace(super().by_case(sums), is_exact=self.is_audited)

    @cached_property
    def contradictions(self) -> list[pd.DataFrame]:
        return list(self.replies.contradictions())

    @property
    def late_cautions(self) -> list[str]:
        """Those that only the answers can give."""
        said = list(map(self._contradiction, self.contradictions[:MOST_TOLD]))
        if more := len(self.contradictions[MOST_TOLD:]):
            said.append(f"There are {count(more, 'more contradiction')} among the answers. The report shows them all.")
        if len(self.replies.of(AUDIT).answered) and not len(self.said):
            said.append(self._gaps)
        elif len(blank := self.replies.waiting.rows):
            said.append(f"There is no answer yet to {count(len(blank), 'question')}, from row {blank['line'].min()}.")
        if self.one_to_one and (n := int((np.bincount(self.replies.known.same_rows.ravel()) > 1).sum())):
            said.append(f"The answers give {count(n, 'record')} several matches, and prevail over --one-to-one.")
        if not (self.is_audited or self.doubt(())):
            said.append("The scores are of the pairs that you gave, and hold only for pairs that are picked alike.")
        return said

    @property
    def _gaps(self) -> str:
        blank = self.replies.waiting.of(AUDIT).rows
        if blank["pair"].isin(self.draw.questions(self.replies.answered, 1)).any():
            return f"The audit does not count until its empty rows have yes, no or unsure: {listing(blank['line'])}."
        return (
            "The audit does not count, since its rows, the records, the teaching, the measures or the seed changed. "
            "Run --audit again. It uses the earlier answers where it can."
        )

    def _contradiction(self, rows: pd.DataFrame) -> str:
        told = []
        for pair, said, line in rows[["pair", "said", "line"]].to_numpy().tolist():
            first, second = self.file.originals.ids_of(pair)
            told.append(f"{first} {'is not' if said == NO else 'is'} {second} (row {line})")
        return f"These answers contradict each other: {joined(told)}. The no is obeyed until you correct one."

    def cases(self, found: Mapping[str, Evaluated]) -> Cases:
        return answer_cases(self.replies, self.contradictions, found, self.is_audited, self.collection.within)

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        notes = [said for name, each in found.items() for said in self._of_measure(name, each, name == subject)]
        if self.is_audited and len(self.draw.disputed):
            notes.append(
                f"The scores are of {self.design(chooses=False).split}. "
                "A measure that is right on more of those makes fewer errors in all."
            )
        notes += [OBEYED] if (self.said == NO).any() else []
        notes += [self._how_to_audit] if not self.is_audited and any(map(len, self.draw.lists)) else []
        return Details(notes=[*notes, NO_RECALL])

    @property
    def _how_to_audit(self) -> str:
        if not self.file.path:
            return "For figures that hold on the whole list, save the answers as a CSV file, and add audit=100."
        return f"For figures that hold on the whole list, run again with {self.file.words} --audit 100, and no --ask."

    def _of_measure(self, name: str, found: Evaluated, is_subject: bool) -> Iterator[str]:
        assert found.threshold
        pairs, within = found.threshold.audit, found.threshold.entity_audit
        assert pairs
        assert within
        if pairs.share is None:
            yield f"{name} matches {count(pairs.pairs, 'pair')} that it was not taught. How many are true is not known."
        else:
            unsure = (
                f" The {pairs.unsure:,} unsure ones count only in the interval, either way." if pairs.unsure else ""
            )
            yield (
                f"The precision of {name} is {pairs.in_words}. Of {_some(pairs.asked, pairs.pairs)} that it matches "
                f"and was not taught, {pairs.true:,} are true.{unsure}"
            )
        if is_subject and within.share is not None and within.pairs != pairs.pairs:
            yield f"Counting every pair within the entities that it forms, the precision is {within.in_words}."
        yield from recall_notes(name, found.kept)


def _some(n: int, total: int) -> str:
    return f"{'' if n == total else f'a random {n:,} of '}the {count(total, 'pair')}"
