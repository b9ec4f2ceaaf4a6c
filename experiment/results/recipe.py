"""The lines of Python that rebuild a study's measure outside it."""

from simlab.experiment.planning.datasets import OPTIONS
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import CellResult
from simlab.similarities.measure import Measure
from simlab.similarities.user.similarity import Similarity
from simlab.similarities.user.symmetrised import Wrapper, unwrapped


def recipe(plan: Plan, measure: NamedMeasure, cell: CellResult) -> str:
    """They read the data as the study did, and take the parameters that tuning chose most often."""
    study, usual = plan.study, {name: next(iter(values)) for name, values in cell.chosen.items()}
    source = plan.source
    assert source
    data = repr(source.location) if not source.contents else "records" if source.options.label else "records, labels"
    reading = {name: value for name in OPTIONS if (value := getattr(source.options, name)) != getattr(Study, name)}
    if source.options.shared:  # A column that was named for several datasets may be absent from this one.
        reading["strict"] = False
    if continuous := source.options.continuous:
        reading["score"] = study.score
    symmetrise, similarity = (measure.own and study.symmetrise) or None, _is_similarity(measure.estimator)
    built = _call(
        "simlab.get_measure",
        _source(measure),
        scale=measure.scale,
        symmetrise=symmetrise,
        similarity=similarity or None,
    )
    grid = tuning.grid if (tuning := plan.tuning(measure)) else {}
    if params := {name: value for name, values in grid.items() for value in values if str(value) == usual.get(name)}:
        built = _call(f"{built}.set_params", **params)
    knn = _call(
        "simlab.KNNRegressor" if continuous else "simlab.KNN",
        f"k={usual.get('k', plan.sizes.k)}",
        "metric='precomputed'" if measure.data else "metric=measure",
        ties=None if continuous or study.ties == Study.ties else study.ties,
    )
    if measure.data:
        given = repr(measure.source) if measure.source else "your_matrix"
        declared = {"symmetrise": symmetrise, "similarity": (measure.source or "matrix") if similarity else None}
        loaded = _call("simlab.load_data", data, f"matrix={given}", **reading | declared)
        return "\n".join(["import simlab", f"matrix, y = {loaded}", f"model = {knn}.fit(matrix, y)"])
    lines = [
        "import functools, simlab" if "functools." in built else "import simlab",
        f"X, y = {_call('simlab.load_data', data, **reading)}" + "  # The training set." * bool(plan.data.test_start),
        f"measure = {built}",
        "measure.fit(X, y)" + "  # measure.chosen_ then names its choice." * ("measure" in usual),
        "matrix = simlab.distances(X, measure=measure)",
    ]
    lines += [f"model = {knn}.fit(X, y)"]
    if plan.data.label and not source.contents:
        lines += [f"# model.predict({_call('simlab.load_new', repr('new.csv'), like=source.location, **reading)})"]
    return "\n".join(lines)


def _is_similarity(measure: Measure) -> bool:
    return isinstance(measure, Similarity) or (isinstance(measure, Wrapper) and _is_similarity(measure.inner))


def _source(measure: NamedMeasure) -> str:
    if measure.source:
        return repr(measure.source)
    inner = unwrapped(measure.estimator)
    if function := getattr(inner, "function", None):
        name = getattr(function, "__name__", "")
        name = name if name.isidentifier() else "your_function"
        return _call("functools.partial", name, **inner.options) if inner.options else name
    return repr(inner)


def _call(function: str, *arguments: str, **keywords: object) -> str:
    named = [f"{key}={value!r}" for key, value in keywords.items() if value is not None]
    return f"{function}({', '.join([*arguments, *named])})"
