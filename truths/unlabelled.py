"""Records with no truth, on which measures can only be described."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from simlab.data.splits import Resampling, Sample
from simlab.evaluation.behaviour import Behaviour, Describe
from simlab.evaluation.cases import Cases, Outcomes
from simlab.evaluation.details import Agreement, Details, Listing, Panel, Plot
from simlab.evaluation.score import Score
from simlab.lib import InputError
from simlab.similarities.measure import Measure
from simlab.truths.design import Design
from simlab.truths.no_labels import Grid, WithoutLabels
from simlab.truths.truth import READING, names

MOST_RECORDS, MOST_FITTED = 1000, 5000
NO_WINNER = (
    "Without a truth there is no winner. To get one, collect labels (--label), a few hundred rated pairs (--ratings), "
    "or triplets (--triplets). Start with the records on which the measures differ most. To find duplicates, give "
    "--ask 50 in place of --unlabelled, and simlab asks you about fifty pairs."
)


class Unlabelled(WithoutLabels):
    name, scores, settings = "nothing", (), names(READING, "label complete")

    def prepare(self, asked: Score | None, seed: int) -> None:
        if len(self.data) < 4:
            raise InputError(f"{self.data.name} has {len(self.data)} records. Give 4 or more.")
        super().prepare(asked, seed)

    @property
    def sample(self) -> Sample:
        """Ties among neighbours fall in its random order."""
        order = np.random.default_rng(self.seed).permutation(len(self.data))
        return Sample(order[:MOST_FITTED], order[:MOST_FITTED], order[:MOST_RECORDS], order[:0])

    def grid(self, measure: Measure, tune: bool) -> Grid:
        if listed := list(measure.grid_to_tune):
            raise InputError(f"Choosing or fitting a measure's {listed[0]} needs a truth. Give it one value.")
        return {}

    def design(self, chooses: bool) -> Design:
        once = Resampling([[self.sample]])
        return Design(grid_resampling=once, answer_resampling=once, first_steps=[Describe(len(self.sample.test))])

    def headline(self) -> str:
        return "no truth"

    def values(self) -> str:
        return "the measures are described, and not judged"

    def compared(self, found: Mapping[str, Behaviour]) -> tuple[list[Agreement], Details]:
        order = self.sample.test
        pairs = [
            Agreement(a, b, found[a].correlation(found[b]), float(found[a].shared(found[b]).mean()))
            for a, b in combinations(found, 2)
        ]
        (first, ours), *others = found.items()
        with_first = {it.other: [f"{it.distances:.2f}", f"{it.neighbours:.0%}"] for it in pairs if it.measure == first}
        rows = [[name, *with_first.get(name, ["", ""]), *_traits(each)] for name, each in found.items()]
        header = ["measure", "distances", "neighbours", "hubness", "ties", "stability"]
        listings = [Listing(f"How each measure agrees with {first}, and how it behaves", header, rows)]
        if len(others) > 1:
            every = [[it.measure, it.other, f"{it.distances:.2f}", f"{it.neighbours:.0%}"] for it in pairs]
            listings.append(Listing("Every pair of measures", ["measure", "other", "distances", "neighbours"], every))
        k = ours.nearest.shape[1]
        key = (
            f"On {len(order):,} records. Distances: Spearman's correlation. Neighbours: the share of the {k} "
            "nearest that both have. Hubness: the skew of how often a record is a neighbour; over 1, a few are "
            "nearly everyone's. Ties: the records whose last neighbour ties with the next. Stability: the neighbours "
            "that stay when the measure is fitted on half the records."
        )
        panels = [Panel(name, *each.embedding.T.tolist()) for name, each in found.items()]
        caption = (
            "Each point is a record. Points lie close together where the measure puts their records close together."
        )
        plot = Plot("each measure's embedding", "PCoA 1", "PCoA 2", "points", panels, caption)
        return pairs, Details(plot, listings, [key, NO_WINNER], self.packed(self._cases(found)))

    def _cases(self, found: Mapping[str, Behaviour]) -> Cases:
        """With no truth, no measure is wrong. They only differ in their neighbours."""
        order, none = self.sample.test, np.zeros(len(self.sample.test), np.float32)
        outcomes = {
            name: Outcomes(error=none, severity=none, values={"neighbours": order[each.nearest]})
            for name, each in found.items()
        }
        return Cases.of(order[:, None], {}, outcomes)


def _traits(found: Behaviour) -> list[str]:
    return [f"{found.hubness:.2f}", f"{found.ties:.0%}", f"{found.stability:.0%}"]
