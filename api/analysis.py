"""A finished study's figures, tables and report, for run_analysis.py and for a notebook alike."""

from collections.abc import Sequence
from functools import cached_property

from simlab.experiment.figures.compute import material
from simlab.experiment.figures.material import Material
from simlab.experiment.figures.reload import Origin, reload
from simlab.experiment.planning.parsers import choice
from simlab.experiment.results.findings import Findings
from simlab.lib import InputError, log
from simlab.report import FIGURES, citations, exports, page, paper
from simlab.report.drawing import Drawing, Drawings
from simlab.report.gallery import Gallery, suited
from simlab.report.names import file_stems
from simlab.report.style import styled
from simlab.report.suite import Suite
from simlab.report.suite_plots import PLOTS
from simlab.report.tables import result_table
from simlab.report.truths.why import rivalries

MOST_DRAWN = 4
"""With more datasets, only the figures across them are drawn unless others are asked for."""


class Analysis:
    """`names` are the figures to draw. With none, it draws those that suit the study."""

    def __init__(
        self, results: Findings, origin: Origin, names: Sequence[str], columns: Sequence[str], record: int | None
    ) -> None:
        if len(columns) not in (0, 2):
            raise InputError(f"columns takes a list of two columns, not {columns!r}.")
        self.results, self.origin, self.columns, self.record = results, origin, columns, record
        self.names = [str(choice(FIGURES)("figure", name)) for name in names]
        self.missing: list[str] = []

    @cached_property
    def figures(self) -> Drawings:
        """By the stems of their files."""
        found = Drawings({f"overall_{name}": each for name, each in self._overall().items()})
        for dataset, stem in file_stems(list(self.results.datasets)).items():
            found |= {name if name == "circles" else f"{stem}_{name}": it for name, it in self._draw(dataset).items()}
        if self.names and not found:
            raise InputError("No figure could be drawn. The warnings above say why.")
        return found

    @cached_property
    def tables(self) -> dict[str, bytes]:
        """The files other than figures, by name."""
        results = self.results
        tables = [result_table(results, dataset) for dataset in results.datasets]
        texts = {
            "tables.csv": exports.to_csv(results),
            "tables.md": exports.to_markdown(tables),
            "tables.tex": exports.to_latex(tables),
            "paper.tex": paper.to_latex(results),
            "paper.bib": citations.to_bibtex(results),
            "predictions.csv": exports.csv_text(exports.predictions(results)) if results.held_out else "",
        }
        return {name: text.encode() for name, text in texts.items() if text}

    def page(self) -> str:
        return page.render(self.results, self._material, self.figures, self.tables, self.missing)

    def _kinds(self, dataset: str) -> list[str]:
        many = self.results.overall is not None and len(self.results.overall.means) > MOST_DRAWN
        return [kind for kind in self.names or ([] if many else suited(self.results, dataset)) if kind not in PLOTS]

    @cached_property
    def _material(self) -> dict[str, Material]:
        found = {}
        if any(map(self._kinds, self.results.datasets)):
            for each in reload(self.results, self.origin, self._note):
                name = each.truth.data.name
                pairs = [] if self.names else rivalries(self.results, name)
                found[name] = material(self.results, each, self._kinds(name), self.record, pairs)
        return found

    def _note(self, missing: str) -> None:
        log.warning(missing)
        self.missing.append(missing)

    def _overall(self) -> dict[str, Drawing]:
        drawn, overall = {}, self.results.overall
        for kind in (kind for kind in self.names or PLOTS if kind in PLOTS):
            with styled():
                if figure := overall and PLOTS[kind](Suite(self.results, overall)):
                    drawn[kind] = Drawing.of(figure, kind)
                elif self.names:
                    log.warning(f"The study has nothing for the figure {kind}, which compares across datasets.")
        return drawn

    def _draw(self, dataset: str) -> dict[str, Drawing]:
        gallery = Gallery(self.results, dataset, self._material.get(dataset), self.columns)
        drawn: dict[str, Drawing] = {}
        for kind in self._kinds(dataset):
            with styled():
                found = {name: Drawing.of(figure, kind, dataset) for name, figure in getattr(gallery, kind)()}
            if self.names and not found and dataset in self._material:  # Otherwise `reload` has said why.
                log.warning(f"{dataset} has nothing for the figure {kind}. Its needs are in --help.")
            drawn |= found
        return drawn
