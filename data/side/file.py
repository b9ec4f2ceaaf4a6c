"""A side file as the user named it: FILE:role=COLUMN,..."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from simlab.data.options import InMemory, ReadOptions, parse_options, split_options
from simlab.lib import InputError, unknown

READING = "header", "no-header", "encoding", "decimal", "missing", "drop"
"""The reading options that one side file can be given for itself."""
SWITCHES = "header", "no-header", "similarity", "errors"


@dataclass(frozen=True, eq=False)
class SideFile:
    flag: str
    location: str | InMemory
    said: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What follows its colon: roles with their columns, and options of its own."""

    @classmethod
    def of(cls, flag: str, given: str | InMemory, roles: Collection[str]) -> "SideFile":
        if isinstance(given, InMemory):
            return cls(flag, given)
        location, text = split_options(given)
        said = {key.lower().replace("_", "-"): values for key, values in parse_options(text).items()}
        for key, values in said.items():
            if key not in (*roles, *READING):
                raise unknown(f"role or option of {flag}", key, [*roles, *READING])
            choices = {"decimal": ("point", "comma"), **dict.fromkeys(SWITCHES, ("true", "false"))}.get(key)
            if choices and ",".join(values).lower() not in choices:
                raise InputError(f"In {given}, {key} is {' or '.join(choices)}, not {','.join(values)!r}.")
        return cls(flag, location, said)

    def __str__(self) -> str:
        return str(self.location)

    @property
    def in_memory(self) -> bool:
        return isinstance(self.location, InMemory)

    @property
    def path(self) -> Path:
        return Path(str(self)).expanduser()

    def word(self, key: str) -> str:
        return ",".join(self.said.get(key, ()))

    def switch(self, key: str) -> bool | None:
        return self.word(key).lower() == "true" if key in self.said else None

    @property
    def has_header(self) -> bool | None:
        """None unless the user has said."""
        return self.switch("header") if "no-header" not in self.said else not self.switch("no-header")

    def options(self, study: ReadOptions) -> ReadOptions:
        """The study's, as far as they say how any file is written, and then its own."""
        return ReadOptions(
            labelled=False,
            label=study.label if study.label_file else None,
            encoding=self.word("encoding") or study.encoding,
            decimal=self.word("decimal").lower() or study.decimal,
            dates=study.dates,
            missing=tuple(self.said.get("missing", study.missing)),
        )

    def saying(self, more: Mapping[str, Sequence[str]]) -> "SideFile":
        return replace(self, said={**self.said, **more})

    @property
    def words(self) -> str:
        """What to type for it."""
        options = ",".join(f"{key}={','.join(values)}" for key, values in self.said.items())
        return f"{self.flag} {shlex.quote(f'{self}:{options}' if options else str(self))}"


def location_of(given: str | InMemory | None) -> str | None:
    """The path in it, if it names a file."""
    return split_options(given)[0] if isinstance(given, str) else None
