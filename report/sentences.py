"""The answer, in plain sentences."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from simlab.evaluation.score import score_sign, score_title
from simlab.evaluation.statistics import Verdict
from simlab.experiment.results.findings import Answer, Comparison, Findings, Gap, Overall, Rank, Standing, split_key
from simlab.lib import count, joined

SPOKEN = {"KNN": "k-NN", "K-Medoids": "k-medoids", "K-Means": "k-means", "Binary-Partition": "binary partition"}
RELATIONS = {"better": "beats", "worse": "loses to", "inconclusive": "cannot be told from"}
MIRRORED: dict[str, Verdict] = {"better": "worse", "worse": "better", "inconclusive": "inconclusive"}
PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
MOST_SUBJECTS = 4
CAUTION = "Caution: "


def cell_name(key: str) -> str:
    """'k-NN', or 'k-medoids after Isomap'."""
    _, algorithm, transformation = split_key(key)
    return SPOKEN.get(algorithm, algorithm) + ("" if transformation == "None" else f" after {transformation}")


def signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def gap(found: Comparison | Gap) -> str:
    """'+0.080 (0.061 to 0.099)'."""
    ends = [_end(each) for each in (found.low, found.high) if each is not None]
    return signed(found.difference) + f" ({' to '.join(ends)})".replace("-", "−") * bool(ends)


def _end(value: float) -> str:
    """The verdict turns on which side of 0 it lies, so it is never rounded to 0."""
    return f"{value:z.3f}" if abs(value) >= 0.0005 or abs(value) < 1e-12 else f"{Decimal(f'{value:.1g}'):f}"


def turn(found: Gap) -> Gap:
    """As the rival sees it."""
    low, high = (None if end is None else -end for end in (found.high, found.low))
    return Gap(found.rival, found.measure, -found.difference, low, high, MIRRORED[found.verdict], found.records_needed)


def among(comparisons: Sequence[Comparison], dataset: str, measure: str) -> list[Comparison]:
    return [each for each in comparisons if each.measure == measure and split_key(each.cell)[0] == dataset]


def place(rank: int, total: int) -> str:
    """'second of 5', from a rank that counts from 1."""
    return f"{PLACES[rank - 1] if rank <= len(PLACES) else f'number {rank}'} of {total}"


def relations(verdicts: Sequence[tuple[str, str]]) -> str:
    """'beats a and b, and loses to c', from each rival and the verdict against it."""
    rivals = {words: [rival for rival, found in verdicts if found == verdict] for verdict, words in RELATIONS.items()}
    clauses = [f"{words} {joined(names)}" for words, names in rivals.items() if names]
    return "; ".join(clauses) if len(clauses) > 2 else ", and ".join(clauses)


def answer_of(results: Findings, dataset: str) -> Answer | None:
    """Where a file holds no answer, as none from the first release does, one is made of its first finished cell."""
    if results.answers:
        return results.answers.get(dataset)
    cells = results.cells(dataset)
    for key, row in cells.items():
        if means := {name: cell.metrics[cell.main_metric].mean or 0.0 for name, cell in row.items() if cell.metrics}:
            own = [each for each in results.challenges if each.cell == key]
            found = own or [each for each in results.comparisons if each.cell == key]
            verdicts = [Gap(it.measure, it.baseline, it.difference, it.low, it.high, it.verdict) for it in found]
            score = row[next(iter(means))].main_metric
            ranked = sorted(means, key=lambda name: (row[name].uninformative, -score_sign(score) * means[name]))
            ranking, first = (
                [Standing(name, means[name], row[name].uninformative) for name in ranked],
                next(iter(cells)),
            )
            instead = f"No measure has a score in {cell_name(first)}, so this rests on {cell_name(key)}."
            return Answer(score, ranking, verdicts, [] if key == first else [instead], key)
    return None


def in_detail(results: Findings) -> list[str]:
    """The datasets that are reported one by one. Those of a suite are left to the report."""
    return [] if len(results.answers) > MOST_SUBJECTS else list(results.datasets)


def summary(results: Findings) -> list[list[str]]:
    """The lines of each answer: its paragraphs, its cautions and the advice. The answer across datasets comes last."""
    across = overall_paragraphs(results)
    answers = [
        (paragraphs(results, name), answer.cautions, "" if across else advice(answer))
        for name in in_detail(results)
        if (answer := answer_of(results, name))
    ]
    if results.overall:
        answers.append((across, results.overall.cautions, advice(results.overall)))
    return [
        [*text, *(CAUTION + each for each in cautions), *filter(None, [use])] for text, cautions, use in answers if text
    ]


def advice(answer: Answer | Overall) -> str:
    """Which measure to use."""
    if isinstance(answer, Answer) and answer.ranking[0].guessing:
        return "No measure can be recommended, since the first is not shown to beat guessing."
    use = _use(answer)
    return (
        f"{use} Read the caution{'s' * (len(answer.cautions) > 1)} before you do." if use and answer.cautions else use
    )


def _use(answer: Answer | Overall) -> str:
    best, *rest = (each.measure for each in answer.ranking)
    wins = [(it.measure, it.rival) for it in answer.verdicts if it.verdict == "better"]
    wins += [(it.rival, it.measure) for it in answer.verdicts if it.verdict == "worse"]
    won = [loser for winner, loser in wins if winner == best]
    if isinstance(answer, Answer):  # Its intervals hold all at once, so a lead over a measure that leads is a lead.
        won += [loser for winner, loser in wins if winner in won]
    unbeaten = [name for name in rest if name not in won]
    if not unbeaten:
        return f"Use {best}." if rest else ""
    if tied := [it.measure for it in answer.ranking[1:] if abs(it.mean - answer.ranking[0].mean) < 1e-12]:
        return f"Use any of {joined([best, *tied])}, which tie for first."
    met = {name for it in answer.verdicts if best in (it.measure, it.rival) for name in (it.measure, it.rival)}
    doubts = {
        "is not shown to beat": [name for name in unbeaten if name in met],
        "was not tested against": [name for name in unbeaten if name not in met],
    }
    said = (
        f"{words} {'any of the others' if len(names) == len(rest) > 1 else joined(names)}"
        for words, names in doubts.items()
        if names
    )
    return f"Use {best}, which ranks first, though it {', and '.join(said)}."


def paragraphs(results: Findings, dataset: str) -> list[str]:
    """The answer on one dataset, and then a sentence on clustering."""
    if (answer := answer_of(results, dataset)) is None:
        return []
    facts = results.datasets[dataset].measures
    own = [each.measure for each in answer.ranking if facts[each.measure].own]
    if own:
        own = own[:1] if len(answer.ranking) == 2 else own  # The second would only mirror the first.
        found = [_on_own(results, dataset, answer, name) for name in own[:MOST_SUBJECTS]]
        found += [f"The results file has the verdicts on {joined(own[MOST_SUBJECTS:])}."] * (len(own) > MOST_SUBJECTS)
    else:
        found = [_on_builtin(results, dataset, answer)]
    return [*found, *_on_choices(results, answer), *filter(None, [_on_clustering(results, dataset, answer, own[:1])])]


def _on_choices(results: Findings, answer: Answer) -> Iterator[str]:
    """What each measure that chooses among others chose, and how steadily."""
    for name, cell in results.results[answer.cell].items():
        if choices := cell.chosen.get("measure"):
            counts = [f"{choice} in {times}" for choice, times in choices.items()]
            yield f"In {count(sum(choices.values()), 'fit')}, {name} chose {joined(counts)}."


def overall_paragraphs(results: Findings) -> list[str]:
    """The answer across datasets. Two datasets are better read one by one."""
    if (overall := results.overall) is None or len(overall.means) < 3:
        return []
    own = {name for facts in results.datasets.values() for name, each in facts.measures.items() if each.own}
    subjects = [each for each in overall.ranking if each.measure in own][:MOST_SUBJECTS]
    return [_on_all(overall, each, own=bool(subjects)) for each in subjects or overall.ranking[:1]]


def _on_all(overall: Overall, subject: Rank, own: bool) -> str:
    name, total, ranks = subject.measure, len(overall.means), {it.measure: it for it in overall.ranking}
    where = (
        f"Over {total} datasets"
        if subject.datasets == total
        else f"On the {subject.datasets} of {total} datasets that it ran on"
    )
    rank = place(list(ranks).index(name) + 1, len(ranks))
    sentences = [f"{where}, {name} ranks {rank} by mean {score_title(overall.score)}, with {subject.mean:z.3f}."]
    contests = [it for it in overall.verdicts if it.measure == name or not own]
    if not contests:
        return sentences[0]
    first = contests[0]
    if own:
        sentences.append(f"It {relations([(it.rival, it.verdict) for it in contests])}.")
    else:
        standing = relations([(it.measure, MIRRORED[it.verdict]) for it in contests])
        sentences.append(f"The baseline, {first.rival}, {standing}.")
    against = f"Against the strongest rival, {first.rival}, it" if own else f"Against it, {first.measure}"
    record = f"wins {first.wins}, ties {first.ties} and loses {first.losses}"
    p = "p < 0.001" if first.p < 0.001 else f"p = {first.p:.2g}"
    return " ".join([*sentences, f"{against} {record}, for a mean gap of {signed(first.difference)} ({p})."])


def _standing(results: Findings, dataset: str, answer: Answer, name: str) -> str:
    means = {each.measure: each.mean for each in answer.ranking}
    labelled = " (which uses labels)" * results.datasets[dataset].measures[name].uses_labels
    score = f"{cell_name(answer.cell)} {score_title(answer.score)}"
    if len(means) == 1:
        skilled = answer.guess is not None and not answer.ranking[0].guessing
        beats = f", which is shown to be better than guessing ({answer.guess:z.3f})" if skilled else ""
        return f"On {dataset}, {name}{labelled} has a {score} of {means[name]:z.3f}{beats}."
    equals = [i for i, mean in enumerate(means.values()) if abs(mean - means[name]) < 1e-12]
    rank = "joint " * (len(equals) > 1) + place(equals[0] + 1, len(means))
    return f"On {dataset}, {name}{labelled} ranks {rank} by {score}, with {means[name]:z.3f}."


def _on_own(results: Findings, dataset: str, answer: Answer, name: str) -> str:
    turned = [turn(each) for each in answer.verdicts if each.rival == name]
    by_rival = {each.rival: each for each in (*turned, *answer.verdicts) if each.measure == name}
    verdicts = [by_rival[each.measure] for each in answer.ranking if each.measure in by_rival]
    sentences = [_standing(results, dataset, answer, name)]
    if verdicts and verdicts[0].low is not None:
        sentences.append(f"It {relations([(each.rival, each.verdict) for each in verdicts])}.")
    if verdicts:
        rival = f"the strongest rival, {verdicts[0].rival}," if len(verdicts) > 1 else verdicts[0].rival
        sentences += [f"The gap to {rival} is {gap(verdicts[0])}.", _prospects(results, answer, verdicts[0])]
    return " ".join(filter(None, sentences))


def _on_builtin(results: Findings, dataset: str, answer: Answer) -> str:
    best, baseline = answer.ranking[0].measure, results.datasets[dataset].baseline
    by_measure = {each.measure: each for each in answer.verdicts}
    verdicts = [by_measure[each.measure] for each in answer.ranking if each.measure in by_measure]
    sentences = [_standing(results, dataset, answer, best)]
    if not verdicts:
        cause = "that takes a second measure" if len(answer.ranking) == 1 else f"the baseline, {baseline}, has no score"
        return f"{sentences[0]} There is no verdict, since {cause}."
    if verdicts[0].low is not None:
        standing = relations([(each.measure, MIRRORED[each.verdict]) for each in verdicts])
        sentences.append(
            f"It is the baseline, and {standing}." if best == baseline else f"The baseline, {baseline}, {standing}."
        )
    sentences += [f"The gap from {baseline} to {verdicts[0].measure} is {gap(verdicts[0])}."]
    return " ".join(filter(None, [*sentences, _prospects(results, answer, verdicts[0])]))


def _prospects(results: Findings, answer: Answer, found: Gap) -> str:
    """What an inconclusive gap leaves open, and what would settle it."""
    if found.verdict != "inconclusive":
        return ""
    pair, rest = (answer.cell, found.measure, found.rival), [*results.comparisons, *results.challenges]
    reason = next((it.reason for it in rest if (it.cell, it.measure, it.baseline) == pair), None)
    if found.low is None or found.high is None or not found.low <= 0 <= found.high:
        return reason or ""
    behind, ahead = (-found.low, found.high)[:: score_sign(answer.score)]
    left_open = f"So {found.measure} could still be up to {ahead:z.3f} better or {behind:z.3f} worse."
    if found.records_needed and answer.scored:
        reason = f"About {found.records_needed:,} scored records, in place of {answer.scored:,}, could settle it."
    return f"{left_open} {reason or ''}".strip()


def _on_clustering(results: Findings, dataset: str, answer: Answer, own: list[str]) -> str | None:
    """From the first clustering cell, since quoting the best would flatter every measure."""
    rows = {key: row for key, row in results.cells(dataset).items() if any(it.cluster_sizes for it in row.values())}
    if not rows or answer.cell in rows:
        return None
    key, row = next(iter(rows.items()))
    sound = {
        name: cell.metrics["ari"].mean or 0.0 for name, cell in row.items() if cell.metrics and not cell.uninformative
    }
    if not sound:
        return f"In {cell_name(key)}, every measure's clusters are at chance, or degenerate in some repeat."
    best = max(sound, key=lambda name: sound[name])
    if len(answer.ranking) == len(row) == 1 and best == answer.ranking[0].measure:
        return f"In {cell_name(key)}, it has an ARI of {sound[best]:.3f}."
    joint = "joint " * (list(sound.values()).count(sound[best]) > 1)
    of_sound = " of those with sound clusters" * (len(sound) < sum(bool(cell.metrics) for cell in row.values()))
    lead = f"In {cell_name(key)}, {best} has the {joint}highest ARI{of_sound}, {sound[best]:.3f}"
    subject, found = (own[0], results.challenges) if own else (best, results.comparisons)
    verdicts = [
        (it.baseline, it.verdict) for it in among(found, dataset, subject) if it.cell == key and it.low is not None
    ]
    if own and subject not in sound:
        scored = subject in row and row[subject].metrics
        return f"{lead}; {subject} {'is at chance, or degenerate in some repeat' if scored else 'has no score'}."
    return f"{lead}; {'it' if subject == best else subject} {relations(verdicts)}." if verdicts else f"{lead}."
