"""Truths of listed pairs: ratings, triplets and a reference. Pairs share items, so the item is the unit of evidence."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
from msgspec import structs
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from simlab.data.collection import entities_of
from simlab.data.data import Data
from simlab.data.judgements import Listed, read_ratings, read_triplets
from simlab.data.leaks.giveaway import Giveaway
from simlab.data.leaks.of_pairs import of_pairs
from simlab.data.reference import read_reference
from simlab.data.seal import Seal
from simlab.data.source import Source
from simlab.evaluation import ecology
from simlab.evaluation.cases import Cases, Outcomes
from simlab.evaluation.details import Details, Panel, Plot
from simlab.evaluation.pair_scores import AP, ListedPairs
from simlab.evaluation.score import Score
from simlab.evaluation.scorer import PairScorer, Scorer
from simlab.evaluation.search import from_text
from simlab.lib import InputError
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
        if not isinstance(measure, Learned):
            return measure
        comparisons = self.comparisons(cases) if cases.any() else np.zeros((0, 4), int)
        rows, places = np.unique(comparisons, return_inverse=True)
        records = data.take(rows if len(rows) else np.arange(len(data)))
        return measure.taught(records, places.reshape(comparisons.shape))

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

    def evaluate_measure(self, measure: Measure, data: Data) -> Evaluated:
        found = super().evaluate_measure(measure, data)
        if not isinstance(measure, Learned):
            return found
        [final] = self.final_measure(measure, from_text(found.final, measure.grid_to_tune), data)
        heaviest = Counter({str(name): share for name, share in final.importances_.items()}).most_common(MOST_FEATURES)
        return structs.replace(found, weights=dict(heaviest))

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


class Ratings(Pairs):
    name, scores, case, judged = "ratings", ("spearman", "ap"), "rated pairs", "its distances against the ratings"
    truth = "rating"
    if_reversed = "the ratings were distances. If they are, call their column 'distance'"

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Ratings":
        return cls(read_ratings(source, load))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the pairs that were rated most alike nearest together."

    @property
    def fitting(self) -> np.ndarray:
        """Texts that stand in the file itself count as often as they stand there."""
        return self.listed.rows.ravel() if self.listed.is_inline else super().fitting

    @property
    def _is_binary(self) -> bool:
        return len(np.unique(self.listed.values)) == 2

    @property
    def _likeness(self) -> np.ndarray:
        """For average precision, 1 for the higher of the two ratings and 0 for the other."""
        values = self.listed.values
        return np.asarray(values == values.max()) if self.scored_by is AP else values

    def score(self, asked: Score | None) -> Score:
        return AP if not asked and self._is_binary and self.takes(AP) else super().score(asked)

    def prepare(self, asked: Score | None, seed: int) -> None:
        super().prepare(asked, seed)
        if self.listed.is_inline:
            self.fitted_on = "both records of every pair, without the judgements"
        if self.scored_by is AP and not self._is_binary:
            raise InputError("--score ap needs ratings of 1 and 0. Use spearman.")

    def chance(self) -> float:
        return float(self._likeness.mean()) if self.scored_by is AP else 0.0

    def cases(self, found: Mapping[str, Evaluated]) -> Cases:
        """A pair's error is how far its place by distance lies from its place by the truth, as a share of the pairs.

        Pairs that are rated the same may come in any order.
        """
        values, n = self.listed.values, len(self.listed.values)
        first, last = ((rankdata(-values, way) - 0.5) / n for way in ("min", "max"))
        thirds, outcomes = np.digitize((first + last) / 2, [1 / 3, 2 / 3]), {}
        for name, each in found.items():
            place = (rankdata(_comparable(each)[:, 0]) - 0.5) / n
            error = np.maximum(0, np.maximum(first - place, place - last))
            outcomes[name] = Outcomes(
                error=error.astype(np.float32),
                severity=np.zeros(n, np.float32),
                values={"distance": each.kept["distances"][:, 0].astype(np.float32), "place": place.astype(np.float32)},
                totals={str(third): float(error[thirds == third].mean()) for third in np.unique(thirds)},
            )
        truth = {"value": self._truths, "first": first.astype(np.float32), "last": last.astype(np.float32)}
        return Cases.of(self.listed.rows, {**self.listed.known_by, **truth}, outcomes)

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        some = self._some()
        panels = [
            Panel(
                name, self._truths[some].tolist(), _comparable(it)[some, 0].tolist(), quantiles="quantiles" in it.kept
            )
            for name, it in found.items()
        ]
        title = f"each measure's distance against the {self.truth}"
        way = "rise" if self._are_distances else "fall"
        caption = f"Each point is a pair. With a good measure, the points {way} from left to right."
        return Details(Plot(title, self.truth, "distance", "points", panels, caption), notes=self._notes(found))

    @property
    def _are_distances(self) -> bool:
        return self.listed.derivation.form == "distances"

    @property
    def _truths(self) -> np.ndarray:
        """As their file gives them."""
        return -self.listed.values if self._are_distances else self.listed.values

    def _notes(self, found: Mapping[str, Evaluated]) -> list[str]:
        if self.listed.raters is None:
            return []
        raters = pd.DataFrame(self.listed.raters)
        each = [raters[i].corr(raters.drop(columns=i).mean(axis=1), "spearman") for i in raters.columns]
        return [
            f"On average, each of the "
            f"{len(each)} raters has a Spearman correlation of {np.nanmean(each):.3f} with the mean of the others. "
            "That is about the most that a measure can reach."
        ]


class Reference(Ratings):
    name, case, judged = "a reference", "pairs of records", "its distances with the reference's"
    fitted_on = "all the records, without using the reference distances"
    scores, truth = ("spearman",), "true distance"  # type: ignore[assignment]
    settings = Ratings.settings | names("group")
    if_reversed = "the reference held similarities. If it does, write :similarity=true after its name"

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Reference":
        return cls(read_reference(source, load))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the pairs of records in the order of their true distances."

    @property
    def _are_distances(self) -> bool:
        return True

    def evaluate(self, candidates: Candidates[np.ndarray]) -> Evaluated:
        """Where Mantel's test applies, its p also decides whether the measure beats guessing."""
        evaluated, found, n = super().evaluate(candidates), candidates.found, len(self.data)
        if len(found) > 1 or n > ecology.MOST_RECORDS or not np.array_equal(self.listed.rows.T, np.triu_indices(n, 1)):
            return evaluated
        r, p = ecology.mantel(squareform(found[0][:, 0]), squareform(self._truths))
        kept = evaluated.kept | {"mantel": np.array(r)}
        return structs.replace(evaluated, kept=kept, p=None if self.data.grouped_by else p)

    def _notes(self, found: Mapping[str, Evaluated]) -> list[str]:
        said = "; ".join(
            f"{name} {float(it.kept['mantel']):.4f}" + (f" (p = {it.p:.3f})" if it.p else "")
            for name, it in found.items()
            if "mantel" in it.kept
        )
        group = self.data.grouped_by
        why = f" It has no p, since records with the same {group} are not independent." if group else ""
        return [f"Mantel's r describes each measure, and does not compare them: {said}.{why}"] if said else []


class Triplets(Pairs):
    name, scores, case, judged = "triplets", ("agreement",), "triplets", "its distances with the triplets"
    if_reversed = "the closer and the farther were swapped. If they are, call the columns anchor, closer and farther"

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Triplets":
        return cls(read_triplets(source, load))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts each anchor nearer to the record that was judged closer. A tie counts as half."

    def chance(self) -> float:
        return 0.5

    def comparisons(self, cases: np.ndarray) -> np.ndarray:
        return np.asarray(self.listed.rows[self.some(cases, MOST_COMPARED)][:, [0, 1, 0, 2]])

    def cases(self, found: Mapping[str, Evaluated]) -> Cases:
        """A triplet that several people judged is one case for each way that they chose. The clearest come first."""
        rows, first, times = np.unique(self.listed.rows, axis=0, return_index=True, return_counts=True)
        counts = pd.Series(times, pd.MultiIndex.from_arrays(list(rows.T)))
        against = counts.reindex(pd.MultiIndex.from_arrays(list(rows.T[[0, 2, 1]])), fill_value=0).to_numpy()
        outcomes = {}
        for name, each in found.items():
            closer, farther = _comparable(each).T
            error = (1 + np.sign(closer - farther)) / 2
            outcomes[name] = Outcomes(
                error=error[first].astype(np.float32),
                severity=(times - against + rankdata(closer - farther)[first] / len(error)).astype(np.float32),
                values={"distances": each.kept["distances"][first].astype(np.float32)},
                totals={word: int((error == it).sum()) for word, it in (("right", 0), ("tied", 0.5), ("wrong", 1))},
            )
        known_by = {word: each[first] for word, each in self.listed.known_by.items()}
        return Cases.of(rows, known_by | {"times": times, "against": against}, outcomes)

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        panels = []
        for name, each in found.items():
            closer, farther = _comparable(each)[self._some()].T.tolist()
            panels.append(Panel(name, closer, farther, quantiles="quantiles" in each.kept))
        axes = "distance to the closer", "distance to the farther"
        caption = "Each point is a triplet. The measure agrees with those above the line, and contradicts those below."
        return Details(Plot("the two distances of each triplet", *axes, "points", panels, caption, diagonal=True))


def _comparable(found: Evaluated) -> np.ndarray:
    """The distances as they were scored."""
    return found.kept.get("quantiles", found.kept["distances"])
