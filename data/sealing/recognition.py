"""Finding the records that a seal knows, after rows and columns have been added, dropped, moved or edited."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.data.sealing.cells import Cells

ENOUGH = 0.25
"""The share of the smaller dataset that two must have in common, to be the same."""
FEWEST_PAIRED, MOST_ANCHORS, LONGEST_PERIOD = 15, 4, 12


class Recognised(NamedTuple):
    places: np.ndarray
    """Each record's among the known ones, or −1."""
    by_ids: bool
    """Whether the ids have stayed with their records, so that one with another id is surely new."""


def recognised(cells: Cells, known: Cells) -> Recognised | None:
    """None if it is another dataset. A record is known by its cells or, once those are edited, by its id or its row."""
    shared = [str(name) for name in known.columns if name in cells.columns]
    anchors = [(cells.columns[name].to_numpy(), known.columns[name].to_numpy()) for name in shared[:MOST_ANCHORS]]
    by_name, *by_others = (_unchanged(cells, known, shared, *it) for it in [(cells.names, known.names), *anchors])
    tries = [_by_cells(cells, known, each) for each in (shared, by_name, *by_others)]
    places, enough = max(tries, key=lambda each: (each >= 0).sum()), ENOUGH * min(len(cells), len(known))
    if (found := places >= 0).sum() >= enough:
        keep_names = np.mean(cells.names[found] == known.names[places[found]]) > 0.9
    else:
        places[:], keep_names = -1, bool(by_name)
    if keep_names:
        _join(places, cells.names, known.names)
    by_ids = bool(keep_names) and cells.has_ids and known.has_ids
    return Recognised(places, by_ids) if (places >= 0).sum() >= enough else None


def _unchanged(cells: Cells, known: Cells, shared: list[str], ours: np.ndarray, theirs: np.ndarray) -> list[str]:
    """The columns that agree far beyond chance, where records are paired by a key that only one of each side has.

    A column that is sorted, or repeats a pattern, agrees as well some rows further on, and so shows nothing.
    """
    here, there = (np.flatnonzero(~pd.Index(keys).duplicated(keep=False)) for keys in (ours, theirs))
    places = pd.Index(theirs[there]).get_indexer(pd.Index(ours[here]))
    here, there = here[places >= 0], there[places[places >= 0]]

    def agrees(now: np.ndarray, then: np.ndarray) -> bool:
        chance = max(np.mean(now == np.roll(then, shift)) for shift in range(1, LONGEST_PERIOD + 1))
        return bool(
            np.mean(now == then) - chance > max(0.3 * (1 - chance), 3 * (chance * (1 - chance) / len(now)) ** 0.5)
        )

    paired = {name: (cells.columns[name].to_numpy()[here], known.columns[name].to_numpy()[there]) for name in shared}
    return [name for name, pair in paired.items() if len(here) >= FEWEST_PAIRED and agrees(*pair)]


def _by_cells(cells: Cells, known: Cells, columns: list[str]) -> np.ndarray:
    """Each record's place by these columns, if they tell the records apart about as well as all did."""
    places = np.full(len(cells), -1)
    if columns:
        ours, theirs = (_rows(each.columns[columns]) for each in (cells, known))
        if len(np.unique(theirs)) >= 0.9 * len(np.unique(_rows(known.columns))):
            _join(places, ours ^ cells.names, theirs ^ known.names)
            _join(places, ours, theirs)
    return places


def _rows(table: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def _join(places: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> None:
    """Give each record without a place a free one of the same key. Copies are taken in their order."""

    def numbered(keys: np.ndarray) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([keys, pd.Series(keys).groupby(keys).cumcount()])

    waiting, free = np.flatnonzero(places < 0), np.setdiff1d(np.arange(len(theirs)), places)
    places[waiting] = np.append(free, -1)[numbered(theirs[free]).get_indexer(numbered(ours[waiting]))]
