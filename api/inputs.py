"""From what a Python program passes to a study and its sources."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.data.contents import Contents
from simlab.data.kinds.kind import as_records, kind_named
from simlab.data.options import InMemory
from simlab.data.source import Source
from simlab.data.stored_matrix import as_stored_matrix, index_ids
from simlab.data.tidy.columns import as_text
from simlab.experiment.planning.datasets import sources_at, sources_of, truth_name
from simlab.experiment.planning.matrices import only_matrices, stored_matrices
from simlab.experiment.planning.parsers import with_name
from simlab.experiment.planning.study import SIDES, Study, make_study
from simlab.lib import InputError, start_logging
from simlab.similarities.user.matrix import Matrix
from simlab.truths.truth import truth_named

INLINE = "ratings", "triplets"
"""The truths whose files may hold the records themselves. Each may be several files."""
Given: TypeAlias = str | PathLike[str] | pd.DataFrame | ArrayLike


def prepared(
    data: Given | Mapping[str, object] | None, labels: ArrayLike | None, settings: dict[str, object]
) -> tuple[Study, list[Source]]:
    settings = settings | {key: _with_matrices(settings[key]) for key in ("measures", "rivals") if key in settings}
    if isinstance(labels, str):
        labels, settings = None, settings | {"label": labels}
    if isinstance(labels, pd.Series) and labels.name == settings.get("label"):
        settings.pop("label", None)  # It names the labels that were given, and no column of the records.
    if isinstance(data, str | PathLike | Mapping) and labels is not None:
        raise InputError(
            "A file, or each of several datasets, holds its own labels. Name their column with label='...'."
        )
    test = settings.pop("test") if not isinstance(settings.get("test"), str | PathLike | None) else None
    settings = settings | {it: InMemory(it, settings[it]) for it in SIDES if not _names_files(it, settings.get(it))}
    named = {"datasets": str(data)} if isinstance(data, str | PathLike) else {}
    in_files = named or (data is None and any(settings.get(it) and _names_files(it, settings[it]) for it in INLINE))
    study = make_study({"cache": "out" in settings, "log_level": "warning"} | settings | named, in_memory=not in_files)
    start_logging(study.log_level)
    if study.report and "out" not in settings:
        raise InputError("report=True needs a folder to write in. Give out=, or call report() on the results.")
    if study.apply and "out" not in settings:
        raise InputError("apply= needs a folder to write in. Give out=, or call best() on the results.")
    if (test is not None and isinstance(data, str | PathLike | Mapping)) or (study.test and not named):
        raise InputError("Give one dataset and its test set alike: as two files, or both in memory.")
    if (labels is not None or test is not None) and not truth_named(truth_name(study)).labelled:
        given = "labels" if test is None else "test"
        raise InputError(f"{given} does not apply to a study with {truth_name(study)}. Leave it out.")
    if in_files:
        return study, sources_of(study)
    if not isinstance(data, Mapping):
        sets = [_contents(data, labels, study), *([] if test is None else [_contents(*_pair(test), study)])]
        return study, sources_at("data", study, contents=sets, inline=data is None and study.inline)
    if len({str(name).upper() for name in data}) < max(1, len(data)):
        raise InputError("Give at least one dataset, and each a name of its own.")
    return study, [it for name, each in data.items() for it in _sources(str(name), each, study, len(data) > 1)]


def in_memory(records: object, study: Study) -> Contents:
    """Records without labels."""
    given = Contents.in_memory(records)
    return replace(given, records=kind_named(study.kind).gathered(records)) if study.kind else given


def _names_files(setting: str, value: object) -> bool:
    several = isinstance(value, list | tuple) and setting in INLINE
    return all(isinstance(it, str | PathLike | None) for it in (cast(list[object], value) if several else [value]))


def _sources(name: str, given: object, study: Study, several: bool) -> list[Source]:
    if isinstance(given, str | PathLike):
        return sources_at(str(given), study, title=name, several=several)
    return sources_at(name, study, contents=[_contents(*_pair(given), study)], title=name, several=several)


def _pair(given: object) -> tuple[object, ArrayLike | None]:
    """Records and their labels, from a tuple of the two or from a table that holds both."""
    return given if isinstance(given, tuple) and len(given) == 2 else (given, None)


def _with_matrices(measures: object) -> object:
    """The measures, with each array and DataFrame made a Matrix."""
    if isinstance(measures, Mapping):
        return [
            with_name(str(name), each)
            if isinstance(each, str | PathLike) or callable(each)
            else Matrix(as_stored_matrix(str(name), each))
            for name, each in measures.items()
        ]
    if isinstance(measures, pd.DataFrame) or (isinstance(measures, np.ndarray) and measures.dtype.kind in "biuf"):
        return _with_matrices({"matrix": measures})
    if not isinstance(measures, list | tuple):
        return measures
    named = [
        _with_matrices(each) if isinstance(each, Mapping | pd.DataFrame | np.ndarray) else [each] for each in measures
    ]
    return [each for group in named for each in cast(list[object], group)]


def _contents(records: object, labels: ArrayLike | None, study: Study) -> Contents:
    if not truth_named(truth_name(study)).labelled:
        given = in_memory(() if records is None else records, study)
        return replace(given, names=None if given.names is None else as_text(pd.Series(given.names)).to_numpy(str))
    index = next((each.index for each in (records, labels) if isinstance(each, pd.DataFrame | pd.Series)), None)
    ids = index_ids(index) if index is not None and stored_matrices(study) else None
    names = None if ids is None else np.array(ids)
    if records is None:
        if labels is None or not only_matrices(study):
            raise InputError("With no records, give labels, and only matrices as measures.")
        return Contents(pd.DataFrame({"label": np.ravel(labels)}), "label", names=names)
    if isinstance(records, pd.DataFrame) and isinstance(labels, pd.Series) and _reordered(labels.index, records.index):
        raise InputError(
            "The labels' index is in another order than the records'. Pass labels.loc[records.index] "
            "to match them by index, or labels.to_numpy() to match them by position."
        )
    gathered = kind_named(study.kind).gathered(records) if study.kind else as_records(records)
    return Contents(gathered, None if labels is None else np.asarray(labels), names=names)


def _reordered(index: pd.Index, other: pd.Index) -> bool:
    return len(index) == len(other) and not index.equals(other) and bool(index.isin(other).all())
