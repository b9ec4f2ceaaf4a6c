"""Putting a measure to work: each record's nearest, and the records that match."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike

import numpy as np
import pandas as pd

from simlab.api.inputs import Given
from simlab.data.collection import Collection, load_collection
from simlab.data.source import Source
from simlab.data.unlabelled import in_memory
from simlab.experiment.planning.datasets import read_options
from simlab.experiment.planning.study import make_study
from simlab.lib import InputError, log, start_logging
from simlab.similarities.automatic import Shortlist, blend
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import own_threads_only
from simlab.similarities.engine.space import encoded, fitted_copy
from simlab.similarities.lookup import Metric, get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.search import LocallyScaled, NeighbourSearch
from simlab.truths.matches import blanks_apart, depth_of, entities_of
from simlab.truths.searches import DEPTH


def nearest(
    X: Given, Y: Given | None = None, measure: Metric | Sequence[Metric] | None = None, k: int = 10, **options: object
) -> pd.DataFrame:
    """Each record's nearest, as rows of `id`, `rank`, `neighbour` and `distance`.

    Parameters:
        X, Y: Records, or their files. Without Y, those of X are looked up among themselves. Ids come from a column
            such as `id`, or else from the index. A table with words in it is one text for each record.
        measure: As for `get_measure`. It is fitted on Y, or else on X. A list is blended, as `auto` does.
            The default is bm25 for text, and euclidean otherwise.
        k: How many for each record.
        **options: The settings on reading, such as `drop`, `column` and `kind`.

    Example:
        >>> import simlab
        >>> simlab.nearest(["red apples"], ["blue sky", "an apple"], k=1)["neighbour"].tolist()
        [1]
    """
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is a whole number above 0, not {k!r}.")
    collection = _collection(X, Y, options)
    measure = measure or ("bm25" if collection.data.kind.name == "text" else "euclidean")
    measures = list(map(get_measure, [measure] if isinstance(measure, str) or callable(measure) else measure))
    is_reordered = measures[1:] or isinstance(measures[0], LocallyScaled)
    search = NeighbourSearch(max(k, DEPTH) if is_reordered else k, collection.within)
    found = [_searched(collection, each, collection.searched, search) for each in measures]
    distances, indices = (each[:, :k] for each in (blend(measures, found) if found[1:] else found[0]))
    rows, places = np.indices(indices.shape).reshape(2, -1)
    ours, theirs = collection.ids[0][rows], collection.ids[-1][indices.ravel()]
    return pd.DataFrame({"id": ours, "rank": places + 1, "neighbour": theirs, "distance": distances.ravel()})


def link(
    X: Given,
    Y: Given | None = None,
    measure: Metric = "tfidf-chars",
    threshold: float | None = None,
    weights: Mapping[str, float] | None = None,
    **options: object,
) -> pd.DataFrame:
    """The pairs that match, as rows of `id`, `match`, `distance` and `entity`. Chains of pairs share an entity.

    Parameters:
        X, Y, **options: As for `nearest`. Without Y, it finds the duplicates in X, and gives each pair once.
        measure: As for `get_measure`. It is fitted on all the records.
        threshold: The greatest distance of a match. A study with `matches` gives it in its answer's `thresholds`.
        weights: For `auto`, those that the study learned. They are in its recipe.

    Example:
        >>> import simlab
        >>> simlab.link(["Ann Lee", "Bob Roy", "Anne Lee"], measure="levenshtein", threshold=1)["match"].tolist()
        [2]
    """
    if threshold is None or (measure == "auto") != (weights is not None):
        raise InputError("link needs a threshold, and weights if and only if the measure is auto. See the recipe.")
    collection = _collection(X, Y, options)
    search, everyone = NeighbourSearch(depth_of(collection), collection.within), np.arange(len(collection.data))
    if weights is None:
        found = _searched(collection, get_measure(measure), everyone, search)
    else:
        found = Shortlist.of(collection, search).ranked(weights)
    found = blanks_apart(collection, found)
    taken = found.distances <= threshold
    if taken.shape[1] < len(collection.searched) - collection.within and (full := int(taken[:, -1].sum())):
        log.warning(
            f"{full:,} records have all {taken.shape[1]} of their nearest within the threshold, and may have more."
        )
    first, second, distances = np.nonzero(taken)[0], found.indices[taken], found.distances[taken]
    if collection.within:
        pairs, once = np.unique(np.sort(np.c_[first, second]), axis=0, return_index=True)
        (first, second), distances = pairs.T, distances[once]
    entities = pd.factorize(entities_of(len(everyone), first, collection.searched[second])[first])[0]
    ours, theirs = collection.ids[0][first], collection.ids[-1][second]
    return pd.DataFrame({"id": ours, "match": theirs, "distance": distances, "entity": entities})


def _collection(X: Given, Y: Given | None, options: Mapping[str, object]) -> Collection:
    study = make_study(options)
    start_logging(study.log_level)
    against = None if Y is None else str(Y) if isinstance(Y, str | PathLike) else "(against)"
    reading = replace(read_options(study), against=against, matches="(none)")
    tables = {} if isinstance(Y, str | PathLike | None) else {"(against)": Y}
    if isinstance(X, str | PathLike):
        return load_collection(Source(str(X), reading, tables=tables))
    return load_collection(Source("records", reading, [in_memory(X)], tables=tables))


def _searched(collection: Collection, measure: Measure, fitting: np.ndarray, search: NeighbourSearch) -> Neighbours:
    data = collection.data
    if reason := "It learns from labels." if measure.uses_labels else measure.unsuited(data.records):
        raise InputError(f"The measure cannot serve these records. {reason}")
    fitted = fitted_copy(measure, data.take(fitting))
    rows = encoded(fitted, data.take(np.arange(len(data))))
    with own_threads_only():
        return search.nearest(fitted, rows[collection.queries], rows[collection.searched])
