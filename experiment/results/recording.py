"""Writing a Procedure, from what the splitter, the cell, the measures and their searches say of themselves."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import median_low, mode

import numpy as np
from msgspec import structs

from simlab.data.answers.replies import UNSURE
from simlab.data.data import Data
from simlab.data.dependence.given_split import overlapped
from simlab.data.pairs import pair_rows
from simlab.data.provenance import provenance
from simlab.data.splits import Given
from simlab.data.tidy.assemble import SCAFFOLD
from simlab.evaluation.auto import Auto
from simlab.evaluation.cases import packed
from simlab.evaluation.search import Chosen, Tried, as_text, combinations_of, from_text
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.noticing import NEAR_COPIES
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.definitions import built_in_title, declaration, definition
from simlab.experiment.results.descriptions import defined_here, given, inputs
from simlab.experiment.results.procedure import (
    Asking,
    Columns,
    FittedNumber,
    Groups,
    Judgements,
    MeasureProcedure,
    Procedure,
    SearchRecord,
)
from simlab.similarities.finder import most_matches
from simlab.similarities.fit import starts_in
from simlab.similarities.recall import checked_recall
from simlab.similarities.user.embeddings import Embeddings
from simlab.similarities.user.function import Function
from simlab.similarities.user.wrapper import unwrapped
from simlab.truths.checked import Checked
from simlab.truths.design import Design, Evaluated
from simlab.truths.judged import Judged
from simlab.truths.matches import Matches
from simlab.truths.pairs import Pairs
from simlab.truths.relevance import Relevance
from simlab.truths.searches import Searches
from simlab.truths.truth import Truth


def procedure_of(plan: Plan, choices: Mapping[str, Sequence[Chosen]], found: Mapping[str, Evaluated]) -> Procedure:
    """`choices` are each measure's in the answer's cell, and `found` is what a truth without labels made of it."""
    source, design, data, cell = plan.source, plan.design, plan.data, plan.design.answer_cell
    given_split = _given_split(design)
    procedure = Procedure(
        measures={it.name: _measure(it, plan, choices[it.name], found.get(it.name)) for it in plan.measures},
        split=design.split,
        grid_split=design.grid_split,
        scored=design.scored,
        cautions=plan.cautions,
        withheld=plan.withheld,
        groups=data.groups.tolist() if data.found_groups == NEAR_COPIES and data.groups is not None else [],
        copies_by=data.copies_by,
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
        shuffled=bool(design.splitter and design.splitter.is_random) and not given_split,
        given_split=given_split,
        provenance=provenance(source, data),
        columns=_columns(plan.truth),
        grouping=_groups(data),
        judgements=_judgements(plan.truth, any(each.has_learned for each in found.values())),
        asking=_asking(plan.truth) if isinstance(plan.truth, Checked) else None,
        seal=source.seal,
        left_out_titles={it.name: title for it in plan.left_out if (title := built_in_title(it.name))},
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


def _given_split(design: Design) -> list[int]:
    if type(splitter := design.splitter) is not Given:
        return []
    sizes = [splitter.n_train, splitter.n_test]
    return sizes if sizes == list(map(len, splitter.data.pools)) else []


def _columns(truth: Truth) -> Columns:
    data = truth.data
    columns = data.kind.columns(data.records).values() if data.kind.has_columns else ()
    categories, is_text = sum(each.dtype == object for each in columns), data.kind.name in ("text", "molecules")
    return Columns(
        numbers=len(columns) - categories,
        categories=categories,
        text=list(dict.fromkeys(name for each in data.schemas[::-1] if is_text for name in each.measured)),
        ids=[each.id_column for each in data.schemas if each.id_column],
        leaks=list(data.leaks),
        faults=dict(data.faults),
    )


def _groups(data: Data) -> Groups | None:
    if data.groups is None or not data.grouped_by:
        return None
    return Groups(
        data.grouped_by, len(np.unique(data.groups)), data.grouped_by == SCAFFOLD and data.kind.name == "molecules"
    )


def _judgements(truth: Truth, has_learned: bool) -> Judgements | None:
    if not isinstance(truth, Judged):
        return None
    found = Judgements(len(truth.items), truth.by_case({}).freedom, truth.allowance, has_learned)
    if isinstance(truth, Pairs):
        found = structs.replace(found, derivation=truth.listed.derivation, inline=truth.listed.is_inline)
    if isinstance(truth, Searches):
        searched = 0 if truth.collection.within else len(truth.collection.searched)
        found = structs.replace(found, queries=len(truth.collection.queries), searched=searched)
    if isinstance(truth, Relevance):
        unanswerable, held = (truth.grades.sum(axis=1) == 0).sum(), (truth.itself != truth.nothing).sum()
        found = structs.replace(found, unanswerable=int(unanswerable), found_themselves=int(held))
    if isinstance(truth, Matches):
        candidates = max(most_matches(truth.collection), truth.scored_by.cutoff or 0)
        found = structs.replace(found, true_pairs=truth.pairs, candidates=candidates)
    if isinstance(truth, Checked):
        found = structs.replace(found, candidates=most_matches(truth.collection))
    return found


def _asking(truth: Checked) -> Asking:
    rows, known = truth.replies.filled, truth.replies.known
    return Asking(
        answers={str(purpose): dict(Counter(own["by"])) for purpose, own in rows.groupby("purpose")},
        unsure=int((rows["said"] == UNSURE).sum()),
        contradictions=len(truth.contradictions),
        disputed=len(truth.draw.disputed),
        is_audited=truth.is_audited,
        known=packed({"rows": pair_rows(known.pairs), "same": known.same}),
    )


def _measure(measure: NamedMeasure, plan: Plan, choices: Sequence[Chosen], found: Evaluated | None) -> MeasureProcedure:
    estimator, data, search = measure.estimator, plan.data, _search(measure, choices, plan, found) if choices else None
    learns = "labels" if estimator.uses_labels else "records" if measure.learns(data) else "nothing"
    usual = search.usual if search else {}
    parts = [usual["measure"]] if "measure" in usual else []
    python = _python(measure, usual)
    if isinstance(plan.truth, Judged) and isinstance(estimator, Auto):
        usual = usual or as_text(combinations_of(measure.grid)[0])
        parts = plan.truth.auto_parts(estimator, usual.get("measure", "auto"))
        python, learns = repr(parts if parts[1:] else parts[0]), ""
    stated = definition(measure, plan.truth, [each for each in parts if each != "auto"])
    columns = inputs(estimator, data, tuned=search.grid if search else ())
    stored = "embeddings" if isinstance(unwrapped(estimator), Embeddings) else measure.spec.origin
    return MeasureProcedure(
        python=python,
        scale=measure.options.scale,
        symmetrise=measure.options.symmetrise,
        similarity=estimator._was_similarity,
        given=given(columns) if columns else "",
        learned="elsewhere" if measure.data else learns,  # type: ignore[arg-type]
        search=search,
        citation=str(estimator.citation),
        cache_key=measure.cache_key,
        defined_here=defined_here(measure.spec.text),
        params=stated.params,
        weights=found.weights if found else {},
        definition=stated,
        inputs=columns,
        stored=stored if measure.data else "",  # type: ignore[arg-type]
        declaration=declaration(measure),
        checked_recall=checked_recall(found.kept) if found else None,
    )


def _search(measure: NamedMeasure, choices: Sequence[Chosen], plan: Plan, found: Evaluated | None) -> SearchRecord:
    first, cell, starts = choices[0], plan.design.answer_cell, starts_in(measure.grid)
    fitted = {name: FittedNumber(it, [float(each.params[name]) for each in choices]) for name, it in starts.items()}
    values = {name: found.final[name] if found else f"{median_low(it.values)}" for name, it in fitted.items()}

    def tuned(params: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in params.items() if name not in fitted}

    usual = dict(mode(tuple(tuned(each.params).items()) for each in choices))
    k = mode(each.k for each in choices if tuned(each.params) == usual)
    is_only_fitted = fitted and not usual and measure.tuning and len(measure.tuning.ks) == 1
    return SearchRecord(
        {name: [] if name == "measure" else list(map(str, measure.grid.get(name, ()))) for name in usual},
        usual | values,
        k if cell and len(cell.ks) > 1 else None,
        first.params,
        first.k if any(len(each.ks) > 1 for each in plan.design.cells) else None,
        "" if is_only_fitted else first.method,
        first.criterion,
        _mean_scores([structs.replace(it, params=tuned(it.params)) for each in choices for it in each.tried]),
        (sum((tuned(each.params), each.k) == (usual, k) for each in choices), len(choices)),
        fitted,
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
