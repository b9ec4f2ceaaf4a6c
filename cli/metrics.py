"""What run.py does once its settings are read."""

import faulthandler
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from simlab.api.results import Results
from simlab.experiment.planning.datasets import sources_of
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin
from simlab.experiment.running import driver
from simlab.lib import console, log, printable, start_logging
from simlab.report.summary import use_line
from simlab.report.terminal import print_answers, print_failures, print_grid


def run(study: Study) -> None:
    start_logging(study.log_level)
    faulthandler.enable(2)  # A crash in this process then names the function and its line.
    answered = []

    def on_answer(findings: Findings) -> None:
        print_answers(findings)
        answered.append(True)

    results, origin = compute(study, on_answer)
    try:
        path = results.save(study.out)
    finally:  # If the disk has filled up, the numbers can at least be read.
        if not answered:
            print_answers(results)
        if study.asks_for_grid or not results.answers:
            print_grid(results)
        print_failures(results)
    console.print(f"\nWrote {printable(path)}", soft_wrap=True)
    if results.partial:
        hint = " Run the same command to go on." if study.cache and not (study.ask or study.audit) else ""
        console.print(f"Interrupted, so it is marked partial.{hint}")
        sys.exit(130)
    if study.report:
        from simlab.cli.outputs import write_report  # Importing matplotlib would slow every study.

        write_report(results, origin, path)
    else:
        where = "" if Path(study.out) == Path("out") else f" --out {shlex.quote(printable(study.out))}"
        log.info(f"For figures and a report, {'' if study.final else 'add --report or '}run run_analysis.py{where}.")
    if study.apply:
        from simlab.api.applying import write_applied

        for file in write_applied(results, origin, study, path):
            console.print(f"Wrote {printable(file)}", soft_wrap=True)
    elif line := use_line(results, path):
        console.print(line, soft_wrap=True)
    faults = [cell for row in results.results.values() for cell in row.values() if cell.status == "failed"]
    if results.failures or faults:
        sys.exit(2 if any(cell.crashed for cell in faults) else 1)


def compute(study: Study, on_answer: Callable[[Findings], None] | None = None) -> tuple[Results, Origin]:
    sources = sources_of(study)
    findings, measures = driver.run(study, sources, on_answer)
    return Results.of(findings), Origin(None, Path(study.out), study, sources, measures)
