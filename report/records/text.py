"""Showing records that read as a line of text: texts, sets, sparse rows and bare ids."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from markupsafe import Markup

from simlab.data.kinds.text import CJK
from simlab.report.names import short
from simlab.report.records.display import Display

MOST_SHOWN, PUNCTUATION = 200, ".,;:!?()[]{}\"'"


class LineDisplay(Display):
    def fields(self, row: int) -> dict[str, str]:
        kind = self.data.kind
        return {kind.name: short(kind.sketch(self.data.records[row : row + 1])[0], MOST_SHOWN)}

    def beside(self, row: int, other: int, matched: Sequence[tuple[int, int]] = ()) -> Markup | None:
        """With the words that the two share marked or, where spaces do not part the words, the stretches."""
        (ours,), (theirs,) = (self.fields(each).values() for each in (row, other))
        if " " in ours.strip() and not CJK.search(ours):
            known = {word.strip(PUNCTUATION).casefold() for word in theirs.split()} - {""}
            parts = [(it, it.strip(PUNCTUATION).casefold() in known) for it in re.split(r"(\s+)", ours)]
        else:
            steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
            parts = [(ours[start:end], step == "equal" and end - start > 1) for step, start, end, *_ in steps]
        return Markup().join(Markup("<mark>{}</mark>").format(part) if shared else part for part, shared in parts)


class IdDisplay(Display):
    def fields(self, row: int) -> dict[str, str]:
        """A matrix's record has none beyond its name."""
        return {}
