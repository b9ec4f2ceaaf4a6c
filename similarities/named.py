"""A measure under a name of the user's own. Nothing slow to import belongs here."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Named:
    name: str
    measure: str | Callable[..., object]

    @classmethod
    def of(cls, text: str) -> "Named | None":
        """From "NAME=MEASURE", unless all of that is a file, or starts with a Python file that exists."""
        found = re.fullmatch(r"([^:/\\=]+)=(.+)", text)
        is_file = os.path.isfile(text) or os.path.isfile(text.partition(":")[0])  # noqa: PTH113 (it takes any text)
        return cls(found[1].strip(), found[2].strip()) if found and not is_file else None
