"""The paper's results: the measure against its rivals, against its variants, and against its parameters.

A gap is always another measure's score against the subject's. A table gives it a sign, and a sentence gives it words.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from simlab.evaluation.score import score_has_units
from simlab.evaluation.verdict import ALPHA, Verdict
from simlab.experiment.results.conclusion import Answer, Overall
from simlab.experiment.results.fairness import settings_tried
from simlab.lib import count
from simlab.report import latex
from simlab.report.numbers import Numbers, p_equals
from simlab.report.paper import answers, score_tables
from simlab.report.paper.definitions import setting
from simlab.report.paper.inference import guess
from simlab.report.paper.scope import SURE, Scope, was
from simlab.report.paper.standard_errors import is_by_record
from simlab.report.ranking import Ranking
from simlab.report.sensitivity import curves
from simlab.report.suite import Suite
from simlab.report.titles import series


def cautions(scope: Scope) -> list[str]:
    """Comments, for the author."""
    said = dict.fromkeys(latex.without_advice(it) for each in scope.rankings for it in each.answer.cautions)
    return [latex.comment(f"Caution: {each}") for each in said if each]


def comparison(scope: Scope) -> Iterator[str]:
    for ranking in scope.rankings:
        variants, label = scope.variants(ranking), score_tables.label(scope, "answer", ranking)
        rivals = [row.name for row in ranking.rows if row.name not in variants]
        yield rf"Table~\ref{{{label}}} gives the results {scope.place_of(ranking)}."
        yield from _standing(scope, ranking, len(variants))
        yield from _verdicts(scope, ranking, rivals, "other measure")
        yield from _best(scope, ranking)
        yield from _caveats(scope, ranking)
        if gaps := [gap for gap in ranking.brier_gaps if gap.measure in rivals]:
            yield f"In a separate test of the Brier score, {_by_brier(scope, gaps)}."
        yield score_tables.answer(scope, ranking, rivals, label)
        yield ""
    if overall := scope.results.overall:
        tables = score_tables.across_datasets(scope, Suite(scope.results, overall))
        yield f"{_tables(tables)} the score on each dataset."
        yield from tables.values()
    elif (published := scope.results.published) and published.scores:
        for dataset in scope.done:
            if said := [f"{row[dataset]:.3f} for {it}" for it, row in published.scores.items() if dataset in row]:
                scores = latex.text(series(said))
                yield f"On {scope.dataset(dataset)}, perhaps on other splits, others have published {scores}."


def ablation(scope: Scope) -> Iterator[str]:
    for ranking in scope.rankings:
        if variants := scope.variants(ranking):
            subject, label = ranking.answer.subject, score_tables.label(scope, "ablation", ranking)
            yield (
                rf"Table~\ref{{{label}}} compares {scope.measure(subject)} with its "
                f"variant{'s' * (len(variants) > 1)} {scope.place_of(ranking)}."
            )
            yield from _verdicts(scope, ranking, variants, "variant")
            yield from _same_as_a_rival(scope, ranking, variants)
            yield score_tables.ablation(scope, ranking, [subject, *variants], label)
            yield ""


def _same_as_a_rival(scope: Scope, ranking: Ranking, variants: Sequence[str]) -> Iterator[str]:
    if isinstance(ranking.answer, Overall):
        scores = Suite(scope.results, ranking.answer).scores
        for name in variants:
            if same := [it for it in scores if it not in ranking.answer.own and scores[it].equals(scores[name])]:
                yield f"{scope.measure(name)} had the same score as {scope.measures(map(str, same))} on every dataset."


def sensitivity(scope: Scope, figures: Mapping[str | None, str]) -> Iterator[str]:
    if tables := score_tables.chosen(scope):
        yield f"{_tables(tables)} the settings that were chosen most often."
        yield from tables.values()
        yield ""
    for ranking in scope.rankings[-1:] if scope.results.overall else scope.rankings:
        label, subject = score_tables.label(scope, "sensitivity", ranking, "fig"), ranking.answer.subject
        if file := figures.get(ranking.dataset):
            yield rf"Figure~\ref{{{label}}} shows how the validation score depends on each tuned parameter."
        is_relative = score_has_units(ranking.answer.score) and not ranking.dataset
        numbers = Numbers() if is_relative else ranking.numbers
        mean = "" if ranking.dataset else "mean relative " if is_relative else "mean "
        score = f"{scope.place_of(ranking)}, the {mean}validation score of {scope.measure(subject)}"
        found = curves(scope.results, ranking.datasets, subject)
        for key, curve in found.items():
            low, high = (
                f"{setting(key, it)} ({latex.text(numbers.plain(curve[it]))})"
                for it in (str(curve.idxmin()), str(curve.idxmax()))
            )
            span = f"was lowest at {low} and highest at {high}"
            span = span if curve.min() < curve.max() else rf"did not depend on \emph{{{latex.text(key)}}}"
            others = series(rf"\emph{{{latex.text(each)}}}" for each in found if each != key)
            best = f", with the best {others}{'' if ranking.dataset else ' for each dataset'}" if others else ""
            yield f"{score} {span}{best}."
            score = "It"
        if file:
            yield latex.figure(label, _caption(ranking), file)
            yield ""


def _caption(ranking: Ranking) -> str:
    mean = "" if ranking.dataset else f", averaged over the {len(ranking.datasets)} datasets"
    return (
        f"The validation score within the training sets against each tuned parameter{mean}. "
        f"Any other parameter takes the value with the best validation score{' on each dataset' * bool(mean)}."
    )


def _tables(tables: Mapping[str, str]) -> str:
    """The start of a sentence on tables, which are given by their labels."""
    numbers = series(rf"\ref{{{label}}}" for label in tables)
    return f"Tables~{numbers} give" if len(tables) > 1 else f"Table~{numbers} gives"


def _standing(scope: Scope, ranking: Ranking, variants: int) -> Iterator[str]:
    subject, title = ranking.subject, latex.text(ranking.title).replace("k-NN", "$k$-NN")
    title += "," * ranking.is_relative
    yield f"The {title} of {scope.measure(subject.name)} was {latex.text(ranking.numbers.plain(subject.score))}."
    final = ranking.answer.final.get(subject.name) if isinstance(ranking.answer, Answer) else None
    if final and final.low is not None and final.high is not None:
        low, high = (latex.text(ranking.numbers.plain(each)) for each in (final.low, final.high))
        yield f"Its {SURE} interval, with the open records taken as fixed, was {low} to {high}."
    yield from _fitted(scope, ranking)
    if ranking.rows[1:]:
        rank = "" if ranking.dataset else f" by mean rank ({subject.standing.rank:.2f})"
        counting = f", counting its variant{'s' * (variants > 1)}" if variants else ""
        yield f"It came {ranking.place} measures{rank}{counting}."
        if level := [row.name for row in ranking.rows if row.place == subject.place and row.name != subject.name]:
            yield f"It shared that place with {scope.measures(level)}."
    if isinstance(ranking.answer, Answer) and scope.done[str(ranking.dataset)].asking:
        yield from answers.outcome(scope, ranking.answer, str(ranking.dataset))
    elif isinstance(ranking.answer, Answer) and (cut := ranking.answer.thresholds.get(subject.name)):
        yield f"Its precision was {cut.precision:.3f} and its recall {cut.recall:.3f}."
        threshold = np.format_float_positional(cut.threshold, 3, fractional=False, trim="-")
        yield f"Chosen on all the entities, its threshold is ${threshold}$."
    if withheld := ranking.answer.withheld:
        yield latex.text(f"We give no verdicts, since {withheld.partition('. ')[0]}.")


def _fitted(scope: Scope, ranking: Ranking) -> Iterator[str]:
    done = scope.done[ranking.dataset].measures[ranking.answer.subject] if ranking.dataset else None
    if not (done and (search := done.search) and search.fitted):
        return
    values = [
        f"{setting(key, search.usual[key])} (${min(each.values):g}$ to ${max(each.values):g}$)"
        for key, each in search.fitted.items()
    ]
    yield f"Its fitted values, with their ranges over the training sets, were {series(values)}."


def _verdicts(scope: Scope, ranking: Ranking, names: Sequence[str], noun: str) -> Iterator[str]:
    gaps, margin = [gap for gap in ranking.gaps if gap.measure in names], ranking.answer.margin or 0
    findings = {
        "{0} significantly better": [gap for gap in gaps if gap.verdict == "better"],
        "{0} significantly worse": [gap for gap in gaps if gap.verdict == "worse"],
        f"{{0}} shown to be within {margin:g} of {{1}}": [gap for gap in gaps if gap.equivalent],
        "did not differ significantly from {1}": [gap for gap in gaps if not (gap.loser or gap.equivalent)],
    }
    told = 0
    for words, found in findings.items():
        if found:
            names = [scope.measure(gap.measure) for gap in found]
            which, names = (_which(len(found), told, len(gaps), noun), names) if gaps[1:] else (names[0], ["it"])
            clauses = [_gap(ranking, *each, first=not i) for i, each in enumerate(zip(names, found, strict=True))]
            yield f"{which} {words.format(was(found), scope.measure(ranking.answer.subject))}: {series(clauses, '; ')}."
            told += len(found)


def _which(number: int, told: int, total: int, noun: str) -> str:
    """Some of the measures, after those that have been told."""
    if number == total:
        return f"The {total} {noun}s"
    start = f"Of the {total} {noun}s," if not told else "The remaining" if told + number == total else "A further"
    return f"{start} {number if number > 1 else 'one'}"


def _gap(ranking: Ranking, name: str, gap: Verdict, first: bool) -> str:
    def in_words(value: float) -> str:
        return f"{latex.text(score_tables.size(ranking.numbers, value))} {'higher' if value > 0 else 'lower'}"

    if ranking.is_relative:
        said = f"{name} won on {count(gap.wins or 0, 'dataset')} and lost on {gap.losses}"
    elif abs(gap.difference) < 1e-12:
        said = f"{name} scored the same"
    else:
        said = f"{name} {'scored ' * first}{in_words(gap.difference)}{' on average' * (first and not ranking.dataset)}"
    if gap.p is not None:
        return f"{said} ({'corrected ' * first}${p_equals(gap.p)}$)"
    if gap.low is None or gap.high is None:
        return said
    interval = f"{in_words(gap.low)} to {in_words(gap.high)}"
    if gap.low * gap.high > 0:
        near, far = sorted((gap.low, gap.high), key=abs)
        interval = f"{score_tables.size(ranking.numbers, near)} to {in_words(far)}"
    return f"{said} ({f'{SURE} interval ' * first}{interval})"


def _best(scope: Scope, ranking: Ranking) -> Iterator[str]:
    answer, rows = ranking.answer, ranking.rows
    if answer.withheld:
        return
    permuted = scope.permuted(ranking.dataset) if ranking.dataset else {}
    if (guesses := ranking.guesses) and len(permuted) < len(rows):
        unproven = [row.name for row in rows if row.standing.guessing]
        who = f"{scope.measures(unproven)} {was(unproven)} not" if unproven else "every measure was"
        who = "no measure was" if len(unproven) == len(rows) > 1 else who
        scores = series(f"{way} scores {latex.text(ranking.numbers.plain(it))}" for way, it in guesses.items())
        yield f"{scores}, and {who} shown to beat {'both' if len(guesses) > 1 else 'that'}."
    if found := [name for name, p in permuted.items() if p <= ALPHA]:
        who, most = (
            "every measure" if len(found) == len(rows) > 1 else scope.measures(found),
            max(map(permuted.__getitem__, found)),
        )
        yield rf"Mantel's test found an association with the reference distances for {who} ($p \le {most:.3f}$)."
    if absent := [f"{scope.measure(name)} (${p_equals(p)}$)" for name, p in permuted.items() if p > ALPHA]:
        yield f"Mantel's test found no significant association for {series(absent)}."
    if rows[1:] and not rows[0].standing.guessing:
        out = [row.name for row in rows if not row.contender]
        if not out:
            yield "None of the measures could be ruled out as the best."
        elif len(out) < len(answer.contenders):
            yield f"Only {scope.measures(out)} could be ruled out as the best."
        else:
            yield f"Every measure except {scope.measures(answer.contenders)} could be ruled out as the best."
        yield from _beaten_by_others(scope, ranking)


def _beaten_by_others(scope: Scope, ranking: Ranking) -> Iterator[str]:
    """The tables show only the comparisons with the subject."""
    answer = ranking.answer
    for winner, beaten in ranking.beaten_by_others.items():
        by_hsu = (done := scope.done.get(str(ranking.dataset))) and is_by_record(done) and not done.is_audited
        test = "Hsu's one-sided test" if by_hsu and answer.losers().keys().isdisjoint(beaten) else "the test"
        yield (
            f"{scope.measures(beaten)} {was(beaten)} ruled out by {test} against {scope.measure(winner)}, "
            f"which is separate from the test against {scope.measure(answer.subject)}."
        )


def _caveats(scope: Scope, ranking: Ranking) -> Iterator[str]:
    """What a reader must know before trusting the comparison."""
    subject, results = ranking.answer.subject, scope.results
    name, (ours, rivals) = scope.measure(subject), settings_tried(results, ranking.datasets, subject)
    but_k = " other than $k$" * any(len(scope.done[each].ks) > 1 for each in ranking.datasets)
    if rivals and ours > (most := max(rivals)):
        theirs = f"no rival had a parameter{but_k} to tune" if most == 1 else f"no rival's over more than {most}"
        yield f"The comparison may favour {name}, since its parameters were tuned over {ours} settings, and {theirs}."
    elif rivals and ours == 1 < max(rivals):
        yield f"The comparison may favour the rivals, since {name} had no parameter{but_k} to tune, and some did."
    by_dataset = {each: results.answers[each] for each in ranking.datasets if not ranking.dataset}
    if weak := [each for each, it in by_dataset.items() if it.standing(subject).guessing]:
        are_all_weak = all(it.guessing for each in weak for it in by_dataset[each].ranking) and ranking.rows[1:]
        who = "no measure was" if are_all_weak else f"{name} was not"
        yield f"On {scope.datasets(weak)}, {who} significantly better than {guess(scope)}."


def _by_brier(scope: Scope, gaps: list[Verdict]) -> str:
    clauses = [
        f"{scope.measures(names)} {was(names)} significantly {verdict}"
        for verdict in ("better", "worse")
        if (names := [gap.measure for gap in gaps if gap.verdict == verdict])
    ]
    against = scope.measure(gaps[0].rival)
    return f"{', and '.join(clauses)} than {against}" if clauses else f"no rival differed significantly from {against}"
