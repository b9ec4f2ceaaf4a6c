from functools import partial
from pathlib import Path

import pytest

from simlab import InputError
from simlab.similarities.build import build
from simlab.similarities.spec import Spec


@pytest.mark.parametrize(
    ("text", "origin", "base", "path", "option_text", "name"),
    [
        ("Minkowski:p=1,2", "builtin", "minkowski", None, "p=1,2", "Minkowski:p=1,2"),
        ("ALL", "builtin", "all", None, "", "ALL"),
        ("code/mine.py:Near:p=3", "file", "Near", Path("code/mine.py"), "p=3", "Near:p=3"),
        ("out/unifrac.csv", "matrix", "", Path("out/unifrac.csv"), "", "unifrac"),
    ],
)
def test_a_text_is_split_into_its_parts(text, origin, base, path, option_text, name):
    spec = Spec.of(text)
    assert (spec.origin, spec.base, spec.path) == (origin, base, path)
    assert (spec.text, spec.option_text, spec.name) == (text, option_text, name)
    assert Spec.of(spec) is spec


def test_an_object_is_named_by_its_function_and_options():
    spec = Spec.of(partial(max, default=1))
    assert (spec.origin, spec.text, spec.name) == ("object", None, "max:default=1")


def test_options_are_typed_and_lists_become_the_grid():
    spec = Spec.of("dtw:window=0.5,1,1,normalise=true")
    assert spec.options == {"window": [0.5, 1], "normalise": [True]}
    assert (build(spec).window, build(spec).grid_to_tune) == (0.5, {"window": [0.5, 1]})


def test_a_name_is_checked_when_it_is_built():
    spec = Spec.of("Euclid:3")
    with pytest.raises(InputError, match="Euclid"):
        build(spec)
