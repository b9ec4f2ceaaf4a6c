"""One query's nearest records under each measure of a search, for --record."""

import numpy as np

from simlab.api.best import best
from simlab.experiment.figures.compute import NEAREST
from simlab.experiment.figures.material import Nearest
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin
from simlab.lib import InputError, log
from simlab.similarities.engine.neighbours import Neighbours
from simlab.truths.searches import Searches


def searched(findings: Findings, origin: Origin, truth: Searches[object], row: int) -> Nearest:
    """A blend, local scaling and weights all depend on the other queries, so each measure does the study's search."""
    collection, dataset, rankings = truth.collection, truth.data.name, {}
    if row not in collection.queries:
        raise InputError(f"That record of {dataset} is one of those that are searched. Give --record a query's id.")
    for name in findings.answers[dataset].shown:
        try:
            fitted = best(findings, origin, name, dataset)[0]
        except InputError as error:
            log.warning(f"{name} is left out of the nearest records. {error}")
            continue
        found = fitted.nearest(k=NEAREST)
        own = found[found["id"] == collection.ids[0][row]]
        rows = collection.searched[fitted.ids.get_indexer(own["neighbour"])]
        rankings[name] = Neighbours(np.asarray(own["distance"]), rows)
    return Nearest(row, rankings)
