"""FASTA: a line ">id class" or ">id key=value ...", and then a sequence on any number of lines."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import read_text
from simlab.lib import InputError

FIELD = re.compile(r"\[([^\[\]=]+)=([^\]]*)\]|([\w-]+)=(.*?)(?=\s+\[?[\w-]+=|$)")
SEQUENCE = "(sequence)"


def read(path: Path, options: ReadOptions) -> list[Contents]:
    headers: dict[int, str] = {}
    parts: list[list[str]] = []
    for number, line in enumerate(map(str.strip, read_text(path, options.encoding).splitlines()), 1):
        if line.startswith(">"):
            headers[number] = line[1:]
            parts.append([])
        elif line and not line.startswith(";"):
            if not parts:
                raise InputError(
                    f"{path}, line {number}: a sequence comes before any line that starts with >. Add one."
                )
            parts[-1] += line.split()
    sequences = ["".join(each) for each in parts]
    for (number, header), sequence in zip(headers.items(), sequences, strict=True):
        if not sequence:
            raise InputError(f"{path}, line {number}: {header[:40]!r} has no sequence. Add it, or remove the line.")
    table = pd.DataFrame(map(_fields, headers.values()), dtype=object)
    if table.shape[1] < 2 and not options.labels_elsewhere:
        raise InputError(
            f"{path} names no classes. Start each record with a line such as >id class, or add --label-file."
        )
    table[SEQUENCE] = np.array([each.upper() for each in sequences], object)
    notes = ("Sequences are read in capitals.",) if any(each != each.upper() for each in sequences) else ()
    return [Contents(table, notes=notes, lines=np.array(list(headers)), column=SEQUENCE)]


def _fields(header: str) -> dict[str, str]:
    """The first word is the id. Any parts of it between bars are also fields, numbered from 1."""
    name, rest = [*header.split(maxsplit=1), "", ""][:2]
    barred = {str(i): part for i, part in enumerate(name.split("|"), 1) if "|" in name}
    named = {found[1] or found[3]: found[2] or found[4] or "" for found in FIELD.finditer(rest)}
    return {"id": name} | barred | (named or ({"class": rest} if rest else {}))
