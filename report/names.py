"""Users' names, made fit for files, labels and links."""

import re
from collections.abc import Sequence

from simlab.lib import printable


def slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:40] or "data"


def file_stems(names: Sequence[str]) -> dict[str, str]:
    """Each name's slug, numbered where two would be the same."""
    slugs = list(map(slug, names))
    return {name: f"{slugs[i]}-{i + 1}" if slugs.count(slugs[i]) > 1 else slugs[i] for i, name in enumerate(names)}


def short(name: object, most: int = 24) -> str:
    """A user's name for something, fit for a label."""
    text = printable(name)
    return text if len(text) <= most else text[: most - 1] + "…"
