"""The search among texts that share a term. A large one tries a shortlist, and keeps its finished stretches."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from simlab.lib import progress
from simlab.similarities.engine import postings, weighted
from simlab.similarities.engine.kept import content_key, kept_by_content
from simlab.similarities.engine.kernels import round_and_check
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.postings import Postings
from simlab.similarities.engine.resources import resources, slices
from simlab.similarities.engine.weighted import Weighted
from simlab.similarities.recall import Wanted, note_recall

EXACT_PAIRS, EXACT_QUERIES = 200_000_000, 10_000
"""A search is exact unless it has more than both. With fewer queries, the sample would be much of the work."""
SAMPLE, RECALL = 1000, 0.995
FIRST_BUDGET = 4000
"""The postings that a query reads."""
MOST_QUERIES = 4096
"""In one stretch."""
MOST_KEPT = 60_000_000
"""The neighbours that one search may put in the cache. More would push each other out."""


class TermSearch:
    """Gives each query's `depth` nearest places in an index. `asked` are the queries that will be searched."""

    def __init__(
        self,
        queries: Weighted,
        index: Postings,
        to_distances: Callable[[np.ndarray], np.ndarray],
        asked: np.ndarray,
        depth: int,
    ) -> None:
        self.queries, self.index, self.to_distances, self.asked, self.depth = queries, index, to_distances, asked, depth
        self.is_large = len(asked) * index.rows.size > EXACT_PAIRS
        self.budget, self.key = 0, ""
        if self.is_large and len(asked) * depth <= MOST_KEPT:
            code = [Path(str(module.__file__)).read_bytes() for module in (postings, weighted)]
            self.key = content_key(code, queries, index.rows, index.order, depth)

    def try_shortlist(self, wanted: Wanted, eligible: np.ndarray, within: bool, seed: int) -> None:
        """Double the budget until a sample of the eligible queries finds enough of what it finds exactly.

        The search stays exact if that takes half of the exact search's work. So all the trials together cost no
        more than the sample's own exact search.
        """
        if not (self.is_large and len(self.asked) > EXACT_QUERIES and len(eligible)):
            return
        sample = np.random.default_rng([seed, 1]).choice(eligible, min(SAMPLE, len(eligible)), replace=False)
        work = partial(self.index.work, self.queries, sample, self.depth)
        budget, most = FIRST_BUDGET, work() / 2
        if work(budget) > most:
            return
        own = int(within)  # In one table, a record's nearest is itself.
        exact = self.nearest_to_all(sample, "Searching a sample exactly").distances[:, own:]
        while work(budget) <= most:
            if (recall := wanted.recall(exact, self._nearest(sample, budget).distances[:, own:])) >= RECALL:
                self.budget = budget
                note_recall(recall)
                return
            budget *= 2

    @property
    def block_size(self) -> int:
        """So many queries' lists fit the memory budget, and take a few seconds at most."""
        room = resources().memory // (4000 * self.depth)
        quick = MOST_QUERIES if self.budget else max(64, 200_000_000 // self.index.rows.size)
        return int(np.clip(min(room, quick), 1, MOST_QUERIES))

    def nearest(self, queries: np.ndarray) -> Neighbours:
        return self._nearest(queries, self.budget)

    def nearest_to_all(self, queries: np.ndarray, title: str) -> Neighbours:
        parts = []
        with progress(title, len(queries)) as advance:
            for part in slices(len(queries), self.block_size):
                parts.append(self.nearest(queries[part]))
                advance(part.stop - part.start)
        return Neighbours.stacked(parts)

    def _nearest(self, queries: np.ndarray, budget: int) -> Neighbours:
        search = partial(self.index.largest, self.queries, queries, self.depth, budget)
        products, places = kept_by_content(search, self.key, queries, budget)
        round_and_check(distances := self.to_distances(products))
        return Neighbours(distances, places)
