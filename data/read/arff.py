"""Weka's ARFF, whose header declares each column's type."""

import re
from pathlib import Path

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, read_text
from simlab.data.tidy.table import USUAL_LABELS
from simlab.lib import InputError

ATTRIBUTE = r"""(?im)^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """The label is the column with a usual name or else, as in Weka, the last."""
    import arff

    text = "\n".join(line.strip() for line in re.split(r"\r\n?|\n", read_text(path, options.encoding)))
    check_size(path, cells=text.count("\n") * text.lower().count("@attribute"))
    # The library knows no dates, and cuts integers short. Dates are read from their text, as in any table.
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
    usual = [name for name in types if name.casefold() in USUAL_LABELS and types[name] == "category"]
    return [Contents(table, usual[-1] if usual else list(types)[-1])]
