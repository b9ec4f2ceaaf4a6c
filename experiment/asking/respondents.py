"""Who answers a question: a person at a terminal or in a notebook, or a function."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import click
import numpy as np

from simlab.data.answers.originals import Originals
from simlab.data.answers.replies import FUNCTION, NO, PERSON, UNSURE, YES
from simlab.data.pairs import pair_rows
from simlab.experiment.asking.pair_view import side_by_side
from simlab.lib import InputError, console
from simlab.similarities.faults import describe
from simlab.similarities.user.load import load_plugin, split_plugin

BACK, STOP = -1, -2
CHOICES = {"yes": YES, "no": NO, "unsure": UNSURE, "back": BACK, "stop": STOP}
KEYS = CHOICES | {word[0]: it for word, it in CHOICES.items()} | {"?": UNSURE, "not sure": UNSURE, "q": STOP}
QUESTION = "The same? Press one key: y yes, n no, ? unsure, b back, s stop > "


class Respondent(ABC):
    by: ClassVar[str]

    @abstractmethod
    def reply(self, originals: Originals, pair: int, title: str) -> int:
        """One of CHOICES."""


class Person(Respondent):
    by = PERSON

    def reply(self, originals: Originals, pair: int, title: str) -> int:
        console.print()
        console.print(side_by_side(title, originals.ids_of(pair), list(map(originals.shown, pair_rows([pair])[0]))))
        try:
            return self._choice()
        except EOFError:
            return STOP

    @abstractmethod
    def _choice(self) -> int: ...


class AtTerminal(Person):
    def _choice(self) -> int:
        """A terminal that has closed gives no key. For one who types "yes", the s after the e is no "stop"."""
        console.print(QUESTION, end="", soft_wrap=True)
        last = ""
        while (key := click.getchar().lower()) and (key.strip() not in KEYS or last + key == "es"):
            last = key
        choice = KEYS.get(key.strip(), STOP)
        console.print(next(word for word in CHOICES if CHOICES[word] == choice))
        return choice


class InNotebook(Person):
    def _choice(self) -> int:
        while (key := input(QUESTION).strip().lower()) not in KEYS:
            pass
        return KEYS[key]


class Oracle(Respondent):
    by = FUNCTION

    def __init__(self, given: str | Callable[..., object]) -> None:
        plugin = split_plugin(given) if isinstance(given, str) else None
        if not callable(function := load_plugin(*plugin[:2]) if plugin else given):
            raise InputError(f"--oracle takes a function, as FILE.py:NAME, not {given!r}.")
        self.function = function

    def reply(self, originals: Originals, pair: int, title: str) -> int:
        about = "about {!r} and {!r}".format(*originals.ids_of(pair))
        try:
            said = self.function(*map(originals.as_given, pair_rows([pair])[0]))
        except Exception as error:
            raise InputError(f"The oracle failed when asked {about}: {describe(error)}") from error
        if said is None:
            return UNSURE
        if not (isinstance(said, int | np.integer | np.bool_) and said in (0, 1)):
            raise InputError(f"Asked {about}, the oracle gave {repr(said)[:40]}. Have it return True, False or None.")
        return YES if said else NO


def respondent_for(oracle: str | Callable[..., object] | None) -> Respondent | None:
    """None if there is nobody to ask."""
    if oracle:
        return Oracle(oracle)
    if console.is_jupyter:
        return InNotebook()
    return AtTerminal() if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() else None
