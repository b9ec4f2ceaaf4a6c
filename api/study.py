"""Running a study from Python."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.api.results import Results
from simlab.data.contents import Contents
from simlab.data.kinds.kind import Records, as_records, kind_named
from simlab.data.new import typed_like
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.stored_matrix import as_stored_matrix, index_ids
from simlab.data.tidy.columns import as_text
from simlab.data.unlabelled import in_memory
from simlab.experiment.figures.reload import Origin
from simlab.experiment.planning.datasets import one_truth_each, read_options, sources_of, truth_of
from simlab.experiment.planning.matrices import only_matrices, stored_matrices
from simlab.experiment.planning.measures import choose_measures
from simlab.experiment.planning.parsers import with_name
from simlab.experiment.planning.study import Study, make_study
from simlab.experiment.running.driver import run
from simlab.lib import InputError, log, start_logging
from simlab.similarities.distances import distances
from simlab.similarities.user.matrix import Matrix

SIDES = "ratings", "triplets", "reference", "relevance", "matches", "against"
Given: TypeAlias = str | PathLike[str] | pd.DataFrame | ArrayLike


def run_study(
    data: Given | Mapping[str, object] | None = None, labels: ArrayLike | None = None, **settings: object
) -> Results:
    """Compare measures on a dataset.

    Parameters:
        data: A dataset's name, a file or a folder, or the records themselves. A dict holds several datasets by
            name, each as a path, a DataFrame or a tuple of records and labels.
            None will do if matrices give the distances, or if ratings or triplets hold the records.
        labels: The classes, or the name of their column.
        **settings: Those of run.py, in lower case: `measures=[my_function, "gower"]`, `repeats=10`, and so on.
            A measure may be a matrix, as an array or a DataFrame, and `measures={"name": measure}` names each.
            `ratings`, `triplets`, `reference`, `relevance`, `matches` and `against` may be given in memory.
            `test` may be a DataFrame or such a tuple, and `baseline` a function.
            Nothing is written unless `out` is given, which turns the cache on, or the results are saved.

    Example:
        >>> import simlab
        >>> def flippers(a, b):
        ...     return abs(a["flipper_length_mm"] - b["flipper_length_mm"])
        >>> results = simlab.run_study("penguins", measures=[flippers, "gower"], transforms="none", algorithms="knn")
        >>> results.comparisons[0].verdict
        'worse'
    """
    study, sources = _prepared(data, labels, settings)
    findings, measures = run(study, sources)
    results = Results.of(findings, Origin(None, Path(study.out), study, sources, measures))
    if results.partial:
        raise KeyboardInterrupt
    if study.report:
        results.report(Path(study.out) / "report.html")
    return results


def load_data(
    data: Given | None,
    labels: ArrayLike | None = None,
    *,
    strict: bool = True,
    matrix: Given | None = None,
    **options: object,
) -> tuple[Records, np.ndarray]:
    """The records and labels as a study sees them: columns typed, useless ones left out, and an array made a table.

    Parameters:
        data, labels: As for `run_study`. With a fixed test set, these are the training records.
        strict: Whether it is an error to name a column that the data lacks.
        matrix: A matrix or its file. It is joined and checked as in a study, and given in place of the records.
        **options: The settings on reading, such as `label`, `drop` and `missing`.

    Example:
        >>> import simlab
        >>> X, y = simlab.load_data("uci:iris")
        >>> X.shape, len(set(y))
        ((150, 4), 3)
    """
    study, source = _one_source(data, labels, strict, options if matrix is None else options | {"measures": [matrix]})
    truth = truth_of(source, study)
    found, rows = truth.data, truth.data.pools[0]
    if matrix is None:
        return found.take(rows), found.labels[rows]
    measures, left_out, _ = choose_measures(study, truth, rows)
    if not (measures and (seen := measures[0].data)):
        raise InputError(left_out[0].reason if left_out else f"{matrix!r} is not a matrix, or a file that holds one.")
    for caution in (*found.cautions, *measures[0].cautions):
        log.warning(caution)
    return distances(seen.take(rows), measure=measures[0].estimator), found.labels[rows]


def load_new(
    data: str | PathLike[str] | pd.DataFrame, like: Given, *, strict: bool = True, **options: object
) -> Records:
    """Records to predict, with their columns typed and chosen as `load_data` does for a dataset. No row is dropped.

    Parameters:
        data: A file or a DataFrame with the dataset's columns. It needs no labels.
        like: The dataset that the model was fitted on.
        strict, **options: As they were given to `load_data`.

    Example:
        >>> import pandas as pd, simlab
        >>> known = pd.DataFrame({"share": ["10%", "25%", "70%", "95%"], "label": ["low", "low", "high", "high"]})
        >>> simlab.load_new(pd.DataFrame({"share": ["40%"]}), like=known)["share"].tolist()
        [40.0]
    """
    _, source = _one_source(like, None, strict, options)
    return typed_like(source, data if isinstance(data, pd.DataFrame) else str(data))


def _one_source(
    data: Given | None, labels: ArrayLike | None, strict: bool, options: dict[str, object]
) -> tuple[Study, Source]:
    study, (source, *others) = _prepared(data, labels, options)
    if others:
        raise InputError(f"{source.location} is one of {len(others) + 1} datasets. Name one of them.")
    return study, replace(source, options=replace(source.options, shared=read_options(study, not strict).shared))


def _prepared(
    data: Given | Mapping[str, object] | None, labels: ArrayLike | None, settings: dict[str, object]
) -> tuple[Study, list[Source]]:
    settings = settings | {key: _with_matrices(settings[key]) for key in ("measures", "rivals") if key in settings}
    if isinstance(labels, str):
        labels, settings = None, settings | {"label": labels}
    if isinstance(data, str | PathLike | Mapping) and labels is not None:
        raise InputError(
            "A file, or each of several datasets, holds its own labels. Name their column with label='...'."
        )
    test = settings.pop("test") if not isinstance(settings.get("test"), str | PathLike | None) else None
    tables = {f"({name})": settings[name] for name in SIDES if not _names_files(name, settings.get(name))}
    settings = settings | {name[1:-1]: name for name in tables}
    named = {"datasets": str(data)} if isinstance(data, str | PathLike) else {}
    study = make_study({"cache": "out" in settings, "log_level": "warning"} | settings | named)
    start_logging(study.log_level)
    if study.report and "out" not in settings:
        raise InputError("report=True needs a folder to write in. Give out=, or call report() on the results.")
    if (test is not None and isinstance(data, str | PathLike | Mapping)) or (study.test and not named):
        raise InputError("Give one dataset and its test set alike: as two files, or both in memory.")
    if named or (data is None and study.inline and not tables):
        return study, [replace(each, tables=tables) for each in sources_of(study)]
    study, options = replace(study, datasets=()), read_options(study)
    if options.form and not isinstance(data, Mapping):
        given = in_memory(() if data is None else kind_named(study.kind).gathered(data) if study.kind else data)
        given = replace(given, names=None if given.names is None else as_text(pd.Series(given.names)).to_numpy(str))
        return study, one_truth_each(Source("data", replace(options, inline=data is None), [given], tables=tables))
    if not isinstance(data, Mapping):
        sets = [_contents(data, labels, study), *([] if test is None else [_contents(*_pair(test), study)])]
        return study, [Source("data", read_options(study), sets)]
    if len({str(name).upper() for name in data}) < max(1, len(data)):
        raise InputError("Give at least one dataset, and each a name of its own.")
    return study, [_source(str(name), each, read_options(study, len(data) > 1), study) for name, each in data.items()]


def _names_files(setting: str, value: object) -> bool:
    several = isinstance(value, list | tuple) and setting in ("ratings", "triplets")
    return all(isinstance(it, str | PathLike | None) for it in (cast(list[object], value) if several else [value]))


def _source(name: str, given: object, options: ReadOptions, study: Study) -> Source:
    if isinstance(given, str | PathLike):
        return Source(str(given), options, title=name)
    return Source(name, options, [_contents(*_pair(given), study)], title=name)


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
