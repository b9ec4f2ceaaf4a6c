"""Mathematics that is safe to typeset. A formula is parsed and written again, so only known commands reach LaTeX."""

import re
import unicodedata
from collections import deque

MOST_CHARACTERS, DEEPEST = 1000, 12
GREEK = {
    letter: rf"\{name.title() if letter.isupper() else name}".replace("amda", "ambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower()]
}
SIGNS = {
    **{"±": r"\pm", "×": r"\times", "−": "-", "·": r"\cdot", "‖": r"\|", "∞": r"\infty", "→": r"\to", "∑": r"\sum"},
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "∩": r"\cap", "∪": r"\cup", "µ": r"\mu"},
}
SYNONYMS = {
    **GREEK,
    **SIGNS,
    **{r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|", r"\dots": r"\ldots"},
    **{r"\dfrac": r"\frac", r"\tfrac": r"\frac", r"\mathbb": r"\mathbf", r"\textrm": r"\text", r"\mbox": r"\text"},
}
"""What plain LaTeX lacks stands for what it has, so that no package is needed."""


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


DELIMITERS = {*"()[]|./", *_commands("{ } | langle rangle lfloor rfloor lceil rceil")}
SYMBOLS = {
    *"+-=<>,;:!*?",
    *DELIMITERS,
    *GREEK.values(),
    *_commands("varepsilon varphi vartheta ell infty partial nabla top emptyset prime ldots cdots , ; ! quad qquad"),
    *_commands("sum prod int bigcup bigcap min max sup inf lim arg det exp ln log sin cos tan tanh cosh sinh"),
    *_commands("arccos arcsin arctan pm times cdot circ odot oplus otimes setminus cap cup wedge vee neg triangle"),
    *_commands("le leq ge geq ne neq approx sim equiv propto in notin subset subseteq to mid forall exists"),
    "\\ ",
}
SIZES = _commands("big Big bigg Bigg bigl bigr Bigl Bigr")
ARGUMENTS = {r"\frac": 2} | dict.fromkeys(_commands("sqrt bar hat tilde vec overline mathrm mathit mathbf mathcal"), 1)


class NotMathematics(ValueError):
    """Its message says what is in the way."""


def checked(formula: str) -> str:
    """The same formula, for use between dollar signs."""
    if len(formula) > MOST_CHARACTERS:
        raise NotMathematics(f"it has more than {MOST_CHARACTERS:,} characters")
    tokens = re.findall(r"\\[A-Za-z]+|\\.|.", " ".join(formula.split()))
    return _sequence(deque(SYNONYMS.get(each, each) for each in tokens), "", 0) or "{}"


def _sequence(tokens: deque[str], end: str, depth: int) -> str:
    """Up to the token that ends it, which is taken too."""
    parts, scripts = [], set[str]()
    while (token := _next(tokens)) != end:
        if token not in ("^", "_", "'"):
            parts.append(_item(token, tokens, depth))
            scripts = set()
            continue
        if (place := "_" if token == "_" else "^") in scripts:
            raise NotMathematics("a symbol has two superscripts or two subscripts")
        scripts.add(place)
        parts.append(token if token == "'" else token + _argument(tokens, depth))
    return "".join(parts).strip()


def _item(token: str, tokens: deque[str], depth: int) -> str:
    if depth > DEEPEST:
        raise NotMathematics("it is nested too deeply")
    if token == "{":
        return "{" + _sequence(tokens, "}", depth + 1) + "}"
    if token == r"\left":
        opening = _delimiter(tokens)
        inner = _sequence(tokens, r"\right", depth + 1)
        return rf"\left{opening}{inner} \right{_delimiter(tokens)}"
    if token in SIZES:
        return token + _delimiter(tokens)
    if token in ARGUMENTS:
        return token + "".join(_argument(tokens, depth) for _ in range(ARGUMENTS[token]))
    if token in (r"\text", r"\operatorname"):
        return (r"\mathop{\mathrm{%s}}\nolimits " if token == r"\operatorname" else r"\textrm{%s}") % _words(tokens)
    if token in SYMBOLS or (token.isascii() and token.isalnum()):
        return _spaced(token)
    raise NotMathematics(f"{token} is not known there" if token else "it ends too soon")


def _argument(tokens: deque[str], depth: int) -> str:
    if (token := _next(tokens)) == "[":
        raise NotMathematics("an argument is in square brackets")
    item = _item(token, tokens, depth + 1)
    return item if token == "{" else f"{{{item}}}"


def _delimiter(tokens: deque[str]) -> str:
    if (token := _next(tokens)) not in DELIMITERS:
        raise NotMathematics("a bracket is missing")
    return _spaced(token)


def _words(tokens: deque[str]) -> str:
    if _next(tokens) != "{" or "}" not in tokens:
        raise NotMathematics("words need braces around them")
    words = "".join(iter(tokens.popleft, "}"))
    if not re.fullmatch(r"[A-Za-z0-9 .,()-]*", words):
        raise NotMathematics(f"{words} is not plain words")
    return words


def _spaced(token: str) -> str:
    """A command must not run on into a letter, and a space that is a command must not be trimmed."""
    return {"\\ ": r"\ {}"}.get(token, f"{token} " if token[1:].isalpha() else token)


def _next(tokens: deque[str]) -> str:
    """It is empty at the end."""
    while tokens and tokens[0] == " ":
        tokens.popleft()
    return tokens.popleft() if tokens else ""
