"""Putting a measure to work: each record's nearest, and the records that match."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.api.fitted import neighbour_table, require_k
from simlab.api.inputs import Given
from simlab.api.records import source_of, study_of
from simlab.data.collection import Collection, collection_of, require_distinct_ids
from simlab.experiment.planning.measures import named_measures
from simlab.experiment.planning.study import Study
from simlab.experiment.running.workers import memory_budget
from simlab.lib import InputError, tell_notes
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.encoding import has_categories
from simlab.similarities.engine.resources import within_budget
from simlab.similarities.finder import Finder
from simlab.similarities.lookup import Metric
from simlab.similarities.user.guards import refuse_similarity
from simlab.truths.searches import Searches


def nearest(
    X: Given, Y: Given | None = None, measure: Metric | Sequence[Metric] | None = None, k: int = 10, **options: object
) -> pd.DataFrame:
    """Each record's nearest, as rows of `id`, `rank`, `neighbour` and `distance`.

    Parameters:
        X, Y: Records, or their files. Without Y, those of X are looked up among themselves. Ids come from a column
            such as `id`, or else from the index. They are read as in a study of a search.
        measure: As for `get_measure`. It is fitted on Y, or else on X. A list is blended, as `auto` does.
            The default is bm25 for text, gower for a table with categories, and euclidean for numbers.
        k: How many for each record.
        **options: As for `distances`, and `seed`, `memory` and `log_level`.

    Examples:
        >>> import simlab
        >>> simlab.nearest(["red apples"], ["blue sky", "an apple"], k=1)["neighbour"].tolist()
        [1]
    """
    require_k(k)
    study = study_of([measure] if isinstance(measure, str) or callable(measure) else measure or [], options)
    collection = _collection(X, Y, study)
    study = replace(study, measures=study.measures or (_usual_measure(collection),))
    with within_budget(memory_budget(study)):
        found = _finder(study, collection, collection.searched).nearest(collection, k)
    return neighbour_table(found, collection.ids[0], collection.ids[-1])


def link(
    X: Given,
    Y: Given | None = None,
    measure: Metric = "tfidf-chars",
    threshold: float | None = None,
    weights: Mapping[str, float] | None = None,
    **options: object,
) -> pd.DataFrame:
    """The pairs that match, as rows of `id`, `match`, `distance` and `entity`.

    Records that match share an entity. A pair that would chain two entities into one is left out.
    After a study, `results.best().link` does this with all that the study chose.

    Parameters:
        X, Y, **options: As for `nearest`. Without Y, it finds the duplicates in X, and gives each pair once.
        measure: As for `get_measure`. It is fitted on all the records.
        threshold: The greatest distance of a match. A study with `matches` gives it in its answer's `thresholds`.
        weights: For `auto`, those that the study learned. They are the `weights` of its `best()`.

    Examples:
        >>> import simlab
        >>> simlab.link(["Ann Lee", "Bob Roy", "Anne Lee"], measure="levenshtein", threshold=1)["match"].tolist()
        [2]
    """
    if threshold is None or (measure == "auto") != (weights is not None):
        raise InputError(
            "link needs a threshold, and for auto alone weights. To take a study's, use results.best().link."
        )
    study = study_of(["tfidf-chars" if weights else measure], options)
    collection = _collection(X, Y, study)
    everyone = np.arange(len(collection.data))
    with within_budget(memory_budget(study)):
        finder = Finder.for_weights(collection, study.seed) if weights else _finder(study, collection, everyone)
        links = replace(finder, weights=weights or {}, threshold=threshold).links(collection)
    return links.table(collection.ids[0], collection.ids[-1])


def _collection(X: Given, Y: Given | None, study: Study) -> Collection:
    source = source_of(X, Y, study, Searches)
    collection = collection_of(source, source.read_both())
    require_distinct_ids(source, collection)
    tell_notes(collection.data.notes)
    return collection


def _usual_measure(collection: Collection) -> str:
    data = collection.data
    if data.kind.name == "text":
        return "bm25"
    if data.kind.has_columns and not has_categories(data.records):
        return "euclidean"
    return next(iter(customs_of(data.kind).standard), "euclidean")


def _finder(study: Study, collection: Collection, fitting: np.ndarray) -> Finder:
    data = collection.data
    measures = list(map(copy.deepcopy, named_measures(study, data.records)))
    for measure in measures:
        if reason := "It learns from labels." if measure.uses_labels else measure.unsuited(data.records):
            raise InputError(f"The measure cannot serve these records. {reason}")
        measure._adapt_to_dataset(data.records)
    records = data.take(fitting)
    finder = Finder.fitted(measures, records, study.seed)
    for measure in finder.measures:
        refuse_similarity(measure, records)
    return finder
