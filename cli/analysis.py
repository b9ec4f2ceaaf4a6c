"""What run_analysis.py does once its flags are read."""

from dataclasses import replace
from pathlib import Path

from simlab.api.analysis import Analysis
from simlab.api.results import Results, load_results
from simlab.cli.metrics import compute
from simlab.cli.outputs import write_outputs
from simlab.cli.request import Request
from simlab.experiment.planning.study import RUNNING, SETTINGS, Study, make_study
from simlab.experiment.results.origin import Origin
from simlab.experiment.results.published import with_published
from simlab.experiment.results.storage import require_writable, saved_results
from simlab.lib import InputError, log, start_logging


def analyse(request: Request) -> None:
    """Draw the chosen figures or, where none is chosen, those that suit the study, its tables and the report."""
    path, settings = request.results, request.settings
    study = make_study({"repeats": 1, **({"out": Path(path).parent} if path else {}), **settings})
    start_logging(study.log_level)
    if study.apply:
        raise InputError("--apply goes with run.py. Add it to the study's command, which reuses what it has computed.")
    results, origin = _find_results(path, study, any(SETTINGS[name].group != RUNNING for name in settings))
    if study.published:
        results = Results.of(with_published(results, study.published))
    origin = replace(origin, cache=(origin.cache or Path(study.out)) if study.cache else None)
    write_outputs(
        Analysis(results, origin, request.figures, request.columns, request.record), Path(study.out), origin.file
    )


def _find_results(path: str | None, study: Study, described: bool) -> tuple[Results, Origin]:
    if path and described:
        raise InputError("A results file brings its own study. Give either the file or the flags of a study.")
    saved = saved_results(Path(study.out))
    if path or (saved and not described):
        file = Path(path) if path else saved[-1]
        log.info(f"Drawing {file}")
        return load_results(file), Origin.of_file(file)
    if not described:
        log.info(f"There are no results in {study.out}, so this draws one repeat. For verdicts, run run.py first.")
    require_writable(Path(study.out))
    results, origin = compute(study)
    if results.partial:
        raise KeyboardInterrupt
    return results, origin
