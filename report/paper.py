"""What a paper needs: the method as it was run, the table across datasets, and BibTeX for what they cite."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import numpy as np

from simlab.data import DATASETS
from simlab.evaluation.score import score_title
from simlab.evaluation.statistics import ALPHA
from simlab.evaluation.tuning import FOLDS, KS
from simlab.experiment.results.findings import Answer, Findings, MeasureFacts, split_key
from simlab.lib import count
from simlab.report.exports import PREAMBLE, latex_text
from simlab.report.sentences import answer_of, cell_name
from simlab.report.suite import Suite

MOST_COLUMNS = 8


def to_latex(results: Findings) -> str:
    table = [across_datasets(Suite(results, results.overall))] if results.overall else []
    return "\n\n".join([PREAMBLE, method(results), *table]) + "\n"


def to_bibtex(results: Findings) -> str:
    entries = {_key(it): it for it in (*_measure_sources(results).values(), *_data_sources(results).values())}
    return "".join(f"{entry}\n\n" for entry in entries.values())


def across_datasets(suite: Suite) -> str:
    """A booktabs table of datasets by measures."""
    names, total = suite.foremost(MOST_COLUMNS), len(suite.overall.ranking)
    ranks = [each for each in suite.overall.ranking if each.measure in names]
    focus = suite.subject if suite.own else suite.baseline

    def line(title: str, cells: Iterable[str]) -> str:
        return " & ".join([latex_text(title), *cells]) + r" \\"

    def number(value: float) -> str:
        return "--" if np.isnan(value) else f"{value:z.3f}".replace("-", "$-$")

    body = []
    for dataset, row in suite.means[names].iterrows():
        best = (suite.sign * row).max() - 1e-12
        body.append(
            line(str(dataset), (rf"\textbf{{{number(x)}}}" if suite.sign * x >= best else number(x) for x in row))
        )
    foot = [line("Mean", (number(it.mean) for it in ranks)), line("Mean rank", (f"{it.rank:.2f}" for it in ranks))]
    notes = [f"Mean {score_title(suite.overall.score)} on each dataset. The best shown in a row is bold."]
    if len(names) < total:
        kept = "ours, the baseline" if suite.own else "the baseline"
        notes.append(f"Of {total} measures, {len(names)} are shown: {kept} and the strongest. Ranks are among all.")
    if any(each.datasets < len(suite.means) for each in ranks):
        foot.append(line("Datasets", (str(each.datasets) for each in ranks)))
        notes.append("A dash marks a measure that did not run, and its mean is over the other datasets.")
    if focus in names and len(names) > 1:
        records = ("" if name == focus else "{}/{}/{}".format(*suite.record(focus, name)) for name in names)
        tests = (suite.p(focus, name) for name in names)
        foot.append(line("Wins/ties/losses", records))
        foot.append(line("Corrected p", ("" if p is None else "$<$0.001" if p < 0.001 else f"{p:.3f}" for p in tests)))
        notes.append(f"The last two rows set {focus} against each column, by Wilcoxon's test with Holm's correction.")
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(' '.join(notes))}}}", r"\label{tab:measures}"]
    lines += [r"\begin{adjustbox}{max width=\linewidth,max totalheight=0.85\textheight}"]
    lines += [rf"\begin{{tabular}}{{l{'r' * len(names)}}}", r"\toprule", line("Dataset", map(latex_text, names))]
    lines += [r"\midrule", *body, r"\midrule", *foot, r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}"]
    return "\n".join([*lines, r"\end{table}"])


def method(results: Findings) -> str:
    """One paragraph of LaTeX. It describes the cell that the answers rest on."""
    answers = {name: answer for name in results.datasets if (answer := answer_of(results, name))}
    if not answers:
        return "% No measure finished, so there is no method to state."
    measures = list(dict.fromkeys(each.measure for answer in answers.values() for each in answer.ranking))
    opening = (
        f"We compared {count(len(measures), 'distance measure')} ({_cited(measures, _measure_sources(results))}) "
        f"on {count(len(answers), 'dataset')} ({_cited(answers, _data_sources(results))})."
    )
    rest = [*_design(results, answers), *_fitting(results, answers), *_tests(results, answers)]
    return "\n".join([opening, *map(latex_text, rest)])


def _design(results: Findings, answers: dict[str, Answer]) -> Iterator[str]:
    judged = {name: f"the {score_title(it.score)} of {cell_name(it.cell)}" for name, it in answers.items()}
    yield f"Each was judged by {_by_case(judged, 'on')}."
    yield f"We used {_by_case({name: _samples(results, name, it) for name, it in answers.items()}, 'on')}."
    if grouped := [name for name in answers if results.study.sizes[name].grouped]:
        where = "" if len(grouped) == len(answers) else f" on {_all(grouped)}"
        yield f"Copies of a record, or records of one group, stayed on one side of each split{where}."


def _samples(results: Findings, dataset: str, answer: Answer) -> str:
    sizes, sampling = results.study.sizes[dataset], results.study.sampling
    cell = results.results[answer.cell][answer.ranking[0].measure]
    repeats, split = len(cell.metrics[answer.score].values), f"{sizes.n_train:,} training and {sizes.n_test:,} test"
    if sampling != "random":
        return "all the records, with none held out" if sampling == "whole" else f"the first {split} records"
    if sizes.folds > 1 and not cell.cluster_sizes:
        return f"{count(repeats, 'repeat')} of stratified {sizes.folds}-fold cross-validation"
    return f"{count(repeats, 'stratified random sample')} of {split} records"


def _fitting(results: Findings, answers: dict[str, Answer]) -> Iterator[str]:
    study, facts = results.study, _facts(results)
    ks = study.ks or (KS if study.tune else ())
    voting = [name for name, answer in answers.items() if split_key(answer.cell)[1] == "KNN"]
    if voting and len(ks) > 1:
        yield f"The number of neighbours, k, was chosen for each measure from {_all(map(str, ks))}."
    elif voting:
        yield f"The number of neighbours, k, was {_by_case({it: str(study.sizes[it].k) for it in voting}, 'on')}."
    cells = [each for answer in answers.values() for each in results.results[answer.cell].items()]
    tuned = {name: _all(keys) for name, cell in cells if (keys := [key for key in cell.chosen if key != "k"])}
    if tuned:
        yield f"We tuned {_by_case(tuned, 'for', always=True)}."
    else:
        yield "No measure's parameters were tuned."
    labelled = [name for name, each in facts.items() if each.uses_labels]
    if tuned or (voting and len(ks) > 1):
        inner = f", or by {FOLDS} inner folds for a measure that learns from labels" * bool(labelled)
        yield f"Choices were made within each training set, by leave-one-out{inner}."
    if study.sampling != "whole":
        learning = f", and {_all(labelled)} used their labels" * bool(labelled)
        yield f"Measures were fitted on training records only{learning}."
    if given := {name: each.given for name, each in facts.items() if each.given}:
        cases = ((_all(name for name in given if given[name] == form), form) for form in dict.fromkeys(given.values()))
        yield from (f"To {names} we gave {form}." for names, form in cases)
    if absent := list(dict.fromkeys(name for name, cell in cells if cell.status != "ok")):
        yield f"Where a measure did not suit a dataset or failed on it, it was left out there ({_all(absent)})."


def _tests(results: Findings, answers: dict[str, Answer]) -> Iterator[str]:
    if any(gap.low is not None for answer in answers.values() for gap in answer.verdicts):
        by_record = results.answers and not any(it.score == "ari" for it in answers.values())
        yield (
            f"On a dataset, gaps between measures have simultaneous {1 - ALPHA:.0%} intervals, from paired differences "
            f"over the {'held-out records' if by_record else 'samples'}."
        )
    if (overall := results.overall) and overall.verdicts:
        yield (
            f"Across datasets, we compared mean {score_title(overall.score)} by two-sided Wilcoxon signed-rank tests "
            f"at the {ALPHA:.0%} level, with Pratt's handling of ties and Holm's correction over "
            f"{count(len(overall.verdicts), 'comparison')}, each on the datasets where both measures ran."
        )
    if results.failures:
        yield f"{_all(results.failures)} could not be run."
    if results.partial:
        yield "The run was interrupted, and only what had finished is reported."
    version = results.environment.get("simlab", "")
    yield f"The study was run with {f'simlab {version}'.strip()} and seed {results.study.seed}."


def _all(items: Iterable[str]) -> str:
    """'a, b and c', however many there are."""
    *rest, last = [*items] or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def _by_case(values: dict[str, str], word: str, always: bool = False) -> str:
    """'x on A; and y on the others', or just 'x' if that holds for all. With `always`, every name is given."""
    cases = {value: [name for name in values if values[name] == value] for value in values.values()}
    *rare, usual = sorted(cases, key=lambda value: len(cases[value]))
    if not rare and not always:
        return usual
    last = _all(cases[usual]) if always or len(cases[usual]) < 4 else "the others"
    return "; ".join(
        [*(f"{it} {word} {_all(cases[it])}" for it in rare), f"{'and ' * bool(rare)}{usual} {word} {last}"]
    )


def _cited(names: Iterable[str], sources: dict[str, str]) -> str:
    return _all(latex_text(name) + (rf"~\cite{{{_key(sources[name])}}}" if name in sources else "") for name in names)


def _facts(results: Findings) -> dict[str, MeasureFacts]:
    return {name: each for dataset in results.datasets.values() for name, each in dataset.measures.items()}


def _measure_sources(results: Findings) -> dict[str, str]:
    """A measure's citation is a key of the catalogue's, or an entry of its own."""
    known = _entries("simlab.similarities.catalogue", "references.bib")
    found = {name: known.get(each.citation, each.citation.strip()) for name, each in _facts(results).items()}
    return {name: entry for name, entry in found.items() if _key(entry)}


def _data_sources(results: Findings) -> dict[str, str]:
    """For bundled data only: a user's own wine.csv has the same name as ours, and another source."""
    known = _entries("simlab.data", "bundled/references.bib")
    asked = [each.lower().split(":") for each in results.study.datasets]
    bundled = {parts[0] for parts in asked if parts[0] in DATASETS}
    for _, *rest in (parts for parts in asked if parts[0] == "uci"):
        bundled |= {rest[0]} if rest and "=" not in rest[0] else known.keys() - DATASETS.keys()
    return {name: known[name.lower()] for name in results.datasets if name.lower() in bundled & known.keys()}


@cache
def _entries(package: str, path: str) -> dict[str, str]:
    entries = re.split(r"^(?=@)", (files(package) / path).read_text("utf-8"), flags=re.MULTILINE)
    return {_key(entry): entry.strip() for entry in entries if _key(entry)}


def _key(entry: str) -> str:
    found = re.match(r"@\w+\s*\{\s*([\w:.+/-]+)\s*,", entry)
    return found[1] if found else ""
