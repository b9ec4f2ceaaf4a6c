"""The cases of matches: the pairs on which any measure is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from simlab.data.collection import Collection
from simlab.data.pairs import pair_numbers, pair_rows
from simlab.evaluation.cases import MOST_KEPT, Cases, Outcomes
from simlab.similarities.engine.neighbours import Neighbours


@dataclass(frozen=True, eq=False)
class MatchCases:
    """A pair is one number here. In one table, it is called a match if either of its records finds the other."""

    collection: Collection
    entities: np.ndarray
    """For each record of the dataset."""
    true_pairs: int

    def kept(self, found: Neighbours, thresholds: np.ndarray, wanted: np.ndarray) -> dict[str, np.ndarray]:
        """Of a mask of each record's candidates. A pair that is listed twice keeps the side that came nearer."""
        rows, places = np.nonzero(wanted & np.isfinite(found.distances))
        pairs = pair_numbers(rows, self.collection.searched[found.indices[rows, places]])
        distances, thresholds = found.distances[rows, places], thresholds[rows]
        order = np.argsort(distances - thresholds, kind="stable")
        once = order[np.unique(pairs[order], return_index=True)[1]]
        return {"pairs": pairs[once], "distances": distances[once], "thresholds": thresholds[once]}

    def cases(self, kept: Mapping[str, Mapping[str, np.ndarray]]) -> Cases:
        """From what was kept for each measure: the pairs that it took, and the true ones that it saw."""
        seen = np.unique(np.concatenate([each["pairs"] for each in kept.values()]))
        unseen = self.true_pairs - int(self._are_true(seen).sum())
        enough = 2 * (len(seen) + MOST_KEPT)  # Large entities have far too many true pairs.
        pairs = np.union1d(seen, self.collection.pairs_within(self.entities, enough)) if unseen else seen
        true = self._are_true(pairs)
        outcomes = {name: self._outcomes(each, pairs, true) for name, each in kept.items()}
        wrong = np.flatnonzero(np.any([each.error for each in outcomes.values()], axis=0))
        cases = Cases.of(
            pair_rows(pairs),
            {"match": true, "within": np.full(len(pairs), self.collection.within)},
            outcomes,
        ).only(wrong)
        return replace(cases, total=len(wrong) + self.true_pairs - int(true.sum()))

    def _outcomes(self, kept: Mapping[str, np.ndarray], pairs: np.ndarray, true: np.ndarray) -> Outcomes:
        distances, thresholds = np.full((2, len(pairs)), np.nan)
        places = np.searchsorted(pairs, kept["pairs"])
        distances[places], thresholds[places] = kept["distances"], kept["thresholds"]
        taken, beyond = distances <= thresholds, np.abs(distances - thresholds)
        right = int((taken & true).sum())
        return Outcomes(
            error=(taken != true).astype(np.float32),
            severity=np.nan_to_num(beyond, nan=1 + 2 * np.nanmax(beyond, initial=0)).astype(np.float32),
            values={"distance": distances.astype(np.float32), "threshold": thresholds.astype(np.float32)},
            totals={"found": right, "false": int(taken.sum()) - right, "missed": self.true_pairs - right},
        )

    def _are_true(self, pairs: np.ndarray) -> np.ndarray:
        return np.asarray(np.equal(*self.entities[pair_rows(pairs).T]))
