"""Users' text as LaTeX, and tables that fit a journal's column or page."""

import math
import re
import unicodedata
from collections.abc import Sequence

from simlab.lib import printable

PREAMBLE = r"% Needs \usepackage{booktabs,adjustbox}, and XeLaTeX or LuaLaTeX for names in other scripts."
MOST_ROWS, COLUMN_CHARACTERS = 40, 52
"""The rows that fit a page, and the characters that fit one column of two."""
GREEK = {
    letter: rf"$\{name.title() if letter.isupper() else name}$".replace("amda", "ambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower()]
}
MATHEMATICS = {
    **{"±": r"\pm", "×": r"\times", "−": "-", "·": r"\cdot", "√": r"\surd", "‖": r"\|", "∞": r"\infty", "→": r"\to"},
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∑": r"\Sigma", "∈": r"\in", "∩": r"\cap", "∪": r"\cup"},
    **{"▲": r"\uparrow", "▼": r"\downarrow", "†": r"^\dagger", "‡": r"^\ddagger", "µ": r"\mu", "½": r"\frac12"},
    **{raised: f"^{{{plain}}}" for raised, plain in zip("¹²³⁻ᵀ", "123-T", strict=True)},
    **{lowered: f"_{{{plain}}}" for lowered, plain in zip("₀₁₂₊₋ᵢⱼ", "012+-ij", strict=True)},
}
ESCAPES = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", '"': "''"},
    **{char: f"${command}$" for char, command in MATHEMATICS.items()},
    **GREEK,
}


def text(words: str) -> str:
    """A very long word may be broken."""
    marked = re.sub(r"\S{25,}", lambda word: re.sub(r"([:,=_/+]|\w{14})", "\\1\0", word[0]), printable(words))
    return marked.translate(str.maketrans(ESCAPES | {"\0": r"\allowbreak{}"})).replace("--", "-{}-")


def bold(latex: str) -> str:
    return rf"\textbf{{{latex}}}"


def without_advice(sentences: str) -> str:
    """Less the sentences that name a flag, which are for whoever runs the study."""
    return " ".join(each for each in re.split(r"(?<=\.) ", sentences) if not re.search(r"(?<!\S)--[a-z]", each))


def paragraphs(lines: Sequence[str]) -> str:
    """Names and formulas are hard to break, so spaces may stretch more than usual."""
    return "\n".join([r"\begin{sloppypar}", *lines, r"\end{sloppypar}"])


def table(
    label: str, caption: str, header: Sequence[str], rows: Sequence[Sequence[str]], foot: Sequence[Sequence[str]] = ()
) -> str:
    """The cells are LaTeX already, and a row of one is a heading. A long table goes on in further ones."""

    def line(cells: Sequence[str]) -> str:
        joined = " & ".join(cells) if len(cells) > 1 else rf"\multicolumn{{{len(header)}}}{{l}}{{\emph{{{cells[0]}}}}}"
        return joined + r" \\"

    full = [row for row in (header, *rows, *foot) if len(row) > 1]
    width = sum(
        2 + max(len(re.sub(r"\\rotatebox.*|\\\w+|[{}$]", "", cell)) for cell in column)
        for column in zip(*full, strict=True)
    )
    kind, parts = "table" if width <= COLUMN_CHARACTERS else "table*", math.ceil(len(rows) / MOST_ROWS)
    lines, size = [], math.ceil(len(rows) / max(parts, 1))
    for part in range(parts):
        said = rf"\caption{{{text(caption)}}}" if part == 0 else rf"\caption{{Table~\ref{{{label}}}, continued.}}"
        lines += [rf"\begin{{{kind}}}", r"\centering\small", said, *([] if part else [rf"\label{{{label}}}"])]
        lines += [r"\begin{adjustbox}{max width=\linewidth}", rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"]
        lines += [r"\toprule", line(header), r"\midrule", *map(line, rows[part * size : (part + 1) * size])]
        lines += [r"\midrule", *map(line, foot)] if foot and part == parts - 1 else []
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}", rf"\end{{{kind}}}"]
    return "\n".join(lines)
