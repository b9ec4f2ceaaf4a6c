"""Truths of listed pairs: ratings, triplets and a reference. Pairs share items, so the item is the unit of evidence."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from simlab.data.data import Data
from simlab.data.judgements import Listed, read_ratings, read_triplets
from simlab.data.leaks.giveaway import Giveaway
from simlab.data.leaks.of_pairs import of_pairs
from simlab.data.reference import read_reference
from simlab.data.source import Source
from simlab.evaluation import ecology
from simlab.evaluation.details import Details, Panel, Plot
from simlab.evaluation.pair_scores import AP, ListedPairs
from simlab.evaluation.score import Score
from simlab.lib import InputError
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.measure import Measure
from simlab.truths.design import Evaluated
from simlab.truths.judged import SHOWN, Judged
from simlab.truths.truth import VERDICTS, names

MOST_POINTS = 1000
CLEARLY_BELOW = 0.1


class Pairs(Judged[np.ndarray]):
    """What is found is each case's distances from its first record to its others."""

    unit = "items, allowing for the judgements that share one"
    if_reversed: ClassVar[str]
    """How the judgements could have been read the wrong way round, and the cure."""

    def __init__(self, listed: Listed) -> None:
        super().__init__(listed.data)
        units = listed.rows if listed.data.groups is None else listed.data.groups[listed.rows]
        self.listed, self.items = listed, pd.factorize(units.ravel())[0].reshape(units.shape)

    @classmethod
    def settings_for(cls, inline: bool) -> frozenset[str]:
        return names(VERDICTS, "kind header encoding drop missing decimal") if inline else cls.settings

    def find(self, measure: Measure, data: Data) -> np.ndarray:
        rows = encoded(measure, data.take(np.arange(len(data))))
        first, others = self.listed.rows[:, 0], self.listed.rows[:, 1:]
        distances = Space(measure, rows, rows).paired(np.repeat(first, others.shape[1]), others.ravel())
        return distances.reshape(others.shape)

    def evaluate(self, found: Sequence[np.ndarray]) -> Evaluated:
        """Candidates differ in scale, so where there are several, their distances are pooled as quantiles."""
        if len(found) == 1:
            return Evaluated(contributions=self._scored(found[0]), kept={"distances": found[0]})
        by_case, picks, training = self.picks(len(found), lambda i, cases: self._scored(found[i], cases))
        pooled = np.empty_like(found[0])
        for i in np.unique(by_case):
            pooled[by_case == i] = (rankdata(found[i]).reshape(pooled.shape) / pooled.size)[by_case == i]
        return Evaluated(contributions=self._scored(pooled), kept={"distances": pooled}, picks=picks, training=training)

    def _scored(self, distances: np.ndarray, cases: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The contributions of some cases, scored on their own."""
        return self.observed(ListedPairs(distances=distances[cases], likeness=self._likeness[cases]))

    @property
    def _likeness(self) -> np.ndarray:
        return self.listed.values

    @property
    def allowance(self) -> float:
        """The variance is itself uncertain where items are few."""
        return float(4 / (self.items.max() + 1))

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
    caption = "Each point is a pair. With a good measure, the points fall from left to right."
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

    def shown_cases(self, found: Mapping[str, Evaluated], subject: str, rival: str | None) -> Details:
        some, values, rows = self._some(), self._truths, self.listed.rows
        panels = [
            Panel(name, values[some].tolist(), it.kept["distances"][some, 0].tolist()) for name, it in found.items()
        ]
        listings = []
        for name in filter(None, (subject, rival)):
            near, true = (
                rankdata(each) / len(values) for each in (-found[name].kept["distances"][:, 0], self.listed.values)
            )
            worst = np.argsort(-abs(near - true), kind="stable")[:SHOWN]
            cases = [[*rows[i], f"{values[i]:.4g}", _among(near[i])] for i in worst]
            header = ["record", "other record", self.truth, f"{name} puts it among"]
            listings.append(self.listing(f"The pairs that {name} gets most wrong", header, cases))
        plot = Plot(
            f"each measure's distance against the {self.truth}", self.truth, "distance", "points", panels, self.caption
        )
        return Details(plot, listings, self._notes(found))

    @property
    def _truths(self) -> np.ndarray:
        return self.listed.values

    def _notes(self, found: Mapping[str, Evaluated]) -> list[str]:
        if self.listed.raters is None:
            return []
        raters = pd.DataFrame(self.listed.raters)
        each = [raters[i].corr(raters.drop(columns=i).mean(axis=1), "spearman") for i in raters.columns]
        return [
            f"The ceiling: on average, each of the {len(each)} raters has a Spearman correlation of "
            f"{np.nanmean(each):.3f} with the mean of the others."
        ]


class Reference(Ratings):
    name, case, judged = "a reference", "pairs of records", "its distances with the reference's"
    scores, truth = ("spearman",), "true distance"  # type: ignore[assignment]
    caption = "Each point is a pair. With a good measure, the points rise from left to right."
    settings = Ratings.settings | names("group")
    if_reversed = "the reference held similarities. If it does, write :similarity=true after its name"

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Reference":
        return cls(read_reference(source, load))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the pairs of records in the order of their true distances."

    @property
    def _truths(self) -> np.ndarray:
        return -self.listed.values

    def _notes(self, found: Mapping[str, Evaluated]) -> list[str]:
        untuned = {name: it.kept["distances"][:, 0] for name, it in found.items() if len(it.candidates) == 1}
        n = len(self.data)
        if n > ecology.MOST_RECORDS or not untuned or not np.array_equal(self.listed.rows.T, np.triu_indices(n, 1)):
            return []
        tests = {name: ecology.mantel(squareform(it), squareform(self._truths)) for name, it in untuned.items()}
        group = self.data.grouped_by
        said = "; ".join(f"{name} {r:.4f}" + ("" if group else f" (p = {p:.3f})") for name, (r, p) in tests.items())
        why = f" It has no p, since records with the same {group} are not independent." if group else ""
        return [f"Mantel's r describes each measure, and does not compare them: {said}.{why}"]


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

    def shown_cases(self, found: Mapping[str, Evaluated], subject: str, rival: str | None) -> Details:
        panels = [Panel(name, *it.kept["distances"][self._some()].T.tolist()) for name, it in found.items()]
        listings = []
        for name in filter(None, (subject, rival)):
            closer, farther = found[name].kept["distances"].T
            worst = [i for i in np.argsort(farther - closer)[:SHOWN] if closer[i] > farther[i]]
            cases = [[*self.listed.rows[i], f"{closer[i]:.4g} and {farther[i]:.4g}"] for i in worst]
            header = ["anchor", "judged closer", "judged farther", "their distances"]
            listings.append(self.listing(f"The triplets that {name} gets most wrong", header, cases))
        axes = "distance to the closer", "distance to the farther"
        caption = (
            "Each point is a triplet. The measure agrees with it if the point is higher up than it is to the right."
        )
        return Details(Plot("the two distances of each triplet", *axes, "points", panels, caption), listings)


def _among(nearness: float) -> str:
    """From the share of the pairs that are as far or farther."""
    return (
        f"the farthest {max(nearness, 0.01):.0%}" if nearness <= 0.5 else f"the nearest {max(1 - nearness, 0.01):.0%}"
    )
