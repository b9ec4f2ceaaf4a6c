"""Weka's ARFF, whose header declares each column's type."""

import re
from contextlib import suppress
from pathlib import Path

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, read_text
from simlab.data.tidy.table import USUAL_LABELS
from simlab.lib import InputError, count

ATTRIBUTE = r"""(?im)^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
JAVA = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
JAVA |= {"HH": "%H", "H": "%H", "mm": "%M", "ss": "%S", "SSS": "%f"}


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """The label is the column with a usual name or else, as in Weka, the last."""
    import arff

    text = "\n".join(line.strip() for line in re.split(r"\r\n?|\n", read_text(path, options.encoding)))
    check_size(path, cells=text.count("\n") * text.lower().count("@attribute"))
    if re.search(ATTRIBUTE + r"relational\b", text):
        raise InputError(f"{path} has a relational attribute. Give the archive's .ts file of the same series instead.")
    text, weighted = re.subn(r"(?m)^([^@%].*?), *\{[\d.eE+-]+\}$", r"\1", text)
    notes = (f"The weights of {count(weighted, 'record')} are not used: each counts once.",) if weighted else ()
    formats = dict(re.findall(r"""(?im)^@attribute\s+['"]?(.+?)['"]?\s+date[ \t]+"?(.+?)"?$""", text))
    # The library knows no dates, and cuts integers short.
    text = re.sub(ATTRIBUTE + r"integer\b.*", r"\1numeric", re.sub(ATTRIBUTE + r"date\b.*", r"\1string", text))
    try:
        content = arff.loads(re.sub(r"(?m)^(@\w+)[ \t]+", r"\1 ", text))
    except (arff.ArffException, ValueError, IndexError, TypeError) as error:
        # The library's messages are templates, which a percent sign in the file breaks.
        cause = getattr(error, "message", str(error)).replace("%d", str(getattr(error, "line", "")))
        raise InputError(f"Cannot read {path} as ARFF: {cause.rstrip('.')}. Correct it, or save it as CSV.") from error
    types = {
        name: "category" if isinstance(kind, list) else object if kind == "STRING" else float
        for name, kind in content["attributes"]
    }
    if not types:
        raise InputError(f"{path} declares no columns. Give each an @attribute line.")
    table = pd.DataFrame(content["data"], columns=list(types), dtype=object).astype(types)
    for name in formats.keys() & types.keys():
        with suppress(ValueError):  # Dates in a rarer format are read from their text, as in any table.
            table[name] = pd.to_datetime(table[name], format=_strptime(formats[name]))
    usual = [name for name in types if name.casefold() in USUAL_LABELS and types[name] == "category"]
    return [Contents(table, usual[-1] if usual else list(types)[-1], notes)]


def _strptime(pattern: str) -> str:
    """From the pattern of Java's SimpleDateFormat."""
    return re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda it: it[1] or JAVA.get(it[0], it[0]), pattern.strip("'"))
