"""The measures that a study runs on one dataset: which they are, what each is called, and whether it can run."""

import hashlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simlab.data.data import NEEDS_CLASSES, Data
from simlab.experiment.planning.matrices import checked_matrix
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, listing, unknown
from simlab.similarities import MEASURES
from simlab.similarities.encoding import deviation, observed
from simlab.similarities.faults import MeasureError, as_measure_error
from simlab.similarities.lookup import (
    Metric,
    as_distance,
    get_measure,
    is_builtin,
    is_matrix,
    measure_name,
    on_scale,
    suited,
    with_options,
)
from simlab.similarities.measure import Measure
from simlab.similarities.user.check import Probed, probe
from simlab.similarities.user.fingerprint import option_digests, source_digest
from simlab.similarities.user.function import Function
from simlab.similarities.user.load import split_plugin
from simlab.similarities.user.symmetrised import unwrapped

TWIN = " (standardised)"


@dataclass(frozen=True, eq=False)
class NamedMeasure:
    """A measure in a study."""

    name: str
    estimator: Measure
    source: str | None
    """The text that loads it, unless it exists only in memory."""
    fingerprint: str | None
    """What the cache knows it by. Without one it is never cached."""
    probed: Probed | None = None
    """Set for a user's own measure."""
    scale: str | None = None
    """The scale that the study put its columns on, if it chose one."""
    data: Data | None = None
    """The dataset as it sees it, if not as the others do. A matrix sees each record as the number of its row."""

    @property
    def own(self) -> bool:
        return self.probed is not None

    @property
    def cautions(self) -> tuple[str, ...]:
        return self.probed.cautions if self.probed else ()


@dataclass(frozen=True)
class LeftOut:
    """A measure that was asked for, and does not suit a dataset or failed the check on it."""

    name: str
    status: Literal["skipped", "failed"]
    reason: str
    refusal: str = ""
    """What the check said. It ends a study in which the measure runs on no dataset."""


def choose_measures(
    study: Study, data: Data, fitting: np.ndarray, among_others: bool = False
) -> tuple[list[NamedMeasure], list[LeftOut], str]:
    """The measures that run, those that cannot, and the baseline's name. Users' are checked on the `fitting` rows."""
    metrics = _spelled_out(study, data)
    if study.baseline and not _find(study.baseline, _named(metrics)):
        if is_builtin(study.baseline) and str(study.baseline).partition(":")[0].lower() not in MEASURES:
            raise unknown("baseline", str(study.baseline), dict.fromkeys([*_named(metrics), *MEASURES]))
        metrics.insert(0, study.baseline)
    chosen, left_out, named = [], [], _named(metrics)
    own = {name: _spellings(name, metric) for name, metric in named.items() if not is_builtin(metric)}
    if odd := sorted(set(study.similarity).difference(*own.values())):
        raise InputError(
            f"--similarity names your own measures, {listing(own) or 'of which there are none'}, not {odd[0]!r}."
        )
    for name, metric in named.items():
        measure = _built(metric)
        if reason := _unsuited(measure, data):
            left_out.append(LeftOut(name, "skipped", reason))
            continue
        try:
            chosen.append(checked_measure(name, metric, measure, study, data, fitting, study.scale))
        except InputError as error:
            lacking = _lacking(measure, data)
            left_out.append(LeftOut(name, "skipped" if lacking else "failed", lacking or str(error), str(error)))
            continue
        if not study.scale and _needs_twin(chosen[-1], data, among_others):
            with suppress(InputError):  # It may need the values as they are: positive, say.
                twin = name + TWIN
                chosen.append(checked_measure(twin, metric, measure, study, data, fitting, "standard"))
    running = {each.name: named[each.name] for each in chosen if each.name in named}
    wanted = [_find(each, running) for each in (study.baseline, *data.kind.standard[:1]) if each]
    return chosen, left_out, next(filter(None, [*wanted, *running]), "")


def _unsuited(measure: Measure, data: Data) -> str | None:
    return NEEDS_CLASSES if measure.uses_labels and data.targets is not None else measure.unsuited(data.records)


def _spelled_out(study: Study, data: Data) -> list[Metric]:
    """The study's measures, with those that `standard` and `all` stand for on this dataset."""
    usual = [name for name in data.kind.defaults if not study.measures and not _unsuited(get_measure(name), data)]
    given = list(study.measures or usual or ["standard"])
    metrics: list[Metric] = []
    for metric in given if any(map(is_builtin, given)) or all(map(is_matrix, given)) else [*given, "standard"]:
        word = metric.lower() if isinstance(metric, str) else ""
        if word not in ("standard", "all"):
            metrics.append(metric)
            continue
        names = data.kind.rivals(data.records) if word == "standard" else suited(data.records, study.tune)
        taken = [each.lower() for each in (*given, *metrics) if isinstance(each, str)]
        metrics += [name for name in names if name not in taken and not _unsuited(get_measure(name), data)]
    return metrics


def checked_measure(
    name: str, metric: Metric, measure: Measure, study: Study, data: Data, fitting: np.ndarray, scale: str | None
) -> NamedMeasure:
    scaled = on_scale(measure, scale)
    measure, scale = scaled, None if scaled is measure else scale
    if isinstance(metric, str) and is_builtin(metric):
        return NamedMeasure(name, measure, metric, f"{metric} {scale}" if scale else metric, scale=scale)
    if _spellings(name, metric) & set(study.similarity):
        measure = as_distance(measure)
    if is_matrix(metric):
        probed, seen, fingerprint = checked_matrix(name, measure, data, study.symmetrise)
        source = metric if isinstance(metric, str) else None
        return NamedMeasure(name, probed.measure, source, fingerprint, probed, data=seen)
    probed = probe(name, measure, data, fitting, study.symmetrise)
    if not (isinstance(metric, str) and (plugin := split_plugin(metric))):
        return NamedMeasure(name, probed.measure, None, None, probed, scale)
    # Its answers stand in for what its source cannot show, such as a setting that it reads from the environment.
    identity = repr((source_digest(*plugin[:2]), plugin[1].partition("[")[0], plugin[2], study.symmetrise)).encode()
    identity += "".join(option_digests(plugin[0], plugin[2])).encode()
    fingerprint = hashlib.sha256(identity + probed.distances.tobytes()).hexdigest()
    return NamedMeasure(name, probed.measure, metric, fingerprint, probed, scale)


def _spellings(name: str, metric: Metric) -> set[str]:
    """The ways to name a user's measure: as it is shown, without its options, or as it was typed."""
    typed = measure_name(metric)
    return {name.removesuffix(TWIN), typed, typed.partition(":")[0], metric if isinstance(metric, str) else name}


def _lacking(measure: Measure, data: Data) -> str | None:
    """Why a function does not suit a table, if it reads a column by name that the table lacks."""
    if not (isinstance(measure, Function) and data.kind.has_columns):
        return None
    columns = set(map(str, data.kind.columns(data.records)))
    absent = [name for name in measure.fields_read(data.records) if name not in columns]
    return f"It reads the column {absent[0]!r}, which {data.name} lacks." if absent else None


def _needs_twin(measure: NamedMeasure, data: Data, among_others: bool) -> bool:
    """Whether a function of vectors in raw units would meet rivals that standardise, on columns of unlike spread."""
    function = unwrapped(measure.estimator)
    if not (isinstance(function, Function) and function.form and not function.named):
        return False
    columns = data.kind.columns(data.records).values()
    spreads = [0.5 if values.dtype == object else deviation(observed(values)) for values in columns]
    spreads = [spread for spread in spreads if spread > 0]
    has_numbers = any(values.dtype != object for values in columns)
    # Across datasets it is always entered, so that it has a score on each.
    return among_others or (has_numbers and max(spreads, default=0) > 2 * min(spreads, default=0))


def _named(metrics: list[Metric]) -> dict[str, Metric]:
    """Users' measures of one name are told apart by the parameters in which they differ, or else by number."""
    names = [measure_name(metric) for metric in metrics]
    for name in set(names):
        twins = [i for i, each in enumerate(names) if each == name and not is_builtin(metrics[i])]
        params = [_built(metrics[i]).get_params() for i in twins] if len(twins) > 1 else []
        for i, own in zip(twins, params, strict=False):
            differing = {key: own[key] for key in own if any(repr(each.get(key)) != repr(own[key]) for each in params)}
            names[i] = with_options(name, differing)
    return dict(zip(_numbered(names, metrics), metrics, strict=True))


def _numbered(names: list[str], metrics: list[Metric]) -> list[str]:
    """Built-in measures keep their names. Users' that clash become `distance#2`, and so on."""
    numbered, taken = [], Counter(name for name, metric in zip(names, metrics, strict=True) if is_builtin(metric))
    for name, metric in zip(names, metrics, strict=True):
        taken[name] += not is_builtin(metric)
        numbered.append(name if is_builtin(metric) or taken[name] == 1 else f"{name}#{taken[name]}")
    return numbered


def _find(wanted: Metric, named: dict[str, Metric]) -> str | None:
    """The name of the measure that `wanted` stands for. A built-in one may be typed in any letter case."""
    if not isinstance(wanted, str):
        return next((name for name, metric in named.items() if metric is wanted), None)
    name, metrics = measure_name(wanted), list(named.values())
    by_number = dict(zip(_numbered(list(map(measure_name, metrics)), metrics), named, strict=True))
    by_case = {each.lower(): each for each, metric in named.items() if is_builtin(metric)}
    return name if name in named else by_number.get(name) or by_case.get(name.lower())


def _built(metric: Metric) -> Measure:
    try:
        with as_measure_error():
            return get_measure(metric)
    except MeasureError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise InputError(f"The measure {measure_name(metric)} cannot be built: {error}") from error
