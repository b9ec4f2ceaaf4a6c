"""What ratings, triplets and a reference have in common. Pairs share items, so the item is the unit of evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, cast

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from simlab.data.data import Data
from simlab.data.judgements import Listed
from simlab.data.leaks.giveaway import Giveaway
from simlab.data.leaks.of_pairs import of_pairs
from simlab.data.pairs import entities_of
from simlab.data.seal import Seal
from simlab.evaluation.pair_scores import ListedPairs
from simlab.evaluation.scorer import PairScorer, Scorer
from simlab.similarities.catalogue.learned import Learned
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.measure import Measure
from simlab.truths.candidates import Candidates
from simlab.truths.design import Evaluated
from simlab.truths.judged import Judged, allowance_for
from simlab.truths.truth import SEALING, VERDICTS, names

MOST_POINTS, MOST_FEATURES = 1000, 5
MOST_SCORED, MOST_COMPARED = 3000, 8000
"""The judgements that a scorer takes, and about how many comparisons `learned` learns from."""
CLEARLY_BELOW = 0.1


class Pairs(Judged[np.ndarray]):
    """What is found is each case's distances from its first record to its others."""

    unit = "items, allowing for the judgements that share one"
    teaches = joins_records = True
    settings = Judged.settings | names(SEALING)
    if_reversed: ClassVar[str]
    """How the judgements could have been read the wrong way round, and the cure."""

    def __init__(self, listed: Listed) -> None:
        super().__init__(listed.data)
        units = listed.rows if listed.data.groups is None else listed.data.groups[listed.rows]
        self.listed, self.items = listed, pd.factorize(units.ravel())[0].reshape(units.shape)

    @classmethod
    def settings_for(cls, inline: bool) -> frozenset[str]:
        return names(VERDICTS, SEALING, "kind header encoding drop missing decimal") if inline else cls.settings

    @property
    def sealed_together(self) -> np.ndarray:
        """A judgement of an open record and a sealed one serves neither side, so small chains of them stay whole."""
        rows, units = self.listed.rows, self.units
        chains = entities_of(len(units), units[rows[:, :1].repeat(rows.shape[1], axis=1)].ravel(), units[rows].ravel())[
            units
        ]
        return np.asarray(chains if np.bincount(chains).max() <= len(units) / 10 else units)

    def under(self, seal: Seal) -> "Pairs":
        """The final cases are those whose records are all sealed."""
        is_open, is_scored = seal.masks(self.data)
        if not seal.final:
            listed = self.listed.only(is_open)
            return type(self)(replace(listed, data=seal.told(listed.data, len(self.data))))
        final = type(self)(self.listed.among(is_scored))
        final.is_final, final.training = True, type(self)(self.listed.among(is_open))
        return final

    def find(self, measure: Measure, data: Data) -> np.ndarray:
        rows = encoded(measure, data.take(np.arange(len(data))))
        first, others = self.listed.rows[:, 0], self.listed.rows[:, 1:]
        distances = Space(measure, rows, rows).paired(np.repeat(first, others.shape[1]), others.ravel())
        return distances.reshape(others.shape)

    def scorer(self, measure: Measure, data: Data, cases: np.ndarray) -> Scorer:
        some = self.some(cases, MOST_SCORED)

        def observe(distances: np.ndarray) -> np.ndarray:
            return self.observed(ListedPairs(distances=distances, likeness=self._likeness[some]))

        return PairScorer(self.listed.rows[some], observe, self.scored_by, self.items[some], self.allowance)

    def taught(self, measure: Measure, data: Data, cases: np.ndarray) -> Measure:
        if not measure._needs_judgements:
            return measure
        comparisons = self.comparisons(cases) if cases.any() else np.zeros((0, 4), int)
        rows, places = np.unique(comparisons, return_inverse=True)
        records = data.take(rows if len(rows) else np.arange(len(data)))
        return cast(Learned, measure).taught(records, places.reshape(comparisons.shape))

    def weights_of(self, measure: Measure) -> dict[str, float]:
        shares = cast(Learned, measure).importances_ if measure._needs_judgements else {}
        return dict(Counter({str(name): share for name, share in shares.items()}).most_common(MOST_FEATURES))

    def comparisons(self, cases: np.ndarray) -> np.ndarray:
        """From a mask of cases: rows of a pair that was judged more alike, and then of one that was judged less so."""
        rows, values = self.listed.rows, self.listed.values
        first, second = np.random.default_rng(self.seed).choice(np.flatnonzero(cases), (2, 2 * MOST_COMPARED))
        return np.asarray(np.c_[rows[first], rows[second]][values[first] > values[second]])

    def evaluate(self, candidates: Candidates[np.ndarray]) -> Evaluated:
        """Candidates differ in scale, so where there are several, their distances are pooled as quantiles."""
        found, (by_case, picks, training) = candidates.found, self.picks(candidates, self._scored)
        distances = np.empty_like(found[0])
        pooled = np.empty_like(distances) if len(found) > 1 else distances
        for i in np.unique(by_case):
            if len(found) > 1:
                pooled[by_case == i] = (rankdata(found[i]).reshape(pooled.shape) / pooled.size)[by_case == i]
            distances[by_case == i] = found[i][by_case == i]
        kept = {"distances": distances} | ({"quantiles": pooled} if len(found) > 1 else {})
        return Evaluated(contributions=self._scored(pooled), kept=kept, picks=picks, training=training)

    def _scored(self, distances: np.ndarray, cases: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The contributions of some cases, scored on their own."""
        return self.observed(ListedPairs(distances=distances[cases], likeness=self._likeness[cases]))

    @property
    def _likeness(self) -> np.ndarray:
        return self.listed.values

    @property
    def allowance(self) -> float:
        return allowance_for(self.items)

    @property
    def identity(self) -> object:
        judgements = self.listed.rows, self.listed.values
        return judgements if self.data.groups is None else (*judgements, self.items)

    def giveaways(self) -> dict[str, Giveaway]:
        table = pd.DataFrame(self.data.records) if self.data.has_named_columns else pd.DataFrame()
        return {str(name): of_pairs(column, self.listed.rows, self.listed.values) for name, column in table.items()}

    def doubt(self, scores: Sequence[float]) -> str:
        is_reversed = max(scores) < (self.chance() or 0) - CLEARLY_BELOW
        return f"every score is well below guessing, as if {self.if_reversed}" if is_reversed else ""

    def _some(self) -> np.ndarray:
        return np.random.default_rng(0).permutation(len(self.items))[:MOST_POINTS]


def comparable(found: Evaluated) -> np.ndarray:
    """The distances as they were scored."""
    return found.kept.get("quantiles", found.kept["distances"])
