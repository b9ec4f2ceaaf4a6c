"""The cells of a side file that stand for numbers."""

import re

from simlab.data.tidy import columns

AFFIRMING = r"(a )?match(ed)?|same|duplicate|relevant|similar|accept(ed)?|approved|confirmed|correct"
YES = re.compile(rf"(?i)y|yes|t|true|wahr|vrai|verdadero|ja|oui|{AFFIRMING}")
NO = re.compile(
    r"(?i)n|no|f|false|falsch|faux|falso|nein|non|different|distinct|reject(ed)?"
    rf"|(no[nt]?[ _-]?|un|in|ir|dis|mis)({AFFIRMING})"
)


def is_amount(cell: str) -> bool:
    bare = columns.UNIT.sub("", columns.OWED.sub(r"-\1\2", cell)).replace("−", "-").strip() if len(cell) < 40 else ""
    return any(pattern.fullmatch(bare) for pattern in columns.NUMBERS.values())


def answer(cell: str) -> float | None:
    """The number that a word stands for. L0 to L9 are NTCIR's grades."""
    if re.fullmatch(r"L\d", cell):
        return float(cell[1])
    return 1.0 if YES.fullmatch(cell) else 0.0 if NO.fullmatch(cell) else None
