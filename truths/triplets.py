"""Judgements of which of two records is closer to a third."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from simlab.data.data import Data
from simlab.data.judgements import read_triplets
from simlab.data.source import Source
from simlab.evaluation.cases import Cases, Outcomes
from simlab.evaluation.details import Details, Panel, Plot
from simlab.truths.design import Evaluated
from simlab.truths.pairs import MOST_COMPARED, Pairs, comparable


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
            closer, farther = comparable(each).T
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
            closer, farther = comparable(each)[self._some()].T.tolist()
            panels.append(Panel(name, closer, farther, quantiles="quantiles" in each.kept))
        axes = "distance to the closer", "distance to the farther"
        caption = "Each point is a triplet. The measure agrees with those above the line, and contradicts those below."
        return Details(Plot("the two distances of each triplet", *axes, "points", panels, caption, diagonal=True))
