"""An audit of frozen matchers: which pairs to ask about, and which answers count.

All pairs stand in one random order, and questions come from the top of each list. So the first pairs of a list are a
simple random sample of it. If the lists change, earlier answers serve again once the gaps among them are filled.
"""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.data.answers.replies import UNSURE, YES, Replies
from simlab.data.pairs import pair_rows
from simlab.evaluation.details import Tally
from simlab.evaluation.verdict import exact_interval


class Matched(NamedTuple):
    """What one matcher gives, as numbers of pairs."""

    pairs: np.ndarray
    joined: np.ndarray
    """All the pairs within the entities that those form."""


class Audit:
    """Its lists are in that order, and hold no pair that was asked about to teach."""

    def __init__(self, matched: Mapping[str, Matched], taught: np.ndarray, ids: np.ndarray, seed: int) -> None:
        every = np.setdiff1d(np.concatenate([pairs for each in matched.values() for pairs in each]), taught)
        order = every[np.argsort([_place(seed, *both) for both in ids[pair_rows(every)].tolist()])]
        self.matched = {name: Matched(*(order[np.isin(order, it)] for it in each)) for name, each in matched.items()}
        votes = np.sum([np.isin(order, each.pairs) for each in matched.values()], axis=0)
        self.disputed = order[(votes > 0) & (votes < len(matched))]

    @property
    def lists(self) -> list[np.ndarray]:
        return [self.disputed, *(pairs for each in self.matched.values() for pairs in each)]

    def questions(self, answered: np.ndarray, n: int) -> list[int]:
        """Up to n pairs that have no answer."""
        pairs = self._in_turn(len(answered) + n)
        return list(pairs[~np.isin(pairs, answered)][:n].tolist())

    def counted(self, replies: Replies) -> pd.Series:
        """The audit's answers as far as the first gap, by pair.

        None counts if a gap comes before the latest answer. The sample would then end at a pair that an earlier matcher
        did not take, or that somebody left blank, and would hold no such pair.
        """
        said, pairs = replies.said, self._in_turn(len(replies.said) + 1)
        sample, latest = sample_of(pairs, said), replies.filled["pair"].tail(1)
        is_whole = len(sample) == len(pairs) or latest.isin(sample.index).all()
        return sample if is_whole else sample.head(0)

    def _in_turn(self, depth: int) -> np.ndarray:
        """So many of each list's first pairs, as they are asked about. The lists take turns."""
        heads = [each[:depth] for each in self.lists]
        turns = np.argsort(np.concatenate([np.arange(len(each)) for each in heads]), kind="stable")
        return np.asarray(pd.unique(np.concatenate(heads)[turns]))


def _place(seed: int, *ids: str) -> int:
    """Stored answers count only while this stays as it is."""
    text = "\n".join([str(seed), *sorted(ids)]).encode(errors="replace")
    return int.from_bytes(hashlib.sha256(text).digest()[:7])


def sample_of(listed: np.ndarray, said: pd.Series) -> pd.Series:
    """The answers to a list's first pairs, as far as all have one. `said` is by pair."""
    head = listed[: len(said)]
    return said.loc[head[np.logical_and.accumulate(np.isin(head, said.index))]]


def tally(listed: np.ndarray, said: pd.Series) -> Tally:
    """Hard pairs are the likeliest to be unsure, so the interval allows for all those being false, or all true."""
    sample = sample_of(listed, said)
    true, unsure = int((sample == YES).sum()), int((sample == UNSURE).sum())
    low, high = exact_interval(true, len(sample) - true - unsure, unsure)
    return Tally(pairs=len(listed), asked=len(sample), true=true, unsure=unsure, low=low, high=high)
