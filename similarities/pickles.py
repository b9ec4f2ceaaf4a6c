"""The form of pickled measures and models, and the migration of older forms. Users keep such files.

A pickle names classes and functions, and holds their attributes. After renaming or moving any of these, raise FORM,
add to `_restore_names` or `migrated`, and keep pickles of the new form in tests/stored.
"""

import copy
import inspect
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType

import cloudpickle

from simlab.lib import InputError
from simlab.similarities.parameters import Parameterised

FORM, KEY = 4, "_pickle_form"
CONSTRUCTORS = {"_blank": 1, "_uninitialised": 2}
"""The first two forms state no number. Each is known by the function in measure.py that it calls first."""
State = dict[str, object]


@dataclass(frozen=True)
class ByValue:
    """Unpickles, and copies, as the thing that it holds."""

    thing: object

    def __reduce__(self) -> tuple[Callable[[bytes], object], tuple[bytes]]:
        return pickle.loads, (cloudpickle.dumps(self.thing),)

    def __deepcopy__(self, memo: dict[int, object]) -> object:
        return copy.deepcopy(self.thing, memo)


def picklable(value: object) -> object:
    """What plain pickle would store by a name that another process may not know is stored by value."""
    by_name = callable(value) or type(value).__module__.startswith("_simlab_")
    return ByValue(value) if by_name and not (inspect.ismethod(value) or isinstance(value, Parameterised)) else value


def stamped(state: State) -> State:
    return state | {KEY: FORM}


def migrated(thing: object, state: State) -> State:
    """The attributes of a measure or a model that is being unpickled, in today's form."""
    state = vars(thing) | state
    vars(thing).pop(KEY, None)
    form = state.pop(KEY, 2)  # Models are alike in forms 1 and 2.
    assert isinstance(form, int)
    if form > FORM:
        raise InputError(f"This pickle is in form {form}, and this simlab reads up to {FORM}. Upgrade simlab.")
    if form == 1:
        state = {{"square": "stored"}.get(name, name): value for name, value in state.items() if name != "_pair"}
    if form < 3 and "_arguments" in state and type(thing).__module__.startswith("simlab."):
        args, kwargs = state["_arguments"]  # type: ignore[misc]
        state = vars(type(thing)(*args, **kwargs)) | state  # type: ignore[has-type]  # Newer attributes take their defaults.
    if form < 4 and hasattr(type(thing), "_infers_prompts"):  # `sentence` had one prompt for all texts.
        state |= {"query_prompt": None, "document_prompt": None, "_infers_prompts": False}
    return state


def older_constructor(name: str) -> Callable[[type], object]:
    """What a pickle of form 1 or 2 gets when it looks up its first name. It looks up the rest after that."""
    if name not in CONSTRUCTORS:
        raise AttributeError(f"module 'simlab.similarities.measure' has no attribute {name!r}")
    _restore_names()
    return partial(_allocated, CONSTRUCTORS[name])


def _allocated(form: int, cls: type) -> object:
    measure: object = object.__new__(cls)
    vars(measure)[KEY] = form
    return measure


@cache
def _restore_names() -> None:
    for gone in "simlab.data.square", "simlab.similarities.search":
        sys.modules[gone] = ModuleType(gone)
    names = {
        "data.square:Square": resolve_name("simlab.data.stored_matrix:StoredMatrix"),
        "similarities.user.matrix:Lookup": resolve_name("simlab.similarities.user.matrix:Precomputed"),
        "similarities.catalogue.log_odds:Steps": resolve_name("simlab.similarities.encoding:Bins"),
        "similarities.catalogue.categories:Bins": _Bins,
        "similarities.catalogue.categories:Weighed": resolve_name(
            "simlab.similarities.catalogue.categories:WeightedCategories"
        ),
        "similarities.search:LocallyScaled": _LocallyScaled,
    }
    for path, today in names.items():
        module, name = path.split(":")
        setattr(import_module(f"simlab.{module}"), name, today)


def _become(stand_in: object, today: object) -> None:
    """The pickle holds the stand-in already, so that cannot be swapped for another object."""
    vars(stand_in).clear()
    vars(stand_in).update(vars(today))
    stand_in.__class__ = type(today)


class _Bins:
    """In form 1, bins that gave their own numbers were a class of their own."""

    def __setstate__(self, state: State) -> None:
        _become(self, resolve_name("simlab.similarities.encoding:numbered_bins")(state["edges"]))


class _LocallyScaled:
    """In form 2, local scaling was a wrapper around the measure."""

    def __setstate__(self, state: State) -> None:
        _become(self, state["inner"])
        vars(self).update(local_scaling=state["k"], grid_to_tune=state["grid_to_tune"])
