"""PERMANOVA of a dataset's classes under each measure, as ecologists expect it."""

from contextlib import suppress

import numpy as np

from simlab.evaluation import ecology
from simlab.experiment.planning.plan import Plan
from simlab.lib import Skip
from simlab.similarities.engine.space import Space, encoded, fitted_copy
from simlab.similarities.faults import MeasureError


def permanova_notes(plan: Plan) -> list[str]:
    data, said = plan.data, []
    if data.continuous or data.labels is None:
        return []
    rows = np.sort(np.random.default_rng(plan.study.seed).permutation(len(data))[: ecology.MOST_RECORDS])
    for measure in (each for each in plan.measures if each.shown and not each.estimator.uses_labels):
        with suppress(MeasureError, Skip):  # Its cell gives the reason.
            records = (measure.data or data).take(rows)
            fitted = fitted_copy(measure.estimator, records)
            r2, ratio, p = ecology.permanova(Space(fitted, encoded(fitted, records)).matrix, data.strata.codes[rows])
            said.append(f"{measure.name} {r2:.5f} (F = {ratio:.4f}, p = {p:.3f})")
    some = f", on {len(rows)} random records," if len(rows) < len(data) else ""
    return [f"PERMANOVA's R²{some} describes each measure, and does not compare them: {'; '.join(said)}."]
