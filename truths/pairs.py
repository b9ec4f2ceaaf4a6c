"""Truths of listed pairs: ratings, triplets and a reference. Pairs share items, so the item is the unit of evidence."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from simlab.data.data import Data
from simlab.data.judgements import Listed, read_ratings, read_reference, read_triplets
from simlab.data.source import Source
from simlab.evaluation import ecology
from simlab.evaluation.details import Details, Listing, Panel, Plot
from simlab.evaluation.judged import precision_slopes, spearman_parts
from simlab.evaluation.paired import Evidence
from simlab.evaluation.score import Score
from simlab.lib import InputError
from simlab.similarities.engine.space import Space
from simlab.similarities.measure import Measure
from simlab.truths.judged import SHOWN, Evaluated, Judged

MOST_POINTS, MOST_PAIRS = 1000, 500_000


class Pairs(Judged[np.ndarray]):
    """What is observed is each case's distances from its first record to its others."""

    unit = "items, allowing for the judgements that share one"

    def __init__(self, listed: Listed) -> None:
        super().__init__(listed.data)
        self.listed, self.items = listed, pd.factorize(listed.rows.ravel())[0].reshape(listed.rows.shape)

    @abstractmethod
    def parts(self, distances: np.ndarray, cases: np.ndarray | slice) -> np.ndarray:
        """The contributions of some cases, scored on their own."""

    def observe_rows(self, measure: Measure, rows: np.ndarray, optional: bool) -> np.ndarray:
        first, others = self.listed.rows[:, 0], self.listed.rows[:, 1:]
        return (
            Space(measure, rows, rows).paired(np.repeat(first, others.shape[1]), others.ravel()).reshape(others.shape)
        )

    def evaluate(self, candidates: Sequence[np.ndarray]) -> Evaluated[np.ndarray]:
        """Candidates differ in scale, so where there are several, their distances are pooled as quantiles."""
        by_case, picks, training = self.picks(len(candidates), lambda i, it: self.parts(candidates[i], it).mean())
        pooled = candidates[0]
        if len(candidates) > 1:
            pooled = np.empty_like(pooled)
            for i in np.unique(by_case):
                pooled[by_case == i] = (rankdata(candidates[i]).reshape(pooled.shape) / pooled.size)[by_case == i]
        return Evaluated(self.parts(pooled, slice(None)), pooled, picks, training)

    def evidence(self, sums: Mapping[str, np.ndarray]) -> Evidence:
        """The variance is itself uncertain where items are few."""
        return replace(super().evidence(sums), allowance=4 / (self.items.max() + 1))

    @property
    def identity(self) -> object:
        return self.listed.rows, self.listed.values

    def _some(self) -> np.ndarray:
        return np.random.default_rng(0).permutation(len(self.items))[:MOST_POINTS]


class Ratings(Pairs):
    name, scores, case, judged = "ratings", ("spearman", "ap"), "rated pairs", "its distances against the ratings"
    truth = "rating"
    caption = "Each point is a pair. With a good measure, the points fall from left to right."

    @classmethod
    def read(cls, source: Source, data: Callable[[], Data]) -> "Ratings":
        return cls(read_ratings(source, None if source.options.inline else data()))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the pairs that were rated most alike nearest together."

    @property
    def fitting(self) -> np.ndarray:
        """Texts that stand in the file itself count as often as they stand there."""
        is_inline = self.data.names is None and not self.data.given
        return self.listed.rows.ravel() if is_inline else super().fitting

    @property
    def _is_binary(self) -> bool:
        return len(np.unique(self.listed.values)) == 2

    @property
    def _hits(self) -> np.ndarray:
        return np.asarray(self.listed.values > (self.listed.values.min() + self.listed.values.max()) / 2)

    def usual_score(self) -> str:
        return "ap" if self._is_binary and "ap" in self.scores else "spearman"

    def prepare(self, asked: Score | None, seed: int) -> None:
        super().prepare(asked, seed)
        if self.chosen.name == "ap" and not self._is_binary:
            raise InputError("--score ap needs ratings of 1 and 0. Use spearman.")

    def parts(self, distances: np.ndarray, cases: np.ndarray | slice) -> np.ndarray:
        if self.chosen.name == "spearman":
            return spearman_parts(-distances[cases, 0], self.listed.values[cases])
        mean, slopes = precision_slopes(distances[cases, 0], self._hits[cases])
        return np.asarray(mean + len(slopes) * slopes)

    def chance(self) -> float:
        return float(self._hits.mean()) if self.chosen.name == "ap" else 0.0

    def details(self, found: Mapping[str, Evaluated[np.ndarray]], subject: str, rival: str | None) -> Details:
        some, values, rows = self._some(), self._truths, self.listed.rows
        panels = [Panel(name, values[some].tolist(), it.observed[some, 0].tolist()) for name, it in found.items()]
        listings = []
        for name in filter(None, (subject, rival)):
            near, true = (rankdata(each) / len(values) for each in (-found[name].observed[:, 0], self.listed.values))
            worst = np.argsort(-abs(near - true), kind="stable")[:SHOWN]
            cases = [[*map(self.shown, rows[i]), f"{values[i]:.4g}", f"{near[i]:.0%} of pairs"] for i in worst]
            header = ["record", "other record", self.truth, "put nearer than"]
            listings.append(Listing(f"The pairs that {name} gets most wrong", header, cases))
        plot = Plot(
            f"each measure's distance against the {self.truth}", self.truth, "distance", "points", panels, self.caption
        )
        return Details(plot, listings, self._notes(found))

    @property
    def _truths(self) -> np.ndarray:
        return self.listed.values

    def _notes(self, found: Mapping[str, Evaluated[np.ndarray]]) -> list[str]:
        notes = []
        if self.listed.raters is not None:
            raters = pd.DataFrame(self.listed.raters)
            each = [raters[i].corr(raters.drop(columns=i).mean(axis=1), "spearman") for i in raters.columns]
            notes.append(
                f"The ceiling: on average, each of the {len(each)} raters has a Spearman correlation of "
                f"{np.nanmean(each):.3f} with the mean of the others."
            )
        if self.chosen.name == "spearman" and max(it.contributions.mean() for it in found.values()) < -0.1:
            notes.append("Every score is below 0. If the numbers are distances, call their column 'distance'.")
        return notes


class Reference(Ratings):
    name, case, judged = "a reference", "pairs of records", "its distances with the reference's"
    scores, truth = ("spearman",), "true distance"  # type: ignore[assignment]
    caption = "Each point is a pair. With a good measure, the points rise from left to right."

    @classmethod
    def read(cls, source: Source, data: Callable[[], Data]) -> "Reference":
        records, matrix = read_reference(source, data())
        pairs = np.column_stack(np.triu_indices(len(matrix), 1))
        if len(pairs) > MOST_PAIRS:
            pairs = pairs[np.random.default_rng(0).choice(len(pairs), MOST_PAIRS, replace=False)]
            records = records.noted(f"{MOST_PAIRS:,} of the pairs are drawn at random.")
        if len(pairs) and not np.ptp(matrix[*pairs.T]):
            raise InputError("All the reference's distances are the same. Give one in which records differ.")
        return cls(Listed(records, pairs, -matrix[*pairs.T]))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the pairs of records in the order of their true distances."

    @property
    def _truths(self) -> np.ndarray:
        return -self.listed.values

    def _notes(self, found: Mapping[str, Evaluated[np.ndarray]]) -> list[str]:
        untuned = {name: it.observed[:, 0] for name, it in found.items() if not it.training}
        if len(self.data) > ecology.MOST_RECORDS or not untuned:
            return []
        tests = {name: ecology.mantel(squareform(it), squareform(self._truths)) for name, it in untuned.items()}
        said = "; ".join(f"{name} {r:.4f} (p = {p:.3f})" for name, (r, p) in tests.items())
        return [f"Mantel's r describes each measure, and does not compare them: {said}."]


class Triplets(Pairs):
    name, scores, case, judged = "triplets", ("agreement",), "triplets", "its distances with the triplets"

    @classmethod
    def read(cls, source: Source, data: Callable[[], Data]) -> "Triplets":
        return cls(read_triplets(source, None if source.options.inline else data()))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts each anchor nearer to the record that was judged closer. A tie counts as half."

    def parts(self, distances: np.ndarray, cases: np.ndarray | slice) -> np.ndarray:
        return np.asarray((1 + np.sign(distances[cases, 1] - distances[cases, 0])) / 2)

    def chance(self) -> float:
        return 0.5

    def details(self, found: Mapping[str, Evaluated[np.ndarray]], subject: str, rival: str | None) -> Details:
        panels = [Panel(name, *it.observed[self._some()].T.tolist()) for name, it in found.items()]
        listings = []
        for name in filter(None, (subject, rival)):
            closer, farther = found[name].observed.T
            worst = [i for i in np.argsort(farther - closer)[:SHOWN] if closer[i] > farther[i]]
            cases = [[*map(self.shown, self.listed.rows[i]), f"{closer[i]:.4g} and {farther[i]:.4g}"] for i in worst]
            header = ["anchor", "judged closer", "judged farther", "their distances"]
            listings.append(Listing(f"The triplets that {name} gets most wrong", header, cases))
        axes = "distance to the closer", "distance to the farther"
        caption = (
            "Each point is a triplet. The measure agrees with it if the point is higher up than it is to the right."
        )
        return Details(Plot("the two distances of each triplet", *axes, "points", panels, caption), listings)
