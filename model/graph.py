"""The neighbour graph of a space, and shortest paths through it."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from simlab.lib import in_threads
from simlab.similarities.kernels import compiled, lesser
from simlab.similarities.space import Space

MOST_BRIDGES = 32
LANES = 64


def links(indices: np.ndarray, weights: np.ndarray, n: int) -> csr_array:
    """A sparse matrix with n columns, from each row's neighbours and their weights."""
    starts = np.arange(len(indices) + 1) * indices.shape[1]
    return csr_array((np.broadcast_to(weights, indices.shape).flatten(), indices.flatten(), starts), (len(indices), n))


def pieces(space: Space, k: int) -> np.ndarray:
    """The connected piece of the k-neighbour graph that each row is in, numbered from the largest."""
    labels = connected_components(links(space.nearest(k).indices, np.ones(1), len(space)), directed=False)[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def connected_graph(space: Space, k: int) -> csr_array:
    """The k-neighbour graph, with every edge both ways, and its pieces joined by their closest rows.

    It is built from lists of edges, since sparse arithmetic would drop those of length 0 between duplicates.
    """
    lengths, ends = space.nearest(k)
    edges = [(np.repeat(np.arange(len(space)), ends.shape[1]), ends.ravel(), lengths.ravel())]
    piece = pieces(space, k)
    by_piece, bounds = np.argsort(piece, kind="stable"), np.cumsum(np.bincount(piece))
    for number in range(1, len(bounds)):
        earlier, members = by_piece[: bounds[number - 1]], by_piece[bounds[number - 1] : bounds[number]]
        gaps, starts = np.full(len(space), np.inf), np.zeros(len(space), int)
        for part, block in space.blocks(members):
            closer = np.flatnonzero(block.min(axis=0) < gaps)
            gaps[closer], starts[closer] = block.min(axis=0)[closer], members[part][block.argmin(axis=0)[closer]]
        # The closest row of each earlier piece. Only the nearest pieces get a bridge, to keep the graph sparse.
        least = np.minimum.reduceat(gaps[earlier], np.r_[0, bounds[: number - 1]])
        closest = earlier[gaps[earlier] == least[piece[earlier]]]
        closest = closest[np.unique(piece[closest], return_index=True)[1]]
        closest = closest[np.argsort(gaps[closest], kind="stable")[:MOST_BRIDGES]]
        edges.append((starts[closest], closest, gaps[closest]))
    a, b, lengths = map(np.concatenate, zip(*edges, strict=True))
    a, b, lengths = np.r_[a, b], np.r_[b, a], np.r_[lengths, lengths]
    once = np.unique(a * len(space) + b, return_index=True)[1]
    return csr_array((lengths[once], b[once], np.searchsorted(a[once], np.arange(len(space) + 1))))


def shortest_paths(graph: csr_array, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sources in a new order, and the length of the shortest path from every row (down) to each (across)."""
    starts, ends = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    sources = sources[_grouped(starts, ends, sources)]
    out = np.empty((graph.shape[0], len(sources)))

    def fill(part: slice) -> None:
        out[:, part] = _relax(starts, ends, graph.data, sources[part])[:, : part.stop - part.start]

    in_threads(fill, len(sources), LANES)
    return sources, out


@compiled
def _grouped(starts: np.ndarray, ends: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """An order of the sources in which each run of LANES lies close together in the graph."""
    n = len(starts) - 1
    waiting, visited = np.full(n, -1), np.full(n, -1)
    for place in range(len(sources)):
        waiting[sources[place]] = place
    order, queue, done = np.empty(len(sources), np.int64), np.empty(n, np.int64), 0
    for seed in sources:
        queue[0], visited[seed], head, tail = seed, seed, 0, int(waiting[seed] >= 0)
        while head < tail:
            node, head = queue[head], head + 1
            if waiting[node] >= 0:
                order[done], waiting[node], done = waiting[node], -1, done + 1
                if done % LANES == 0:
                    break
            for other in ends[starts[node] : starts[node + 1]]:
                if visited[other] != seed:
                    queue[tail], visited[other], tail = other, seed, tail + 1
    return order


@compiled
def _relax(starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Bellman-Ford from LANES sources at once, each in a vector lane.

    Paths from nearby sources improve together, so a few visits to a node serve them all. That beats
    one run of Dijkstra's algorithm for each, and gives the same lengths.
    """
    n = len(starts) - 1
    paths, queued, queue = np.full((n, LANES), np.inf), np.full(n, -1), np.empty(n, np.int64)
    for lane in range(len(sources)):
        paths[sources[lane], lane], queued[sources[lane]], queue[lane] = 0, 1, sources[lane]
    head, tail = 0, len(sources)
    while head < tail:
        node, head = queue[head % n], head + 1
        here, queued[node] = paths[node], -1
        for edge in range(starts[node], starts[node + 1]):
            other, length, improved = ends[edge], lengths[edge], 0
            there = paths[other]
            for lane in range(len(there)):
                through = here[lane] + length
                improved += through < there[lane]
                there[lane] = lesser(there[lane], through)
            if improved and queued[other] < 0:
                queue[tail % n], queued[other], tail = other, 1, tail + 1
    return paths


@compiled
def paths_through(lengths: np.ndarray, neighbours: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """The shortest paths of new rows, which enter the graph through their neighbours."""
    out = np.full((len(lengths), paths.shape[1]), np.inf)
    for i in range(len(lengths)):
        for j in range(lengths.shape[1]):
            row, onward, length = out[i], paths[neighbours[i, j]], lengths[i, j]
            for source in range(len(row)):
                row[source] = lesser(row[source], length + onward[source])
    return out
