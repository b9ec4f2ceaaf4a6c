"""The result tables, laid out once for the terminal, the report, Markdown and LaTeX."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from simlab.evaluation.cells import SPOKEN, CellResult, cell_name, split_key
from simlab.evaluation.score import score_sign, score_title
from simlab.experiment.results.fairness import of_repeated_trials
from simlab.experiment.results.findings import Findings
from simlab.lib import count
from simlab.report.numbers import Numbers

OTHER_RECORDS = "The answer scores other records than the rest do, so compare it with none of them."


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

    def written(self, text: Callable[[str], str], bold: Callable[[str], str]) -> str:
        """In a language of markup."""
        mean = bold(text(self.mean)) if self.best else text(self.mean)
        return mean + text(f"{f' ± {self.sd}' if self.sd else ''} {self.arrow}{self.flags}".rstrip())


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
    facts, procedure, cells = results.datasets[dataset], results.procedures[dataset], results.cells(dataset)
    verdicts = {(each.cell, each.measure): each.verdict for each in results.comparisons}
    answer = results.answers.get(dataset)
    names = list(dict.fromkeys([*(answer.measures if answer else []), *facts.measures]))
    names = [name for name in names if facts.measures[name].shown]
    sections: dict[tuple[str, bool], Section] = {}
    apart = answer.cell if answer and len(cells) > 1 and procedure.grid_split != procedure.split else None
    for key, by_measure in cells.items():
        _, algorithm, transformation = split_key(key)
        done = [cell for name, cell in by_measure.items() if cell.metrics and name in names]
        metric = done[0].main_metric if done and not done[0].cluster_sizes else clustering_metric
        numbers = Numbers.of(metric, (cell.metrics[metric].mean for cell in done))
        means = [(mean, cell.uninformative) for cell in done if (mean := cell.metrics[metric].mean) is not None]
        sound = [mean for mean, uninformative in means if not uninformative]
        # Each measure's silhouette is on a scale of its own, so none is the best.
        ranked = sound and len({numbers.plain(mean) for mean, _ in means}) > 1 and metric != "silhouette"
        best = numbers.plain(max(sound, key=lambda mean: mean * score_sign(metric))) if ranked else None
        is_apart = key == apart
        if (algorithm, is_apart) not in sections:
            same = [cell for other in cells if split_key(other)[1] == algorithm for cell in cells[other].values()]
            title = _title(algorithm, list(by_measure.values()) if apart else same, clustering_metric, is_apart)
            sections[algorithm, is_apart] = Section(title, {}, any(cell.cluster_sizes for cell in same))
        sections[algorithm, is_apart].rows[transformation] = [
            _entry(by_measure.get(name), metric, numbers, best, verdicts.get((key, name))) for name in names
        ]
    caption = f"scores on {procedure.split}"
    notes = _notes(results, dataset)
    if apart:
        caption = f"scores on {procedure.grid_split}, and for {cell_name(apart)} on {procedure.split}"
        notes.insert(0, OTHER_RECORDS)
    labels = [measure_label(results, dataset, name) for name in names]
    return Table(dataset, caption, labels, list(sections.values()), notes, names)


def _title(algorithm: str, cells: list[CellResult], clustering_metric: str, is_apart: bool) -> str:
    name = ("The answer: " if is_apart else "") + SPOKEN.get(algorithm, algorithm)
    for cell in cells:
        if cell.metrics and not cell.cluster_sizes:
            majority = "" if cell.score else f" (majority class: {cell.metrics['majority'].mean:.3f})"
            return f"{name} {score_title(cell.main_metric)}{majority}"
    return f"{name} {score_title(clustering_metric)}" if any(cell.metrics for cell in cells) else name


def _entry(cell: CellResult | None, metric: str, numbers: Numbers, best: str | None, verdict: str | None) -> Entry:
    if cell is None or not cell.metrics:
        return Entry(cell.status if cell else "unfinished")
    summary = cell.metrics[metric]
    if summary.mean is None:
        return Entry("undefined")
    flags = {"!": cell.uninformative, "~": cell.approximations}
    return Entry(
        numbers.plain(summary.mean),
        "" if summary.sd is None else numbers.plain(summary.sd),
        best=numbers.plain(summary.mean) == best and not cell.uninformative,
        verdict=verdict if metric == cell.main_metric else None,
        flags="".join(flag for flag, raised in flags.items() if raised),
    )


def _notes(results: Findings, dataset: str) -> list[str]:
    measures = results.datasets[dataset].measures
    cells = [
        (name, cell)
        for each in results.cells(dataset).values()
        for name, cell in each.items()
        if name in measures or cell.status == "failed"
    ]
    notes = []
    if any(each.verdict != "inconclusive" and split_key(each.cell)[0] == dataset for each in results.comparisons):
        notes.append(f"▲ Better and ▼ worse than {results.datasets[dataset].baseline}, at the 5% level.")
    if any(cell.uninformative for _, cell in cells):
        notes.append("! No better than guessing, or in some repeat one giant cluster or too few.")
    procedure = results.procedures[dataset]
    notes += of_repeated_trials(procedure) if procedure.seal else []
    if chosen := [f"{name} {usual}" for name in procedure.measures if (usual := procedure.choices(name))]:
        notes.append(f"Tuning most often chose: {'; '.join(chosen)}.")
    if approximations := dict.fromkeys(note for _, cell in cells for note in cell.approximations):
        notes.append(f"~ Approximated to fit in memory: {'; '.join(approximations)}.")
    unfinished = defaultdict(list)
    for name, cell in cells:
        if cell.reason:
            unfinished[cell.status, cell.reason].append(name)
    for (status, reason), names in unfinished.items():
        notes.append(f"{count(len(names), 'score')} of {', '.join(dict.fromkeys(names))} {status}: {reason}")
    return notes
