"""What run.py does once its settings are read."""

import sys

from simlab.api.results import Results
from simlab.experiment.planning.datasets import sources_of
from simlab.experiment.planning.study import Study
from simlab.experiment.running import driver
from simlab.lib import console, log, printable, start_logging
from simlab.report.terminal import print_answers, print_failures, print_grid


def run(study: Study) -> None:
    start_logging(study.log_level)
    results = compute(study)
    try:
        path = results.save(study.out)
        console.print(f"Wrote {printable(path)}", soft_wrap=True)
        log.info("run_analysis.py makes the report, with figures and every cell's scores.")
    finally:  # If the disk has filled up, the numbers can at least be read.
        if study.asks_for_grid or not results.answers:
            print_grid(results)
        print_failures(results)
        print_answers(results)
    if results.partial:
        hint = " Run the same command to go on." if study.cache else ""
        console.print(f"Interrupted, so it is marked partial.{hint}")
        sys.exit(130)
    if results.failures or any(cell.status == "failed" for row in results.results.values() for cell in row.values()):
        sys.exit(1)


def compute(study: Study) -> Results:
    return Results.of(driver.run(study, sources_of(study), saving=True)[0])
