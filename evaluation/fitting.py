"""Fitting a measure's numbers to training cases."""

from collections.abc import Callable, Mapping

import numpy as np
import scipy

from simlab.evaluation.choice import Merit, choose
from simlab.lib import InputError, Skip
from simlab.similarities.faults import MeasureError

EVALUATIONS = 100
MOST_RECORDS = 600
"""With labels: the training records that are fitted on."""
TEMPERATURES = np.geomspace(0.005, 0.2, 12)
"""With labels: those of the soft vote, of which the best under the user's values is taken."""


def fitted_values(starts: Mapping[str, float], merits: Callable[[dict[str, float]], np.ndarray]) -> dict[str, float]:
    """Nelder and Mead's search over the logarithms of multipliers. The starts stay unless they are clearly beaten.

    `merits` gives each training case's under some values. Values that the measure refuses are passed over.
    """

    def values(logarithms: np.ndarray) -> dict[str, float]:
        pairs = zip(starts.items(), np.exp(logarithms), strict=True)
        return {name: start if factor == 1 else float(f"{start * factor:.3g}") for (name, start), factor in pairs}

    def loss(logarithms: np.ndarray) -> float:
        try:
            found = merits(values(logarithms))
        except (MeasureError, Skip, InputError):
            return 1e9
        return float(0.5 * logarithms @ logarithms / len(found) - found.mean())

    simplex = -np.eye(len(starts) + 1, len(starts), -1)
    options = {"maxfev": EVALUATIONS, "initial_simplex": simplex, "xatol": 0.05, "fatol": 1e-4}
    found = scipy.optimize.minimize(loss, simplex[0], method="Nelder-Mead", options=options).x
    return choose([dict(starts), values(found)], lambda each: Merit.of(merits(each)), first_is_default=True)
