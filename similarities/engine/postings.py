"""The largest dot products between sparse rows, through an inverted index."""

from typing import NamedTuple

import numpy as np

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.neighbours import Neighbours, offer
from simlab.similarities.engine.resources import in_threads, require_memory
from simlab.similarities.engine.weighted import Weighted, clear, dot, spread

BINS = 1024
POSTINGS_A_CANDIDATE = 100


class Lists(NamedTuple):
    """For each term, the places of the rows that have it, in rising order, with their counts."""

    counts: np.ndarray
    places: np.ndarray
    starts: np.ndarray
    scales: np.ndarray
    """Each place's."""


class Postings:
    """For each term, the rows that have it, so that a dot product touches only what two rows share.

    A row is known by its place in `order`. Of two equal products, that of the earlier place is first.
    """

    def __init__(self, rows: Weighted, order: np.ndarray) -> None:
        size = 2 * (rows.counts.nbytes + rows.terms.nbytes)
        require_memory(size, "An index of the terms", "use fewer or shorter records", share=0.75)
        self.rows, self.order, self.lists = rows, order, _inverted(rows, order)

    def largest(self, queries: Weighted, chosen: np.ndarray, k: int, budget: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The k largest products of each chosen query, and the places that give them.

        With a budget, a query reads only so many postings, of its rarest terms first. The rows that do best there are
        its shortlist, and only those are multiplied in full. So some rows may be missed, but each product is exact.
        """
        found = Neighbours.unknown(len(chosen), k)

        def search(part: slice) -> None:
            out = found.distances[part], found.indices[part]
            if budget:
                length = self._shortlist_length(k, budget)
                _search_some(queries, chosen[part], self.rows, self.order, self.lists, budget, length, *out)
            else:
                _search_all(queries, chosen[part], self.rows.weights, self.lists, *out)

        in_threads(search, len(chosen), min(1 + len(chosen) // 8, 512 if budget else 32))
        return -found.distances, found.indices

    def work(self, queries: Weighted, chosen: np.ndarray, k: int, budget: int = 0) -> float:
        """What `largest` takes for one query, in units of one posting that an exact search reads."""
        terms = np.concatenate([queries.terms[queries.starts[i] : queries.starts[i + 1]] for i in chosen])
        postings = float((self.lists.starts[terms + 1] - self.lists.starts[terms]).sum()) / len(chosen)
        if not budget:
            return postings + self.rows.size
        a_row = 100 + len(self.rows.terms) / self.rows.size
        return 12 * min(budget, postings) + 4 * a_row * self._shortlist_length(k, budget)

    def _shortlist_length(self, k: int, budget: int) -> int:
        return min(k + budget // POSTINGS_A_CANDIDATE, self.rows.size)


@compiled
def _inverted(rows: Weighted, order: np.ndarray) -> Lists:
    starts = np.zeros(len(rows.weights) + 1, np.int64)
    for term in rows.terms:
        starts[term + 1] += 1
    starts = starts.cumsum()
    counts, places, ends = np.empty_like(rows.counts), np.empty_like(rows.terms), starts.copy()
    for place, i in enumerate(order):
        for entry in range(rows.starts[i], rows.starts[i + 1]):
            term = rows.terms[entry]
            counts[ends[term]], places[ends[term]] = rows.counts[entry], place
            ends[term] += 1
    return Lists(counts, places, starts.astype(np.uint64), rows.scales[order])


@compiled
def _search_all(
    queries: Weighted, chosen: np.ndarray, weights: np.ndarray, lists: Lists, smallest: np.ndarray, found: np.ndarray
) -> None:
    counts, places, starts, scales = lists
    negated, numbers = np.empty(len(scales)), np.arange(len(scales))
    for row, i in enumerate(chosen):
        negated[:] = 0
        for entry in range(queries.starts[i], queries.starts[i + 1]):
            term = queries.terms[entry]
            value = queries.counts[entry] * queries.weights[term] * queries.scales[i] * weights[term]
            for posting in range(starts[term], starts[term + 1]):
                negated[places[posting]] -= value * counts[posting]
        for place in range(len(scales)):
            negated[place] *= scales[place]
        offer(negated, numbers, smallest[row], found[row])


@compiled
def _search_some(
    queries: Weighted,
    chosen: np.ndarray,
    rows: Weighted,
    order: np.ndarray,
    lists: Lists,
    budget: int,
    length: int,
    smallest: np.ndarray,
    found: np.ndarray,
) -> None:
    dense, sums, products = np.zeros(len(rows.weights)), np.zeros(len(order), np.float32), np.empty(length)
    met = np.empty(min(budget + length, len(order)) + 1, np.uint32)
    for row, i in enumerate(chosen):
        spread(queries, i, rows.weights, dense)
        n = _read(queries.terms[queries.starts[i] : queries.starts[i + 1]], dense, lists, budget, sums, met)
        shortlist = _best(met, n, sums, lists.scales, length)
        dot(dense, rows, order[shortlist], products)
        offer(-products, shortlist, smallest[row], found[row])
        clear(queries, i, dense)


@compiled
def _read(terms: np.ndarray, values: np.ndarray, lists: Lists, budget: int, sums: np.ndarray, met: np.ndarray) -> int:
    """Add the products of the rarest terms to `sums`. It lists in `met` the places that get any, and counts them."""
    counts, places, starts, _ = lists
    rarity, n = np.empty(len(terms), np.int64), 0
    for j, term in enumerate(terms):
        rarity[j] = np.int64(starts[term + 1] - starts[term]) << 32 | term
    rarity.sort()
    for rarest in rarity:
        if not budget:
            break
        term, taken = rarest & 0xFFFFFFFF, min(int(rarest >> 32), budget)
        value, budget = np.float32(values[term]), budget - taken
        for posting in range(starts[term], starts[term] + np.uint64(taken)):
            place = places[posting]
            met[n] = place
            n += sums[place] == 0
            sums[place] += value * np.float32(counts[posting])
    return n


@compiled
def _best(met: np.ndarray, n: int, sums: np.ndarray, scales: np.ndarray, length: int) -> np.ndarray:
    """The places with the largest sums, to within a bin of their histogram. The sums are set to 0 again."""
    place = 0
    while n < length:  # Too few were met, so the earliest others make up the number.
        met[n] = place
        n, place = n + (sums[place] == 0), place + 1
    scores, top = np.empty(n, np.float32), np.float32(1e-30)
    for j in range(n):
        scores[j], sums[met[j]] = sums[met[j]] * scales[met[j]], 0
        top = max(top, scores[j])
    bins, sizes = (scores * np.float32((BINS - 1) / top)).astype(np.uint32), np.zeros(BINS, np.int32)
    for each in bins:
        sizes[each] += 1
    cut, room = BINS - 1, length
    while sizes[cut] < room:
        cut, room = cut - 1, room - sizes[cut]
    best, filled = np.empty(length, np.int64), 0
    for j in range(n):
        if bins[j] > cut or (bins[j] == cut and room):
            best[filled], filled, room = met[j], filled + 1, room - (bins[j] == cut)
    return best
