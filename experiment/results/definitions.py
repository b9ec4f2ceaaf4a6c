"""What a paper states of a measure: its title, its formula and its parameters."""

import inspect
import re
from collections.abc import Collection, Mapping, Sequence
from pkgutil import resolve_name

from msgspec import structs

from simlab.data.options import parse_options
from simlab.evaluation.auto import Auto
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.results.descriptions import defined_here, docstring
from simlab.experiment.results.procedure import Definition
from simlab.similarities import MEASURES
from simlab.similarities.blend import Blend
from simlab.similarities.fit import FIT, split_fit
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.spec import Spec
from simlab.similarities.user.function import Function
from simlab.similarities.user.wrapper import unwrapped
from simlab.truths.judged import Judged
from simlab.truths.truth import Truth


def definition(measure: NamedMeasure, truth: Truth, chosen: Sequence[str]) -> Definition:
    """`chosen` are the built-in measures that it most often chose, if it chooses among them."""
    found = _defined(measure.estimator, measure.spec, measure.grid)
    if not isinstance(measure.estimator, Auto):
        return found
    parts = [_built_in(Spec.of(each)) for each in chosen]
    found = structs.replace(found, parts=[it for each in parts for it in each.parts or [each]])
    return structs.replace(found, formula="", legend=truth.auto_method) if isinstance(truth, Judged) else found


def built_in_title(name: str) -> str:
    """It is empty if no built-in measure has this name."""
    path = MEASURES.get(name.partition(":")[0].lower())
    return _titled(resolve_name(path).title, name, resolve_name(path)._switches) if path else ""


def declaration(measure: NamedMeasure) -> list[str]:
    """With its formula, this is enough to write a function in a user's file again."""
    inner, name = unwrapped(measure.estimator), measure.spec.base
    if not (isinstance(inner, Function) and inspect.isfunction(inner.function) and name.isidentifier()):
        return []
    parameters = [
        f"{it.name}={it.default!r}" if _is_plain(it.default) else it.name
        for it in inspect.signature(inner.function).parameters.values()
    ]
    grid = {key: list(values) for key, values in getattr(inner.function, "param_grid", {}).items()}
    grid = {key: values for key, values in grid.items() if key in measure.grid and all(map(_is_plain, values))}
    return [f"def {name}({', '.join(parameters)}): ...", *([f"{name}.param_grid = {grid}"] if grid else [])]


def _built_in(spec: Spec) -> Definition:
    return _defined(get_measure(spec), spec, ())


def _defined(measure: Measure, spec: Spec, tuned: Collection[str]) -> Definition:
    inner, built_in = unwrapped(measure), spec.origin == "builtin"
    title, formula, legend = (_declared(inner, name) for name in ("title", "formula", "_legend"))
    params = {key: value for key, value in inner.get_params().items() if _is_plain(value) and key not in tuned}
    notation, parts = [], [_built_in(each) for each in inner.specs] if isinstance(inner, Blend) else []
    if built_in:
        notation = [vars(cls)["_notation"] for cls in type(inner).__mro__[::-1] if vars(cls).get("_notation")]
        legend = " ".join([legend, *(said for key, (_, said) in inner._switches.items() if params.get(key))]).strip()
        named = {*re.findall(r"\w+", " ".join([formula, legend, *notation])), *spec.options} - {"scale", "of"}
        params = {key: value for key, value in params.items() if key in named and key not in inner._switches}
        title = _titled(title or spec.base, str(spec.text), inner._switches)
        title = f"blend of {' and '.join(each.title for each in parts)}" if parts else title
    elif spec.alias or spec.is_stored:
        title = title or spec.name
    else:
        title = _titled(title or spec.name.partition(":")[0], spec.name, {})
    return Definition(
        title=title,
        formula=formula,
        legend=legend if built_in or spec.is_stored else docstring(inner),
        notation=notation,
        params={key: str(value) for key, value in params.items()},
        local=measure.local_scaling,
        citation=str(measure.citation),
        defined_here=defined_here(spec.text),
        built_in=built_in,
        parts=parts,
    )


def _declared(measure: Measure, name: str) -> str:
    """What the measure, its function or its own class says. A base class speaks of another measure."""
    function = measure.function if isinstance(measure, Function) else None
    texts = vars(measure).get(name), getattr(function, name, None), vars(type(measure)).get(name)
    return next((" ".join(each.split()) for each in texts if isinstance(each, str) and each), "")


def _titled(title: str, name: str, switches: Mapping[str, tuple[str, str]]) -> str:
    """With the options that follow the colon in a name, as in "Jaccard distance on presences"."""
    fits_all, rest = split_fit(name.partition(":")[2])
    options = ["fitted"] if fits_all else []
    for key, values in parse_options(rest if "=" in rest else "").items():
        if key in switches and values[0].lower() == "true":
            title += f" {switches[key][0]}"
        elif key == "local":
            title = f"locally scaled {title}"
        elif values == [FIT]:
            options.append(f"{key} fitted")
        else:
            options.append(f"{key} tuned" if values[1:] else f"{key} = {values[0]}")
    return f"{title} ({', '.join(options)})" if options else title


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)
