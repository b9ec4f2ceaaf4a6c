"""The paper on how the measures were scored: the task, the splits and the tuning."""

from collections.abc import Iterator

from simlab.evaluation import score_entry
from simlab.evaluation.choice import MARGIN
from simlab.evaluation.fitting import EVALUATIONS, MOST_RECORDS
from simlab.evaluation.score import get_score, score_title
from simlab.evaluation.validation import MOST_QUERIES, WITHOUT_A_GROUP, WITHOUT_ONE
from simlab.experiment.results.findings import MOST_IN_DETAIL
from simlab.experiment.results.procedure import MeasureProcedure, Procedure
from simlab.report import latex
from simlab.report.paper import answers, grouping, trials
from simlab.report.paper.definitions import plain
from simlab.report.paper.scope import Scope, cases
from simlab.report.paper.standard_errors import SHARING
from simlab.report.titles import series
from simlab.similarities.finder import DEPTH
from simlab.truths.choosing import FOLDS

TASKS = {
    "a reference": "between its distances and the reference distances",
    "ratings": "between how near it puts a pair and how alike the pair was rated",
}
"""What a Spearman correlation is of."""
SCORES = {
    "balanced-accuracy": "Balanced accuracy is the mean of the accuracies within the classes.",
    "auc": "The AUC is that of a class's share of the votes against the rest, averaged over the classes.",
    "brier": "The Brier score is the squared error of the classes' shares of the votes, summed over the classes.",
    "mae": "MAE is the mean absolute error.",
    "rmse": "RMSE is the root of the mean squared error.",
    "r2": "$R^2$ is the share of the held-out values' variance that the estimates explain.",
    "ari": "ARI is the adjusted Rand index between the clusters and the classes.",
    "map": "The mAP is the mean, over the queries, of the average precision of a query's ranking.",
    "spearman": "Tied values share their mean rank.",
    "agreement": "Agreement is the share of the triplets in which the closer record is nearer to the anchor, "
    "and a tie counts as half.",
    "ap": "Average precision is the mean, over the true pairs, of the share that are true among pairs as near.",
    "ndcg@K": r"For a query, nDCG@K is $\sum_{r=1}^{K} g_r / \log_2(r + 1)$, where $g_r$ is the grade of the document "
    "at rank $r$, divided by the same sum for the best possible ranking.",
    "mrr": "MRR is the mean reciprocal rank of a query's first relevant document.",
    "mrr@K": "MRR@K is the mean reciprocal rank of a query's first relevant document, which counts as 0 below rank K.",
    "f1": "F1 is the harmonic mean of precision and recall, over the pairs of all folds together.",
    "disputed": "A pair is disputed if some measures matched it and others did not.",
}


def section(scope: Scope) -> Iterator[str]:
    is_labelled = all(each.trained for each in scope.done.values())
    yield from _task(scope)
    yield from _splits(scope) if is_labelled else _search(scope)
    yield from _neighbours(scope)
    yield from _approximations(scope)
    if _has_distances(scope):
        yield "Distances were rounded to 32 significant bits, so that numerical error could not separate equal ones."
    yield ""
    yield from _fitting(scope, is_labelled)
    yield from _tuning(scope, is_labelled)
    yield from trials.section(scope)


def _has_distances(scope: Scope) -> bool:
    """A search engine's run has only ranks."""
    return any(it.stored != "run" for each in scope.done.values() for it in each.measures.values())


def _task(scope: Scope) -> Iterator[str]:
    """A dataset that is reported only among many has the score that they share."""
    scores = {name: each.answer.score for each in reversed(scope.rankings) for name in each.datasets}

    def judged(name: str, procedure: Procedure) -> str:
        title = latex.text(score_title(scores[name]))
        if procedure.asking or not (procedure.judgements and scope.truth in SHARING):
            return f"the {title} of {latex.text(procedure.judged)}"
        number = f"all {procedure.judgements.cases:,}"
        if scores[name] == "spearman":
            return f"the {title} {TASKS[scope.truth]}, over {number} pairs"
        return f"its {title} on {number} {SHARING[scope.truth]}"

    said = scope.by_case({name: judged(name, each) for name, each in scope.done.items()})
    yield f"Each measure was judged by {said.replace('k-NN', '$k$ nearest neighbours ($k$-NN)', 1)}."
    for score in dict.fromkeys([*scores.values(), *(each.answer.score for each in scope.rankings)]):
        cutoff = score.partition("@")[2]
        if meaning := SCORES.get(score_entry(score)):
            yield meaning.replace("K", cutoff) if cutoff else meaning
        elif cutoff:
            yield latex.text(get_score(score).meaning)


def _splits(scope: Scope) -> Iterator[str]:
    done = scope.done
    tabled = r"the given splits of Table~\ref{tab:datasets}" if len(done) > MOST_IN_DETAIL else ""
    splits = {name: tabled if tabled and each.given_split else latex.text(each.split) for name, each in done.items()}
    yield f"We used {scope.by_case(splits)}."
    pooled = [name for name, each in done.items() if each.shuffled and not each.is_over_samples]
    if any(each.folds > 1 for name, each in scope.results.study.sizes.items() if name in pooled):
        yield "The held-out records of all the folds of a repeat were scored together."
    cells = (cell for each in done.values() for cell in scope.results.results.get(each.cell, {}).values())
    if any(len(it.values) > 1 for cell in cells for it in cell.metrics.values()):
        yield f"A measure's score is the mean over the {'repeats' if scope.is_shuffled else 'blocks'}."
    if scope.truth == "quantity" and scope.results.study.sampling == "random" and scope.is_shuffled:
        yield "The strata were the quartiles of the quantity."
    yield from grouping.section(scope)


def _search(scope: Scope) -> Iterator[str]:
    done = scope.done
    is_known = scope.truth in (*SHARING, "relevance", "matches")
    if not (is_known and all(each.judgements for each in done.values())):
        yield f"We used {scope.by_case({name: latex.text(each.split) for name, each in done.items()})}."
    elif scope.truth == "relevance":
        yield f"Each query's ranking ended at {DEPTH:,} documents at most, and the score is the mean over the queries."
        if _has_distances(scope):
            yield "Documents at equal distances were put in a random order."
    elif scope.truth == "answers":
        yield from answers.protocol(scope)
    elif scope.truth == "matches":
        nearest = scope.by_case({name: str(it.judgements and it.judgements.candidates) for name, it in done.items()})
        yield f"A record's candidates were its nearest records, {nearest} at most."
        yield "A true pair that was no candidate counted as missed."
        yield "Two records were taken as a match if their distance was within the threshold."
        yield f"The entities were dealt at random into {FOLDS} folds."
        yield "Each fold's threshold was chosen on the other folds."
        if scope.results.study.precision:
            yield "It had the best F1 among those that reached that precision there, allowing for sampling error."
            yield "If none reached it, the most precise was taken."
        else:
            yield "It had the best F1 there, and lay halfway from a true pair's distance to the next larger one."


def _neighbours(scope: Scope) -> Iterator[str]:
    def said(each: Procedure) -> str:
        if len(each.ks) > 1:
            return f"chosen for each measure from {series(map(str, each.ks))}"
        if each.ks:
            return str(each.ks[0])
        return "chosen for each measure" if any(it.search and it.search.k for it in each.measures.values()) else ""

    done = scope.done
    if not any((ks := {name: said(each) for name, each in done.items()}).values()):
        return
    yield f"The number of neighbours, $k$, was {scope.by_case(ks)}."
    if scope.truth == "quantity":
        yield "The estimate was the mean of the neighbours' values."
    elif any(each.ties != "share" for each in done.values()):
        yield "Each neighbour had one vote, and a tied vote went to the class whose label sorts first."
    else:
        yield "Each neighbour had one vote."
        yield (
            "A tied vote went to the class with the nearest record, then to the class "
            "whose training records were nearest on average, and then to the class with the most training records."
        )
    if all(each.ties == "share" for each in done.values()):
        yield "Records that tied at the $k$-th distance shared the remaining weight equally."


def _approximations(scope: Scope) -> Iterator[str]:
    def recall(measure: MeasureProcedure) -> str:
        return "" if measure.checked_recall is None else latex.text(f"{measure.checked_recall:.1%}")

    def in_memory(procedure: Procedure) -> str:
        cells = scope.results.results.get(procedure.cell, {}).values()
        return latex.text(series(sorted({each for cell in cells for each in cell.approximations})))

    for names, share, where in scope.by_measure(recall):
        yield (
            f"{where}{scope.measures(names)} compared each record only with a shortlist that shares its rarest terms. "
            f"On a random sample, that found {share} of the close pairs that an exact search finds."
        )
    for method, where in scope.by_dataset(in_memory):
        yield f"{where}we approximated the algorithm to save memory, by using {method}."


def _fitting(scope: Scope, is_labelled: bool) -> Iterator[str]:
    def fitted(measure: MeasureProcedure) -> str:
        numbers = measure.search.fitted if measure.search else {}
        return series(rf"\emph{{{latex.text(key)}}} from {plain(f'{it.start:g}')}" for key, it in numbers.items())

    if not (found := list(scope.by_measure(fitted))):
        return
    yield from (f"{where}for {scope.measures(names)}, we fitted {text}." for names, text, where in found)
    yield (
        f"Within each training set, Nelder and Mead's method took up to {EVALUATIONS} evaluations to find the "
        r"logarithms $x$ of their multipliers, with a penalty of $\|x\|^2 / 2n$ on $n$ cases."
    )
    if is_labelled:
        yield (
            f"The loss was the squared error of a soft vote among up to {MOST_RECORDS} training records, each held out "
            "in turn, in which a weight falls exponentially with distance, at the rate that best suited the start."
        )
    else:
        yield "The criterion was the score, on a sample of the training cases."
    yield f"The starting values were kept unless the fit gained more than {MARGIN} standard errors there."


def _tuning(scope: Scope, is_labelled: bool) -> Iterator[str]:
    def grid(measure: MeasureProcedure) -> str:
        lists = [
            rf"\emph{{{latex.text(key)}}}" + (f" from {series(map(plain, values))}" if values else "")
            for key, values in (measure.search.grid if measure.search else {}).items()
            if key != "measure"
        ]
        return series(lists, "; ")

    choices = list(scope.by_measure(grid))
    yield from (f"{where}for {scope.measures(names)}, we chose {text}." for names, text, where in choices)
    choosers = list(scope.by_measure(lambda it: "yes" if it.search and "measure" in it.search.grid else ""))
    if not (choices or choosers):
        has_learned = scope.truth == "answers" or any(
            it.search and (it.search.fitted or it.weights)
            for each in scope.done.values()
            for it in each.measures.values()
        )
        yield "Nothing else was tuned." if has_learned else "No measure's parameters were tuned."
    if not (ways := cases({name: _ways(scope, name) for name in scope.names})):
        return
    if not is_labelled:
        yield from _folds(scope)
        return
    said = [f"by {way}" + f" for {scope.some(names)}" * (len(ways) > 1) for way, names in ways.items()]
    yield f"Choices were made within each training set, {series(said, '; ')}."
    if any(each.kept_together for each in scope.done.values()):
        yield "Where records were kept together in the splits, they were left out together in this validation too."
    criteria = {
        name: series(sorted({latex.text(it.search.criterion) for it in each.measures.values() if it.search}))
        for name, each in scope.done.items()
    }
    of_votes = any(each.score == "ari" for each in scope.done.values())  # A clustering's score cannot choose.
    yield f"The criterion was {'$k$-NN ' * of_votes}{scope.by_case(criteria)}."
    error = (
        "mean squared error" if scope.truth == "quantity" else "Brier score (the squared error of the votes' shares)"
    )
    yield f"Among equal scores we took the lowest {error}, then the value that is listed first, then the smallest $k$."
    if any(each.n_train > MOST_QUERIES for each in scope.results.study.sizes.values()):
        yield f"At most {MOST_QUERIES:,} training records, drawn at random, were held out for a choice."


def _ways(scope: Scope, name: str) -> str:
    """How training records were held out for a measure's choices, on any dataset."""
    searches = (each.measures[name].search for each in scope.done.values() if name in each.measures)
    methods = {latex.text(it.method) for it in searches if it and it.method}
    methods -= {WITHOUT_A_GROUP} if WITHOUT_ONE in methods else set()  # It follows.
    return " or ".join(sorted(methods, key=len))


def _folds(scope: Scope) -> Iterator[str]:
    if scope.results.study.final and scope.truth != "matches":
        yield "The choices were made on the open records."
    elif scope.truth == "matches":
        yield "Each choice was made with the threshold, on the other folds and by F1."
    elif scope.truth in SHARING:
        units = "groups of records" if any(each.grouping for each in scope.done.values()) else "records"
        yield f"The {units} were dealt at random into {FOLDS} folds."
        case = SHARING[scope.truth].removesuffix("s")
        yield f"Each {case} was scored under the choice that was best on those with no record in its folds."
        yield "To pool different choices, each one's distances were replaced by their quantiles."
    else:
        yield f"The {'queries' if scope.truth == 'relevance' else 'cases'} were dealt at random into {FOLDS} folds."
        yield "Each fold was scored under the choice that was made on the others."
