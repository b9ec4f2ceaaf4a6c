"""Documents that were judged relevant to queries."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import structs
from scipy.sparse import csr_array

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.data.links import GradedPairs, read_links
from simlab.data.seal import Seal
from simlab.data.side.layouts import RELEVANCE
from simlab.data.side.run import JoinedRun, StoredRun
from simlab.data.source import Source
from simlab.data.tidy.ids import IdIndex, spelled
from simlab.evaluation.auto import Auto
from simlab.evaluation.cases import NO_RECORD, Cases, Outcomes
from simlab.evaluation.choice import MARGIN
from simlab.evaluation.details import Details, Panel, Plot
from simlab.evaluation.retrieval import Retrieved
from simlab.evaluation.scorer import PairScorer, Scorer
from simlab.lib import InputError, count
from simlab.similarities.finder import DEPTH, Finder
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.recall import recall_notes
from simlab.similarities.user.run import Run
from simlab.truths.candidates import Candidates
from simlab.truths.design import Evaluated
from simlab.truths.no_labels import Grid
from simlab.truths.searches import MOST_SCORED, SCORED_DEPTH, Searches

TOP, BLEND = 10, "+"
MOST_FOLLOWED, FOLLOWED_TO, SMALL = 30, 100, 10**7
"""So many of a query's relevant documents are followed. Up to SMALL distances, that is at least to this place."""


class ByQuery(NamedTuple):
    """All that is kept of one candidate's search."""

    contributions: np.ndarray
    top: np.ndarray
    """Each query's first few documents."""
    places: np.ndarray
    """Where each of its followed documents came, from 1, or 0 if it was not found."""


class Relevance(Searches[ByQuery]):
    name, case, unit = "relevance", "judged queries", "queries"
    scores = "ndcg@K", "mrr", "mrr@K", "recall@K", "map", "precision@K"
    judged, fitted_on = "its ranking of the collection for each query", "the collection, without the judgements"
    on_text = "bm25", "tfidf-words", "tfidf-chars", "sentence"

    def __init__(self, links: GradedPairs) -> None:
        collection, self.lost, self.queries = links.collection, links.lost, np.unique(links.rows[:, 0])
        data, shape = collection.data, (len(collection.queries), len(collection.searched) + len(links.lost) + 1)
        self.items = np.arange(len(self.queries))[:, None]
        self.grades = csr_array((np.maximum(links.grades, 0), links.rows.T), shape)[self.queries]
        self.seen = csr_array((np.ones(len(links.rows)), links.rows.T), shape)[self.queries]
        self.nothing = shape[1] - 1
        """The number that stands for a result that is no document of the collection or of the judgements.

        It is the last column of the grades, and so NO_RECORD, which stands for no result, reads that column too.
        """
        if not self.grades.count_nonzero():
            raise InputError("No document is judged relevant. Give a relevant one a grade of 1 or more.")
        if idle := len(collection.queries) - len(self.queries):
            lost = f"{idle:,} of the {len(collection.queries):,} queries, which were never judged"
            data = data.dropping(lost).noted(f"Left out {lost}.")
        if hopeless := int((self.grades.sum(axis=1) == 0).sum()):
            data = data.noted(f"Nothing is relevant to {hopeless:,} of the queries. As in trec_eval, they score 0.")
        self.itself = self._themselves(collection)
        if n := int((self.itself != self.nothing).sum()):
            data = data.noted(f"The collection holds {n:,} of the queries. As in BEIR, none finds itself.")
        super().__init__(collection, data)

    def _themselves(self, collection: Collection) -> np.ndarray:
        """Each query's document of the same id and the same text, unless that is judged relevant to it."""
        places = IdIndex(spelled(collection.ids[-1])).find(spelled(collection.ids[0])[self.queries])
        queries, records = self.queries[known := places >= 0], collection.searched[places[known]]
        if (fields := collection.fields) is not None and len(fields.columns):
            is_same = (fields.iloc[queries].to_numpy() == fields.iloc[records].to_numpy()).all(axis=1)
        else:
            is_same = collection.data.copies[queries] == collection.data.copies[records]
        known[known] = is_same & (not collection.within)
        places = np.where(known, places, self.nothing)
        return np.where(self.grades[np.arange(len(places)), places] > 0, self.nothing, places)

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Relevance":
        return cls(read_links(source, RELEVANCE, source.read_both()))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the documents that were judged relevant to a query nearest to it."

    @property
    def fitting(self) -> np.ndarray:
        return self.collection.searched

    @property
    def identity(self) -> object:
        return self.queries, self.grades.nonzero(), self.grades.data

    @property
    def inputs(self) -> object:
        """A run is joined by the ids."""
        return self.identity, self.itself, self.data.names, self.lost

    @property
    def sealed_together(self) -> np.ndarray:
        """Only queries are sealed."""
        rows = np.arange(len(self.data))
        return np.where(np.isin(rows, self.queries), rows, -1)

    def under(self, seal: Seal) -> "Relevance":
        truth, final = map(self._among, seal.masks(self.data))
        final.is_final, final.training = True, truth
        return final if seal.final else truth

    def _among(self, records: np.ndarray) -> "Relevance":
        truth, kept = copy.copy(self), np.flatnonzero(records[self.queries])
        truth.queries, truth.itself, truth.items = self.queries[kept], self.itself[kept], self.items[: len(kept)]
        truth.grades, truth.seen = self.grades[kept], self.seen[kept]
        return truth

    def pairs_sharing(self, codes: np.ndarray) -> tuple[int, int, int]:
        queries, documents = self.grades[:, : len(self.collection.searched)].nonzero()
        right = codes[self.queries[queries]] == codes[self.collection.searched[documents]]
        return int(right.sum()), self.count_sharing(codes, self.queries), len(right)

    def find(self, measure: Measure, data: Data) -> ByQuery:
        if isinstance(measure, Run):
            return self._by_query(self.queries, self._joined(measure.stored).ranked(self._depth))
        return self._searched(Finder(measures=[measure], seed=self.seed), data)[0]

    @property
    def _depth(self) -> int:
        """One result more than is scored, which may be the query itself."""
        return max(FOLLOWED_TO if self.n_distances <= SMALL else TOP, self.scored_by.cutoff or DEPTH) + 1

    def _by_query(self, queries: np.ndarray, documents: np.ndarray) -> ByQuery:
        """From a row of documents for each query, the nearest first."""
        is_itself = documents == self.itself[np.searchsorted(self.queries, queries), None]
        is_itself &= documents != self.nothing
        order = np.argsort(is_itself, axis=1, kind="stable")[:, : self._depth - 1]
        documents = np.take_along_axis(np.where(is_itself, NO_RECORD, documents), order, axis=1)
        places = np.zeros((len(queries), self._followed.shape[1]), np.int16)
        for i, wanted in enumerate(self._followed[np.searchsorted(self.queries, queries)].T):
            is_it = (documents == wanted[:, None]) & (documents != NO_RECORD)
            places[:, i] = is_it.any(axis=1) * (1 + is_it.argmax(axis=1))
        return ByQuery(self.scored(queries, documents), documents[:, :TOP].copy(), places)

    @cached_property
    def _followed(self) -> np.ndarray:
        """A row for each query of its relevant documents, from the highest grade down, and then NO_RECORD."""
        queries, documents = self.grades.nonzero()
        order = np.lexsort((-self.grades[queries, documents], queries))
        queries, documents = queries[order], documents[order]
        places = np.arange(len(queries)) - np.searchsorted(queries, queries)
        followed, fit = (
            np.full((len(self.queries), min(MOST_FOLLOWED, places.max() + 1)), NO_RECORD),
            places < MOST_FOLLOWED,
        )
        followed[queries[fit], places[fit]] = documents[fit]
        return followed

    def checked_run(self, run: StoredRun) -> tuple[str, ...]:
        return self._joined(run).cautions()

    def _joined(self, run: StoredRun) -> JoinedRun:
        queries, documents = (spelled(self.collection.ids[end]) for end in (0, -1))
        return JoinedRun(run, queries, self.queries, np.array([*documents, *self.lost], object))

    def _searched(self, finder: Finder, data: Data) -> list[ByQuery]:
        """Each block of queries is scored as it is found, so no more than a block's lists are ever held."""
        blocks, depth = [], self._depth - (self.itself == self.nothing).all()
        for queries, found in finder.search(replace(self.collection, data=data), self.queries, int(depth)):
            blocks.append([self._by_query(queries, it.indices) for it in found])
        return [ByQuery(*map(np.concatenate, zip(*parts, strict=True))) for parts in zip(*blocks, strict=True)]

    def scored(self, queries: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """The contributions of some queries, given a row of documents for each."""
        grades = self.grades[np.searchsorted(self.queries, queries)]
        found = grades[np.arange(len(queries))[:, None], documents].toarray()
        wanted = [np.sort(each[each > 0])[::-1] for each in np.split(grades.data, grades.indptr[1:-1])]
        return self.observed(Retrieved(grades=found, wanted=wanted))

    def scorer(self, measure: Measure, data: Data, cases: np.ndarray) -> Scorer:
        some = self.some(cases, MOST_SCORED)
        queries = self.queries[some]
        documents = self.nearest(measure, data, queries, max(SCORED_DEPTH, self.scored_by.cutoff))
        is_itself = documents == self.itself[some, None]

        def observe(distances: np.ndarray) -> np.ndarray:
            order = np.argsort(np.where(is_itself, np.inf, distances), axis=1, kind="stable")
            return self.scored(queries, np.take_along_axis(np.where(is_itself, NO_RECORD, documents), order, axis=1))

        pairs = np.c_[queries, self.collection.searched[documents]]
        return PairScorer(pairs, observe, self.scored_by, self.items[some], self.allowance)

    def evaluate(self, candidates: Candidates[ByQuery], first_is_default: bool = False) -> Evaluated:
        contributions, tops, places = map(np.array, zip(*candidates.found, strict=True))
        by_case, picks, training = self.picks(candidates, lambda it, cases: it.contributions[cases], first_is_default)
        chosen = by_case, np.arange(len(by_case))
        kept = {"top": tops[chosen], "places": places[chosen]}
        return Evaluated(contributions=contributions[chosen], kept=kept, picks=picks, training=training)

    def auto_grid(self, auto: Auto) -> Grid:
        """On text, it blends BM25 with a sentence model or, without one, with TF-IDF of characters."""
        if auto.measure or not self.is_text:
            return super().auto_grid(auto)
        parts = ["bm25", "tfidf-chars" if get_measure("sentence").unsuited(self.data.records) else "sentence"]
        return {"measure": [BLEND.join(parts), *parts]}

    def files_digest(self, measure: Measure) -> str:
        """Those of auto's parts too."""
        parts = self.auto_grid(measure)["measure"][1:] if isinstance(measure, Auto) and self.is_text else ()
        return super().files_digest(measure) + "".join(get_measure(str(name))._files_digest for name in parts)

    def evaluate_auto(self, grid: Grid, data: Data) -> Evaluated:
        """The blend stays, unless one of its parts is clearly better."""
        _, *parts = grid["measure"]
        if not (parts and self.is_text):
            return super().evaluate_auto(grid, data)
        finder = Finder.fitted([get_measure(str(name)) for name in parts], data.take(self.fitting), self.seed)
        evaluated = self.evaluate(Candidates(self._searched(finder, data)), first_is_default=True)
        return structs.replace(evaluated, candidates=[{"measure": str(each)} for each in grid["measure"]])

    @property
    def auto_method(self) -> str:
        if not self.is_text:
            return super().auto_method
        second = get_measure(str(self.auto_grid(Auto())["measure"][-1])).title
        return (
            f"It is the mean of the scores of BM25 and of {second}, each scaled to run from 0 to 1 over a query's "
            f"first {DEPTH:,} documents. In a fold, one of the two replaced the mean if it was better on the other "
            f"folds by more than {MARGIN} standard errors."
        )

    def auto_parts(self, auto: Auto, candidate: str) -> list[str]:
        return candidate.split(BLEND) if self.is_text and not auto.measure else [candidate]

    def cases(self, found: Mapping[str, Evaluated]) -> Cases:
        """A grade of −1 marks a document that was never judged for its query, and NaN a place with no result."""
        outcomes = {}
        for name, each in found.items():
            grades = self._grades_of(each.kept["top"])
            outcomes[name] = Outcomes(
                error=1 - each.contributions,
                severity=np.zeros(len(grades), np.float32),
                values={"neighbours": self._rows(each.kept["top"]), "grades": grades, "places": each.kept["places"]},
                totals={
                    "answered": int((grades > 0).any(axis=1).sum()),
                    "first": int((grades[:, 0] > 0).sum()),
                    "relevant": _share(grades > 0, grades),
                    "unjudged": _share(grades < 0, grades),
                },
            )
        truth = {
            "others": self._rows(self._followed),
            "relevant": np.asarray((self.grades > 0).sum(axis=1)),
            "depth": np.full(len(self.queries), self._depth - 1),
        }
        return Cases.of(self.queries[:, None], truth, outcomes)

    def _grades_of(self, top: np.ndarray) -> np.ndarray:
        at = np.arange(len(top))[:, None], top
        grades = np.where(self.seen[at].toarray() > 0, self.grades[at].toarray(), -1)
        return np.where(top == NO_RECORD, np.nan, grades).astype(np.float32)

    def _rows(self, documents: np.ndarray) -> np.ndarray:
        """In the dataset. One that the collection lacks is NO_RECORD."""
        searched = self.collection.searched
        return np.asarray(np.append(searched, NO_RECORD)[np.minimum(documents, len(searched))])

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        grades = {name: self._grades_of(each.kept["top"]) for name, each in found.items()}
        said = ", ".join(f"{name} {_share(each < 0, each):.0%}" for name, each in grades.items())
        notes = [f"Never judged, and so counted as not relevant, among each measure's top ten: {said}."]
        notes += [note for name, it in found.items() for note in recall_notes(name, it.kept)]
        gains = {name: found[subject].contributions - it.contributions for name, it in found.items() if name != subject}
        places = list(map(float, range(1, len(self.queries) + 1)))
        panels = [Panel(f"against {name}", places, np.sort(it)[::-1].tolist()) for name, it in gains.items()]
        caption = f"Each bar is a query. Above 0, {subject} does better on it than the rival. Below 0, it does worse."
        plot = Plot(
            f"the gain of {subject} on each query", "queries, by gain", self.scored_by.title, "bars", panels, caption
        )
        return Details(plot if panels else None, notes=notes)

    def headline(self) -> str:
        return f"{super().headline()} and {count(len(self.collection.searched), 'document')}"


def _share(marked: np.ndarray, grades: np.ndarray) -> float:
    """Of the places that hold a result."""
    return float(marked.sum() / max(1, np.count_nonzero(~np.isnan(grades))))
