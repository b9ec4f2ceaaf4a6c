"""The result tables, laid out once for the terminal, the report, Markdown and LaTeX."""

from collections import defaultdict
from dataclasses import dataclass

from simlab.evaluation.score import score_sign, score_title
from simlab.experiment.results.findings import CellResult, Findings, split_key
from simlab.lib import count, listing
from simlab.report.sentences import SPOKEN, among, answer_of


@dataclass(frozen=True)
class Entry:
    mean: str
    sd: str = ""
    best: bool = False
    verdict: str | None = None
    flags: str = ""

    @property
    def arrow(self) -> str:
        return {"better": "▲", "worse": "▼"}.get(self.verdict or "", "")


@dataclass(frozen=True)
class Section:
    """One algorithm's rows, by transformation."""

    title: str
    rows: dict[str, list[Entry]]
    is_clustering: bool = False


@dataclass(frozen=True)
class Table:
    dataset: str
    caption: str
    measures: list[str]
    sections: list[Section]
    notes: list[str]
    names: list[str]
    """The measures' bare names, where `measures` has their labels."""


def measure_label(results: Findings, dataset: str, name: str) -> str:
    return name + (" (uses labels)" if results.datasets[dataset].measures[name].uses_labels else "")


def result_table(results: Findings, dataset: str, clustering_metric: str = "ari") -> Table:
    """Measures side by side: accuracy for classifiers, and one metric for clusterers."""
    facts, sizes, cells = results.datasets[dataset], results.study.sizes[dataset], results.cells(dataset)
    verdicts = {(each.cell, each.measure): each.verdict for each in results.comparisons}
    answer = answer_of(results, dataset)
    names = list(dict.fromkeys([*(each.measure for each in (answer.ranking if answer else [])), *facts.measures]))
    sections: dict[str, Section] = {}
    for key, by_measure in cells.items():
        _, algorithm, transformation = split_key(key)
        done = [cell for cell in by_measure.values() if cell.metrics]
        metric = done[0].main_metric if done and not done[0].cluster_sizes else clustering_metric
        means = [round(mean, 3) for cell in done if (mean := cell.metrics[metric].mean) is not None]
        sound = [round(cell.metrics[metric].mean or 0, 3) for cell in done if not cell.uninformative]
        # Each measure's silhouette is on a scale of its own, so none is the best.
        ranked = len(set(means)) > 1 and metric != "silhouette"
        best = max(sound, key=lambda mean: mean * score_sign(metric), default=None) if ranked else None
        if algorithm not in sections:
            same = [cell for other in cells if split_key(other)[1] == algorithm for cell in cells[other].values()]
            sections[algorithm] = Section(
                _title(algorithm, same, clustering_metric), {}, any(cell.cluster_sizes for cell in same)
            )
        sections[algorithm].rows[transformation] = [
            _entry(by_measure.get(name), metric, best, verdicts.get((key, name))) for name in names
        ]
    samples = f"{sizes.n_train:,} training and {sizes.n_test:,} test records"
    if results.study.sampling == "whole":
        caption = f"one run on all {sizes.n_test:,} records"
    elif sizes.folds > 1 and dataset in results.held_out:
        caption = f"means over {count(sizes.repeats, 'repeat')} of {sizes.folds} folds, each with about {samples}"
    else:
        caption = f"one run on {samples}" if sizes.repeats == 1 else f"means over {sizes.repeats} samples of {samples}"
    labels = [measure_label(results, dataset, name) for name in names]
    return Table(dataset, caption, labels, list(sections.values()), _notes(results, dataset), names)


def _title(algorithm: str, cells: list[CellResult], clustering_metric: str) -> str:
    name = SPOKEN.get(algorithm, algorithm)
    for cell in cells:
        if cell.metrics and not cell.cluster_sizes:
            majority = "" if cell.score else f" (majority class: {cell.metrics['majority'].mean:.3f})"
            return f"{name} {score_title(cell.main_metric)}{majority}"
    return f"{name} {score_title(clustering_metric)}" if any(cell.metrics for cell in cells) else name


def _entry(cell: CellResult | None, metric: str, best: float | None, verdict: str | None) -> Entry:
    if cell is None or not cell.metrics:
        return Entry(cell.status if cell else "unfinished")
    summary = cell.metrics[metric]
    if summary.mean is None:
        return Entry("undefined")
    return Entry(
        f"{summary.mean:z.3f}",
        "" if summary.sd is None else f"{summary.sd:.3f}",
        best=round(summary.mean, 3) == best and not cell.uninformative,
        verdict=verdict if metric == cell.main_metric else None,
        flags="!" * cell.uninformative + "~" * bool(cell.approximations),
    )


def left_out(results: Findings) -> list[str]:
    """For each measure that did not finish the answer's cell on some datasets: which, and the first reason."""
    unfinished = defaultdict(list)
    for dataset, answer in results.answers.items():
        for name, cell in results.results[answer.cell].items():
            if cell.reason:
                unfinished[name, cell.status].append((dataset, cell.reason))
    return [
        f"{name} {status} on {listing(dataset for dataset, _ in found)}: {found[0][1]}"
        for (name, status), found in unfinished.items()
    ]


def _usual(cell: CellResult) -> str:
    return ", ".join(f"{name} = {next(iter(values))}" for name, values in cell.chosen.items())


def _notes(results: Findings, dataset: str) -> list[str]:
    measures = results.datasets[dataset].measures
    cells = [
        (name, cell)
        for each in results.cells(dataset).values()
        for name, cell in each.items()
        if name in measures or cell.status == "failed"
    ]
    notes = []
    if any(each.verdict != "inconclusive" for name in measures for each in among(results.comparisons, dataset, name)):
        notes.append(f"▲ Better and ▼ worse than {results.datasets[dataset].baseline}.")
    if any(cell.uninformative for _, cell in cells):
        notes.append("! No better than guessing, or in some repeat one giant cluster or too few.")
    answer, folds = results.answers.get(dataset), results.study.sizes[dataset].folds
    if answer and folds > 1 and results.held_out.get(dataset) and len(results.cells(dataset)) > 1:
        notes.append("Columns other than the answer's use one fold of each repeat, so compare within a column.")
    tuned = results.results[answer.cell] if answer else {}
    if chosen := [f"{name} {_usual(cell)}" for name, cell in tuned.items() if cell.chosen]:
        notes.append(f"Tuning most often chose: {'; '.join(chosen)}.")
    elif any(each.own for each in measures.values()) and not all(each.own for each in measures.values()):
        notes.append("Nothing was tuned. For a fairer test of the rivals, add --tune.")
    if approximations := dict.fromkeys(note for _, cell in cells for note in cell.approximations):
        notes.append(f"~ Approximated to fit in memory: {'; '.join(approximations)}.")
    unfinished = defaultdict(list)
    for name, cell in cells:
        if cell.reason:
            unfinished[cell.status, cell.reason].append(name)
    for (status, reason), names in unfinished.items():
        notes.append(f"{count(len(names), 'cell')} of {', '.join(dict.fromkeys(names))} {status}: {reason}")
    return notes
