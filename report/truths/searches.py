"""The twins of relevance and of matches."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from simlab.evaluation.cases import NO_RECORD
from simlab.evaluation.score import score_title
from simlab.lib import count, printable
from simlab.report.truths.twin import Neighbour, Twin, numbers

MARKS = {1: "yes", 0: "no", -1: "unjudged"}
MOST_FALLEN = 3
"""The relevant documents outside a top ten that are shown under it."""


class Search(Twin):
    @property
    def is_numbered(self) -> bool:
        return any(word == "record" for word, _ in self.known.ids.values())

    def name(self, row: int) -> str:
        """Each of the two sets has ids of its own."""
        return "one that the collection lacks" if row == NO_RECORD else printable(" ".join(self.known.ids[row]))


class Queries(Search):
    nouns, roles, errors = ("query", "queries"), ("query",), ("Where {} scores lowest",)
    is_graded = True

    @cached_property
    def _score(self) -> str:
        return score_title(self.results.answers[self.dataset].score)

    @cached_property
    def _has_grades(self) -> bool:
        return any((each.values["grades"] > 1).any() for each in self.known.outcomes.values())

    @property
    def guide(self) -> str:
        has_rejected = any((each.values["grades"] == 0).any() for each in self.known.outcomes.values())
        marks = "relevant, not relevant or unjudged" if has_rejected else "relevant or unjudged"
        return (
            f"Under each measure are its top ten documents, each marked {marks}. The judgements say nothing of an "
            "unjudged document. It counts as not relevant, though it may be. "
            f"After them come up to {MOST_FALLEN} relevant documents that it ranked lower."
        )

    def truth(self, case: int) -> str:
        relevant = self.known.truth["relevant"][case]
        return f"{count(relevant, 'document')} {'was' if relevant == 1 else 'were'} judged relevant."

    def said(self, name: str, case: int) -> str:
        found, truth = self.known.outcomes[name], self.known.truth
        places, relevant = found.values["places"][case], truth["relevant"][case]
        followed, reached = min(relevant, len(places)), np.sort(places[places > 0]).tolist()
        parts = [f"at {'places' if reached[1:] else 'place'} {', '.join(map(str, reached))}"] if reached else []
        if lower := followed - len(reached):
            parts.append(f"{lower} not in the first {truth['depth'][case]:,}")
        which = "Relevant" if followed == relevant else f"Of {followed} of the relevant ones"
        return f"{self._score} is {1 - found.error[case]:.3f}." + (f" {which}: {'; '.join(parts)}." if parts else "")

    def neighbours(self, name: str, case: int) -> list[Neighbour]:
        values = self.known.outcomes[name].values
        listed = [self._marked(place, *each) for place, each in enumerate(self._top(name, case), 1)]
        followed = zip(values["places"][case].tolist(), self.known.truth["others"][case].tolist(), strict=True)
        fallen = sorted(
            (place or np.inf, row) for place, row in followed if row != NO_RECORD and not 0 < place <= len(listed)
        )
        beyond = f"not in its first {self.known.truth['depth'][case]:,}"
        return listed + [
            Neighbour(row, f"relevant, but {f'at place {place}' if place < np.inf else beyond}")
            for place, row in fallen[:MOST_FALLEN]
        ]

    def _top(self, name: str, case: int) -> list[tuple[int, float]]:
        """Each result's row and grade. An engine's run may give fewer than ten."""
        values = self.known.outcomes[name].values
        places = zip(values["neighbours"][case].tolist(), values["grades"][case].tolist(), strict=True)
        return [(row, grade) for row, grade in places if not math.isnan(grade)]

    def _marked(self, place: int, row: int, grade: float) -> Neighbour:
        if grade > 0:
            return Neighbour(row, f"{place}. relevant" + (f", grade {grade:g}" if self._has_grades else ""), "good")
        return Neighbour(row, f"{place}. unjudged") if grade < 0 else Neighbour(row, f"{place}. not relevant", "bad")

    def totals(self, name: str) -> dict[str, str]:
        totals = self.known.outcomes[name].totals
        return {
            "queries whose first document is relevant": f"{totals['first']:,}",
            "queries with a relevant one in the top ten": f"{totals['answered']:,}",
            "share of the top tens that is relevant": f"{totals['relevant']:.1%}",
            "share that is unjudged": f"{totals['unjudged']:.1%}",
        }

    def why(self, name: str, rival: str) -> str:
        (wins, losses), outcomes = self.record(name, rival), self.known.outcomes
        ours, theirs = (self.known.total - outcomes[each].totals["answered"] for each in (name, rival))
        return (
            f"{name} scores higher than {rival} on {wins:,} of the {self.known.total:,} queries, and lower on "
            f"{losses:,}; its top ten holds nothing relevant for {ours:,}, and that of {rival} for {theirs:,}."
        )

    def columns(self) -> Mapping[str, object]:
        columns: dict[str, object] = {"relevant documents": self.known.truth["relevant"]}
        ids = {row: own for row, (_, own) in self.known.ids.items()} | {NO_RECORD: "?"}
        for name in self.measures:
            found = self.known.outcomes[name]
            columns[f"{name}: {self._score}"] = 1 - found.error
            tops = [self._top(name, case) for case in range(len(self.known))]
            columns[f"{name}: top ten"] = [" ".join(ids[row] for row, _ in top) for top in tops]
            columns[f"{name}: relevant"] = [" ".join(MARKS[(it > 0) - (it < 0)] for _, it in top) for top in tops]
        return columns


class PairsOfRecords(Search):
    @cached_property
    def _is_one_table(self) -> bool:
        return bool(self.known.truth["within"].all())

    @property
    def roles(self) -> tuple[str, ...]:
        return ("record", "other record") if self._is_one_table else ("first table", "second table")


class MatchedPairs(PairsOfRecords):
    nouns = "pair", "pairs that any measure gets wrong"
    errors = "False matches of {}", "Matches that {} misses"

    @property
    def guide(self) -> str:
        said = (
            "Each pair was judged at a threshold that was chosen on other entities, so thresholds differ "
            "from pair to pair. The worst errors are those farthest on the wrong side of their threshold."
        )
        if self._is_one_table:
            said += (
                " Here a pair is matched if either of its records finds the other. Precision and recall count each "
                "record’s side as a half, so they can differ slightly from these totals."
            )
        return said

    def sort_of_error(self, case: int) -> int:
        return int(self.known.truth["match"][case])

    def truth(self, case: int) -> str:
        return "These are the same entity." if self.known.truth["match"][case] else "These are different entities."

    def said(self, name: str, case: int) -> str:
        found, is_match = self.known.outcomes[name], self.known.truth["match"][case]
        distance, threshold = (found.values[key][case] for key in ("distance", "threshold"))
        is_taken = is_match != bool(found.error[case])
        verdict = ("Missed" if is_match else "A false match") if found.error[case] else "Right"
        if np.isnan(distance):
            unseen = "it was not among the record’s nearest, or another match was taken in its place"
            return (
                f"Missed: {unseen}."
                if found.error[case]
                else f"Right: it {'matches' if is_taken else 'does not match'} them."
            )
        at, limit = numbers(distance, threshold)
        return f"{verdict}: their distance, {at}, is {'within' if is_taken else 'over'} its threshold of {limit}."

    def totals(self, name: str) -> dict[str, str]:
        words = {"found": "true matches that it finds", "missed": "that it misses", "false": "false matches"}
        return {said: f"{self.known.outcomes[name].totals[key]:,}" for key, said in words.items()}

    def why(self, name: str, rival: str) -> str:
        ours, theirs = (self.known.outcomes[each].totals for each in (name, rival))
        return (
            f"{name} misses {ours['missed']:,} of the {ours['missed'] + ours['found']:,} true matches and makes "
            f"{ours['false']:,} false ones, where {rival} misses {theirs['missed']:,} and makes {theirs['false']:,}."
        )

    def columns(self) -> Mapping[str, object]:
        is_match = self.known.truth["match"]
        columns = {"same entity": is_match}
        for name in self.measures:
            found = self.known.outcomes[name]
            columns[f"{name}: outcome"] = np.where(found.error, np.where(is_match, "missed", "false match"), "right")
            columns |= {f"{name}: {key}": found.values[key] for key in ("distance", "threshold")}
        return columns
