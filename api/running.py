"""Running a study from Python."""

from collections.abc import Mapping
from pathlib import Path

from numpy.typing import ArrayLike

from simlab.api.inputs import Given, prepared
from simlab.api.results import Results
from simlab.experiment.results.origin import Origin
from simlab.experiment.running.driver import run


def run_study(
    data: Given | Mapping[str, object] | None = None, labels: ArrayLike | None = None, **settings: object
) -> Results:
    """Compare measures on a dataset.

    Parameters:
        data: A dataset's name, a file or a folder, or the records themselves. A dict holds several datasets by
            name, each as a path, a DataFrame or a tuple of records and labels.
            None will do if matrices give the distances, or if ratings or triplets hold the records.
        labels: The classes, or the name of their column.
        **settings: Those of run.py, in lower case: `measures=[my_function, "gower"]`, `repeats=10`, and so on.
            A measure may be a matrix, as an array or a DataFrame, and `measures={"name": measure}` names each.
            `ratings`, `triplets`, `reference`, `relevance`, `matches`, `answers` and `against` may be given in memory.
            `test` may be a DataFrame or such a tuple, and `baseline` a function.
            Nothing is written unless `out` is given, which turns the cache on, or the results are saved.
            But `ask` and `audit` always keep their answers in a file. `oracle` is a function that gives them.

    Examples:
        >>> import simlab
        >>> def flippers(a, b):
        ...     return abs(a["flipper_length_mm"] - b["flipper_length_mm"])
        >>> results = simlab.run_study("penguins", measures=[flippers, "gower"], transforms="none", algorithms="knn")
        >>> results.comparisons[0].verdict
        'worse'
    """
    study, sources = prepared(data, labels, settings)
    findings, measures = run(study, sources)
    results = Results.of(findings, origin := Origin(None, Path(study.out), study, sources, measures))
    if results.partial:
        raise KeyboardInterrupt
    if study.report:
        results.report(Path(study.out) / "report.html")
    if study.apply:
        from simlab.api.applying import write_applied  # Most studies can do without importing it.

        write_applied(results, origin, study)
    return results
