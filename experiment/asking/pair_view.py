"""Two records side by side, with their differences marked. Nothing in them can steer the terminal."""

import re
from collections.abc import Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from simlab.data.kinds.text import HAN, KANA
from simlab.lib import count, printable

MOST_FIELDS, LONGEST_CELL = 25, 500
WORD = re.compile(rf'[{HAN}{KANA}]|[^\s,;:/()\[\]"{HAN}{KANA}]+')
"""Chinese and Japanese have no spaces, so each of their letters counts as a word."""
DIFFERENT = "bold reverse"


def side_by_side(title: str, ids: Sequence[str], records: Sequence[Mapping[str, str]]) -> Table:
    """A word is marked if the other record lacks it: in that column or, if it has no such column, anywhere."""
    table = Table(title=Text(title), title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, show_edge=False)
    for heading in "", *ids, "":
        table.add_column(Text(printable(heading)), overflow="fold")
    ours, theirs = ({name.casefold(): text for name, text in each.items()} for each in records)
    spelling = {name.casefold(): name for each in records[::-1] for name in each}
    names = [name for name in ours | theirs if ours.get(name) or theirs.get(name)]
    for name in names[:MOST_FIELDS]:
        left, right = ours.get(name, ""), theirs.get(name, "")
        cells = (
            _marked(left, theirs.get(name, " ".join(theirs.values()))),
            _marked(right, ours.get(name, " ".join(ours.values()))),
        )
        remark = "" if not (left and right) else "same" if left.casefold() == right.casefold() else "differs"
        table.add_row(Text(printable(spelling[name]), "dim"), *cells, Text(remark, "dim"))
    if more := len(names[MOST_FIELDS:]):
        table.caption = f"and {count(more, 'more column')}"
    return table


def _marked(cell: str, other: str) -> Text:
    text = Text(printable(cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…"))
    known = {word.strip(".") for word in WORD.findall(printable(other).casefold())}
    for word in WORD.finditer(text.plain) if other else ():
        if word[0].casefold().strip(".") not in known:
            text.stylize(DIFFERENT, *word.span())
    return text
