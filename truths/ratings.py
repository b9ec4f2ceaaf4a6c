"""Pairs with a number for how alike they are: people's ratings, or a reference's true distances."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from msgspec import structs
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from simlab.data.data import Data
from simlab.data.judgements import read_ratings
from simlab.data.reference import read_reference
from simlab.data.source import Source
from simlab.evaluation import ecology
from simlab.evaluation.cases import Cases, Outcomes
from simlab.evaluation.details import Details, Panel, Plot
from simlab.evaluation.pair_scores import AP
from simlab.evaluation.score import Score
from simlab.lib import InputError
from simlab.truths.candidates import Candidates
from simlab.truths.design import Evaluated
from simlab.truths.pairs import Pairs, comparable
from simlab.truths.truth import names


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
            place = (rankdata(comparable(each)[:, 0]) - 0.5) / n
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
            Panel(name, self._truths[some].tolist(), comparable(it)[some, 0].tolist(), quantiles="quantiles" in it.kept)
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
