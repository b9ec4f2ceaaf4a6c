"""Documents that were judged relevant to queries."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from simlab.data.collection import Collection, load_collection
from simlab.data.data import Data
from simlab.data.judgements import Listed, read_links
from simlab.data.source import Source
from simlab.evaluation.details import Details, Listing, Panel, Plot
from simlab.evaluation.judged import of_ranking
from simlab.lib import count
from simlab.similarities.automatic import blend
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.lookup import get_measure
from simlab.truths.judged import SHOWN, Evaluated, Observer
from simlab.truths.searches import Searches


class Relevance(Searches):
    name, case, unit = "relevance", "judged queries", "queries"
    scores = "ndcg@K", "mrr", "recall@K", "map", "precision@K"
    judged, fitted_on = "its ranking of the collection for each query", "the collection, without the judgements"
    on_text = "bm25", "tfidf-words", "tfidf-chars", "sentence"

    def __init__(self, collection: Collection, listed: Listed) -> None:
        self.queries = np.unique(listed.rows[listed.values > 0, 0])
        data, shape = listed.data, (len(collection.queries), len(collection.searched))
        if idle := len(collection.queries) - len(self.queries):
            lost = f"{idle:,} of the {len(collection.queries):,} queries, with no document that is judged relevant"
            data = data.dropping(lost).noted(f"Left out {lost}.")
        super().__init__(collection, data)
        self.items = np.arange(len(self.queries))[:, None]
        self.grades = csr_array((np.maximum(listed.values, 0), listed.rows.T), shape)[self.queries]
        self.seen = csr_array((np.ones(len(listed.rows)), listed.rows.T), shape)[self.queries]

    @classmethod
    def read(cls, source: Source, data: Callable[[], Data]) -> "Relevance":
        collection = load_collection(source)
        return cls(collection, read_links(source, collection, graded=True))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the documents that were judged relevant to a query nearest to it."

    @property
    def fitting(self) -> np.ndarray:
        return self.collection.searched

    @property
    def identity(self) -> object:
        return self.queries, self.grades.nonzero(), self.grades.data

    def by_query(self, found: Neighbours) -> np.ndarray:
        rows = (self.grades[[i]].toarray()[0] for i in range(len(self.queries)))
        pairs = zip(rows, found.indices, strict=True)
        return np.array([of_ranking(self.chosen.name, grades[order], grades[grades > 0]) for grades, order in pairs])

    def evaluate(self, candidates: Sequence[Neighbours], keeps_first: bool = False) -> Evaluated[Neighbours]:
        """With `keeps_first`, another is chosen only if it is clearly better."""
        scores, everyone = np.array(list(map(self.by_query, candidates))), np.arange(len(self.queries))

        def value(i: int, cases: np.ndarray) -> float:
            doubt = 2 * (scores[i] - scores[0])[cases].std() / cases.sum() ** 0.5 if keeps_first else 0
            return float(scores[i, cases].mean() - doubt)

        by_case, picks, training = self.picks(len(candidates), value)
        observed = Neighbours(*(np.array(each)[by_case, everyone] for each in zip(*candidates, strict=True)))
        return Evaluated(scores[by_case, everyone], observed, picks, training)

    def auto(self, observe: Observer[Neighbours]) -> tuple[list[str], Evaluated[Neighbours]]:
        """On text, it blends BM25 with a sentence model or, without one, with TF-IDF of characters."""
        if self.data.kind.name != "text":
            return super().auto(observe)
        names = ["bm25", "tfidf-chars" if get_measure("sentence").unsuited(self.data.records) else "sentence"]
        found = [observe(get_measure(name)) for name in names]
        candidates = [blend(list(map(get_measure, names)), found), *found]
        return ["+".join(names), *names], self.evaluate(candidates, keeps_first=True)

    def use(self, found: Evaluated[Neighbours], arguments: str) -> str:
        return f"found = simlab.nearest({arguments}, measure=measure, k=10)"

    def details(self, found: Mapping[str, Evaluated[Neighbours]], subject: str, rival: str | None) -> Details:
        def unjudged(each: Neighbours) -> float:
            top = each.indices[:, :10]
            return float(1 - self.seen[np.repeat(np.arange(len(top)), top.shape[1]), top.ravel()].mean())

        said = ", ".join(f"{name} {unjudged(it.observed):.0%}" for name, it in found.items())
        notes = [f"Never judged, and so counted as not relevant, among each measure's top ten: {said}."]
        if not rival:
            return Details(notes=notes)
        gains = {name: found[subject].contributions - it.contributions for name, it in found.items() if name != subject}
        places = list(map(float, range(1, len(self.queries) + 1)))
        panels = [Panel(f"against {name}", places, np.sort(it)[::-1].tolist()) for name, it in gains.items()]
        listings, header = [], ["query", "gain", f"first under {subject}", f"first under {rival}"]
        for word, sign in ("gains", 1), ("loses", -1):
            cases = [i for i in np.argsort(-sign * gains[rival])[:SHOWN] if sign * gains[rival][i] > 0]
            firsts = [self.collection.searched[found[name].observed.indices[:, 0]] for name in (subject, rival)]
            rows = [
                [self.shown(self.queries[i]), f"{gains[rival][i]:+.3f}", *(self.shown(it[i]) for it in firsts)]
                for i in cases
            ]
            listings.append(Listing(f"The queries on which {subject} {word} most against {rival}", header, rows))
        caption = f"Each bar is a query. Above 0, {subject} does better on it than the rival. Below 0, it does worse."
        plot = Plot(
            f"the gain of {subject} on each query", "queries, by gain", self.chosen.title, "bars", panels, caption
        )
        return Details(plot, listings, notes)

    def headline(self) -> str:
        return f"{super().headline()} and {count(len(self.collection.searched), 'document')}"
