"""A paper's section on its methods. Every sentence is read from the procedures and the conclusions."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import structs

from simlab.evaluation.across import fewest_datasets
from simlab.evaluation.score import score_title
from simlab.evaluation.verdict import ALPHA
from simlab.experiment.planning.measures import TWIN
from simlab.experiment.results.conclusion import Answer
from simlab.experiment.results.findings import DatasetFacts, Findings
from simlab.experiment.results.procedure import MeasureProcedure, Procedure, SearchRecord
from simlab.lib import count
from simlab.report import MOST_IN_DETAIL, latex
from simlab.report.citations import data_sources, key_of, measure_sources
from simlab.report.summary import in_detail

Procedures = Mapping[str, Procedure]
WAYS = {"mean": "mean", "min": "smaller", "max": "larger"}
RECORDS = {"series": "a series", "tables": "a row of a table", "images": "an image", "text": "a text"}
LIBRARIES = {"python": "Python", "scikit-learn": "scikit-learn", "numpy": "NumPy", "scipy": "SciPy"}


def method(results: Findings) -> str:
    """LaTeX, with a sentence a line. It describes the cell that the answers rest on."""
    if not results.answers:
        return (
            f"% {'There was no truth' if results.agreement else 'No measure finished'}, so there is no method to state."
        )
    done = {name: _of_shown(results.procedures[name], answer) for name, answer in results.answers.items()}
    measures = list(dict.fromkeys(name for answer in results.answers.values() for name in answer.shown))
    opening = (
        f"We {'compared' if measures[1:] else 'evaluated'} {count(len(measures), 'distance measure')} on "
        f"{count(len(done), 'dataset')} ({_cited(done, data_sources(results))})."
    )
    return latex.paragraphs(
        [
            *(r"\paragraph{Data.}", opening, *map(latex.text, _data(results, done))),
            *(r"\paragraph{Measures.}", *_definitions(results, done, measures), *map(latex.text, _fitting(done))),
            *(
                r"\paragraph{Evaluation.}",
                *map(latex.text, [*_design(results, done), *_neighbours(done), *_tuning(done)]),
            ),
            *(r"\paragraph{Statistics.}", *_tests(results, done), *map(latex.text, _provenance(results))),
        ]
    )


def _of_shown(procedure: Procedure, answer: Answer) -> Procedure:
    return structs.replace(procedure, measures={name: procedure.measures[name] for name in answer.shown})


def _data(results: Findings, done: Procedures) -> Iterator[str]:
    facts = {name: results.datasets[name] for name in done}
    if len(facts) > MOST_IN_DETAIL:
        sizes = [each.records for each in facts.values()]
        yield f"In that order, they have {_all(f'{size:,}' for size in sizes)} records."
        if len(kinds := {each.kind for each in facts.values()}) == 1 and (what := RECORDS.get(kinds.pop())):
            yield f"Each record is {what}."
    else:
        yield from (f"{name} has {_contents(each)}." for name, each in facts.items())
    for name, procedure in done.items():
        unused = procedure.unused
        columns = f"the column{'s' if len(unused) > 1 else ''} {_all(f'“{it}”' for it in unused)}"
        if absent := [
            *procedure.dropped,
            *([columns if len(unused) <= 12 else f"{len(unused)} columns"] if unused else []),
        ]:
            yield f"From {name} we left out {_all(absent)}."
    if repeated := results.overall and results.overall.repeated:
        yield f"{_all(repeated)} repeated another dataset, and had no part in the comparison across datasets."


def _contents(facts: DatasetFacts) -> str:
    text = count(facts.records, "record") + (
        f" of {facts.description}" if facts.description and facts.kind != "ids" else ""
    )
    if facts.classes:
        text += f" in {count(len(facts.classes), 'class')}"
    elif facts.label:
        text += " with a value to estimate"
    return f"{text}, given by its column “{facts.label}”" if facts.label else text


def _definitions(results: Findings, done: Procedures, names: list[str]) -> Iterator[str]:
    """LaTeX. A user's measure is defined by its docstring."""
    sources = measure_sources(results)
    yield "In the definitions, a and b are two records, and a sum runs over their coordinates."
    for name in sorted(names, key=lambda name: name not in results.own):
        dataset = next(each for each in done if name in done[each].measures)
        facts, measure = results.datasets[dataset].measures[name], done[dataset].measures[name]
        cited = rf"~\cite{{{','.join(map(key_of, sources[name]))}}}" if name in sources else ""
        origin = cited or (latex.text(f" ({measure.citation})") if facts.own and measure.citation else "")
        if measure.defined_here:
            origin = f" (first defined in simlab{f', building on{cited}' if cited else ''})"
        said = [facts.description.rstrip(".") or "defined by its code"]
        if name.endswith(TWIN):
            said = [f"{name.removesuffix(TWIN)} on standardised columns"]
        elif measure.params:
            said.append(f"Here {_all(f'{key} = {value}' for key, value in measure.params.items())}")
        if measure.similarity:
            said.append("It is a similarity, which we subtracted from its largest value")
        if measure.symmetrise:
            said.append(f"We took the {WAYS[measure.symmetrise]} of d(a, b) and d(b, a)")
        if not facts.description and not name.endswith(TWIN):
            yield "% Give the measure a docstring, and its first paragraph will stand here."
        yield rf"\emph{{{latex.text(name)}}}{origin}: {latex.text('. '.join(said))}."


def _design(results: Findings, done: Procedures) -> Iterator[str]:
    judged = {name: f"the {score_title(results.answers[name].score)} of {it.judged}" for name, it in done.items()}
    yield f"Each measure was judged by {_by_case(judged, 'on').replace('k-NN', 'k nearest neighbours (k-NN)', 1)}."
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
        if all(each.ties == "share" for each in done.values()):
            yield "Records that tied for the last of the k places shared their weight."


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
    ways = list(_by_measure(done, lambda it, _: _way(it.search) if it.search else ""))
    if len(ways) == 1:
        yield f"Choices were made within each training set, by {ways[0][1]}."
    elif ways:
        cases = _all((f"{way} for {_all(names)}{where}" for names, way, where in ways), "; ")
        yield f"Choices were made within each training set, by {cases}."


def _way(search: SearchRecord) -> str:
    return search.method and f"{search.method} of {search.criterion}"


def _fitting(done: Procedures) -> Iterator[str]:
    def learning(*sorts: str) -> Iterator[tuple[list[str], str, str]]:
        return _by_measure(done, lambda it, procedure: procedure.fitted_on if it.learned in sorts else "")

    for names, records, where in learning("records", "labels"):
        yield f"{_all(names)} {_was(names)} fitted on {records}{where}."
    if names := _those(done, "labels"):
        yield f"{_all(names)} learned from the labels of those records."
    if names := _those(done, "elsewhere"):
        yield f"The distances of {_all(names)} were computed elsewhere, and not within each training set."
    for names, form, where in _by_measure(done, lambda it, _: it.given):
        yield f"{_all(names)} {_was(names)} given {form}{where}."
    if absent := list(dict.fromkeys(name for each in done.values() for name in each.left_out)):
        yield f"Where a measure did not suit a dataset or failed on it, it was left out there ({_all(absent)})."


def _tests(results: Findings, done: Procedures) -> Iterator[str]:
    """LaTeX. A file from an earlier release names no cell, and its tests were simpler."""
    level, sure = rf"{100 * ALPHA:g}\%", rf"{100 * (1 - ALPHA):g}\%"
    tested = [name for name, answer in results.answers.items() if any(it.low is not None for it in answer.verdicts)]
    if not in_detail(results):  # The paper then gives no one dataset's verdicts.
        tested = []
    by_record = [name for name in tested if done[name].cell and done[name].units != "samples"]
    if tested:
        units = latex.text(_by_case({name: f"the {done[name].units}" for name in tested}, "on"))
        yield (
            f"On a dataset, gaps between measures have simultaneous {sure} intervals, "
            f"from paired differences over {units}."
        )
    if any(done[name].units == "samples" for name in tested):
        yield r"Those are t tests, corrected for overlap~\cite{nadeau2003} and by Holm's method~\cite{holm1979}."
    if any(done[name].trained and not done[name].halvings for name in by_record):
        yield (
            "The training records add to the uncertainty too, so we took the variance of a gap as s$^2$(1/m + 1/n) "
            "or more, where s is the deviation of the differences, m were scored and n were trained on."
        )
    for times, names in _cases({name: str(done[name].halvings or "") for name in tested}).items():
        where = latex.text(_where(names, done))
        yield f"To find how much a gap owes to the fixed training set, we also halved that set {times} times{where}."
    if by_record:
        yield (
            rf"The chance of any false finding on a dataset was held to {level} by stepping down on the largest "
            r"t statistic~\cite{romano2005}, "
            r"and the measures that could be the best were found by Hsu's method~\cite{hsu1984}."
        )
    if names := [name for name in tested if done[name].second_score == "brier"]:
        where = latex.text(_where(names, done))
        yield rf"The Brier score~\cite{{brier1950}} of the same votes was tested too{where}, in the same way."
    if (overall := results.overall) and overall.verdicts:
        what = f"{'the logarithm of the ' if overall.ranking[0].relative else ''}mean {score_title(overall.score)}"
        yield (
            rf"Across datasets, we compared {latex.text(what)} by two-sided Wilcoxon signed-rank "
            rf"tests~\cite{{wilcoxon1945}} at the {level} level, with Pratt's handling of ties~\cite{{pratt1959}} "
            rf"and Holm's correction~\cite{{holm1979}} "
            f"over {count(overall.tests, 'comparison')}, on the datasets where both measures ran."
        )
        if overall.subject in results.own:
            own = latex.text(_all(name for name in overall.shown if name in results.own))
            yield (
                f"Those set {own} against every other measure. "
                "Pairs of the rest had the same test, corrected over all pairs."
            )
        if len(overall.datasets) < (fewest := fewest_datasets(overall.tests)):
            yield f"The test could not find a gap of any size here, since that takes at least {fewest} datasets."
        elif len(overall.datasets) == fewest:
            yield f"The test has little power here, since it takes a win on each of {fewest} datasets to find a gap."


def _provenance(results: Findings) -> Iterator[str]:
    if results.failures:
        yield f"{_all(results.failures)} could not be run."
    if results.partial:
        yield "The run was interrupted, and only what had finished is reported."
    known = results.environment
    versions = _all(f"{title} {known[name]}" for name, title in LIBRARIES.items() if name in known)
    simlab = f"simlab {known.get('simlab', '')}".strip()
    software = f"{simlab} ({versions})" if versions else simlab
    yield f"The study was run with {software} and the random seed {results.study.seed}."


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
    return _all(latex.text(name) + (rf"~\cite{{{key_of(sources[name])}}}" if name in sources else "") for name in names)
