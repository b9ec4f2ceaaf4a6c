"""From each record's candidates to the pairs that match, and from those to entities."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.data.answers.known import NOTHING, Known
from simlab.data.pairs import pair_numbers, pair_rows
from simlab.lib import count, log
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.neighbours import Neighbours


class Links(NamedTuple):
    """Each pair once, by its first record. Between two tables, a record's pairs go from near to far."""

    first: np.ndarray
    second: np.ndarray
    distances: np.ndarray
    entities: np.ndarray
    """A number for each record of the first table, and then for each of any second."""

    def table(self, ours: pd.Index, theirs: pd.Index) -> pd.DataFrame:
        entities = pd.factorize(self.entities[self.first])[0]
        return pd.DataFrame(
            {"id": ours[self.first], "match": theirs[self.second], "distance": self.distances, "entity": entities}
        )


def links_within(
    found: Neighbours, threshold: float, searched: int, within: bool, one_to_one: bool = False, known: Known = NOTHING
) -> Links:
    """The pairs within the threshold, among so many searched records, less any that would chain two entities."""
    taken = taken_within(found, threshold, within, one_to_one, known)
    depth, full = taken.shape[1], int(taken[:, -1].sum())
    if full and depth < searched - within and not one_to_one:
        log.warning(f"{full:,} records have all {depth} of their nearest within the threshold, and may have more.")
    links, cut = linked(found, taken, searched, within, known)
    if cut:
        log.info(f"Left out {count(cut, 'pair')} within the threshold that would have chained two entities into one.")
    return links


def taken_within(found: Neighbours, threshold: float, within: bool, one_to_one: bool, known: Known) -> np.ndarray:
    """Which candidates match, of those that are not known."""
    if len(known.pairs):
        first, second = np.arange(len(found.indices))[:, None], found.indices + (0 if within else len(found.indices))
        is_settled = np.isin(pair_numbers(first, second), known.pairs)
        if one_to_one:
            is_settled |= np.isin(first, known.same_rows) | np.isin(second, known.same_rows)
        found = Neighbours(np.where(is_settled, np.inf, found.distances), found.indices)
    return np.asarray((one_each(found, within) if one_to_one else found).distances <= threshold)


def linked(
    found: Neighbours, taken: np.ndarray, searched: int, within: bool, known: Known = NOTHING
) -> tuple[Links, int]:
    """From a mask of the candidates that match. It also gives the number of pairs that it leaves out.

    A pair that is known to match has a distance of 0.
    """
    first, second, distances = np.nonzero(taken)[0], found.indices[taken], found.distances[taken]
    if within:
        pairs, once = np.unique(np.sort(np.c_[first, second]), axis=0, return_index=True)
        first, second, distances = pairs[:, 0], pairs[:, 1], distances[once]
    offset = 0 if within else len(taken)
    if len(same := known.same_rows):
        first, second = np.r_[same[:, 0], first], np.r_[same[:, 1] - offset, second]
        distances, order = np.r_[np.zeros(len(same)), distances], np.argsort(first, kind="stable")
        first, second, distances = first[order], second[order], distances[order]
    entities = clustered(offset + searched, first, offset + second, distances, known)
    kept = entities[first] == entities[offset + second]
    return Links(first[kept], second[kept], distances[kept], entities), int((~kept).sum())


def clustered(
    n: int, first: np.ndarray, second: np.ndarray, distances: np.ndarray, known: Known = NOTHING
) -> np.ndarray:
    """A number for each of n records that it shares with those of its entity.

    An entity joins a larger one only if each of its records matches, on average, over half as many of that one's as
    those do themselves. The pairs whose records share most of their matches are taken first, so an entity is whole
    before a stray pair reaches it, however near that is.

    Pairs that are known to match come before all, and need no such support. No entity holds two records that are
    known to differ.
    """
    pairs, matches = list(zip(first.tolist(), second.tolist(), strict=True)), defaultdict[int, set[int]](set)
    for a, b in pairs:
        matches[a].add(b)
        matches[b].add(a)
    shared = np.array([len(matches[a] & matches[b]) / (len(matches[a]) + len(matches[b])) for a, b in pairs])
    between = {record: dict.fromkeys(matches.pop(record), 1) for record in list(matches)}
    leader, members, inner = list(range(n)), {record: [record] for record in between}, dict.fromkeys(between, 0)
    is_sure, unlike = np.isin(pair_numbers(first, second), known.pairs[known.same]), defaultdict[int, set[int]](set)
    for a, b in pair_rows(known.pairs[~known.same]).tolist():
        unlike[a].add(b)
        unlike[b].add(a)
    for place in np.lexsort((distances, -shared, ~is_sure)).tolist():
        a, b = sorted((leader[each] for each in pairs[place]), key=lambda each: -len(members[each]))
        if a == b or any(leader[other] == a for other in unlike.get(b, ())):
            continue
        if not is_sure[place] and between[a][b] / len(members[b]) <= inner[a] / len(members[a]):
            continue
        if b in unlike:
            unlike[a] |= unlike.pop(b)
        inner[a] += inner.pop(b) + between[a].pop(b)
        for other, times in between.pop(b).items():
            if other != a:
                between[a][other] = between[other][a] = between[a].get(other, 0) + times
                del between[other][b]
        for record in members[b]:
            leader[record] = a
        members[a] += members.pop(b)
    return np.array(leader)


def one_each(found: Neighbours, within: bool) -> Neighbours:
    """The nearest pair is taken first, and a pair with a record that is taken goes to infinity."""
    rows, offset = np.indices(found.indices.shape)[0].ravel(), 0 if within else len(found.indices)
    distances, others = found.distances.ravel(), found.indices.ravel() + offset
    order = np.argsort(distances, kind="stable")[: np.isfinite(distances).sum()]
    partners = _partners(rows[order], others[order], max(len(found.indices), others.max() + 1))
    return Neighbours(
        np.where((partners[rows] == others).reshape(found.indices.shape), found.distances, np.inf), found.indices
    )


@compiled
def _partners(first: np.ndarray, second: np.ndarray, n: int) -> np.ndarray:
    partners = np.full(n, -1)
    for i in range(len(first)):
        if partners[first[i]] < 0 and partners[second[i]] < 0:
            partners[first[i]], partners[second[i]] = second[i], first[i]
    return partners
