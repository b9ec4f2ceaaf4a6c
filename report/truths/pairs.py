"""The twins of ratings, a reference and triplets."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from simlab.lib import count
from simlab.report.truths.twin import Twin, gains_and_losses, number, numbers


class RatedPairs(Twin):
    nouns, roles, errors = ("pair", "pairs"), ("record", "other record"), ("Where {} is most wrong",)
    by, column, is_graded = "by their ratings", "rating", True

    @property
    def guide(self) -> str:
        return (
            f"The pairs are put in order twice: {self.by}, and by a measure’s distances. "
            "A pair is misplaced by the share of all pairs that lie between its two places."
        )

    @cached_property
    def _range(self) -> str:
        return " to ".join(number(end(self.known.truth["value"])) for end in (np.min, np.max))

    def truth(self, case: int) -> str:
        value = number(self.known.truth["value"][case])
        return f"This pair is rated {value}, where the ratings run from {self._range}. {self._true_place(case)}"

    def _true_place(self, case: int) -> str:
        return f"It belongs among {_among(self.known.truth['first'][case], self.known.truth['last'][case])}."

    def said(self, name: str, case: int) -> str:
        found = self.known.outcomes[name]
        place, distance = found.values["place"][case], number(found.values["distance"][case])
        way = "too far" if place > self.known.truth["last"][case] else "too near"
        verdict = (
            f"It is {way}, misplaced by {found.error[case]:.0%}." if found.error[case] >= 0.005 else "It is in place."
        )
        return f"At a distance of {distance}, it is among {_among(place, place)}. {verdict}"

    def _thirds(self, name: str) -> dict[str, float]:
        words = {"0": "the most alike pairs", "1": "the pairs in the middle", "2": "the least alike pairs"}
        return {words[third]: error for third, error in self.known.outcomes[name].totals.items()}

    def totals(self, name: str) -> dict[str, str]:
        return {f"mean misplacement of {third}": f"{error:.1%}" for third, error in self._thirds(name).items()}

    def why(self, name: str, rival: str) -> str:
        (wins, losses), ours, theirs = self.record(name, rival), self._thirds(name), self._thirds(rival)
        if not wins + losses:
            return f"{name} and {rival} place every pair equally well."
        where = gains_and_losses({third: theirs[third] - ours[third] for third in ours})
        return f"{name} places {count(wins, 'pair')} better than {rival} does, and {losses:,} worse{where}"

    def columns(self) -> Mapping[str, object]:
        columns = {self.column: self.known.truth["value"]}
        for name in self.measures:
            found = self.known.outcomes[name]
            columns |= {f"{name}: distance": found.values["distance"], f"{name}: misplaced by": found.error}
        return columns


class ReferencePairs(RatedPairs):
    by, column = "by their true distances in the reference", "true distance"

    def truth(self, case: int) -> str:
        value = number(self.known.truth["value"][case])
        return f"Their true distance is {value}, where those run from {self._range}. {self._true_place(case)}"


def _among(first: float, last: float) -> str:
    """From the shares of the pairs that come before its first and its last possible place."""
    if last <= 1 - first:
        return f"the nearest {max(1, math.ceil(100 * last))}% of the pairs"
    return f"the farthest {max(1, math.ceil(100 * (1 - first)))}% of the pairs"


class TripletCases(Twin):
    nouns, roles = ("triplet", "distinct triplets"), ("anchor", "judged closer", "judged farther")
    errors = ("Where {} is wrong or ties",)

    @property
    def guide(self) -> str:
        said = "A measure is right if it puts the anchor nearer to the record that was judged closer."
        if self.known.truth["times"].max() > 1:
            said += " Some triplets were judged several times. Those with the clearest majority come first."
        return said

    def truth(self, case: int) -> str:
        times, against = (self.known.truth[key][case] for key in ("times", "against"))
        if times + against == 1:
            return ""
        return f"Of {times + against} judgements, {times} chose this way round and {against or 'none'} the other."

    def said(self, name: str, case: int) -> str:
        found = self.known.outcomes[name]
        closer, farther = numbers(*found.values["distances"][case])
        if found.error[case] == 0.5:
            return f"A tie: both are at {closer} from the anchor."
        verdict = "Wrong" if found.error[case] else "Right"
        return (
            f"{verdict}: the one judged closer is at {closer} from the anchor, and the one judged farther at {farther}."
        )

    def totals(self, name: str) -> dict[str, str]:
        words = {"right": "judgements that it agrees with", "wrong": "that it contradicts", "tied": "on which it ties"}
        return {said: f"{self.known.outcomes[name].totals[key]:,}" for key, said in words.items()}

    def why(self, name: str, rival: str) -> str:
        ours, theirs = (self.known.outcomes[each].totals for each in (name, rival))

        def faults(totals: Mapping[str, float]) -> str:
            ties = f" and ties on {totals['tied']:,}" if ours["tied"] or theirs["tied"] else ""
            return f"contradicts {totals['wrong']:,}{ties}"

        half = "; a tie counts as half an error" if ours["tied"] or theirs["tied"] else ""
        return f"Of {sum(ours.values()):,} judgements, {name} {faults(ours)}, where {rival} {faults(theirs)}{half}."

    def columns(self) -> Mapping[str, object]:
        columns = {"judged so": self.known.truth["times"], "judged the other way": self.known.truth["against"]}
        for name in self.measures:
            found = self.known.outcomes[name]
            closer, farther = found.values["distances"].T
            columns |= {f"{name}: to closer": closer, f"{name}: to farther": farther, f"{name}: error": found.error}
        return columns
