"""The paper's tables of results. One that would be too wide is split, so that no measure is left out."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from simlab.evaluation.score import score_title
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.procedure import Procedure, with_k
from simlab.report import latex
from simlab.report.names import file_stems
from simlab.report.numbers import Numbers, cost, p_value
from simlab.report.paper.definitions import plain
from simlab.report.paper.scope import Scope
from simlab.report.ranking import Ranking, Row
from simlab.report.suite import Suite
from simlab.report.titles import series

T = TypeVar("T")
MOST_SCORES, MOST_CHOICES, HEADING_CHARACTERS = 8, 6, 12
"""The columns of one table, and the width to which their headings are wrapped."""


def label(scope: Scope, name: str, ranking: Ranking, kind: str = "tab") -> str:
    stems = file_stems(list(scope.results.answers))
    return f"{kind}:{name}-{stems[ranking.dataset]}" if ranking.dataset else f"{kind}:{name}"


def answer(scope: Scope, ranking: Ranking, names: Sequence[str], label: str) -> str:
    """Each measure's score and cost, and its gap to the subject."""
    costs, shown = ranking.seconds_a_pair, [row for row in ranking.rows if row.name in names]
    rows = []
    for row in shown:
        name = scope.in_table(row.name) + (latex.text("†") if row.uses_labels else "")
        timed = [latex.text(cost(costs.get(row.name)))] if costs else []
        rows.append([latex.bold(name) if row.contender and ranking.gaps else name, *_cells(ranking, row), *timed])
    each = "each measure" + (", variants aside," if len(shown) < len(ranking.rows) else "")
    notes = [f"The {_title(ranking)} of {each} {_where(scope, ranking)}.", *_key(scope, ranking)]
    if ranking.gaps and any(row.contender for row in shown):
        notes.append("The measures in bold could not be ruled out as the best.")
    if any(row.uses_labels for row in shown):
        notes.append("† Uses the training labels.")
    if costs:
        median = "" if ranking.dataset else ", as the median over the datasets"
        notes.append(f"The time is per distance in a batch, on one core, after fitting and encoding{median}.")
        notes.append("It varies with the machine, the run and each measure's implementation.")
        if not all(scope.definitions[row.name].built_in for row in shown):
            notes.append("A measure's Python code is compiled where that saves time.")
    return latex.table(label, " ".join(notes), ["Measure", *_header(ranking), *(["Time"] if costs else [])], rows)


def ablation(scope: Scope, ranking: Ranking, names: Sequence[str], label: str) -> str:
    by_name = {row.name: row for row in ranking.rows}
    caption = " ".join(
        [f"Ablation: the {_title(ranking)} of each variant {_where(scope, ranking)}.", *_key(scope, ranking)]
    )
    rows = [[scope.in_table(name), *_cells(ranking, by_name[name])] for name in names]
    return latex.table(label, caption, ["Variant", *_header(ranking)], rows)


def _where(scope: Scope, ranking: Ranking) -> str:
    return f"on {scope.of_dataset(ranking.dataset)}" if ranking.dataset else ranking.where


def _title(ranking: Ranking) -> str:
    return ranking.title + "," * ranking.is_relative


def _header(ranking: Ranking) -> list[str]:
    if ranking.dataset:
        return ["Score", *([r"Gap (95\% interval)", "Verdict"] if ranking.gaps else [])]
    tests = [*([] if ranking.is_relative else ["Gap"]), "W/T/L", "$p$", "Verdict"]
    return ["Score", "Mean rank", *(tests if ranking.gaps else [])]


def _cells(ranking: Ranking, row: Row) -> list[str]:
    cells = [ranking.numbers.plain(row.score), *([] if ranking.dataset else [f"{row.standing.rank:.2f}"])]
    if gap := row.gap:
        cells += [] if ranking.is_relative else [_gap(ranking.numbers, gap)]
        cells += [] if ranking.dataset else [f"{gap.wins}/{gap.ties}/{gap.losses}", p_value(gap.p or 0)]
        cells.append("as good" if gap.equivalent else gap.verdict)
    return [*map(latex.text, cells), *[""] * (len(_header(ranking)) - len(cells))]


def _gap(numbers: Numbers, gap: Verdict) -> str:
    def signed(value: float, plus: str = "") -> str:
        return ("" if abs(value) < 1e-12 else plus if value > 0 else "−") + size(numbers, value)

    interval = "" if gap.low is None or gap.high is None else f" ({signed(gap.low)} to {signed(gap.high)})"
    return signed(gap.difference, "+") + interval


def size(numbers: Numbers, value: float) -> str:
    """Without its sign. What is not 0 keeps a digit, since it has a direction."""
    return numbers.never_zero(abs(value))


def _key(scope: Scope, ranking: Ranking) -> list[str]:
    subject = scope.of_measure(ranking.answer.subject)
    said = [] if ranking.sign > 0 else ["Lower is better."]
    if not ranking.dataset:
        said.append(f"Ranks are among all {len(ranking.rows)} measures.")
    if ranking.gaps and not ranking.is_relative:
        said.append(f"A gap is the row's score minus that of {subject}, before rounding.")
    if ranking.gaps and not ranking.dataset:
        said.append(f"W/T/L counts the datasets on which the row's measure won, tied and lost against {subject}.")
        said.append("The p-values are Wilcoxon's, after Holm's correction.")
    if ranking.gaps:
        said.append("The verdict is inconclusive where the row's measure is neither significantly better nor worse.")
    return said


def across_datasets(scope: Scope, suite: Suite) -> dict[str, str]:
    """By their labels: datasets by measures, with any published scores beside them."""
    published = suite.results.published.scores if suite.results.published else {}
    names, score = [name for name in scope.names if name in suite.scores], suite.overall.score
    headings = [*map(scope.in_table, names), *(latex.text(f"{method}‡") for method in published)]
    body = []
    for dataset, row in suite.scores[names].iterrows():
        values = [*row, *(each.get(str(dataset), np.nan) for each in published.values())]
        numbers = Numbers.of(score, values)
        texts = ["--" if np.isnan(each) else latex.text(numbers.plain(each)) for each in values]
        best = texts[int(np.nanargmax(suite.sign * row.to_numpy()))]
        cells = [latex.bold(text) if text == best and i < len(row) else text for i, text in enumerate(texts)]
        body.append([latex.text(scope.of_dataset(str(dataset))), *cells])
    standings, blank = list(map(suite.overall.standing, names)), [""] * len(published)
    numbers = Numbers.of(score, (each.mean for each in standings))
    means = ["Mean", *(latex.text(numbers.plain(each.mean)) for each in standings), *blank]
    if standings[0].relative:
        means = ["Ratio to the best", *(f"{each.relative:.3f}" for each in standings), *blank]
    foot = [means, ["Mean rank", *(f"{each.rank:.2f}" for each in standings), *blank]]
    tables, parts = {}, _parts(range(len(headings)), MOST_SCORES)
    for number, part in enumerate(parts):
        caption = (
            f"The {score_title(score)} on each dataset. The best of all {len(names)} measures on a dataset is bold."
        )
        if part[-1] >= len(names):
            caption += " ‡ Published elsewhere, perhaps on other splits. These scores are never bold, ranked or tested."
        rows, ends = ([[row[0], *(row[i + 1] for i in part)] for row in each] for each in (body, foot))
        key = f"tab:measures-{number + 1}" if number else "tab:measures"
        tables[key] = latex.table(key, caption, ["Dataset", *(_wrapped(headings[i]) for i in part)], rows, ends)
    return tables


def chosen(scope: Scope) -> dict[str, str]:
    """By their labels: what tuning most often chose for each measure on each dataset."""
    found = {name: {it: _usual(each, name) for it, each in scope.done.items()} for name in scope.names}
    found = {name: by_dataset for name, by_dataset in found.items() if any(by_dataset.values())}
    caption = "The settings that were chosen most often over the training sets"
    searches = [(it.search, each.ks) for each in scope.done.values() for it in each.measures.values() if it.search]
    if any(search.tuned and search.k and len(ks) != 1 for search, ks in searches):
        caption += ": a measure's parameters, if it has any, and then the most frequent k with those values"
    caption += ". Ties go to the earliest training set."
    times = {(name, it): _times(each, name) for name in found for it, each in scope.done.items()}
    if any(times.values()):
        caption += " [m/n] means that m of the n training sets chose exactly this setting."
    if found and len(scope.done) == 1:
        rows = [
            [scope.in_table(name), series(f"{latex.text(key)} = {it}" for key, it in usual.items()) + times[name, data]]
            for name, by_dataset in found.items()
            for data, usual in by_dataset.items()
        ]
        return {"tab:chosen": latex.table("tab:chosen", caption, ["Measure", "Choice"], rows)}
    keys = {name: list(dict.fromkeys(key for it in each.values() for key in it)) for name, each in found.items()}
    tables = {}
    for number, part in enumerate(_parts(list(found), MOST_CHOICES)):
        header = [_wrapped(scope.in_table(name), f"({latex.text(', '.join(keys[name]))})") for name in part]
        rows = [
            [
                latex.text(scope.of_dataset(dataset)),
                *(", ".join(found[it][dataset].get(key, "--") for key in keys[it]) + times[it, dataset] for it in part),
            ]
            for dataset in scope.done
        ]
        key = f"tab:chosen-{number + 1}" if number else "tab:chosen"
        tables[key] = latex.table(
            key, f"{caption} The headings name the values in each cell.", ["Dataset", *header], rows
        )
    return tables


def _usual(procedure: Procedure, name: str) -> dict[str, str]:
    """LaTeX, by parameter."""
    if not ((measure := procedure.measures.get(name)) and (search := measure.search)):
        return {}
    usual = {key: plain(value) for key, value in search.tuned.items()}
    if "measure" in usual and measure.definition and measure.definition.parts:
        usual["measure"] = latex.text(" + ".join(each.title for each in measure.definition.parts))
    return with_k(usual, search.k if len(procedure.ks) != 1 else None)


def _times(procedure: Procedure, name: str) -> str:
    """With one training set there is nothing to count."""
    search = measure.search if (measure := procedure.measures.get(name)) else None
    return " [{}/{}]".format(*search.times) if search and search.times and search.times[1] > 1 else ""


def _parts(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """As few as will do, and of about one size."""
    size = math.ceil(len(items) / math.ceil(len(items) / most)) if items else 1
    return [items[start : start + size] for start in range(0, len(items), size)]


def _wrapped(heading: str, *more: str) -> str:
    """It breaks at spaces outside braces, so that no command is cut."""
    lines: list[str] = []
    for word in heading.split(" "):
        is_open = bool(lines) and (lines[-1].count("{") != lines[-1].count("}") or lines[-1].count("$") % 2)
        if is_open or (lines and len(lines[-1]) + len(word) < HEADING_CHARACTERS):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return r"\begin{tabular}[b]{@{}r@{}}" + r"\\ ".join([*lines, *more]) + r"\end{tabular}"
