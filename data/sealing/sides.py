"""Which records are sealed. A unit is a number that the records of one group share, or −1 if they must stay open."""

import numpy as np
import pandas as pd

from simlab.data.sealing.recognition import Recognised

NEW, OPEN, SEALED, IN_DOUBT = -1, 0, 1, 2
"""A record in doubt may be an edited one of either side. It is kept out, and never scored."""


def known_sides(found: Recognised, stored: np.ndarray) -> np.ndarray:
    """Each record's side. One that is not recognised may be a missing one that was edited."""
    missing = set() if found.by_ids else set(np.delete(stored, found.places[found.places >= 0]).tolist())
    unknown = NEW if not missing else missing.pop() if len(missing) == 1 else IN_DOUBT
    return np.where(found.places >= 0, stored[found.places], unknown)


def dealt(
    sides: np.ndarray, units: np.ndarray, times: np.ndarray | None, names: np.ndarray, share: float
) -> np.ndarray:
    """With a side for each new record: its unit's or, in time, that of its time.

    Wholly new units are taken by the hashes of their names, so neither the seed nor what a record holds has a say.
    """
    sides = np.where((sides == NEW) & (units < 0), OPEN, sides)
    if times is not None and (sides == SEALED).any():
        return np.where(sides == NEW, np.where(times >= times[sides == SEALED].min(), SEALED, OPEN), sides)
    units = units if times is None else np.unique(times, return_inverse=True)[1]
    sides = np.where(sides == NEW, pd.Series(sides).groupby(units).transform("max"), sides)
    new = np.flatnonzero(sides == NEW)
    turns = (
        pd.Series((names if times is None else -times)[new]).groupby(units[new]).agg(["min", "size"]).sort_values("min")
    )
    taken = turns.index[turns["size"].cumsum() - turns["size"] / 2 <= share * len(new)]
    sides[new] = np.where(np.isin(units[new], taken), SEALED, OPEN)
    return sides


def unscored(sides: np.ndarray, units: np.ndarray, times: np.ndarray | None) -> np.ndarray:
    """A mask of the records in doubt, and of the sealed ones that share a unit with an open one or come before one."""
    is_open = sides == OPEN
    if times is None:
        is_exposed = np.isin(units, units[is_open]) | (units < 0)
    else:
        is_exposed = times < times[is_open].max(initial=-np.inf)
    return np.asarray((sides == IN_DOUBT) | ((sides == SEALED) & is_exposed))
