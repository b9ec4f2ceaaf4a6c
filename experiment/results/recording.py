"""Writing a Procedure, from what the splitter, the cell, the measures and their searches say of themselves."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import mode

import numpy as np

from simlab.data.data import Data
from simlab.evaluation.search import Chosen, Tried, from_text
from simlab.experiment.planning.datasets import OPTIONS
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.study import Study
from simlab.experiment.results.descriptions import defined_here, description, given
from simlab.experiment.results.procedure import MeasureProcedure, Procedure, SearchRecord
from simlab.experiment.results.recipe import call
from simlab.similarities.user.function import Function
from simlab.similarities.user.similarity import Similarity
from simlab.similarities.user.symmetrised import Wrapper, unwrapped


def procedure_of(plan: Plan, choices: Mapping[str, Sequence[Chosen]]) -> Procedure:
    """`choices` are each measure's, on the samples of the answer's cell."""
    source, splitter, data, cell = plan.source, plan.splitter, plan.data, plan.answer_cell
    tried = {k for found in choices.values() for chosen in found for each in chosen.tried for k in each.ks}
    in_memory = "records" if source.options.label else "records, labels"
    return Procedure(
        {each.name: _measure(each, plan, choices[each.name]) for each in plan.measures},
        split=splitter.describe(plan.answer_resampling),
        grid_split=splitter.describe(plan.grid_resampling),
        cell=cell.key,
        score=cell.score.name,
        title=cell.title,
        second_score=cell.second.name if cell.second else "",
        scored=len(np.unique(plan.answer_resampling.scored)),
        cautions=plan.cautions,
        withheld=plan.withheld,
        groups=data.groups.tolist() if data.near_copies and data.groups is not None else [],
        judged=cell.subject,
        ks=[k for k in cell.ks if k in tried] if len(cell.ks) > 1 else list(cell.ks),
        ties="share" if data.continuous else plan.study.ties,
        kept_together=splitter.describe_groups(),
        fitted_on=splitter.describe_fitting(),
        units=_units(plan),
        halvings=len(plan.answer_resampling.halves) // 2,
        dropped=list(data.dropped),
        unused=list(data.unused),
        left_out={each.name: each.reason for each in plan.left_out},
        bundled=source.bundled,
        data=in_memory if source.contents else repr(source.location),
        reading=_reading(plan),
        from_table=bool(data.label and not source.contents),
        has_test_set=data.test_start is not None,
        estimator=plan.truth.estimator,
    )


def _units(plan: Plan) -> str:
    if plan.answer_cell.score.of_clusters:
        return "samples"
    if plan.splitter.in_order:
        return "stretches of consecutive held-out records" + (", and their groups" if plan.data.grouped_by else "")
    return "held-out groups" if plan.data.grouped_by else "held-out records"


def _reading(plan: Plan) -> dict[str, str]:
    options = plan.source.options
    reading = {name: value for name in OPTIONS if (value := getattr(options, name)) != getattr(Study, name)}
    if options.shared:  # A column that was named for several datasets may be absent from this one.
        reading["strict"] = False
    if options.continuous:
        reading["score"] = plan.study.score
    return {name: repr(value) for name, value in reading.items()}


def _measure(measure: NamedMeasure, plan: Plan, choices: Sequence[Chosen]) -> MeasureProcedure:
    return measure_procedure(measure, plan.data, _search(measure, choices, plan) if choices else None)


def measure_procedure(measure: NamedMeasure, data: Data, search: SearchRecord | None) -> MeasureProcedure:
    estimator = measure.estimator
    learns = "labels" if estimator.uses_labels else "records" if measure.learns(data) else "nothing"
    return MeasureProcedure(
        _python(measure, search.usual if search else {}),
        measure.options.scale,
        measure.options.symmetrise or None,
        _is_similarity(estimator),
        given(estimator, data.kind, tuned=search.grid if search else ()),
        "elsewhere" if measure.data else learns,  # type: ignore[arg-type]
        search,
        str(estimator.citation),
        measure.cache_key,
        defined_here(measure.spec.text),
        _fixed(measure),
        _python(measure, {}),
    )


def _fixed(measure: NamedMeasure) -> dict[str, str]:
    """The parameters that were not tuned: all of a user's measure, and those that a built-in's definition names."""
    tuned, params = measure.tuning.grid if measure.tuning else {}, measure.estimator.get_params()
    if not measure.probed:
        inner = unwrapped(measure.estimator)
        words = re.findall(r"\w+", description(inner, {}))
        params = {key: value for key, value in inner.get_params().items() if key in words}
    plain = {key: str(value) for key, value in params.items() if isinstance(value, str | int | float)}
    return {key: value for key, value in plain.items() if key not in tuned}


def _is_similarity(measure: object) -> bool:
    return isinstance(measure, Similarity) or (isinstance(measure, Wrapper) and _is_similarity(measure.inner))


def _search(measure: NamedMeasure, choices: Sequence[Chosen], plan: Plan) -> SearchRecord:
    assert measure.tuning
    first = choices[0]
    usual = dict(mode(tuple(each.params.items()) for each in choices))
    k = mode(each.k for each in choices if each.params == usual)
    return SearchRecord(
        {name: list(map(str, measure.tuning.grid.get(name, ()))) for name in first.params},
        usual,
        k if len(plan.answer_cell.ks) > 1 else None,
        first.params,
        first.k if plan.models.ks else None,
        first.method,
        first.criterion,
        _mean_scores([tried for each in choices for tried in each.tried]),
    )


def _mean_scores(tried: Sequence[Tried]) -> list[Tried]:
    """Each candidate once, with its mean score at each k over the samples in which it was tried."""
    found: dict[tuple[int, tuple[tuple[str, str], ...]], dict[int, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for each in tried:
        for k, score in zip(each.ks, each.scores, strict=True):
            if score is not None:
                found[each.stage, tuple(each.params.items())][k].append(score)
    return [
        Tried(dict(params), list(by_k), [float(f"{np.mean(it):.6g}") for it in by_k.values()], stage)
        for (stage, params), by_k in found.items()
    ]


def _python(measure: NamedMeasure, usual: Mapping[str, str]) -> str:
    if measure.data:
        return repr(measure.spec.text) if measure.spec.text else "your_matrix"
    options = asdict(measure.options) | {"similarity": _is_similarity(measure.estimator)}
    built = call("simlab.get_measure", _source(measure), **{key: repr(it) for key, it in options.items() if it})
    params = from_text(usual, measure.tuning.grid if measure.tuning else {})
    return call(f"{built}.set_params", **{key: repr(it) for key, it in params.items()}) if params else built


def _source(measure: NamedMeasure) -> str:
    inner = unwrapped(measure.estimator)
    if measure.spec.text or not isinstance(inner, Function):
        return repr(measure.spec.text or inner)
    name = getattr(inner.function, "__name__", "")
    name = name if name.isidentifier() else "your_function"
    options = {key: repr(value) for key, value in inner.options.items()}
    return call("functools.partial", name, **options) if options else name
