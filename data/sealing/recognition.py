"""Finding the records that a seal knows, after rows and columns have been added, dropped, moved or edited."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.data.sealing.cells import Cells

ENOUGH = 0.25
"""The share of the smaller dataset that two must have in common, to be the same."""


class Recognised(NamedTuple):
    places: np.ndarray
    """Each record's among the known ones, or −1."""
    by_ids: bool
    """Whether the ids have stayed with their records, so that one with another id is surely new."""


def recognised(cells: Cells, known: Cells, is_namesake: bool) -> Recognised | None:
    """None if it is another dataset. A record is known by its cells or, once those are edited, by its id or its row.

    Only a dataset that `is_namesake` of the known one can be recognised by its ids alone.
    """
    places, enough = np.full(len(cells), -1), ENOUGH * min(len(cells), len(known))
    if columns := _common_columns(cells, known):
        ours, theirs = (_rows(each.columns[columns]) for each in (cells, known))
        _join(places, ours ^ cells.names, theirs ^ known.names)
        _join(places, ours, theirs)
    found = places >= 0
    by_cells = found.sum() >= enough
    have_ids = cells.has_ids and known.has_ids
    keep_names = (
        np.mean(cells.names[found] == known.names[places[found]]) > 0.9 if by_cells else have_ids and is_namesake
    )
    if not by_cells:
        places[:] = -1
    if keep_names:
        _join(places, cells.names, known.names)
    return Recognised(places, bool(keep_names and have_ids)) if (places >= 0).sum() >= enough else None


def _common_columns(cells: Cells, known: Cells) -> list[str]:
    """Those that both have, in the same units. There are none unless they still tell the records apart."""
    shared = [name for name in known.columns if name in cells.columns]
    pairs = {name: sorted((cells.columns[name], known.columns[name]), key=len) for name in shared}
    same = [str(name) for name, (fewer, more) in pairs.items() if fewer.isin(more).mean() >= ENOUGH]
    distinct = [len(np.unique(_rows(table))) for table in (known.columns[same], known.columns)] if same else [0, 1]
    return same if distinct[0] >= 0.9 * distinct[1] else []


def _rows(table: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def _join(places: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> None:
    """Give each record without a place a free one of the same key. Copies are taken in their order."""

    def numbered(keys: np.ndarray) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([keys, pd.Series(keys).groupby(keys).cumcount()])

    waiting, free = np.flatnonzero(places < 0), np.setdiff1d(np.arange(len(theirs)), places)
    places[waiting] = np.append(free, -1)[numbered(theirs[free]).get_indexer(numbered(ours[waiting]))]
