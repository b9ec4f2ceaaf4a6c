"""Users' text as LaTeX, and tables that fit a journal's column or page."""

import math
import re
import unicodedata
from collections.abc import Sequence

from simlab.lib import printable
from simlab.report.formulas import GREEK, SIGNS, NotMathematics, checked

PREAMBLE = r"% Needs \usepackage{booktabs,adjustbox}, and XeLaTeX or LuaLaTeX for names in other scripts."
MOST_ROWS, COLUMN_CHARACTERS = 40, 52
"""The rows that fit a page, and the characters that fit one column of two."""
MATHEMATICS = {
    **GREEK,
    **SIGNS,
    **{"√": r"\surd", "▲": r"\uparrow", "▼": r"\downarrow", "†": r"^\dagger", "‡": r"^\ddagger", "½": r"\frac12"},
    **{raised: f"^{{{plain}}}" for raised, plain in zip("¹²³⁻ᵀ", "123-T", strict=True)},
    **{lowered: f"_{{{plain}}}" for lowered, plain in zip("₀₁₂₊₋ᵢⱼ", "012+-ij", strict=True)},
}
ESCAPES = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", '"': "''"},
    **{char: f"${command}$" for char, command in MATHEMATICS.items()},
}
IN_CODE = {char: rf"\symbol{{{ord(char)}}}" for char in '&%$#_{}\\~^|<>"[]'} | {
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "-": "-{}",
    " ": "\\ ",
}
ACCENTED = "".join(
    char
    for char in map(chr, range(0xC0, 0x180))
    if re.fullmatch("[A-Za-z][\u0300-\u030c\u0327]", unicodedata.normalize("NFD", char))
)
LATIN = f"{ACCENTED}ßæøœłÆØŒŁ“”\u2018’–—…°§©"
"""Beyond ASCII, what pdfLaTeX sets with no package."""


def text(words: str) -> str:
    """A very long word may be broken."""
    marked = re.sub(r"\S{25,}", lambda word: re.sub(r"([:,=_/+]|\w{14})", "\\1\0", word[0]), printable(words))
    escaped = marked.translate(str.maketrans(ESCAPES | {"\0": r"\allowbreak{}"}))
    return in_any_script(re.sub("-(?=-)", "-{}", escaped))


def in_any_script(latex: str) -> str:
    """pdfLaTeX would stop at a character that it lacks, so it gets the character's number."""

    def guarded(run: re.Match[str]) -> str:
        numbers = r"\allowbreak".join(f"{{[U+{ord(char):04X}]}}" for char in run[0])
        return rf"{{{{\ifdefined\Umathchar {run[0]}\else{numbers}\fi}}}}"

    return re.sub(f"[^\\x00-\\x7f{LATIN}]+", guarded, latex)


def prose(sentences: str) -> str:
    """Text with mathematics between dollar signs. What is no safe formula stays text, and so do two prices."""
    parts = re.split(r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)", sentences)
    return "".join(_inline(each) if i % 2 else text(each) for i, each in enumerate(parts))


def _inline(formula: str) -> str:
    try:
        return f"${checked(formula)}$"
    except NotMathematics:
        return text(f"${formula}$")


def equation(formula: str) -> str:
    """On a line of its own, and shrunk to fit. What is no safe formula stays text, under a comment that says why."""
    try:
        return rf"\[ \adjustbox{{max width=\linewidth}}{{$\displaystyle {checked(formula)}$}} \]"
    except NotMathematics as reason:
        return f"{comment(f'This formula is printed as text, since {reason}.')}\n{text(formula)}"


def comment(words: str) -> str:
    """For the author."""
    return f"% {printable(words)}"


def code(words: str) -> str:
    """As it is typed."""
    return rf"\texttt{{{in_any_script(printable(words).translate(str.maketrans(IN_CODE)))}}}"


def code_lines(lines: Sequence[str]) -> str:
    """A line that is too long is shrunk, since a break would change it."""
    fitted = (rf"\adjustbox{{max width=\linewidth}}{{{code(line)}}}\par" for line in lines)
    return "\n".join([r"\begin{flushleft}\small", *fitted, r"\end{flushleft}"])


def figure(label: str, caption: str, file: str) -> str:
    included = rf"\adjustbox{{max width=\linewidth}}{{\includegraphics{{{file}}}}}"
    lines = r"\centering", included, rf"\caption{{{text(caption)}}}", rf"\label{{{label}}}"
    return "\n".join([r"\begin{figure*}[htbp]", *lines, r"\end{figure*}"])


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
    width = sum(2 + max(len(re.sub(r"\\\w+|[{}$]", "", cell)) for cell in column) for column in zip(*full, strict=True))
    kind, parts = "table" if width <= COLUMN_CHARACTERS else "table*", math.ceil(len(rows) / MOST_ROWS)
    lines, size = [], math.ceil(len(rows) / max(parts, 1))
    for part in range(parts):
        said = rf"\caption{{{text(caption)}}}" if part == 0 else rf"\caption{{Table~\ref{{{label}}}, continued.}}"
        lines += [rf"\begin{{{kind}}}[htbp]", r"\centering\small", said, *([] if part else [rf"\label{{{label}}}"])]
        lines += [
            r"\smallskip",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        ]
        lines += [r"\toprule", line(header), r"\midrule", *map(line, rows[part * size : (part + 1) * size])]
        lines += [r"\midrule", *map(line, foot)] if foot and part == parts - 1 else []
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}", rf"\end{{{kind}}}"]
    return "\n".join(lines)
