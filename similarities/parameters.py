"""scikit-learn's parameters for a class whose constructor may store its arguments in any way."""

import copy
import inspect
from numbers import Real
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from simlab.lib import InputError, listing


class Parameterised(BaseEstimator):  # type: ignore[misc]
    """It keeps the arguments that its constructor was given, and calls that again when one is changed."""

    _arguments: tuple[tuple[object, ...], dict[str, object]] = ((), {})

    @classmethod
    def _is_setting(cls, name: str) -> bool:
        """Whether a value that is assigned to this attribute is to outlast `set_params`."""
        return False

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        made = super().__new__(cls)
        vars(made)["_arguments"] = args, kwargs
        return made  # type: ignore[no-any-return]

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {name: vars(self).get(name, value) for name, value in self._by_name(defaults=True).items()}

    def set_params(self, **params: object) -> Self:
        """Build the measure again with these parameters changed, so that its constructor checks and uses them.

        A setting that was changed by assignment stays. What the measure has learned is dropped.
        """
        if not params:
            return self
        bound, valid = self._bound(), self.get_params()
        rest = next((each.name for each in bound.signature.parameters.values() if each.kind is each.VAR_KEYWORD), None)
        assigned = {name: value for name, value in self._assigned().items() if name not in params}
        for name, value in ({name: assigned[name] for name in valid if name in assigned} | params).items():
            if name in bound.signature.parameters:
                bound.arguments[name] = value
            elif rest:
                bound.arguments[rest] = bound.arguments.get(rest, {}) | {name: value}
            else:
                raise InputError(f"{type(self).__name__} has no option {name}. It has: {listing(valid) or 'none'}.")
        rebuilt = type(self)(*bound.args, **bound.kwargs)
        self.__dict__.clear()
        self.__dict__.update(vars(rebuilt) | assigned)
        return self

    def _given(self) -> set[str]:
        """The names that were given a value: in the constructor, by `set_params` or by assignment."""
        return {*self._by_name(defaults=False), *self._assigned()}

    def _by_name(self, defaults: bool) -> dict[str, object]:
        """The constructor's arguments that have a name, with or without those that were left at their default."""
        bound = self._bound()
        if defaults:
            bound.apply_defaults()
        named: dict[str, object] = {}
        for name, value in bound.arguments.items():
            if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                named |= value
            elif bound.signature.parameters[name].kind is not inspect.Parameter.VAR_POSITIONAL:
                named[name] = value
        return named

    def _assigned(self) -> dict[str, object]:
        """The settings that differ from what the constructor makes of its arguments.

        A setting is a parameter, one that `_is_setting` names, or a public number or word that a new instance has
        too. Anything else may have been worked out from the parameters or from records.
        """
        arguments, bound = self._by_name(defaults=True), self._bound()
        fresh = type(self)(*bound.args, **bound.kwargs)
        assigned = {}
        for name, value in vars(self).items():
            original = getattr(fresh, name, None)
            if name in arguments:
                is_setting = original is arguments[name] or isinstance(value, str | Real | np.ndarray | None)
            elif name.startswith("_") or name.endswith("_"):
                is_setting = False
            else:
                is_setting = self._is_setting(name) or (original is not None and isinstance(value, str | Real))
            if is_setting and not _equal(value, original):
                assigned[name] = value
        return assigned

    @classmethod
    def _signature(cls) -> inspect.Signature:
        return inspect.Signature() if cls.__init__ is object.__init__ else inspect.signature(cls.__init__.__get__(cls))

    def _bound(self) -> inspect.BoundArguments:
        """What the constructor was called with."""
        return self._signature().bind_partial(*self._arguments[0], **self._arguments[1])

    def __sklearn_clone__(self) -> Self:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self.get_params().items())})"


def _equal(a: object, b: object) -> bool:
    try:
        return a is b or bool(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b)  # type: ignore[arg-type]
    except ValueError:  # Such as two lists of arrays.
        return False
