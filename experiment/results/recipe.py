"""The lines of Python that rebuild a study's measure outside it."""

from simlab.experiment.results.procedure import Procedure
from simlab.similarities.spec import parse_value


def recipe(procedure: Procedure, name: str) -> str:
    """They read the data as the study did, and take what its search chose most often."""
    measure, reading = procedure.measures[name], procedure.reading
    if measure.use:
        lines = [_imports(measure.python), f"measure = {measure.python}", measure.use]
        return "" if measure.learned == "elsewhere" else "\n".join(lines)
    if measure.learned == "elsewhere":
        declared = {"symmetrise": repr(measure.symmetrise)} if measure.symmetrise else {}
        if measure.similarity:
            declared["similarity"] = "'matrix'" if measure.python == "your_matrix" else measure.python
        loaded = call("simlab.load_data", procedure.data, matrix=measure.python, **reading, **declared)
        return "\n".join(
            ["import simlab", f"matrix, y = {loaded}", *_model(procedure, name, "'precomputed'", "matrix")]
        )
    lines = [
        _imports(measure.python),
        f"X, y = {call('simlab.load_data', procedure.data, **reading)}",
        f"measure = {measure.python}",
        "measure.fit(X, y)",
        "matrix = simlab.distances(X, measure=measure)",
        *_model(procedure, name, "measure", "X"),
    ]
    if procedure.has_test_set:
        lines[1] += "  # The training set."
    if procedure.from_table and procedure.estimator:
        lines.append(f"# model.predict({call('simlab.load_new', repr('new.csv'), like=procedure.data, **reading)})")
    return "\n".join(lines)


def _imports(python: str) -> str:
    return "import functools, simlab" if "functools." in python else "import simlab"


def _model(procedure: Procedure, name: str, metric: str, records: str) -> list[str]:
    options = {"k": str(k)} if (k := procedure.k_of(name)) else {}
    options |= {"metric": metric} | ({} if procedure.ties == "share" else {"ties": repr(procedure.ties)})
    model = call(f"simlab.{procedure.estimator}", **options)
    return [f"model = {model}.fit({records}, y)"] if procedure.estimator else []


def call(function: str, /, *arguments: str, **keywords: str) -> str:
    """Each argument is Python already."""
    return f"{function}({', '.join([*arguments, *(f'{key}={value}' for key, value in keywords.items())])})"


def recipe_across(procedure: Procedure, name: str) -> str:
    """For a measure that is to serve other data: whatever the study tuned on each dataset is tuned again."""
    measure = procedure.measures[name]
    if measure.learned == "elsewhere" or not measure.untuned or not procedure.estimator:
        return recipe(procedure, name)
    model = _model(procedure, name, "measure", "X")
    if measure.search:
        grid = {key: list(map(parse_value, values)) for key, values in measure.search.grid.items() if values}
        score = "accuracy" if procedure.score == "ari" else procedure.score
        tuned = call("simlab.Tuned", "measure", k=repr(procedure.ks or None), grid=repr(grid), scoring=repr(score))
        model = [f"model = {tuned}.fit(X, y)"]
    lines = [
        _imports(measure.untuned),
        f"X, y = {call('simlab.load_data', procedure.data, **procedure.reading)}  # Or your own data.",
        f"measure = {measure.untuned}",
    ]
    return "\n".join([*lines, *model])
