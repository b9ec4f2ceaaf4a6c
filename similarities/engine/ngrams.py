"""Counting the runs of characters in texts, without making a string of each."""

import re
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import require_memory, resources

SPACES = re.compile(r"\s\s+")
BATCH = 100_000
"""The most characters that are counted at a time, but for one long text."""
CODE_BITS = 21
COUNTING = "Counting the terms", "use fewer or shorter records"


class CharCounts:
    """The counts and the idf of scikit-learn's TfidfVectorizer(analyzer="char"), with the columns in another order.

    The runs are the nodes of a trie, whose root is node 0. A node's key is its parent and its last character, and
    `slots_` is a hash table from keys to nodes. Each node has a column, which stays empty if its run is too short.
    """

    def __init__(self, shortest: int, longest: int, prepared: Callable[[str], str]) -> None:
        self.shortest, self.longest, self.prepared = shortest, longest, prepared

    def fit(self, texts: np.ndarray) -> Self:
        keys, having, size = np.full(1, -1), np.zeros(1, np.int64), 1
        for codes, starts in self._batches(texts):
            if (most := size + self.longest * len(codes)) >= len(keys):
                require_memory(50 * most, *COUNTING)
                keys, having = (np.pad(each[:size], (0, most + 1)) for each in (keys, having))
                slots, places = _hashed(keys[:size], len(keys)), np.zeros(len(keys), np.int64)
            _, nodes, _, size = _count(codes, starts, self.shortest, self.longest, keys, slots, places, size)
            np.add.at(having, nodes, 1)
        if not having.any():
            raise ValueError("The texts hold no term.")
        self.keys_, self.slots_ = keys[:size].copy(), _hashed(keys[:size], size)
        self.idf_ = np.log((1 + len(texts)) / (1 + having[:size])) + 1
        return self

    def transform(self, texts: np.ndarray) -> csr_array:
        """The counts are of the smallest type that holds them."""
        size, parts, taken = len(self.keys_), [], 0
        trie = self.keys_, self.slots_, np.zeros(size, np.int64), size
        for codes, starts in self._batches(texts):
            counts, nodes, lengths, _ = _count(codes, starts, self.shortest, self.longest, *trie)
            parts.append((counts := counts.astype(np.min_scalar_type(counts.max(initial=0))), nodes.copy(), lengths))
            taken += counts.nbytes + nodes.nbytes
            require_memory(2 * taken, *COUNTING, share=0.75)
        counts, nodes, lengths = map(np.concatenate, zip(*parts, strict=True))
        starts = np.r_[0, lengths.cumsum()].astype(np.int32 if len(nodes) < 2**31 else np.int64)
        return csr_array((counts, nodes, starts), (len(texts), size))

    def _batches(self, texts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The code points of a few texts at a time, and where each text's start."""
        ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
        size = min(BATCH, 1 + resources().memory // (1000 * self.longest))
        for batch in np.split(texts, 1 + np.flatnonzero(np.diff(ends // size))):
            plain = [SPACES.sub(" ", self.prepared(text)) for text in batch]
            codes = np.frombuffer("".join(plain).encode("utf-32-le", "surrogatepass"), "<u4")
            yield codes, np.cumsum([0, *map(len, plain)])


@compiled
def _slot(key: int, keys: np.ndarray, slots: np.ndarray) -> int:
    """The one that holds the key's node, or else the empty one that would."""
    slot = (key * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled
def _hashed(keys: np.ndarray, room: int) -> np.ndarray:
    slots = np.zeros(2 << int(np.ceil(np.log2(room))), np.int32)
    for node in range(1, len(keys)):
        slots[_slot(keys[node], keys, slots)] = node
    return slots


@compiled
def _count(
    codes: np.ndarray,
    starts: np.ndarray,
    shortest: int,
    longest: int,
    keys: np.ndarray,
    slots: np.ndarray,
    places: np.ndarray,
    size: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The texts' counts and their nodes, how many each text has, and the trie's size. It grows while `keys` has room.

    `places` remembers where a node was last counted. It is checked before it is trusted, and so is never cleared.
    """
    most, filled = (longest - shortest + 1) * len(codes), 0
    counts, nodes, lengths = np.empty(most, np.uint32), np.empty(most, np.int32), np.empty(len(starts) - 1, np.int64)
    for text in range(len(lengths)):
        first, stop = filled, starts[text + 1]
        for start in range(starts[text], stop):
            node = 0
            for at in range(start, min(start + longest, stop)):
                key = node << CODE_BITS | codes[at]
                slot = _slot(key, keys, slots)
                if not slots[slot]:
                    if size == len(keys):
                        break
                    slots[slot], keys[size], size = size, key, size + 1
                node = slots[slot]
                if at - start + 1 < shortest:
                    continue
                if first <= places[node] < filled and nodes[places[node]] == node:
                    counts[places[node]] += 1
                else:
                    places[node], nodes[filled], counts[filled], filled = filled, node, 1, filled + 1
        lengths[text] = filled - first
    return counts[:filled], nodes[:filled], lengths, size
