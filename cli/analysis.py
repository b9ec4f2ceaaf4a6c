"""What run_analysis.py does once its flags are read."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

from simlab.api.analysis import Analysis
from simlab.api.results import Results, load_results
from simlab.cli.request import Request
from simlab.cli.study import compute
from simlab.experiment.figures.reload import Origin
from simlab.experiment.planning.study import RUNNING, SETTINGS, Study, make_study
from simlab.experiment.results.storage import stamps, write_file
from simlab.lib import InputError, console, log, printable, start_logging


def analyse(request: Request) -> None:
    """Draw the chosen figures or, where none is chosen, those that suit the study, its tables and the report."""
    path, settings = request.results, request.settings
    study = make_study({"repeats": 1, **({"out": Path(path).parent} if path else {}), **settings})
    start_logging(study.log_level)
    results, origin = _find_results(path, study, any(SETTINGS[name].group != RUNNING for name in settings))
    origin = replace(origin, cache=(origin.cache or Path(study.out)) if study.cache else None)
    analysis = Analysis(results, origin, request.figures, request.columns, request.record)
    files = {
        f"plt_{name}.{kind}": content for name, it in analysis.figures.items() for kind, content in it.files.items()
    }
    if not request.figures:
        files |= analysis.tables | {"report.html": analysis.page().encode()}
    own = re.findall(r"^eval_(\d{8}-\d{6}(?:_\d+)?)$", origin.file.stem) if origin.file else []
    stamp = next(stamp for stamp in chain(own, stamps()) if not any(Path(study.out).glob(f"[prt]*_{stamp}.*")))
    for name, content in files.items():
        file = Path(study.out) / name
        console.print(printable(write_file(file.with_stem(f"{file.stem}_{stamp}"), content)), soft_wrap=True)
    if not request.figures:
        log.info("Open the last of these, the report, in a browser.")


def _find_results(path: str | None, study: Study, described: bool) -> tuple[Results, Origin]:
    if path and described:
        raise InputError("A results file brings its own study. Give either the file or the flags of a study.")
    saved = sorted(Path(study.out).glob("eval_*.json"), key=lambda file: (file.stat().st_mtime, file.stem))
    if path or (saved and not described):
        file = Path(path) if path else saved[-1]
        log.info(f"Drawing {file}")
        return load_results(file), Origin.of_file(file)
    if not described:
        log.info(f"There are no results in {study.out}, so this draws one repeat. For verdicts, run run.py first.")
    results = compute(study)
    if results.partial:
        raise KeyboardInterrupt
    return results, Origin()
