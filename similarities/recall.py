"""A shortlist's recall: which pairs count, and who is told."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from simlab.lib import tell_notes

FEWEST_PAIRS = 100
STANDS_OUT = 0.7
"""A record is a likely match if its distance is under this share of the last on the query's list.

A larger share takes in the chance neighbours of a very large table, which are costly to find and match nothing.
"""
KEY = "checked recall"


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """The pairs that a search is for. Its lists are longer, and what else they hold matters little."""

    first: int = 0
    """So many of each query's nearest."""
    threshold: float | None = -np.inf
    """And all within this. None stands for a threshold that is yet to be chosen, and takes the likely matches."""

    def recall(self, exact: np.ndarray, found: np.ndarray) -> float:
        """From two searches' lists of distances. Of records that are equally near, any will do.

        Too few pairs would show nothing, so the closest others make up their number.
        """
        limit = STANDS_OUT * exact[:, -1:] if self.threshold is None else self.threshold
        counted = (exact <= limit) | (np.arange(exact.shape[1]) < self.first)
        if counted.sum() < FEWEST_PAIRS:
            counted.flat[np.argsort(exact, axis=None, kind="stable")[:FEWEST_PAIRS]] = True
        farthest = np.where(counted, exact, -np.inf).max(axis=1, keepdims=True)
        tied = (counted & (exact >= farthest - 1e-9)).sum(axis=1)
        hits = (found < farthest - 1e-9).sum(axis=1) + np.minimum(tied, (abs(found - farthest) <= 1e-9).sum(axis=1))
        return float(hits.sum() / counted.sum())


_lists: ContextVar[tuple[list[float], ...]] = ContextVar("lists", default=())


@contextmanager
def noting_recalls() -> Iterator[list[float]]:
    """Gives a list, to which each search in the block adds its checked recall. An exact search adds nothing."""
    token = _lists.set((*_lists.get(), recalls := list[float]()))
    try:
        yield recalls
    finally:
        _lists.reset(token)


@contextmanager
def telling_recall() -> Iterator[None]:
    with noting_recalls() as recalls:
        yield
    if recalls:
        tell_notes([recall_sentence("the search", recalls)])


def note_recall(recall: float) -> None:
    for recalls in _lists.get():
        recalls.append(recall)


def recall_sentence(search: str, recalls: Iterable[float]) -> str:
    return (
        f"To save time, {search} compared each record only with its likeliest neighbours. "
        f"On a sample, that found {min(recalls):.1%} of the close pairs that an exact search finds."
    )


def kept_recall(recalls: list[float]) -> dict[str, np.ndarray]:
    """What a study keeps of one measure's searches."""
    return {KEY: np.array(min(recalls))} if recalls else {}


def checked_recall(kept: Mapping[str, np.ndarray]) -> float | None:
    return float(kept[KEY]) if KEY in kept else None


def recall_notes(name: str, kept: Mapping[str, np.ndarray]) -> list[str]:
    return [] if (recall := checked_recall(kept)) is None else [recall_sentence(name, [recall])]
