"""A paper's paragraph on its method. Every sentence is read from the procedures and the conclusions."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import structs

from simlab.evaluation.score import score_has_units, score_title
from simlab.evaluation.verdict import ALPHA
from simlab.experiment.results.conclusion import Answer
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.procedure import MeasureProcedure, Procedure
from simlab.lib import count
from simlab.report.citations import data_sources, key_of, measure_sources
from simlab.report.exports import latex_text

Procedures = Mapping[str, Procedure]


def method(results: Findings) -> str:
    """LaTeX, with a sentence a line. It describes the cell that the answers rest on."""
    if not results.answers:
        return "% No measure finished, so there is no method to state."
    done = {name: _of_shown(results.procedures[name], answer) for name, answer in results.answers.items()}
    measures = list(dict.fromkeys(name for answer in results.answers.values() for name in answer.shown))
    opening = (
        f"We compared {count(len(measures), 'distance measure')} ({_cited(measures, measure_sources(results))}) "
        f"on {count(len(done), 'dataset')} ({_cited(done, data_sources(results))})."
    )
    rest = [*_design(results, done), *_neighbours(done), *_tuning(done), *_fitting(done), *_tests(results, done)]
    return "\n".join([opening, *map(latex_text, rest)])


def _of_shown(procedure: Procedure, answer: Answer) -> Procedure:
    return structs.replace(procedure, measures={name: procedure.measures[name] for name in answer.shown})


def _design(results: Findings, done: Procedures) -> Iterator[str]:
    for name, each in done.items():
        if each.dropped:
            yield f"From {name} we left out {_all(each.dropped)}."
    judged = {name: f"the {score_title(results.answers[name].score)} of {it.judged}" for name, it in done.items()}
    yield f"Each was judged by {_by_case(judged, 'on')}."
    yield f"We used {_by_case({name: each.split for name, each in done.items()}, 'on')}."
    for records, names in _cases({name: each.kept_together for name, each in done.items()}).items():
        yield f"{records} stayed on one side of each split{_where(names, done)}."


def _neighbours(done: Procedures) -> Iterator[str]:
    def said(each: Procedure) -> str:
        if len(each.ks) > 1:
            return f"chosen for each measure from {_all(map(str, each.ks))}"
        if each.ks:
            return str(each.ks[0])
        return "chosen for each measure" if any(it.search and it.search.k for it in each.measures.values()) else ""

    if ks := {name: text for name, each in done.items() if (text := said(each))}:
        yield f"The number of neighbours, k, was {_by_case(ks, 'on', always=len(ks) < len(done))}."


def _tuning(done: Procedures) -> Iterator[str]:
    def choice(measure: MeasureProcedure, _: Procedure) -> str:
        grid = measure.search.grid if measure.search else {}
        lists = [f"{key} from {_all(values)}" if values else key for key, values in grid.items() if key != "measure"]
        return _all(lists, "; ")

    choices = list(_by_measure(done, choice))
    yield from (f"For {_all(names)}, we chose {text}{where}." for names, text, where in choices)
    choosers = list(_by_measure(done, lambda it, _: "yes" if it.search and "measure" in it.search.grid else ""))
    yield from (f"{_all(names)} chose among the built-in measures{where}." for names, _, where in choosers)
    if not (choices or choosers):
        yield "No measure's parameters were tuned."
    ways = list(_by_measure(done, lambda it, _: it.search.method if it.search else ""))
    if len(ways) == 1:
        yield f"Choices were made within each training set, by {ways[0][1]}."
    elif ways:
        cases = _all((f"{way} for {_all(names)}{where}" for names, way, where in ways), "; ")
        yield f"Choices were made within each training set, by {cases}."


def _fitting(done: Procedures) -> Iterator[str]:
    def learning(*sorts: str) -> Iterator[tuple[list[str], str, str]]:
        return _by_measure(done, lambda it, procedure: procedure.fitted_on if it.learned in sorts else "")

    for names, records, where in learning("records", "labels"):
        yield f"{_all(names)} {_was(names)} fitted on {records}{where}."
    if names := _those(done, "labels"):
        yield f"{_all(names)} learned from the labels of those records."
    if names := _those(done, "elsewhere"):
        unchecked = "from records and labels that simlab cannot check"
        yield f"The distances of {_all(names)} were computed elsewhere, {unchecked}."
    for names, form, where in _by_measure(done, lambda it, _: it.given):
        yield f"{_all(names)} {_was(names)} given {form}{where}."
    if absent := list(dict.fromkeys(name for each in done.values() for name in each.left_out)):
        yield f"Where a measure did not suit a dataset or failed on it, it was left out there ({_all(absent)})."


def _tests(results: Findings, done: Procedures) -> Iterator[str]:
    tested = [name for name, answer in results.answers.items() if any(it.low is not None for it in answer.verdicts)]
    if tested:
        units = _by_case({name: f"the {done[name].units}" for name in tested}, "on")
        yield (
            f"On a dataset, gaps between measures have simultaneous {1 - ALPHA:.0%} intervals, "
            f"from paired differences over {units}."
        )
    for score, names in _cases({name: done[name].second_score for name in tested}).items():
        where = _where(names, done)
        yield f"The {score_title(score)} of the same votes was tested too{where}, within the same {ALPHA:.0%}."
    for times, names in _cases({name: str(done[name].halvings or "") for name in tested}).items():
        where = _where(names, done)
        yield f"To find how much a gap owes to the fixed training set, we also halved that set {times} times{where}."
    if (overall := results.overall) and overall.verdicts:
        what = "the logarithm of the " if score_has_units(overall.score) and overall.ranking[0].relative else ""
        yield (
            f"Across datasets, we compared {what}mean {score_title(overall.score)} by two-sided Wilcoxon signed-rank "
            f"tests at the {ALPHA:.0%} level, with Pratt's handling of ties and Holm's correction over "
            f"{count(overall.tests, 'comparison')}, each on the datasets where both measures ran."
        )
    if results.failures:
        yield f"{_all(results.failures)} could not be run."
    if results.partial:
        yield "The run was interrupted, and only what had finished is reported."
    version = results.environment.get("simlab", "")
    yield f"The study was run with {f'simlab {version}'.strip()} and seed {results.study.seed}."


def _by_measure(
    done: Procedures, fact: Callable[[MeasureProcedure, Procedure], str]
) -> Iterator[tuple[list[str], str, str]]:
    """Each value of a fact, with the measures that it is true of, and where, unless that is wherever they ran."""
    found: dict[tuple[str, str], list[str]] = {}
    for name in dict.fromkeys(name for each in done.values() for name in each.measures):
        values = {dataset: fact(it.measures[name], it) for dataset, it in done.items() if name in it.measures}
        for value, datasets in _cases(values).items():
            found.setdefault((value, _where(datasets, values)), []).append(name)
    return ((names, value, where) for (value, where), names in found.items())


def _those(done: Procedures, learned: str) -> list[str]:
    return list({name: None for each in done.values() for name, it in each.measures.items() if it.learned == learned})


def _cases(values: Mapping[str, str]) -> dict[str, list[str]]:
    """The names that have each value, other than the empty one."""
    return {value: [name for name in values if values[name] == value] for value in values.values() if value}


def _where(datasets: list[str], every: Iterable[str]) -> str:
    others = [name for name in every if name not in datasets]
    if not others:
        return ""
    return f" on {_all(datasets)}" if len(datasets) <= max(3, len(others)) else f", except on {_all(others)}"


def _was(names: list[str]) -> str:
    return "was" if len(names) == 1 else "were"


def _all(items: Iterable[str], separator: str = ", ") -> str:
    """'a, b and c', however many there are. Items that hold commas take semicolons: 'a; b; and c'."""
    *rest, last = [*items] or [""]
    return f"{separator.join(rest)}{' ' if separator == ', ' else separator}and {last}" if rest else last


def _by_case(values: Mapping[str, str], word: str, always: bool = False) -> str:
    """'x on A; and y on the others', or just 'x' if that holds for all. With `always`, every name is given."""
    cases = _cases(values)
    *rare, usual = sorted(cases, key=lambda value: len(cases[value]))
    if not rare and not always:
        return usual
    last = _all(cases[usual]) if always or len(cases[usual]) < 4 else "the others"
    return _all([*(f"{it} {word} {_all(cases[it])}" for it in rare), f"{usual} {word} {last}"], "; ")


def _cited(names: Iterable[str], sources: dict[str, str]) -> str:
    return _all(latex_text(name) + (rf"~\cite{{{key_of(sources[name])}}}" if name in sources else "") for name in names)
