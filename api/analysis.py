"""A finished study's figures, tables and report, for run_analysis.py and for a notebook alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from matplotlib.figure import Figure

from simlab.api.searched import searched
from simlab.experiment.figures.asked import row_of
from simlab.experiment.figures.compute import PAGE, material
from simlab.experiment.figures.material import Material
from simlab.experiment.figures.reload import reload
from simlab.experiment.planning.parsers import choice
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin
from simlab.lib import InputError, log
from simlab.report import FIGURES, citations, exports, page, paper
from simlab.report.drawing import Drawing, Drawings, render
from simlab.report.gallery import Gallery, suited
from simlab.report.glossary import caption
from simlab.report.names import file_stems
from simlab.report.paper import grid
from simlab.report.sensitivity import sensitivity
from simlab.report.suite import Suite
from simlab.report.suite_plots import PLOTS
from simlab.report.summary import in_detail
from simlab.report.tables import result_table
from simlab.report.truths.twin import Twin, twin_of
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import can_fork, in_processes
from simlab.truths.searches import Searches
from simlab.truths.truth import Truth

SLOW = "embeddings", "nearest", "pairs", "clusters"
FROM_RESULTS = {"judgements", "sensitivity"}
"""The figures for which no record is read again."""


class Analysis:
    """`names` are the figures to draw. With none, it draws those that suit the study, and can make the page."""

    def __init__(
        self, results: Findings, origin: Origin, names: Sequence[str], columns: Sequence[str], record: int | str | None
    ) -> None:
        if len(columns) not in (0, 2):
            raise InputError(f"columns takes a list of two columns, not {columns!r}.")
        self.results, self.origin, self.columns, self.record = results, origin, columns, record
        self.names = [str(choice(FIGURES)("figure", name)) for name in names]
        self.missing: list[str] = []

    @cached_property
    def figures(self) -> Drawings:
        """By the stems of their files."""
        wanted = dict(self._wanted())
        order = sorted(wanted, key=lambda name: wanted[name][0] not in SLOW)  # So that the processes end together.
        jobs = [partial(render, wanted[name][2]) for name in order]
        # Drawing is plain Python, so threads would not help, and a fresh process takes as long to start as to draw.
        drawn = in_processes(jobs, machine.cores()) if can_fork() and len(jobs) > 2 else (job() for job in jobs)
        by_name, found = dict(zip(order, drawn, strict=True)), Drawings()
        for name, (kind, dataset, make) in wanted.items():
            if rendered := by_name[name]:
                found[name] = Drawing(kind, dataset, make, rendered, caption(self.results, kind, dataset))
        if any(each.rendered.lacks_glyphs for each in found.values()):
            log.warning("No font here has some of the names' characters. Install Noto Sans for their script.")
        self._require_asked(found)
        return found

    @cached_property
    def tables(self) -> dict[str, bytes]:
        """The files other than figures, by name."""
        results = self.results
        tables = [result_table(results, dataset) for dataset in results.datasets]
        texts = {
            "tables.csv": exports.to_csv(results),
            "tables.md": exports.to_markdown(tables),
            "tables.tex": grid.to_latex(results, tables),
            "paper.tex": (text := self.paper()),
            "paper.bib": citations.to_bibtex(results, text),
            "predictions.csv": exports.csv_text(exports.predictions(results)) if results.held_out else "",
        }
        if not results.answers:  # There is no score to put in a table or a paper.
            texts = {}
        stems = file_stems(list(results.datasets))
        texts |= {f"cases_{stems[name]}.csv": exports.csv_text(it.to_frame()) for name, it in self._twins.items()}
        return {name: text.encode() for name, text in texts.items() if text}

    def paper(self, suffix: str = "") -> str:
        """`suffix` ends the stems of the figures' files."""
        drawn = {it.dataset: f"plt_{name}{suffix}" for name, it in self.figures.items() if it.kind == "sensitivity"}
        return paper.to_latex(self.results, drawn)

    def page(self) -> str:
        """The page has every record's neighbours, so it needs no figure of the first one's."""
        figures = {name: it for name, it in self.figures.items() if it.kind != "nearest" or self.record is not None}
        return page.render(self.results, self._material, self._twins, figures, self.tables, self.missing)

    def _kinds(self, dataset: str) -> list[str]:
        asked = ["nearest"] if self.record is not None else []
        usual = list(
            dict.fromkeys([*(suited(self.results, dataset) if dataset in in_detail(self.results) else []), *asked])
        )
        return [kind for kind in self.names or usual if kind not in PLOTS]

    @cached_property
    def _twins(self) -> dict[str, Twin]:
        data = {name: each.data for name, each in self._material.items()}
        twins = {name: twin_of(self.results, name, data.get(name)) for name in in_detail(self.results)}
        return {name: twin for name, twin in twins.items() if twin}

    @cached_property
    def _material(self) -> dict[str, Material]:
        for_page = [] if self.names or not in_detail(self.results) else [PAGE]
        wanted = {name: {*self._kinds(name), *for_page} - FROM_RESULTS for name in self.results.datasets}
        reloaded = list(reload(self.results, self.origin, self._note)) if any(wanted.values()) else []
        found = {}
        for each, row in zip(reloaded, self._rows([each.truth for each in reloaded]), strict=True):
            name = each.truth.data.name
            found[name] = material(self.results, each, wanted[name], row)
            if isinstance(each.truth, Searches) and "nearest" in wanted[name]:
                found[name] = replace(found[name], nearest=searched(self.results, self.origin, each.truth, row or 0))
        return found

    def _rows(self, truths: Sequence[Truth]) -> list[int | None]:
        """Of the record that was asked for. Among several datasets, one is enough to have it."""
        rows, errors = list[int | None](), []
        for truth in truths:
            try:
                rows.append(None if self.record is None else row_of(truth, self.record))
            except InputError as error:
                rows.append(None)
                errors.append(error)
        if errors and len(errors) == len(truths):
            raise errors[0]
        for truth in (truth for truth, row in zip(truths, rows, strict=True) if errors and row is None):
            log.warning(f"{truth.data.name} has no record {self.record}, so its first is shown.")
        return rows

    def _note(self, missing: str) -> None:
        log.warning(missing)
        self.missing.append(missing)

    def _wanted(self) -> Iterator[tuple[str, tuple[str, str | None, Callable[[], Figure | None]]]]:
        """Each figure's name, with its kind, its dataset and the function that makes it."""
        for kind in (kind for kind in self.names or PLOTS if kind in PLOTS):
            if overall := self.results.overall:
                yield f"overall_{kind}", (kind, None, partial(PLOTS[kind], Suite(self.results, overall)))
        if (overall := self.results.overall) and "sensitivity" in (self.names or ["sensitivity"]):
            yield (
                "overall_sensitivity",
                ("sensitivity", None, partial(sensitivity, self.results, overall.datasets, overall.shown)),
            )
        for dataset, stem in file_stems(list(self.results.datasets)).items():
            gallery = Gallery(self.results, dataset, self._material.get(dataset), self.columns)
            for kind in self._kinds(dataset):
                for name, make in getattr(gallery, kind)():
                    yield name if name == "circles" else f"{stem}_{name}", (kind, dataset, make)

    def _require_asked(self, found: Drawings) -> None:
        drawn = {(each.kind, each.dataset) for each in found.values()}
        for kind in self.names:
            if kind in PLOTS and (kind, None) not in drawn:
                log.warning(f"The study has nothing for the figure {kind}, which compares across datasets.")
            for dataset in (
                self._material if kind not in (*PLOTS, "circles") else ()
            ):  # Of others, `reload` has said why.
                if (kind, dataset) not in drawn:
                    log.warning(f"{dataset} has nothing for the figure {kind}. Its needs are in --help.")
        if self.names and not found:
            raise InputError("No figure could be drawn. The warnings above say why.")
