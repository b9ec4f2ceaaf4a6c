"""paper.tex: the methods as they were run, the results, and the tables that a paper needs."""

from collections.abc import Iterable

import numpy as np

from simlab.evaluation.score import score_title
from simlab.experiment.planning.measures import TWIN
from simlab.experiment.results.findings import Findings
from simlab.report import latex
from simlab.report.methods import method
from simlab.report.names import file_stems, short
from simlab.report.numbers import Numbers, cost, p_value
from simlab.report.outcome import outcome
from simlab.report.ranking import Ranking, Row
from simlab.report.suite import Suite
from simlab.report.summary import in_detail

MOST_COLUMNS, MOST_PUBLISHED = 8, 3


def to_latex(results: Findings) -> str:
    stems, tables = file_stems(list(results.answers)), []
    rankings = {f"-{stems[it]}": Ranking.on(results, it) for it in stems} if in_detail(results) else {}
    if results.overall:
        rankings[""] = Ranking(results, results.overall)
    for suffix, ranking in rankings.items():
        tables += [answer_table(ranking, f"tab:answer{suffix}"), ablation(ranking, f"tab:ablation{suffix}")]
    if results.overall:
        tables.append(across_datasets(Suite(results, results.overall)))
    return "\n\n".join(filter(None, [latex.PREAMBLE, method(results), outcome(results), *tables])) + "\n"


def answer_table(ranking: Ranking, label: str) -> str:
    """Each measure's score and cost, and its gap to the subject."""
    costs, subject = ranking.seconds_a_pair, ranking.answer.subject
    header = ["measure", *_header(ranking), *(["time a pair"] if costs else [])]
    rows = []
    for row in ranking.rows:
        name = latex.text(short(row.name, 40) + ("†" if row.uses_labels else ""))
        timed = [latex.text(cost(costs.get(row.name)))] if costs else []
        rows.append([latex.bold(name) if row.contender and ranking.gaps else name, *_cells(ranking, row), *timed])
    lower = "" if ranking.sign > 0 else " (lower is better)"
    notes = [f"The measures {ranking.where}. The score is {ranking.title}{lower}."]
    if ranking.gaps:
        notes.append(_key(ranking, subject))
        why = "" if ranking.dataset else ", since no test shows another to be better"
        notes.append(f"The measures in bold could be the best{why}.")
    if any(row.uses_labels for row in ranking.rows):
        notes.append("† Learns from the training labels.")
    if costs:
        median = "" if ranking.dataset else ", as the median over the datasets"
        notes.append(f"The time is that of one distance on one core, after fitting and encoding{median}.")
        notes.append("It depends on any tuned parameters, and on whether numba could compile a function.")
    return latex.table(label, " ".join(notes), header, rows)


def ablation(ranking: Ranking, label: str) -> str:
    """The user's measures against the first that they named, if there are several."""
    given = [name for name in ranking.given if name in ranking.answer.own and not name.endswith(TWIN)]
    if len(given) < 2:
        return ""
    full = ranking.about(given[0])
    rows = sorted((row for row in full.rows if row.name in given), key=lambda row: given.index(row.name))
    caption = f"Ablation {ranking.where}: each variant against {given[0]}. The score is {ranking.title}."
    caption += f" {_key(full, given[0])}"
    cells = [[latex.text(short(row.name, 40)), *_cells(full, row)] for row in rows]
    return latex.table(label, caption, ["variant", *_header(full)], cells)


def _header(ranking: Ranking) -> list[str]:
    across, on_one = ["mean rank", "wins/ties/losses", "p", "verdict"], [r"gap (95\% interval)", "verdict"]
    return ["score", *((on_one if ranking.dataset else across) if ranking.gaps else [])]


def _cells(ranking: Ranking, row: Row) -> list[str]:
    cells, gap = [ranking.numbers.plain(row.score)], row.gap
    if ranking.gaps and ranking.dataset:
        cells += [ranking.numbers.gap(gap), row.words] if gap else ["", ""]
    elif ranking.gaps:
        cells.append(f"{row.standing.rank:.2f}")
        cells += [f"{gap.wins}/{gap.ties}/{gap.losses}", p_value(gap.p or 0), row.words] if gap else [""] * 3
    return list(map(latex.text, cells))


def _key(ranking: Ranking, subject: str) -> str:
    if ranking.dataset:
        return f"A gap is the row's score less that of {subject}, and the verdict is on the row's measure."
    return (
        f"Wins, ties, losses and the verdict are those of the row's measure against {subject}. "
        "p is Wilcoxon's, after Holm's correction. Ranks are among all the measures."
    )


def across_datasets(suite: Suite) -> str:
    """Datasets by measures, with any published scores beside them."""
    published = dict(list(suite.results.published.scores.items())[:MOST_PUBLISHED]) if suite.results.published else {}
    names, total = suite.foremost(MOST_COLUMNS - len(published)), len(suite.ranking)
    ranks = [each for each in suite.ranking if each.measure in names]
    score, subject = suite.overall.score, suite.overall.subject

    def line(title: str, cells: Iterable[str]) -> list[str]:
        return [latex.text(title), *cells, *[""] * len(published)]

    def numbers(values: list[float]) -> list[str]:
        form = Numbers.of(score, values)
        return ["--" if np.isnan(each) else latex.text(form.plain(each)) for each in values]

    body = []
    for dataset, row in suite.scores[names].iterrows():
        texts = numbers([*row, *(each.get(str(dataset), np.nan) for each in published.values())])
        best = texts[int(np.nanargmax(suite.sign * row.to_numpy()))] if row.notna().any() else None
        cells = [latex.bold(text) if text == best and i < len(row) else text for i, text in enumerate(texts)]
        body.append([latex.text(short(dataset, 28)), *cells])
    foot = [line("Mean", numbers([it.mean for it in ranks])), line("Mean rank", (f"{it.rank:.2f}" for it in ranks))]
    if ranks[0].relative:
        foot[0] = line("Ratio to the best", (f"{it.relative:.3f}" for it in ranks))
    notes = [f"Mean {score_title(score)} on each dataset. The best of those shown in a row is bold."]
    if len(names) < total:
        notes.append(f"Of {total} measures, {len(names)} are shown. Ranks are among all.")
    if any(each.datasets != len(suite.means) for each in ranks):
        foot.append(line("Datasets", (str(each.datasets) for each in ranks)))
        notes.append("A dash marks a measure that did not run, and its mean is over the other datasets.")
    if any(verdicts := [suite.verdicts.get(name) for name in names]):
        foot.append(line("Wins/ties/losses", (f"{it.losses}/{it.ties}/{it.wins}" if it else "" for it in verdicts)))
        foot.append(line("Corrected p", (latex.text(p_value(it.p or 0)) if it else "" for it in verdicts)))
        notes.append(f"The last two rows set each column against {subject}, by Wilcoxon's test with Holm's correction.")
    if published:
        notes.append("‡ Published elsewhere, perhaps on other splits. These scores are never bold, ranked or tested.")
    header = [
        latex.text(name)
        for name in ("Dataset", *(short(it, 28) for it in names), *(f"{short(it)}‡" for it in published))
    ]
    if sum(map(len, header)) > 90:
        header[1:] = [rf"\rotatebox{{90}}{{{name}}}" for name in header[1:]]
    return latex.table("tab:measures", " ".join(notes), header, body, foot)
