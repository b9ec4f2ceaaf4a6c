"""TREC's documents and topics, in tags such as <DOC> and <top>."""

import re
from pathlib import Path

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import read_text
from simlab.lib import InputError

ID = re.compile(r"(?i)<(?:docno|num)>\s*(?:number:\s*)?([^\s<]+)")
TITLE = re.compile(r"(?i)<title>([^<]*)")


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """A document is all its text, and a topic its title."""
    _, *parts = re.split(r"(?i)<(doc|top)>", read_text(path, options.encoding))
    rows: list[tuple[str, str]] = []
    for tag, body in zip(parts[::2], parts[1::2], strict=True):
        if not (found := ID.search(body)):
            raise InputError(f"{path}: record {len(rows)} has no <DOCNO> or <num>. Give each its id.")
        title = TITLE.search(body) if tag.lower() == "top" else None
        text = title[1] if title else re.sub(r"<[^<>]*>", " ", ID.sub("", body))
        rows.append((found[1], " ".join(text.split())))
    return [Contents(pd.DataFrame(rows, columns=["id", "text"], dtype=object))]
