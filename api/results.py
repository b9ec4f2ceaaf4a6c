"""A study's findings, with what a user can do with them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pandas as pd
from msgspec import Struct

from simlab.experiment.results.findings import FORMAT, Findings
from simlab.experiment.results.merge import merged
from simlab.experiment.results.origin import Origin
from simlab.experiment.results.storage import stamps, write_file
from simlab.experiment.results.upgrade import upgraded
from simlab.lib import InputError
from simlab.report import exports, latex
from simlab.report.summary import summary, use_line
from simlab.report.tables import result_table

if TYPE_CHECKING:
    from simlab.api.analysis import Analysis
    from simlab.api.fitted import FittedMeasure
    from simlab.report.drawing import Drawings

CURE = "Restore it from a copy, or run the study again."


class Results(Findings, frozen=True, dict=True):
    """All that a study found, as `run_study` and `load_results` give it. The fields are those of the JSON file.

    Attributes:
        answers: For each dataset, its ranking, verdicts and cautions.
        overall: The answer across datasets, if there are several.
        results: The scores, by cell and then by measure.
        comparisons: Each measure against the baseline, in each cell.

    Examples:
        >>> import simlab
        >>> results = simlab.run_study("penguins", measures="gower", transforms="none", algorithms="knn", repeats=1)
        >>> list(results.results)
        ['PENGUINS_KNN_None']
    """

    @classmethod
    def of(cls, findings: Findings, origin: Origin | None = None) -> "Results":
        """The origin is no field, so it is not saved, pickled or compared."""
        results = cls(**msgspec.structs.asdict(findings))
        vars(results)["origin"] = origin
        return results

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from simlab.report.page import answer_html

        return answer_html(self)

    def summary(self) -> str:
        """The answer as run.py prints it: a table, a few plain sentences, and the cautions."""
        parts = ["\n".join(lines) for lines in summary(self)]
        if not parts:
            return "There is no verdict, since no measure finished the answer's cell."
        return "\n\n".join(filter(None, [*parts, use_line(self)]))

    def best(self, measure: str | None = None, dataset: str | None = None) -> "FittedMeasure":
        """The advised measure, or else the first of the ranking, fitted on the dataset and ready for new records.

        Parameters:
            measure: Another of the study's measures, by its name there.
            dataset: Which one, if the study had several.
        """
        from simlab.api.best import best

        return best(self, vars(self).get("origin") or Origin(), measure, dataset)[0]

    def predictions(self) -> pd.DataFrame:
        """A row for each time that a record was scored: its number, its class and each measure's answer."""
        return exports.predictions(self)

    def to_frame(self) -> pd.DataFrame:
        """One row for each cell, measure and metric, with the verdict where that metric has one."""
        return exports.to_frame(self)

    def to_latex(self) -> str:
        """The methods, the results and the tables, each with a label."""
        from simlab.report import paper
        from simlab.report.paper import grid

        tables = [result_table(self, dataset) for dataset in self.datasets]
        return f"{paper.to_latex(self)}\n{grid.to_latex(self, tables).removeprefix(latex.PREAMBLE)}"

    def figures(self, *names: str, columns: Sequence[str] = (), record: int | str | None = None) -> "Drawings":
        """The figures, by name. A notebook shows them, and each has `save(path)` and its matplotlib `figure`.

        Parameters:
            *names: Those of `run_analysis.py --figure`, such as "embeddings". By default, all that suit the study.
            columns: Two numeric columns to draw the clusters on.
            record: The record whose nearest are shown: its id, or its number counted from 0.
        """
        return self._analysis(names, columns, record).figures

    def report(self, path: str | PathLike[str] = "report.html") -> Path:
        """Write the report: one HTML file, which holds the figures and the tables too."""
        return write_file(Path(path), self._analysis().page().encode())

    def _analysis(
        self, names: Sequence[str] = (), columns: Sequence[str] = (), record: int | str | None = None
    ) -> "Analysis":
        from simlab.api.analysis import Analysis  # Importing matplotlib would slow every study.

        return Analysis(self, vars(self).get("origin") or Origin(), names, columns, record)

    def save(self, out: str | PathLike[str] | None = None) -> Path:
        """Write a new file, eval_<timestamp>.json, in a folder. By default, that is the `out` that `run_study` had."""
        origin = vars(self).get("origin")
        out = out or (origin.study.out if origin and origin.study else "out")
        text = msgspec.json.format(msgspec.json.encode(self), indent=2).decode()
        text = re.sub(r"\[\n([-+\d.e,nul\s]+)\]", lambda numbers: f"[{' '.join(numbers[1].split())}]", text)
        for stamp in stamps():
            path = Path(out) / f"eval_{stamp}.json"
            claim = path.with_name(f".{path.name}.claim")  # Of two runs that end together, one gets the name.
            try:
                claim.mkdir(parents=True)
            except OSError:
                if claim.exists():
                    continue
            try:
                if not path.exists():
                    return write_file(path, f"{text}\n".encode())
            finally:
                with suppress(OSError):
                    claim.rmdir()
        raise AssertionError("There is always another stamp.")


class _Header(Struct):
    format: int


def load_results(path: str | PathLike[str]) -> Results:
    """Open a results file.

    Parameters:
        path: An eval_*.json file, from this version of simlab or any earlier one.

    Examples:
        >>> import simlab, tempfile
        >>> results = simlab.run_study("penguins", measures="gower", transforms="none", algorithms="knn", repeats=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     simlab.load_results(results.save(folder)) == results
        True
    """
    try:
        content = Path(path).read_text("utf-8-sig")
        if (version := msgspec.json.decode(content, type=_Header).format) > FORMAT:
            raise InputError(f"{path} is in format {version}, and this simlab reads up to {FORMAT}. Upgrade simlab.")
        results = msgspec.json.decode(content, type=Results)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name an eval_*.json file from run.py.") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path} is not a whole results file: {error}. {CURE}") from error
    if field := next(_missing(results), None):
        raise InputError(f"{path} is not a whole results file: it lacks {field}. {CURE}")
    return Results.of(upgraded(results), Origin.of_file(Path(path)))


def compare(a: Results, b: Results) -> Results:
    """The answer over the measures of two studies, with no need to run them again.

    Parameters:
        a, b: Results on the same data, with the same samples, score and k. Where both have a measure of one name
            and its scores differ, as after an edit, that of `b` is called NAME#2.

    Examples:
        >>> import simlab
        >>> quick = {"transforms": "none", "algorithms": "knn", "repeats": 2}
        >>> a, b = (simlab.run_study("penguins", measures=name, **quick) for name in ("gower", "l0"))
        >>> simlab.compare(a, b).answers["PENGUINS"].use
        'gower'
    """
    if not (isinstance(a, Findings) and isinstance(b, Findings)):
        raise InputError("compare takes two Results. Get them from run_study, or from load_results for a file.")
    return Results.of(merged(a, b), vars(a).get("origin"))


def _missing(results: Findings) -> Iterator[str]:
    """The entries that the file lacks, though other parts of it refer to them."""
    for name, facts in results.datasets.items():
        has_samples = name not in results.procedures or results.procedures[name].trained
        if has_samples and name not in results.study.sizes:
            yield f"study.sizes.{name}"
        if results.procedures and name not in results.procedures:
            yield f"procedures.{name}"
        for key, row in results.cells(name).items():
            for measure, cell in ((measure, cell) for measure, cell in row.items() if cell.status == "ok"):
                wanted = ["ari", "v_measure", "silhouette"] if cell.cluster_sizes else [cell.main_metric]
                yield from (f"results.{key}.{measure}.metrics.{each}" for each in wanted if each not in cell.metrics)
                if measure not in facts.measures:
                    yield f"datasets.{name}.measures.{measure}"
    yield from (f"datasets.{name}" for name in results.answers if name not in results.datasets)
    yield from (f"results.{it.cell}" for it in results.answers.values() if it.cell not in results.results)
