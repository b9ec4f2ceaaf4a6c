"""The paper on its data: where they come from, what they hold, and what was left out."""

from collections.abc import Iterator
from itertools import zip_longest

from simlab.data.judgements import Derivation
from simlab.data.tidy.checks import IDENTIFIER
from simlab.experiment.results.findings import MOST_IN_DETAIL, DatasetFacts
from simlab.experiment.results.procedure import Judgements, Procedure
from simlab.lib import count
from simlab.report import latex
from simlab.report.citations import cite_dataset
from simlab.report.paper import answers
from simlab.report.paper.scope import Scope, cases, was
from simlab.report.titles import capital, quoted, series

ARCHIVES = {
    "uci": r"the UCI Machine Learning Repository~\cite{uci}, in the copies distributed with the software simlab",
    "ucr": r"the UCR Time Series Archive~\cite{ucr}",
    "uea": r"the UEA archive of multivariate time series~\cite{uea}",
}
RECORDS = {
    "series": "a series of {}",
    "images": "an image of {}",
    "tables": "a row of {}",
    "vectors": "a vector of numbers",
    "sparse": "a row of {}",
}
FAULTS = {fault: f"{fault} column" for fault in ("empty", "constant", IDENTIFIER)}
MOST_COLUMNS = 30
"""More columns than this that were left out, such as blank pixels, are counted."""


def section(scope: Scope) -> Iterator[str]:
    done, results = scope.done, scope.results
    if len(done) > MOST_IN_DETAIL:
        yield rf"We used the {len(done)} datasets of Table~\ref{{tab:datasets}}."
    else:
        yield f"We used the dataset{'s' * (len(done) > 1)} {series(_cited(scope, name) for name in done)}."
    if unknown := [name for name, each in done.items() if not (each.bundled or each.provenance.archive)]:
        yield latex.comment(f"Add what the records are, and where they come from: {series(unknown)}.")
    for archive, names in cases({name: each.provenance.archive for name, each in done.items()}).items():
        which = scope.datasets(names) if len(names) < len(done) else "They" if names[1:] else "It"
        yield f"{which} {'come' if names[1:] else 'comes'} from {ARCHIVES[archive]}."
    for changes, names in cases({name: each.provenance.changes for name, each in done.items()}).items():
        yield f"{'Each of ' if names[1:] else 'Our copy of '}{scope.datasets(names)} {changes}."
    for name, procedure in done.items():
        yield from _left_out(scope.dataset(name), procedure)
        if len(done) <= MOST_IN_DETAIL:
            yield from _contents(
                f"The dataset {scope.dataset(name)}" if len(done) > 1 else "It", results.datasets[name], procedure
            )
    yield from dict.fromkeys(it for each in done.values() if each.judgements for it in _truth(scope, each.judgements))
    yield from answers.data(scope)
    for name, first in results.overall.repeated.items() if results.overall else ():
        yield f"{scope.dataset(name)} repeats {scope.dataset(first)}, and was not counted across datasets."
    repeated = results.overall.repeated if results.overall else {}
    if failed := [name for name in results.failures if name not in done]:
        yield f"{scope.datasets(failed)} could not be run, and {was(failed)} left out."
    if absent := [name for name in results.datasets if name not in (*done, *repeated, *failed)]:
        yield f"{scope.datasets(absent)} {was(absent)} left out, since a measure gave no score there."
    if len(done) > MOST_IN_DETAIL:
        yield _table(scope)


def _cited(scope: Scope, name: str) -> str:
    return scope.dataset(name) + cite_dataset(scope.done[name].bundled)


def _left_out(dataset: str, procedure: Procedure) -> Iterator[str]:
    columns = procedure.columns
    unused = [name for name in procedure.unused if name not in (*columns.ids, *columns.leaks)]
    absent = list(map(latex.text, procedure.dropped))
    for noun, names in cases({name: FAULTS.get(columns.faults.get(name, ""), "column") for name in unused}).items():
        absent.append(_columns(names, noun) if len(names) <= MOST_COLUMNS else count(len(names), noun))
    if absent:
        yield f"From {dataset} we left out {series(absent)}."
    if columns.leaks:
        yield f"From {dataset} we left out {_columns(columns.leaks)}, which would give the truth away."


def _columns(names: list[str], noun: str = "column") -> str:
    return f"the {noun}{'s' * (len(names) > 1)} {quoted(names)}"


def _contents(dataset: str, facts: DatasetFacts, procedure: Procedure) -> Iterator[str]:
    judged, size = procedure.judgements, count(facts.records, "record")
    if judged and judged.searched and facts.truth == "relevance":
        size = f"{judged.cases:,} judged queries and {count(judged.searched, 'document')}"
    elif judged and judged.searched:
        size = f"two tables, of {judged.queries:,} and {judged.searched:,} records"
    elif judged and judged.inline:
        size = count(facts.records, "distinct record")
    classes = f" in {count(len(facts.classes), 'class')}" if facts.classes else ""
    then = "then " if procedure.dropped else ""
    yield f"{dataset} {then}has {size}{classes}."
    if record := _record(facts, procedure):
        yield f"Each record is {record}."
    if text := procedure.columns.text:
        yield f"It joins {_columns(text)}, with spaces between." if text[1:] else f"It is taken from {_columns(text)}."
    if procedure.grouping and not procedure.trained:
        yield f"The records fall in {procedure.grouping.count:,} groups, by {quoted([procedure.grouping.name])}."
    if facts.label and procedure.trained:
        yield f"The {'class' if facts.classes else 'quantity to estimate'} is given by {_columns([facts.label])}."


def _record(facts: DatasetFacts, procedure: Procedure) -> str:
    columns = procedure.columns
    if columns.numbers or columns.categories:
        sizes = (columns.numbers, "numeric value"), (columns.categories, "categorical value")
        return f"a row of {series(count(*each) for each in sizes if each[0])}"
    if facts.kind == "ids" or not facts.description:
        return ""
    if facts.kind in ("text", "molecules", "sets"):  # Their descriptions start with the kind.
        noun = {"text": "a text", "molecules": "a molecule", "sets": "a set"}[facts.kind]
        return latex.text(noun + facts.description.removeprefix(facts.kind))
    return latex.text(RECORDS.get(facts.kind, "of {}").format(facts.description))


def _truth(scope: Scope, judged: Judgements) -> Iterator[str]:
    made = judged.derivation
    if scope.truth == "a reference":
        yield from _reference(made)
    elif made.form in ("ratings", "distances"):
        way = "unlike" if made.form == "distances" else "alike"
        yield f"There are {judged.cases:,} rated pairs of records, and a higher rating means that a pair is more {way}."
        if made.numbers:
            yield f"The rating is {'the mean of' if made.numbers[1:] else 'given by'} {_columns(made.numbers)}."
    elif made.form:
        yield f"There are {judged.cases:,} triplets."
        yield "Each has an anchor, a record that was judged closer to it, and one that was judged farther."
        if made.form == "odd one out":
            yield "Each judgement of an odd one out made two triplets, with either of the other two as the anchor."
        yield "A triplet that was judged several times counts each time."
    elif judged.true_pairs:
        yield "Records that a chain of known matches joins are one entity."
        yield f"That makes {judged.true_pairs:,} true pairs, and every other pair counts as no match."
    elif scope.truth == "relevance":
        yield "A document with a grade above 0 is relevant, and one that was not judged for a query is not."
        if judged.unanswerable:
            yield f"Nothing is relevant to {judged.unanswerable:,} of the queries, which score 0."
        if judged.found_themselves:
            yield f"The collection holds {judged.found_themselves:,} of the queries, and none could retrieve itself."


def _reference(made: Derivation) -> Iterator[str]:
    if made.form == "variables":
        variables = count(len(made.numbers) + len(made.categories), "variable")
        yield f"A second table{latex.text(f', {made.file},') if made.file else ''} gives {variables} for each record."
        yield "The reference distance between two records is the Euclidean distance over those variables."
        if made.numbers:
            yield (
                f"We standardised {quoted(made.numbers)} to mean 0 and sample standard deviation 1 over the records."
            )
        if made.categories:
            yield f"We turned {quoted(made.categories)} into one unscaled column of 0 and 1 for each category."
    elif made.form in ("matrix", "similarities"):
        yield "The reference distances between the records were given as a matrix."
        if made.symmetrised:
            yield "It was not symmetric, so each pair got the mean of its two values."
        if made.form == "similarities":
            yield "It held similarities, which we subtracted from the largest."
    else:
        yield "The reference was given as a list of pairs, and a pair that was listed more than once got its mean."
        if made.form == "ratings":
            yield "It held similarities, whose order we reversed."
    if made.drawn_from:
        yield f"The pairs that we scored were drawn at random from all {made.drawn_from:,}."


def _table(scope: Scope) -> str:
    """A column that says nothing of any dataset is left out."""
    rows = []
    for name, procedure in scope.done.items():
        facts, columns = scope.results.datasets[name], procedure.columns
        is_table = bool(columns.numbers or columns.categories)
        rows.append(
            {
                "Dataset": latex.text(scope.of_dataset(name)) + cite_dataset(procedure.bundled),
                "Records": f"{facts.records:,}",
                **dict(zip_longest(("Training", "Test"), map("{:,}".format, procedure.given_split), fillvalue="")),
                "Numeric columns": str(columns.numbers) if is_table else "",
                "Categorical columns": str(columns.categories) if is_table else "",
                "Record": "" if is_table else capital(_record(facts, procedure)),
                "Classes": str(len(facts.classes) or ""),
                "Label": "" if procedure.bundled else latex.text(facts.label or ""),
            }
        )
    header = [title for title in rows[0] if any(row[title] for row in rows)]
    caption = "The datasets, as they were used."
    return latex.table("tab:datasets", caption, header, [[row[title] for title in header] for row in rows])
