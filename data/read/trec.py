"""TREC's documents and topics, in tags such as <DOC>, <top> and <topic>."""

import html
import re
from pathlib import Path

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import read_text
from simlab.lib import InputError

START = re.compile(r"(?i)<(doc|top|topic)(\s[^<>]*)?>")
ID = re.compile(r"(?i)<(?:docno|num)>\s*(?:number:\s*)?([^\s<]+)")
ID_ATTRIBUTE = re.compile(r"""(?i)\b(?:number|id)\s*=\s*["']?([^\s"']+)""")
QUERY = re.compile(r"(?i)<(?:title|query)(?:\s[^<>]*)?>\s*(?:topic:)?([^<]*)")


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """A document is all its text, and a topic its title or query."""
    text = read_text(path, options.encoding)
    if not (starts := list(START.finditer(text))):
        raise InputError(f"{path} has no <DOC> or <top>. If it is a table, give its name another ending, such as .tsv.")
    starts = [each for each in starts if each[1].lower() == starts[0][1].lower()]  # A document may hold a <topic>.
    rows: list[tuple[str, str]] = []
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=True):
        body = text[start.end() : end]
        if not (found := ID.search(body) or ID_ATTRIBUTE.search(start[2] or "")):
            raise InputError(f"{path}: record {len(rows)} has no <DOCNO> or <num>. Give each its id.")
        query = None if start[1].lower() == "doc" else QUERY.search(body)
        words = html.unescape(query[1]) if query else re.sub(r"<[^<>]*>", " ", ID.sub("", body))
        rows.append((found[1], " ".join(words.split())))
    return [Contents(pd.DataFrame(rows, columns=["id", "text"], dtype=object))]
