"""The paper on its measures: each one's formula, and what it was given."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import structs

from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.procedure import Definition, MeasureProcedure
from simlab.lib import count
from simlab.report import latex
from simlab.report.citations import cite_measure
from simlab.report.paper.scope import Scope, was
from simlab.report.titles import capital, series

WAYS = {"mean": "mean", "min": "smaller", "max": "larger"}
STORED = {
    "matrix": "Its distances were computed elsewhere, and given as a matrix.",
    "embeddings": "It is the cosine distance between embeddings of the records that were computed elsewhere.",
    "run": "Its ranked results were computed elsewhere, and given as a search engine's run.",
}
NUMBERS = {
    "none": "numbers that were not rescaled",
    "standard": "standardised numbers",
    "range": "numbers scaled by their range",
    "rank": "ranked numbers",
    "tuned": "numbers on a scale that was tuned",
}
SCALES = {
    "standard": "To standardise a column is to subtract its mean in the fitting records and divide by its population "
    "standard deviation there.",
    "range": "To scale a column by its range is to map its least and greatest fitting values to 0 and 1.",
    "rank": "To rank a number is to replace it by the share of the fitting records below it, counting equals as half "
    "and interpolating between them.",
}
ONE_HOT = "each category, a missing one included, became an unscaled column of 0 and 1 (one-hot encoding)"
GAPS = {
    "mean": "a missing number was replaced by its column's mean in the fitting records",
    "middle rank": "a missing number was given the middle rank",
    "kept": "a missing number was left missing",
}


def section(scope: Scope) -> Iterator[str]:
    names, done = scope.names, scope.done
    parts = _parts(scope)
    own = [name for name in names if name in scope.results.own]
    if own and names[1:]:
        yield f"We compared {scope.measure(own[0])} with {_others(scope)}."
    else:
        yield f"We {'compared' if names[1:] else 'evaluated'} {count(len(names), 'distance measure')}."
    stated = [*(scope.definitions[name] for name in names), *parts]
    if any(each.formula for each in stated):
        has_values = any(scope.results.datasets[name].kind in ("tables", "vectors", "images") for name in done)
        values = ", whose values are $a_i$ and $b_i$" if has_values else ""
        yield f"In the formulas, $d(a, b)$ is the distance between two records $a$ and $b${values}."
    if any(each.fitted_on and any(map(_is_fitted, each.measures.values())) for each in done.values()):
        fitting = scope.by_case({name: latex.text(it.fitted_on) for name, it in done.items()})
        yield f"Any statistics that a measure needs were computed from {fitting}."
        yield "Below, these are called the fitting records."
    for those, _, where in scope.by_measure(lambda it: "labels" if it.learned == "labels" else ""):
        yield f"{where}{scope.measures(those)} also used the labels of the fitting records."
    yield from _inputs(scope)
    yield from _absent(scope)
    for place, name in enumerate(names):
        yield from _measure(scope, name, names[:place])
    for place, part in enumerate(parts, len(names)):
        yield from _stated(latex.text(capital(part.title)), part, stated[:place])
        yield from _settings(part)


def _others(scope: Scope) -> str:
    variants = {name for each in scope.rankings for name in scope.variants(each)}
    rivals = len(scope.names) - len(variants) - 1
    others = f"{rivals} other measures" if rivals > 1 else "one other measure"
    ours = f"{len(variants)} variants of it" if len(variants) > 1 else "one variant of it"
    return " and with ".join([others] * bool(rivals) + [ours] * bool(variants))


def _is_fitted(measure: MeasureProcedure) -> bool:
    """`auto` does not say what it learned where there are no labels, but its parts may be fitted."""
    return measure.learned in ("records", "labels") or bool(measure.definition and measure.definition.parts)


def _parts(scope: Scope) -> list[Definition]:
    """Those of blends and of choices that are not in the study in their own right."""
    measures = (it.definition for each in scope.done.values() for it in each.measures.values())
    known = {scope.definitions[name].title for name in scope.names}
    return list({it.title: it for each in measures if each for it in each.parts if it.title not in known}.values())


def _measure(scope: Scope, name: str, earlier: list[str]) -> Iterator[str]:
    definition, title = scope.definitions[name], scope.in_table(name)
    measure = next(each.measures[name] for each in scope.done.values() if name in each.measures)
    same = [it for it in earlier if _content(scope.definitions[it]) == _content(definition) != ("", "")]
    if name.endswith(TWIN):
        same = [name.removesuffix(TWIN)]
    if measure.stored:
        yield from [*_heading(title, ""), STORED[measure.stored]]
    elif same:
        fixed = series(map(setting, definition.params, definition.params.values()))
        yield from [*_heading(title, ""), f"This is {scope.measure(same[0])}{f' with {fixed}' if fixed else ''}."]
        definition = structs.replace(definition, params={})
    else:
        yield from _stated(title, definition, [scope.definitions[it] for it in earlier])
    yield from _settings(definition)
    if measure.similarity:
        yield "It is a similarity, which we subtracted from its largest value."
    if measure.symmetrise:
        yield f"We took the {WAYS[measure.symmetrise]} of $d(a, b)$ and $d(b, a)$."


def _content(definition: Definition) -> tuple[str, str]:
    return definition.formula, definition.legend


def _heading(title: str, origin: str) -> Iterator[str]:
    yield ""
    yield rf"\smallskip\noindent\textbf{{{title}}}{origin}:"


def _stated(title: str, definition: Definition, earlier: list[Definition]) -> Iterator[str]:
    """Symbols that several measures share are explained at the first of them."""
    cited = cite_measure(definition.citation)
    origin = cited or (latex.text(f" ({definition.citation})") if definition.citation else "")
    if definition.defined_here:
        origin = f" (first defined in simlab{f', building on{cited}' if cited else ''})"
    yield from _heading(title, origin)
    formula = [latex.equation(f"d(a, b) = {definition.formula.strip('$ ')}.")] if definition.formula else []
    notation = [it for it in definition.notation if not any(it in each.notation for each in earlier)]
    said = [
        *map(latex.prose, notation),
        *([latex.prose(f"{definition.legend.rstrip('.')}.")] * bool(definition.legend)),
    ]
    yield from [*formula, *said] if definition.built_in else [*said, *formula]
    if not (definition.formula or definition.legend):
        yield latex.comment("Give the measure a docstring and a formula, and they will stand here.")
        yield "It is defined by its code."


def _settings(definition: Definition) -> Iterator[str]:
    if definition.params:
        yield f"We set {series(map(setting, definition.params, definition.params.values()))}."
    if definition.local:
        yield (
            r"Local scaling~\cite{conneau2018} replaced $d(a, b)$ by $2 d(a, b) - r(a) - r(b)$, where $r$ is a "
            f"record's mean distance to its {definition.local} nearest among those that it is compared with."
        )


def setting(key: str, value: str) -> str:
    return rf"\emph{{{latex.text(key)}}}~=~{plain(value)}"


def plain(value: str) -> str:
    """2.0 is 2."""
    return latex.text(value.removesuffix(".0") if value.lstrip("-").removesuffix(".0").isdigit() else value)


def _inputs(scope: Scope) -> Iterator[str]:
    """Only what a dataset's columns called for."""
    given = list(scope.by_measure(lambda it: (it.inputs and it.inputs.numbers) or None))
    scales = {scale for _, scale, _ in given}
    if scales == {"none"}:
        yield "No column was rescaled before a measure received it, and a measure's own scaling is in its definition."
    else:
        yield from (f"{where}{scope.some(names)} used {NUMBERS[scale]}." for names, scale, where in given)
    searches = (it.search for each in scope.done.values() for it in each.measures.values() if it.search)
    scales.update(scale for each in searches for scale in each.grid.get("scale", ()))
    yield from (said for scale, said in SCALES.items() if scale in scales)
    done_to = [
        *scope.by_measure(lambda it: ONE_HOT if it.inputs and it.inputs.one_hot else None),
        *scope.by_measure(lambda it: GAPS.get(it.inputs.gaps) if it.inputs else None),
    ]
    for (names, where), alike in groupby(done_to, lambda each: (each[0], each[2])):
        yield f"{where}for {scope.some(names)}, {', and '.join(said for _, said, _ in alike)}."
    for names, form, where in scope.by_measure(lambda it: "" if it.inputs else it.given):  # In an older file.
        yield f"{where}{scope.measures(names)} {was(names)} given {latex.text(form)}."


def _absent(scope: Scope) -> Iterator[str]:
    answers = scope.results.answers
    tried = (name for dataset, each in scope.done.items() for name in (*each.left_out, *answers[dataset].shown))
    for name in dict.fromkeys(tried):
        lacking = [dataset for dataset in scope.done if name not in answers[dataset].measures]
        if lacking and len(lacking) < len(scope.done):
            where = "there" if name in scope.names else "of the comparison"
            yield f"{scope.measure(name)} could not be run on {scope.datasets(lacking)}, and was left out {where}."
        elif lacking:
            yield latex.comment(f"{name} was not run. {next(iter(scope.done.values())).left_out.get(name, '')}")
