"""Quick checks of a user's fitted measure outside a study, which has its own."""

import numpy as np

from simlab.data.kinds.kind import Records, kind_of
from simlab.lib import InputError
from simlab.similarities.engine.space import Space, encoded, needs_checking
from simlab.similarities.faults import as_measure_error
from simlab.similarities.measure import Measure
from simlab.similarities.user.check import looks_like_similarity, tolerances

CHECKED = 8
"""The records that it is tried on."""


def refuse_similarity(fitted: Measure, records: Records, cure: str = "Pass similarity=True") -> None:
    """Taken for a distance, a similarity would put the least alike records nearest."""
    if needs_checking(fitted) and not fitted._was_similarity and len(records) > 1:
        rows = encoded(fitted, kind_of(records).select(records, np.arange(min(len(records), CHECKED))))
        with as_measure_error():
            values = np.asarray(fitted.pairwise(rows.copy(), rows.copy()), dtype=float)
        if values.shape == (len(rows), len(rows)) and looks_like_similarity(values):
            raise InputError(
                "The measure looks like a similarity, since it gives most for a record and itself. "
                f"{cure}, or give 1 − similarity."
            )


def refuse_asymmetry(space: Space, cure: str) -> None:
    """Among one set of records, each pair is measured one way only."""
    if needs_checking(space.measure):
        some = Space(space.measure, space.rows[:CHECKED], space.rows[:CHECKED]).matrix
        if not np.allclose(some, some.T, atol=tolerances(some)[1]):
            raise InputError(f"The measure is not symmetric. {cure}")
