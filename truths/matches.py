"""Records that are one entity, in two tables or in one. Every pair counts, those that no search found too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simlab.data.collection import Collection, load_collection
from simlab.data.data import Data
from simlab.data.judgements import read_links
from simlab.data.source import Source
from simlab.evaluation.details import Details, Listing, Panel, Plot, Threshold
from simlab.evaluation.judged import precision_slopes, ratio_parts
from simlab.evaluation.paired import Evidence
from simlab.lib import InputError, count
from simlab.similarities.automatic import Shortlist
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.search import NeighbourSearch, in_order
from simlab.truths.judged import SHOWN, Evaluated, Observer
from simlab.truths.searches import Searches

CAPTION = (
    "Precision is the share of a measure's pairs that truly match. Recall is the share of the true matches that it "
    "finds. Each point of a curve is one threshold. A good measure comes near the top right corner."
)


USE = "To list the matches in other records, call simlab.link as the report's recipe does."


def depth_of(collection: Collection) -> int:
    """The most matches that a record can be given."""
    return int(np.clip(2_000_000 // len(collection.queries), 20, 500))


def entities_of(n: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of n records, a number that it shares with all that a chain of these pairs joins it to."""
    return np.asarray(connected_components(coo_array((np.ones(len(first)), (first, second)), (n, n)), False)[1])


def blanks_apart(collection: Collection, found: Neighbours) -> Neighbours:
    """A record with no text matches nothing, although most measures put two such records at 0."""
    if collection.data.kind.name != "text":
        return found
    blank = np.array([not text.strip() for text in np.asarray(collection.data.records)])
    apart = blank[collection.queries, None] | blank[collection.searched][found.indices]
    return in_order(np.where(apart, np.inf, found.distances), found.indices) if blank.any() else found


class Matches(Searches):
    name, case, unit, scores = "matches", "entities", "entities", ("f1", "ap", "recall@K")
    judged = "the matches that it finds among all pairs, at a threshold chosen on other entities"
    on_text = "tfidf-chars", "tfidf-chars:local=2", "tfidf-words", "bm25", "normalised-levenshtein", "jaro-winkler"

    def __init__(self, collection: Collection, data: Data, entities: np.ndarray) -> None:
        super().__init__(collection, data)
        self.queries, self.ours, self.theirs = (
            collection.queries,
            entities[collection.queries],
            entities[collection.searched],
        )
        self.wanted = np.bincount(self.theirs, minlength=entities.max() + 1)[self.ours]
        if collection.within:  # A record is no match of its own.
            self.wanted -= 1
        self.case_of = pd.factorize(self.ours)[0]
        self.items = np.arange(self.case_of.max() + 1)[:, None]
        if not self.wanted.any():
            raise InputError(
                "No two records match. --matches takes a file of matching ids, "
                "or a column that has the same value for all the records of one entity."
            )

    @classmethod
    def read(cls, source: Source, data: Callable[[], Data]) -> "Matches":
        collection, named = load_collection(source), str(source.options.matches)
        if (keys := collection.entities) is not None:
            codes = np.where(keys == "", len(keys) + np.arange(len(keys)), pd.factorize(keys)[0])
            truth = cls(collection, collection.data, codes)
            if unknown := int((keys == "").sum()):
                truth.data = truth.data.noted(f"{count(unknown, 'record')} without an entity match none.")
            return truth
        if named not in source.tables and not Path(named).expanduser().exists():
            raise InputError(f"--matches {named} is no file, and no column of each table. Check its spelling.")
        listed = read_links(source, collection, graded=False)
        first, second = listed.rows[listed.values > 0].T
        truth = cls(collection, listed.data, entities_of(len(listed.data), first, collection.searched[second]))
        if (more := truth.pairs - len(first)) > 0:
            truth.data = truth.data.noted(f"Chains of the listed matches make {count(more, 'more pair')} match.")
        return truth

    @property
    def pairs(self) -> int:
        """How many pairs match. In one table, each is wanted by both its records."""
        return int(self.wanted.sum()) // (2 if self.collection.within else 1)

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the records of one entity, and no others, within a threshold of each other."

    @property
    def search(self) -> NeighbourSearch:
        depth = max(depth_of(self.collection), self.chosen.cutoff)
        return NeighbourSearch(depth, self.collection.within, self.seed)

    @property
    def identity(self) -> object:
        return self.ours, self.theirs

    def hits(self, indices: np.ndarray) -> np.ndarray:
        return np.asarray(self.theirs[indices] == self.ours[:, None])

    def among(self, indices: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Which pairs are those of some records. In one table, both of a pair must be among them."""
        return np.asarray(rows[:, None] & (rows[indices] if self.collection.within else np.ones(indices.shape, bool)))

    def curve(self, found: Neighbours, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """On some records: each threshold that takes in another match, with its precision and recall."""
        pairs = self.among(found.indices, rows) & np.isfinite(found.distances)
        distances, true = found.distances[pairs], np.sort(found.distances[pairs & self.hits(found.indices)])
        if not len(true):
            return np.array([found.distances.min(initial=1) - 1]), np.zeros(1), np.zeros(1)
        cuts, every = np.unique(true), np.sort(distances, axis=None)
        right, taken = np.searchsorted(true, cuts, "right"), np.searchsorted(every, cuts, "right")
        halfway = (cuts + every[np.minimum(taken, len(every) - 1)]) / 2
        return halfway, right / taken, right / self.wanted[rows].sum()

    def best(self, found: Neighbours, rows: np.ndarray) -> tuple[float, float]:
        """The threshold with the highest F1 on some records, and that F1."""
        cuts, precision, recall = self.curve(found, rows)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        return float(cuts[f1.argmax()]), float(f1.max())

    def evaluate(self, candidates: Sequence[Neighbours]) -> Evaluated[Neighbours]:
        return self._held_out(lambda _: candidates)

    def _held_out(self, trained: Callable[[np.ndarray], Sequence[Neighbours]]) -> Evaluated[Neighbours]:
        """`trained` gives the candidates, having learned from some records. What is observed is less its threshold."""
        picks, tables, parts = [], [], []
        for train, test in ((a[self.case_of], b[self.case_of]) for a, b in self.folds()):
            candidates = [blanks_apart(self.collection, each) for each in trained(train)]
            cuts, scores = zip(*(self.best(each, train) for each in candidates), strict=True)
            picks.append(pick := int(np.argmax(scores)))
            tables.append(scores)
            parts.append(
                (np.flatnonzero(test), *(it[test] for it in candidates[pick]), np.full(test.sum(), cuts[pick]))
            )
        rows, distances, indices, cut = map(np.concatenate, zip(*parts, strict=True))
        order, everyone = np.argsort(rows), np.ones(len(rows), bool)
        observed = Neighbours((distances - cut[:, None])[order], indices[order])
        taken = observed.distances <= 0
        right = int((taken & self.hits(observed.indices)).sum())
        final = self.best(blanks_apart(self.collection, trained(everyone)[mode(picks)]), everyone)[0]
        threshold = Threshold(final, right / max(int(taken.sum()), 1), right / int(self.wanted.sum()))
        training = np.mean(tables, axis=0).tolist() if len(tables[0]) > 1 else []
        ranked = observed if len(set(picks)) > 1 else Neighbours(distances[order], observed.indices)
        return Evaluated(self._parts(ranked, taken), observed, picks, training, threshold)

    def _parts(self, found: Neighbours, taken: np.ndarray) -> np.ndarray:
        hits, cases = self.hits(found.indices), self.case_of
        if self.chosen.name == "ap":
            missed = np.repeat(cases, self.wanted - hits.sum(axis=1))
            distances = np.r_[found.distances.ravel(), np.full(len(missed), np.inf)]
            mean, slopes = precision_slopes(distances, np.r_[hits.ravel(), np.ones(len(missed))])
            return mean + len(self.items) * np.bincount(np.r_[np.repeat(cases, hits.shape[1]), missed], slopes)
        if self.chosen.name == "f1":
            above, below = 2 * (hits & taken).sum(axis=1), taken.sum(axis=1) + self.wanted
        else:
            above, below = hits[:, : self.chosen.cutoff].sum(axis=1), self.wanted
        return ratio_parts(np.bincount(cases, above), np.bincount(cases, below))

    def auto(self, observe: Observer[Neighbours]) -> tuple[list[str], Evaluated[Neighbours]]:
        """It learns from each column's similarities, with local scaling and without."""
        if self.data.kind.name != "text":
            return super().auto(observe)
        shortlist = Shortlist.of(self.collection, self.search)

        def learned(rows: np.ndarray) -> dict[str, dict[str, float]]:
            return shortlist.learn(self.hits(shortlist.indices), self.among(shortlist.indices, rows))

        found = self._held_out(lambda rows: list(map(shortlist.ranked, learned(rows).values())))
        ways = learned(np.ones(len(self.queries), bool))
        return list(ways), replace(found, weights=list(ways.values())[mode(found.picks)])

    def evidence(self, sums: Mapping[str, np.ndarray]) -> Evidence:
        """A chosen threshold adds to the variance. In one table, so does a false match, which two entities share."""
        return replace(super().evidence(sums), allowance=0.8 if self.collection.within else 0.3)

    def use(self, found: Evaluated[Neighbours], arguments: str) -> str:
        assert found.threshold
        call = f"pairs = simlab.link({arguments}, measure=measure, threshold={found.threshold.threshold!r}"
        if not found.weights:
            return f"{call})"
        lines = [f"    {name!r}: {weight}," for name, weight in found.weights.items() if weight]
        return "\n".join(["weights = {", *lines, "}", f"{call}, weights=weights)"])

    def details(self, found: Mapping[str, Evaluated[Neighbours]], subject: str, rival: str | None) -> Details:
        panels, said, capped = [], [], []
        for name, each in found.items():
            assert each.threshold
            _, precision, recall = self.curve(each.observed, np.ones(len(self.queries), bool))
            some, it = np.unique(np.linspace(0, len(recall) - 1, 200).astype(int)), each.threshold
            panels.append(Panel(name, recall[some].tolist(), precision[some].tolist(), [it.recall, it.precision]))
            said.append(f"{name}: threshold {it.threshold:.3g}, precision {it.precision:.3f}, recall {it.recall:.3f}.")
            if (share := self.hits(each.observed.indices).sum() / self.wanted.sum()) < 0.995 and each.weights:
                capped.append(f"The shortlist of {name} held {share:.1%} of the matches. The rest count as missed.")
        plot = Plot(
            "precision against recall, with the threshold ringed", "recall", "precision", "line", panels, CAPTION
        )
        return Details(plot, self._mistakes(subject, found[subject].observed), [*said, *capped, USE])

    def _mistakes(self, name: str, found: Neighbours) -> list[Listing]:
        hits, taken, searched = self.hits(found.indices), found.distances <= 0, self.collection.searched
        rows, places = np.nonzero(taken & ~hits)
        surest = np.argsort(found.distances[rows, places], kind="stable")[: 2 * SHOWN]
        false = [(rows[i], searched[found.indices[rows[i], places[i]]]) for i in surest]
        missed = [
            (row, other)
            for row in np.flatnonzero((hits & taken).sum(axis=1) < self.wanted)[: 2 * SHOWN]
            for other in searched[
                np.setdiff1d(np.flatnonzero(self.theirs == self.ours[row]), found.indices[row, taken[row]])
            ][:2]
            if other != row
        ]
        return [
            Listing(title, ["record", "other record"], [list(map(self.shown, it)) for it in _once(pairs)[:SHOWN]])
            for title, pairs in ((f"False matches of {name}", false), (f"Matches that {name} misses", missed))
        ]

    def headline(self) -> str:
        return count(self.pairs, "matching pair")


def _once(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))
