"""A study with no truth. It describes the measures, and gives no verdict."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy.linalg import eigh
from scipy.stats import rankdata, skew

from simlab.data.data import Data
from simlab.evaluation.details import Agreement, Details, Listing, Panel, Plot
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.narration import describe_data
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.procedure import Procedure
from simlab.experiment.results.recording import measure_procedure
from simlab.experiment.running.measure_runs import MeasureRuns
from simlab.lib import InputError, log
from simlab.model.coordinates import double_centred
from simlab.similarities.engine.space import Space, encoded, fitted_copy
from simlab.truths.judged import SHOWN
from simlab.truths.unlabelled import Unlabelled

MOST_RECORDS, MOST_FITTED, NEIGHBOURS = 1000, 5000, 10
NO_WINNER = (
    "Without a truth there is no winner. To get one, collect labels (--label), a few hundred rated pairs (--ratings), "
    "or triplets (--triplets). Start with the records on which the measures differ most."
)


def describe(findings: Findings, study: Study, truth: Unlabelled) -> None:
    data = truth.data
    if len(data) < 4:
        raise InputError(f"{data.name} has {len(data)} records. Give 4 or more.")
    describe_data(truth, briefly=study.is_suite)
    runs, order = MeasureRuns(study, truth), np.random.default_rng(study.seed).permutation(len(data))
    if listed := [each.name for each in runs.measures if each.estimator.grid_to_tune]:
        raise InputError(f"{listed[0]} lists values to choose among, and choosing needs a truth. Give one value.")
    found = runs.each(lambda measure: Behaviour(measure, data, order))
    for name, cell in runs.absent.items():
        log.warning(f"{name} is left out. {cell.reason}")
    done = {each.name: measure_procedure(each, data, None) for each in runs.measures}
    runs.record(findings, Procedure(done, "", ""))
    findings.agreement[data.name], findings.details[data.name] = compared(truth, found, order)


def matrix_of(measure: NamedMeasure, data: Data, fitting: np.ndarray, rows: np.ndarray) -> np.ndarray:
    seen = measure.data or data
    fitted = fitted_copy(measure.estimator, seen.take(fitting))
    return Space(fitted, encoded(fitted, seen.take(rows))).matrix


class Behaviour:
    """One measure on a random sample of the records. Ties among neighbours fall in the sample's order."""

    def __init__(self, measure: NamedMeasure, data: Data, order: np.ndarray) -> None:
        rows, fitting = order[:MOST_RECORDS], order[:MOST_FITTED]
        self.k, self.matrix = min(NEIGHBOURS, max(1, len(rows) // 4)), matrix_of(measure, data, fitting, rows)
        self.nearest = self._nearest(self.matrix)
        self.ranks = rankdata(self.matrix[np.triu_indices(len(rows), 1)])
        refitted = matrix_of(measure, data, fitting[::2], rows) if measure.learns(data) else self.matrix
        self.stability = float(self.shared(self._nearest(refitted)).mean())

    def _nearest(self, matrix: np.ndarray) -> np.ndarray:
        return np.argsort(matrix - np.eye(len(matrix)), axis=1, kind="stable")[:, 1 : self.k + 1]

    def shared(self, nearest: np.ndarray) -> np.ndarray:
        """For each record, the share of its neighbours that are among these."""
        return np.asarray((self.nearest[:, :, None] == nearest[:, None]).sum(axis=(1, 2)) / self.k)

    def traits(self) -> list[str]:
        times = np.bincount(self.nearest.ravel(), minlength=len(self.matrix))
        edge = np.sort(self.matrix, axis=1)[:, self.k : self.k + 2]
        hubness = skew(times) if np.ptp(times) else 0
        return [f"{hubness:.2f}", f"{np.mean(edge[:, 0] == edge[:, -1]):.0%}", f"{self.stability:.0%}"]

    def embedding(self) -> np.ndarray:
        """The first two principal coordinates."""
        n = len(self.matrix)
        values, vectors = eigh(double_centred(self.matrix**2), subset_by_index=(n - 2, n - 1))
        return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]


def compared(truth: Unlabelled, found: Mapping[str, Behaviour], order: np.ndarray) -> tuple[list[Agreement], Details]:
    pairs = [
        Agreement(a, b, _correlation(found[a].ranks, found[b].ranks), float(found[a].shared(found[b].nearest).mean()))
        for a, b in combinations(found, 2)
    ]
    (first, ours), *others = found.items()
    with_first = {it.other: [f"{it.distances:.2f}", f"{it.neighbours:.0%}"] for it in pairs if it.measure == first}
    rows = [[name, *with_first.get(name, ["", ""]), *each.traits()] for name, each in found.items()]
    header = ["measure", "distances", "neighbours", "hubness", "ties", "stability"]
    listings = [Listing(f"How each measure agrees with {first}, and how it behaves", header, rows)]
    if others:
        other, theirs = min(others, key=lambda it: ours.shared(it[1].nearest).mean())
        cases = np.argsort(ours.shared(theirs.nearest), kind="stable")[:SHOWN]
        shown = [[truth.shown(order[it]) for it in (i, ours.nearest[i, 0], theirs.nearest[i, 0])] for i in cases]
        header = ["record", f"nearest under {first}", f"nearest under {other}"]
        listings.append(Listing(f"The records on which {first} and {other} differ most", header, shown))
        every = [[it.measure, it.other, f"{it.distances:.2f}", f"{it.neighbours:.0%}"] for it in pairs]
        listings.append(Listing("Every pair of measures", ["measure", "other", "distances", "neighbours"], every))
    key = (
        f"On {len(ours.matrix):,} records. Distances: Spearman's correlation. Neighbours: the share of the {ours.k} "
        "nearest that both have. Hubness: the skew of how often a record is a neighbour; over 1, a few are nearly "
        "everyone's. Ties: the records whose last neighbour ties with the next. Stability: the neighbours that stay "
        "when the measure is fitted on half the records."
    )
    panels = [Panel(name, *each.embedding().T.tolist()) for name, each in found.items()]
    caption = "Each point is a record. Points lie close together where the measure puts their records close together."
    plot = Plot("each measure's embedding", "PCoA 1", "PCoA 2", "points", panels, caption)
    return pairs, Details(plot, listings, [key, NO_WINNER])


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else 0.0
