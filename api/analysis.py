"""A finished study's figures, tables and report, for run_analysis.py and for a notebook alike."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from matplotlib.figure import Figure

from simlab.experiment.figures.compute import material
from simlab.experiment.figures.material import Excerpts, Material
from simlab.experiment.figures.reload import excerpts, reload
from simlab.experiment.planning.parsers import choice
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin
from simlab.lib import InputError, log
from simlab.report import FIGURES, MOST_IN_DETAIL, citations, exports, page, paper
from simlab.report.drawing import Drawing, Drawings, render
from simlab.report.gallery import Gallery, has_labels, suited
from simlab.report.glossary import caption
from simlab.report.names import file_stems
from simlab.report.sensitivity import sensitivity
from simlab.report.suite import Suite
from simlab.report.suite_plots import PLOTS
from simlab.report.tables import result_table
from simlab.report.truths.why import subject_pairs
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import can_fork, in_processes

SLOW = "embeddings", "nearest", "pairs", "clusters"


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
            "tables.tex": exports.to_latex(tables),
            "paper.tex": (text := paper.to_latex(results)),
            "paper.bib": citations.to_bibtex(results, text),
            "predictions.csv": exports.csv_text(exports.predictions(results)) if results.held_out else "",
        }
        return {name: text.encode() for name, text in texts.items() if text}

    def page(self) -> str:
        quoted = {name: Excerpts.of(each.data) for name, each in self._material.items()}
        quoted |= excerpts(self.results, self.origin, self._note)
        return page.render(self.results, self._material, quoted, self.figures, self.tables, self.missing)

    def _kinds(self, dataset: str) -> list[str]:
        many = self.results.overall is not None and len(self.results.overall.means) > MOST_IN_DETAIL
        return [kind for kind in self.names or ([] if many else suited(self.results, dataset)) if kind not in PLOTS]

    @cached_property
    def _material(self) -> dict[str, Material]:
        found = {}
        labelled = [name for name in self.results.datasets if has_labels(self.results, name)]
        if any(set(self._kinds(name)) - {"sensitivity"} for name in labelled):
            for each in reload(self.results, self.origin, self._note):
                name = each.truth.data.name
                pairs = [] if self.names else subject_pairs(self.results, name)
                found[name] = material(self.results, each, self._kinds(name), self.record, pairs)
        return found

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
