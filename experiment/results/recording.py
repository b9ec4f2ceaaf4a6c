"""Writing a Procedure, from what the splitter, the cell, the measures and their searches say of themselves."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import mode

import numpy as np
from msgspec import structs

from simlab.data.dependence.given_split import overlapped
from simlab.evaluation.auto import Auto
from simlab.evaluation.search import Chosen, Tried, as_text, combinations_of, from_text
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.noticing import NEAR_COPIES
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.descriptions import defined_here, description, given
from simlab.experiment.results.procedure import MeasureProcedure, Procedure, SearchRecord
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import unwrapped
from simlab.truths.design import Evaluated
from simlab.truths.judged import Judged


def procedure_of(plan: Plan, choices: Mapping[str, Sequence[Chosen]], found: Mapping[str, Evaluated]) -> Procedure:
    """`choices` are each measure's in the answer's cell, and `found` is what a truth without labels made of it."""
    source, design, data, cell = plan.source, plan.design, plan.data, plan.design.answer_cell
    procedure = Procedure(
        measures={it.name: _measure(it, plan, choices[it.name], found.get(it.name)) for it in plan.measures},
        split=design.split,
        grid_split=design.grid_split,
        scored=design.scored,
        cautions=plan.cautions,
        withheld=plan.withheld,
        groups=data.groups.tolist() if data.found_groups == NEAR_COPIES and data.groups is not None else [],
        ordered_by=data.ordered_by,
        ties=plan.study.ties if "ties" in plan.truth.settings else "share",
        kept_together=design.kept_together,
        fitted_on=design.fitted_on,
        units=design.units,
        trained=plan.truth.labelled,
        halvings=len(design.answer_resampling.halves) // 2,
        dropped=[*data.dropped, *overlapped(data)],
        unused=list(data.unused),
        left_out={each.name: each.reason for each in plan.left_out},
        bundled=source.bundled,
    )
    if not cell:
        return procedure
    tried = {k for folds in choices.values() for chosen in folds for each in chosen.tried for k in each.ks}
    return structs.replace(
        procedure,
        cell=cell.key,
        score=cell.score.name,
        title=cell.title,
        second_score=cell.second.name if cell.second else "",
        judged=cell.subject,
        ks=[k for k in cell.ks if k in tried] if len(cell.ks) > 1 else list(cell.ks),
    )


def _measure(measure: NamedMeasure, plan: Plan, choices: Sequence[Chosen], found: Evaluated | None) -> MeasureProcedure:
    estimator, data, search = measure.estimator, plan.data, _search(measure, choices, plan) if choices else None
    learns = "labels" if estimator.uses_labels else "records" if measure.learns(data) else "nothing"
    procedure = MeasureProcedure(
        python=_python(measure, search.usual if search else {}),
        scale=measure.options.scale,
        symmetrise=measure.options.symmetrise,
        similarity=estimator._was_similarity,
        given=given(estimator, data.kind, tuned=search.grid if search else ()),
        learned="elsewhere" if measure.data else learns,  # type: ignore[arg-type]
        search=search,
        citation=str(estimator.citation),
        cache_key=measure.cache_key,
        defined_here=defined_here(measure.spec.text),
        params=_fixed(measure),
        weights=found.weights if found else {},
    )
    if isinstance(plan.truth, Judged) and isinstance(estimator, Auto):
        usual = search.usual if search else as_text(combinations_of(measure.grid)[0])
        parts = plan.truth.auto_parts(estimator, usual.get("measure", "auto"))
        return structs.replace(procedure, python=repr(parts if parts[1:] else parts[0]), learned="")
    return procedure


def _fixed(measure: NamedMeasure) -> dict[str, str]:
    """The parameters that were not tuned: all of a user's measure, and those that a built-in's definition names."""
    tuned, params = measure.grid, measure.estimator.get_params()
    if not measure.probed:
        inner = unwrapped(measure.estimator)
        words = re.findall(r"\w+", description(inner, {}))
        params = {key: value for key, value in inner.get_params().items() if key in words}
    plain = {key: str(value) for key, value in params.items() if isinstance(value, str | int | float)}
    return {key: value for key, value in plain.items() if key not in tuned}


def _search(measure: NamedMeasure, choices: Sequence[Chosen], plan: Plan) -> SearchRecord:
    first, cell = choices[0], plan.design.answer_cell
    usual = dict(mode(tuple(each.params.items()) for each in choices))
    k = mode(each.k for each in choices if each.params == usual)
    return SearchRecord(
        {name: [] if name == "measure" else list(map(str, measure.grid.get(name, ()))) for name in first.params},
        usual,
        k if cell and len(cell.ks) > 1 else None,
        first.params,
        first.k if any(len(each.ks) > 1 for each in plan.design.cells) else None,
        first.method,
        first.criterion,
        _mean_scores([tried for each in choices for tried in each.tried]),
    )


def _mean_scores(tried: Sequence[Tried]) -> list[Tried]:
    """Each candidate once, with its mean score at each k over the samples in which it was tried."""
    found: dict[tuple[int, tuple[tuple[str, str], ...]], dict[int | None, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for each in tried:
        for k, score in each.by_k:
            if score is not None:
                found[each.stage, tuple(each.params.items())][k].append(score)
    return [
        Tried(dict(params), list(filter(None, by_k)), [float(f"{np.mean(it):.6g}") for it in by_k.values()], stage)
        for (stage, params), by_k in found.items()
    ]


def _python(measure: NamedMeasure, usual: Mapping[str, str]) -> str:
    if measure.data:
        return repr(measure.spec.text) if measure.spec.text else "your_matrix"
    options = asdict(measure.options) | {"similarity": measure.estimator._was_similarity}
    built = _call("simlab.get_measure", _source(measure), **{key: repr(it) for key, it in options.items() if it})
    params = from_text(usual, measure.grid)
    return _call(f"{built}.set_params", **{key: repr(it) for key, it in params.items()}) if params else built


def _source(measure: NamedMeasure) -> str:
    inner = unwrapped(measure.estimator)
    if measure.spec.text or not isinstance(inner, Function):
        return repr(measure.spec.text or inner)
    name = getattr(inner.function, "__name__", "")
    name = name if name.isidentifier() else "your_function"
    options = {key: repr(value) for key, value in inner.options.items()}
    return _call("functools.partial", name, **options) if options else name


def _call(function: str, /, *arguments: str, **keywords: str) -> str:
    """Each argument is Python already."""
    return f"{function}({', '.join([*arguments, *(f'{key}={value}' for key, value in keywords.items())])})"
