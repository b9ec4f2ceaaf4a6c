"""Joining a study's matrices to a dataset."""

import hashlib
from contextlib import suppress
from dataclasses import replace

import numpy as np

from simlab.data.data import Data
from simlab.data.stored_matrix import StoredMatrix
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, count, listing
from simlab.similarities.build import build
from simlab.similarities.measure import Measure
from simlab.similarities.spec import Spec
from simlab.similarities.user.check import Probed, probe
from simlab.similarities.user.matrix import Matrix
from simlab.similarities.user.symmetrised import Symmetrised
from simlab.similarities.user.wrapper import unwrapped


def _specs(study: Study) -> list[Spec]:
    specs = [Spec.of(each) for each in (*study.measures, *study.rivals) if each != "none"]
    is_another = study.baseline and not (
        isinstance(study.baseline, str) and any(it.name == study.baseline for it in specs)
    )
    return [*specs, Spec.of(study.baseline)] if study.baseline and is_another else specs


def stored_matrices(study: Study) -> list[StoredMatrix]:
    """The matrices among its measures and its baseline."""
    try:
        built = [unwrapped(build(each)) for each in _specs(study) if each.origin == "matrix"]
    except InputError as error:
        if not study.relevance:
            raise
        cure = "If it is a search's results, write each line as TREC does: query Q0 document rank score name."
        raise InputError(f"{error} {cure}") from error
    return [each.stored for each in built if isinstance(each, Matrix)]


def only_matrices(study: Study) -> bool:
    """Whether no measure will look at the records."""
    return bool(study.measures) and all(each.origin == "matrix" for each in _specs(study))


def covered(data: Data, study: Study, has_hidden: bool) -> Data:
    """The dataset without the records that a matrix lacks, so that all measures meet the same ones.

    If it `has_hidden` records, a matrix is expected to have rows to spare.
    """
    keep, cautions, notes, dropped = np.ones(len(data), bool), [*data.cautions], [*data.notes], [*data.dropped]
    for matrix in stored_matrices(study):
        with suppress(InputError):  # The measure's own check reports it.
            rows = matrix.rows_of(data)
            if data.names is not None and len(lost := data.names[keep & (rows < 0)]):
                dropped.append(f"{count(len(lost), 'record')} that {matrix.name} lacks")
                cautions.append(f"Left out {dropped[-1]}: {listing(lost)}.")
            spare = np.delete(matrix.ids or (), rows[rows >= 0]) if matrix.joins_by_id(data) and not has_hidden else ()
            if len(spare):
                dropped.append(f"{count(len(spare), 'row')} of {matrix.name} with no label")
                notes.append(f"Left out {dropped[-1]}: {listing(spare)}.")
            keep &= rows >= 0
    data = replace(data, notes=tuple(notes), cautions=tuple(cautions), dropped=tuple(dropped))
    return data if keep.all() else data.only(np.flatnonzero(keep), why=cautions[-1])


def as_rows(data: Data, matrix: Matrix) -> Data:
    """The dataset as a matrix sees it: each record is the number of its row."""
    rows = matrix.stored.rows_of(data)
    if (rows < 0).any():
        raise InputError(f"The matrix {matrix.stored.name} lacks {data.record_name(int(rows.argmin()))}. Add it.")
    return replace(data, records=rows[:, None], units={})


def checked_matrix(name: str, measure: Measure, data: Data, needs_symmetry: bool) -> tuple[Probed, Data, str]:
    """What the check of a function makes of it, the dataset as it sees it, and what the cache knows it by."""
    matrix = unwrapped(measure)
    assert isinstance(matrix, Matrix)
    seen = as_rows(data, matrix)
    rows = np.ravel(seen.records)
    # The check starts with the likeliest faults, so that none in the whole matrix can hide from it.
    order = np.array([*dict.fromkeys([*matrix.suspects(rows), *range(len(rows))])])
    probed = probe(name, measure, seen, order, needs_symmetry)
    way, given = (measure.way, measure.inner) if isinstance(measure, Symmetrised) else (None, measure)
    fingerprint = hashlib.sha256(repr((matrix.stored.digest, rows.tolist(), way, type(given))).encode())
    return (
        replace(probed, cautions=(*probed.cautions, *_cautions(name, matrix.stored, data))),
        seen,
        fingerprint.hexdigest(),
    )


def _cautions(name: str, stored: StoredMatrix, data: Data) -> tuple[str, ...]:
    # The same words for every matrix, so that they are said once.
    labels = (
        "A matrix was computed elsewhere, so simlab cannot tell whether it has seen the labels. "
        "If they helped to make or choose it, its score is too good."
    )
    order = f"{name} has no ids to join by, so its rows are taken to be in the order of {data.name}'s records."
    return (labels,) if stored.joins_by_id(data) else (labels, order)
