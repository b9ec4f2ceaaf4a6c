"""The twin of answers."""

from collections.abc import Mapping

import numpy as np

from simlab.data.answers.replies import NO, OPEN, UNSURE, YES
from simlab.evaluation.details import Tally
from simlab.report.truths.searches import PairsOfRecords

WORDS = {YES: "yes", NO: "no", UNSURE: "unsure", OPEN: ""}
ANSWERS = {YES: "yes, they are the same", NO: "no, they are different", UNSURE: "not sure"}
CONTRADICTORY, DOUBTFUL, IN_AUDIT, TEACHING = range(4)


class AnsweredPairs(PairsOfRecords):
    nouns = "pair", "answered or doubtful pairs"
    errors = "False matches of {}", "Answered matches that {} misses"
    groups = "Contradictions", "Doubtful pairs", "The audit", "Answers that taught"

    @property
    def guide(self) -> str:
        counted = (
            "of the audit" if self.results.procedures[self.dataset].is_audited else "that taught, each held out in turn"
        )
        return (
            "Doubtful pairs have no answer, and lie nearest to a measure’s threshold. --ask puts such pairs to you. "
            f"Errors are counted on the answers {counted}. The clean list obeys every yes and no."
        )

    def group(self, case: int) -> int:
        truth = self.known.truth
        if truth["contradiction"][case]:
            return CONTRADICTORY
        return DOUBTFUL if truth["said"][case] == OPEN else IN_AUDIT if truth["audits"][case] else TEACHING

    def sort_of_error(self, case: int) -> int:
        return int(self.known.truth["said"][case] == YES)

    def truth(self, case: int) -> str:
        truth = self.known.truth
        if (said := truth["said"][case]) == OPEN:
            return "Nobody has answered this pair."
        which = f" It is part of contradiction {number}." if (number := truth["contradiction"][case]) else ""
        return f"The answer{' in the audit' if truth['audits'][case] else ''} was {ANSWERS[said]}.{which}"

    def said(self, name: str, case: int) -> str:
        found, truth = self.known.outcomes[name], self.known.truth
        if np.isnan(matches := found.values["matches"][case]):  # It is of another study, which did not keep this pair.
            return ""
        verdict = ("A false match. " if matches else "Missed. ") if found.error[case] else ""
        if truth["said"][case] in (YES, NO) and not truth["audits"][case]:
            return f"{verdict}Without this answer, it would {'match them' if matches else 'keep them apart'}."
        apart = "joins them only through other records" if found.values["joins"][case] else "keeps them apart"
        return f"{verdict}It {'matches them' if matches else apart}."

    def totals(self, name: str) -> dict[str, str]:
        threshold = self.results.answers[self.dataset].thresholds[name]
        pairs, within = threshold.audit, threshold.entity_audit
        assert pairs
        assert within
        return {
            "pairs that it matches, of those that it was not taught": f"{pairs.pairs:,}",
            "of those, drawn at random for the audit": f"{pairs.asked:,}",
            "answered with yes": f"{pairs.true:,}",
            "answered with no": f"{pairs.asked - pairs.true - pairs.unsure:,}",
            "precision (95% interval)": _precision(pairs),
            "the same, of all pairs within its entities": _precision(within),
            "recall": "not known",
        }

    def why(self, name: str, rival: str) -> str:
        wins, losses = self.record(name, rival)
        return f"Where the two disagree, {name} is right on {wins:,} of the answered pairs, and {rival} on {losses:,}."

    def columns(self) -> Mapping[str, object]:
        columns: dict[str, object] = {
            "answer": [WORDS[each] for each in self.known.truth["said"].tolist()],
            "list": [self.groups[self.group(case)].lower() for case in range(len(self.known))],
        }
        return columns | {f"{name}: matches": self.known.outcomes[name].values["matches"] for name in self.measures}


def _precision(it: Tally) -> str:
    return "not known" if it.share is None else f"{it.share:.3f} ({it.low:.3f} to {it.high:.3f})"
