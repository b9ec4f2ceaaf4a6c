"""Users' names, made fit for files, labels and links."""

import re
from collections.abc import Sequence

from simlab.data.data import Data
from simlab.lib import printable


def slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:40] or "data"


def file_stems(names: Sequence[str]) -> dict[str, str]:
    """Each name's slug, numbered where two would be the same."""
    slugs = list(map(slug, names))
    return {name: f"{slugs[i]}-{i + 1}" if slugs.count(slugs[i]) > 1 else slugs[i] for i, name in enumerate(names)}


def record_name(data: Data, row: int) -> str:
    """A record by its own id and its line, as far as its file gives them."""
    known = [] if data.names is None else [f"id {printable(data.names[row])}"]
    if data.lines is not None:
        known.append(f"{'test ' if row >= (data.test_start or len(data)) else ''}line {data.lines[row]}")
    return ", ".join(known) or data.record_number(row)


def short(name: object, most: int = 24) -> str:
    """A user's name for something, fit for a label."""
    text = printable(name)
    return text if len(text) <= most else text[: most - 1] + "…"
