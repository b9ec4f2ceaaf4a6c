"""Writing a study's figures, tables and report beside its results."""

from pathlib import Path

from simlab.api.analysis import Analysis
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin
from simlab.experiment.results.storage import free_stamp, write_file
from simlab.lib import console, printable


def write_report(results: Findings, origin: Origin, saved: Path) -> None:
    """All that run_analysis.py would write, with no list of the files."""
    write_outputs(Analysis(results, origin, (), (), None), saved.parent, saved, listed=False)


def write_outputs(analysis: Analysis, out: Path, saved: Path | None, listed: bool = True) -> None:
    """The files take the timestamp of the `saved` results, unless some have it already."""
    files = {
        f"plt_{name}.{kind}": content for name, it in analysis.figures.items() for kind, content in it.files.items()
    }
    if not analysis.names:
        files |= analysis.tables | {"report.html": analysis.page().encode()}
    stamp = free_stamp(out, "[cprt]*", saved)
    if "paper.tex" in files:
        files["paper.tex"] = analysis.paper(f"_{stamp}").encode()
    for name, content in files.items():
        path = write_file((out / name).with_stem(f"{Path(name).stem}_{stamp}"), content)
        if listed:
            console.print(printable(path), soft_wrap=True)
    if not analysis.names:
        latest = write_file(out / "report.html", files["report.html"])
        console.print(f"Open {printable(latest)} in a browser. It is always the latest report.", soft_wrap=True)
