"""Which figures suit a study, and what each is drawn from."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np
from matplotlib.figure import Figure

from simlab.evaluation.cells import cell_key, cell_name
from simlab.evaluation.diagnostics import contrast_curves
from simlab.experiment.figures.material import Embeddings, Material
from simlab.experiment.results.findings import Findings
from simlab.report import detail_plot, measure_plots, point_plots
from simlab.report.names import short, slug
from simlab.report.records.display import display
from simlab.report.sensitivity import sensitivity

T = TypeVar("T")
Figures: TypeAlias = Iterator[tuple[str, Callable[[], Figure | None]]]


def suited(results: Findings, dataset: str) -> list[str]:
    """Those that answer a question about the study's measures. The lecture's preset also gets its own."""
    if not results.procedures[dataset].trained:
        return ["judgements", "sensitivity"]
    kinds = ["embeddings", "clusters", "confusion", "estimates", "nearest", "medoids", "alignment"]
    kinds += ["weights", "sensitivity"]
    if any(each.builtin in ("profiles", "aligned-profiles") for each in results.datasets[dataset].measures.values()):
        kinds.append("profiles")
    return [*kinds, "pairs", "curse", "circles"] if results.study.preset == "lecture" else kinds


@dataclass(frozen=True)
class Gallery:
    """One method for each kind of figure. It yields each figure's name, and the function that makes it, if it can."""

    results: Findings
    dataset: str
    material: Material | None
    columns: Sequence[str] = ()

    def embeddings(self) -> Figures:
        for each in self.material.embeddings if self.material else []:
            yield from self._embedding(each)

    def judgements(self) -> Figures:
        if (details := self.results.details.get(self.dataset)) and details.plot:
            yield "judgements", partial(detail_plot.draw, self.dataset, details.plot, self.results.own)

    def projection(self) -> Figures:
        return self._embedding(self.material.projection if self.material else None)

    def clusters(self) -> Figures:
        """On the chosen columns, or else on an embedding."""
        if not (self.material and (clustering := self.material.clustering)):
            return
        data, rows, assigned = self.material.data, self.material.sample.test, clustering.assigned
        if self.columns and (chosen := display(data).points(self.columns)):
            points, labels = dict.fromkeys(assigned, chosen[0][rows]), list(map(short, chosen[1]))
        else:
            points = {name: np.array(each.points)[: len(rows)] for name, each in clustering.embeddings.pictures.items()}
            labels = [f"{clustering.embeddings.title} {i}" for i in (1, 2)]
        found = {name: (points[name], assigned[name]) for name in assigned if name in points}
        title = f"the clusters of {cell_name(clustering.cell)}"
        yield (
            "clusters",
            partial(point_plots.clusters, data, rows, title, self._labelled(found), labels, bool(self.columns)),
        )

    def confusion(self) -> Figures:
        cells = self.results.results.get(cell_key(self.dataset, "KNN"), {})
        if counts := {name: cell.counts for name, cell in cells.items() if cell.counts}:
            classes = self.results.datasets[self.dataset].classes
            yield "confusion", partial(measure_plots.confusions, self.dataset, classes, self._labelled(counts))

    def estimates(self) -> Figures:
        """Each record once, as it was first scored."""
        if (found := self.results.held_out.get(self.dataset)) and not self.results.datasets[self.dataset].classes:
            first, names = np.unique(found.record, return_index=True)[1], self.results.answers[self.dataset].shown
            predicted = self._labelled({name: np.take(found.predicted[name], first) for name in names})
            yield "estimates", partial(measure_plots.estimates, self.dataset, np.take(found.truth, first), predicted)

    def nearest(self) -> Figures:
        if self.material and (nearest := self.material.nearest) and nearest.rankings:
            data, row = self.material.data, nearest.row
            name = short(display(data).name(row), 40)
            title = f"{short(data.name)}: the nearest to {name}, {display(data).described(row)}".removesuffix(", ")
            yield "nearest", partial(display(self.material.shown).nearest, row, self._labelled(nearest.rankings), title)

    def medoids(self) -> Figures:
        if self.material and (found := self.material.medoids):
            title = f"{short(self.dataset)}: each class's medoid under {short(found.measure)}"
            yield "medoids", partial(display(self.material.data).medoids, found.rows, title)

    def alignment(self) -> Figures:
        if self.material and (found := self.material.alignments):
            data = self.material.data
            name = short(display(data).name(next(iter(found.values())).row), 40)
            title = f"{short(self.dataset)}: {name}, aligned with its nearest"
            yield "alignment", partial(display(data).alignments, self._labelled(found), title)

    def pairs(self) -> Figures:
        return self._of_kind("pairs")

    def profiles(self) -> Figures:
        return self._of_kind("profiles")

    def sensitivity(self) -> Figures:
        if answer := self.results.answers.get(self.dataset):
            yield "sensitivity", partial(sensitivity, self.results, [self.dataset], answer.shown)

    def weights(self) -> Figures:
        if self.material and self.material.importances:
            yield "weights", partial(measure_plots.weights, self.dataset, self._labelled(self.material.importances))

    def curse(self) -> Figures:
        facts = self.results.datasets[self.dataset].measures
        found = {name: each.diagnosis for name, each in facts.items() if each.diagnosis}
        # A text, a set or a matrix's row is encoded as one thing, which is no count of dimensions.
        if marks := {
            name: (it.dimensions, it.contrast) for name, it in found.items() if it.contrast and it.dimensions > 1
        }:
            most = min(5000, max(1000, *(dimensions for dimensions, _ in marks.values())))
            curves = contrast_curves([0.5, 1, 2, np.inf], most, next(iter(found.values())).records)
            yield "curse", partial(measure_plots.curse, self.dataset, *curves, self._labelled(marks))

    def circles(self) -> Figures:
        yield "circles", measure_plots.circles

    def _of_kind(self, name: str) -> Figures:
        if self.material:
            yield name, partial(display(self.material.data).figure, name)

    def _embedding(self, found: Embeddings | None) -> Figures:
        if self.material and found and found.pictures:
            data, sample = self.material.data, self.material.sample
            yield (
                slug(found.title),
                partial(point_plots.embeddings, data, sample, found.title, self._labelled(found.pictures)),
            )

    def _labelled(self, by_measure: Mapping[str, T]) -> dict[str, T]:
        facts = self.results.datasets[self.dataset].measures
        labels = []
        for name in by_measure:
            tags = {"(yours)": facts[name].own, "(uses labels)": facts[name].uses_labels}
            label = " ".join([short(name, 40), *(tag for tag, holds in tags.items() if holds)])
            labels.append(textwrap.fill(label, 30))
        labels = [f"{label} #{i + 1}" if labels.count(label) > 1 else label for i, label in enumerate(labels)]
        return dict(zip(labels, by_measure.values(), strict=True))
