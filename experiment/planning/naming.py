"""What each measure of a study is called."""

from collections import Counter

from simlab.lib import InputError
from simlab.similarities.build import Options, build
from simlab.similarities.faults import MeasureError, as_measure_error
from simlab.similarities.measure import Measure
from simlab.similarities.spec import Spec, with_options

TWIN = " (standardised)"
"""What ends the name of a function's copy on standardised columns, and no other name."""


def by_name(specs: list[Spec]) -> dict[str, Spec]:
    """Users' measures of one name are told apart by the parameters in which they differ, or else by number."""
    names = [spec.name for spec in specs]
    if taken := [spec.alias for spec in specs if spec.alias and names.count(spec.alias) > 1]:
        raise InputError(f"Two measures of the study are called {taken[0]!r}. Give yours another name.")
    if kept := [name for name in names if name.endswith(TWIN)]:
        raise InputError(f"simlab ends the names of its own copies of functions in{TWIN}. Rename {kept[0]!r}.")
    for name in set(names):
        alike = [i for i, each in enumerate(names) if each == name and specs[i].origin != "builtin"]
        params = [built(specs[i]).get_params() for i in alike] if len(alike) > 1 else []
        for i, own in zip(alike, params, strict=False):
            differing = {key: own[key] for key in own if any(repr(each.get(key)) != repr(own[key]) for each in params)}
            names[i] = with_options(name, differing)
    return dict(zip(_numbered(names, specs), specs, strict=True))


def _numbered(names: list[str], specs: list[Spec]) -> list[str]:
    """Built-in measures keep their names. Users' that clash become `distance#2`, and so on."""
    numbered, taken = [], Counter(name for name, spec in zip(names, specs, strict=True) if spec.origin == "builtin")
    for name, spec in zip(names, specs, strict=True):
        if spec.origin != "builtin":
            taken[name] += 1
        numbered.append(name if spec.origin == "builtin" or taken[name] == 1 else f"{name}#{taken[name]}")
    return numbered


def name_of(wanted: Spec, named: dict[str, Spec]) -> str | None:
    """The name of the measure that `wanted` stands for. A built-in one may be typed in any letter case."""
    if wanted.text is None:
        return next((name for name, spec in named.items() if spec.given is wanted.given), None)
    specs = list(named.values())
    by_number = dict(zip(_numbered([spec.name for spec in specs], specs), named, strict=True))
    by_case = {name.lower(): name for name, spec in named.items() if spec.origin == "builtin"}
    return wanted.name if wanted.name in named else by_number.get(wanted.name) or by_case.get(wanted.name.lower())


def built(spec: Spec, options: Options | None = None) -> Measure:
    try:
        with as_measure_error():
            return build(spec, options)
    except MeasureError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise InputError(f"The measure {spec.name} cannot be built: {error}") from error
