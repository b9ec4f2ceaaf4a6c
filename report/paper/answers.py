"""The paper on a study of answers: who gave them, how their pairs were drawn, and what the audit shows."""

from collections.abc import Iterator

from simlab.data.answers.replies import AUDIT, FUNCTION, GIVEN, PERSON, SPREADSHEET, TEACH
from simlab.evaluation.details import Tally
from simlab.experiment.results.conclusion import Answer
from simlab.experiment.results.procedure import Asking
from simlab.lib import count
from simlab.report import latex
from simlab.report.paper.scope import LEVEL, SURE, Scope
from simlab.report.titles import series
from simlab.similarities import learners
from simlab.similarities.columns import WHOLE
from simlab.similarities.shortlist import LOCAL
from simlab.truths.choosing import FOLDS

ANSWERED = {
    PERSON: "answered by a person, who saw the two records and no measure's decision",
    FUNCTION: "answered by a function of the two records",
    SPREADSHEET: "answered in a file that showed the two records and no measure's decision",
}
PURPOSES = {GIVEN: "given in a file", TEACH: "drawn to teach the measures", AUDIT: "drawn to audit them"}


def data(scope: Scope) -> Iterator[str]:
    for dataset, asking in _each(scope):
        where = scope.where([dataset], scope.done)
        yield f"{where}some pairs of records were marked as the same entity or not, and nothing was known of the rest."
        for purpose, words in PURPOSES.items():
            if by := asking.answers.get(purpose):
                ways = [
                    f"{f'{n:,} ' * (len(by) > 1)}{ANSWERED.get(who, 'answered elsewhere')}" for who, n in by.items()
                ]
                how = "" if purpose == GIVEN else f", {series(ways, '; ')}"
                yield f"We had {count(sum(by.values()), 'pair')} {words}{how}."
        if any(who != PERSON for by in asking.answers.values() for who in by):
            yield latex.comment("Add who, or what, gave the answers that no person typed at simlab's prompt.")
        if asking.unsure:
            yield f"The answer was ``not sure'' for {asking.unsure:,} of them."
        if asking.contradictions:
            yield f"In {count(asking.contradictions, 'case')}, a no contradicted a yes or a chain of them."


def protocol(scope: Scope) -> Iterator[str]:
    purposes = {purpose for _, asking in _each(scope) for purpose in asking.answers}
    nearest = scope.by_case({name: str(it.judgements and it.judgements.candidates) for name, it in scope.done.items()})
    yield f"A record's candidates were its nearest records, {nearest} at most."
    yield from _learning(scope)
    if TEACH in purposes:
        turns = ", and the measures took turns to draw" if scope.names[1:] else ""
        yield (
            rf"Teaching pairs were drawn from the candidates with a chance in proportion to "
            rf"$\exp(-{learners.FOCUS:g} |z| / \sqrt{{b}})$, given the answers so far{turns}."
        )
        yield "Here $b$ is the number of pairs that were drawn at once, which is 1 unless they were answered in a file."
    yield "Matches were joined into entities, and a match that would have chained two entities together was dropped."
    yield "The entities obeyed the teaching answers."
    if scope.results.study.one_to_one:
        yield "A record had one match at most, and the nearest pairs were taken first."
    if not all(each.is_audited for each in scope.done.values()):
        yield f"To score the teaching answers, their records were dealt at random into {FOLDS} folds."
        yield "Each pair was decided by a fit to the pairs that have no record in its folds."
    if _has_audit(scope):
        yield ""
        yield from _audit(scope)


def _learning(scope: Scope) -> Iterator[str]:
    has_weights = [bool(it.weights) for each in scope.done.values() for it in each.measures.values()]
    yield "A measure took a candidate as a match if its log-odds $z$ were at least 0."
    yield (
        f"Before any answer, it took the {learners.FIRST_MATCHES:g} $m$ nearest pairs, "
        "where $m$ is the number of pairs of records that are each other's nearest."
    )
    if any(has_weights):
        plain, local = (learners.START[f"{WHOLE}: characters{each}"] for each in ("", LOCAL))
        yield (
            f"The regression started from weights of {plain:g} on the TF-IDF cosine of the whole texts' characters, "
            f"{local:g} on its locally scaled copy, and 0 on every other input."
        )
    if not all(has_weights):
        yield (
            rf"For a measure of fixed distances, $z = {learners.RANK_SLOPE:g} (w + \ln ((0.5 + "
            rf"{learners.FIRST_MATCHES:g} m) / r))$, where $r$ is a pair's rank by distance, and $w$ started from 0."
        )
    yield (
        f"The weights minimised the log-loss on the teaching answers, each taken to be wrong with a chance of "
        f"{learners.SLIPS:g}, plus {learners.PENALTY / 2:g} times their squared distance from the start."
    )


def _audit(scope: Scope) -> Iterator[str]:
    disputed = ", and the pairs that some measures matched and others did not" if scope.names[1:] else ""
    yield "For the audit, the measures were frozen, and no answer of the audit taught them."
    yield f"We listed each measure's matches, all the pairs within its entities{disputed}, less the teaching pairs."
    yield "The lists were put in one random order, and their pairs were asked about from the top, each list in turn."
    yield "Each list's sample was its first pairs, as far as the questions went, and so was a simple random sample."


def statistics(scope: Scope) -> Iterator[str]:
    if not _has_audit(scope):
        return
    yield "Precision is the share of yes among the answers of a sample that were yes or no."
    yield rf"Its {SURE} interval is Clopper and Pearson's~\cite{{clopper1934}}."
    if any(it.score == "disputed" for it in scope.done.values()):
        yield "Two measures were compared by the exact two-sided sign test, on the sampled pairs that they dispute."
        yield f"The level was {LEVEL}, divided by the number of comparisons."
        yield "A gap's interval follows from Clopper and Pearson's for the share of those pairs that each got right."
    if any(asking.unsure for _, asking in _each(scope)):
        yield "Each end of an interval counted the unsure answers in the way that widens it."
    yield "We did not estimate recall, since so small a sample would seldom meet a match among the unmatched pairs."


def outcome(scope: Scope, answer: Answer, dataset: str) -> Iterator[str]:
    if (asking := scope.done[dataset].asking) and answer.score == "disputed":
        yield f"The measures disagreed on {count(asking.disputed, 'pair')}, and the sample held {answer.scored:,}."
    for name in answer.shown:
        pairs, within = answer.thresholds[name].audit, answer.thresholds[name].entity_audit
        if not pairs or pairs.share is None:
            yield f"The precision of {scope.measure(name)} on the whole dataset was not measured."
            continue
        yield f"Teaching pairs aside, {scope.measure(name)} matched {_sampled(pairs)}."
        if within and within.share is not None and within.pairs != pairs.pairs:
            yield f"Its entities joined {_sampled(within)}."


def _sampled(it: Tally) -> str:
    return (
        f"{count(it.pairs, 'pair')}, and {it.true:,} of a sample of {it.asked:,} were true: "
        f"a precision of {it.share:.3f} ({SURE} interval {it.low:.3f} to {it.high:.3f})"
    )


def _has_audit(scope: Scope) -> bool:
    """One that counts."""
    thresholds = (it for name in scope.done for it in scope.results.answers[name].thresholds.values())
    return any(each.audit and each.audit.asked for each in thresholds)


def _each(scope: Scope) -> list[tuple[str, Asking]]:
    return [(name, each.asking) for name, each in scope.done.items() if each.asking]
