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
    in_order = data.times is not None or data.ordered_by
    for measure in (each for each in plan.measures if each.shown and not each.estimator.uses_labels):
        with suppress(MeasureError, Skip):  # Its cell gives the reason.
            records = (measure.data or data).take(rows)
            fitted = fitted_copy(measure.estimator, records)
            matrix = Space(fitted, encoded(fitted, records)).matrix
            r2, ratio, p = ecology.permanova(matrix, data.strata.codes[rows], plan.truth.units[rows])
            said.append(f"{measure.name} {r2:.5f} (F = {ratio:.4f}{'' if in_order else f', p = {p:.3f}'})")
    some = f", on {len(rows)} random records," if len(rows) < len(data) else ""
    how = f" The permutations respect each {data.grouped_by}." if data.grouped_by else ""
    how = " It has no p, since the records depend on their neighbours in time." if in_order else how
    return [f"PERMANOVA's R²{some} describes each measure, and does not compare them: {'; '.join(said)}.{how}"]
