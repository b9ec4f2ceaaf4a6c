"""What a column of text means: numbers or categories."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from simlab.lib import InputError, listing

BLANK = {"", "?"}
# Among numbers or dates these mean "missing". Among words they may be real: NA is also Namibia.
MISSING = BLANK | {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "missing", "-", "–", "."}
OWED = re.compile(r"^\((\d[\d.,]*[.,]\d+)\)$|^(\d[\d.,]*[.,]\d+)-$")
"""A negative number as accounts write it: (1.50) or 1.50-."""
NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, group in [(".", ","), (",", ".")]
}
UNIT = re.compile(r"[$€£¥₹] ?|(?<=\d) ?%$|(?<=\d) [a-zA-Zµ°/]{1,6}$")


def as_text(column: pd.Series) -> pd.Series:
    """A column as categories of tidy text, with "" for an empty cell. Each spelling is tidied once."""
    try:
        codes, values = pd.factorize(column)
    except TypeError as error:
        raise InputError(f"Column {column.name!r} holds lists or objects. Leave it out with --drop.") from error
    whole = (int(value) if isinstance(value, float) and value.is_integer() else value for value in values)
    texts = [" ".join(unicodedata.normalize("NFC", str(value)).split()) for value in whole]
    places, spellings = pd.factorize(np.array([*texts, ""], object))
    return pd.Series(
        pd.Categorical.from_codes(places[codes], pd.Index(spellings, dtype="object")), column.index, name=column.name
    )


def present(text: pd.Series) -> list[str]:
    return [value for value in text.unique().tolist() if value.casefold() not in MISSING]


def convert(text: pd.Series, numbers: dict[str, float]) -> pd.Series:
    by_code = np.array([numbers.get(value, np.nan) for value in text.cat.categories], dtype=float)
    return pd.Series(by_code[text.cat.codes], text.index, name=text.name)


def gaps(column: pd.Series) -> pd.Series:
    """Which cells are missing, in a column of any type."""
    text = as_text(column)
    in_words = not all(re.search(r"\d", value) for value in present(text))
    return text.str.casefold().isin(BLANK if in_words else MISSING)


def unit_of(values: list[str]) -> str:
    """The unit that all the values have, if any. Only a 0 may go without."""
    if not any(map(UNIT.search, values[:2])):
        return ""
    units = {"".join(UNIT.findall(value)).strip() for value in values if value != "0"}
    return units.pop() if len(units) == 1 else ""


def _bare(values: list[str]) -> list[str]:
    values = [UNIT.sub("", value).strip() for value in values] if unit_of(values) else values
    return [value.replace("−", "-") for value in values]


def _parse(values: list[str], mark: str) -> dict[str, float]:
    """The values that are numbers under this decimal mark."""
    plain = str.maketrans(dict.fromkeys(".,'’ ", "") | {mark: "."})
    signed = [OWED.sub(r"-\1\2", value) if value[-1] in ")-" else value for value in values]
    pairs = zip(values, _bare(signed), strict=True)
    return {value: float(bare.translate(plain)) for value, bare in pairs if NUMBERS[mark].fullmatch(bare)}


def decimal_mark(texts: Iterable[pd.Series], separator: str | None) -> str | None:
    """The decimal mark that a table's columns prove, or else the one its separator makes plain."""
    proven = set()
    for text in texts:
        values = present(text.head(1000))
        marks = [mark for mark in NUMBERS if len(_parse(values, mark)) == len(values)]
        if len(marks) == 1:
            proven.add(marks[0])
    if proven:
        # Between commas, a quoted "1,2" is too weak a proof: it may be a list.
        return proven.pop() if len(proven) == 1 and proven != {separator} else None
    has_commas = any("," in value for text in texts for value in _parse(present(text.head(1000)), "."))
    return None if separator == ";" or has_commas else "."


def to_numbers(text: pd.Series, mark: str | None, forced: bool = False) -> pd.Series | None:
    """The column as floats, or None if it is not made of numbers. `forced` makes the rest missing."""
    values = present(text)
    if all(value.casefold() in ("true", "false") for value in values):
        return convert(text, {value: value.casefold() == "true" for value in values})
    numbers = _parse(values, mark or ".")
    if mark is None or len(numbers) < len(values):
        other = _parse(values, "." if mark == "," else ",")
        if len(other) == len(numbers) == len(values) and other != numbers:
            value = next(value for value in values if numbers[value] != other[value])
            raise InputError(
                f"Column {text.name!r}: {value!r} could be {numbers[value]:g} or {other[value]:g}. "
                "Say which with --decimal point or --decimal comma."
            )
        numbers = max(numbers, other, key=len)
    if forced:
        if not numbers:
            raise InputError(
                f"Column {text.name!r} has no numbers, only cells like {values[0]!r}. Take it out of --numeric."
            )
        return convert(text, numbers)
    others = [value for value in values if value not in numbers]
    if not others:
        is_code = any(value[0] == "0" and value[1:].isdigit() for value in values)
        return None if is_code else convert(text, numbers)
    mostly_numbers = text.isin(numbers).sum() >= 2 * text.isin(others).sum() and len(others) <= max(
        20, len(numbers) / 5
    )
    few_words = len(numbers) > 10 and len(others) <= 3
    mixed_forms = all(_parse([value], ".") or _parse([value], ",") for value in others)
    if (len(numbers) > 3 and (mostly_numbers or few_words or mixed_forms)) or (mixed_forms and len(values) > 10):
        raise InputError(
            f"Column {text.name!r} holds numbers, but record {text.isin(others).idxmax()} has {others[0]!r}. "
            "Correct it, or name the column in --numeric (such cells become missing), --categorical or --drop, "
            "or the word in --missing."
        )
    return None


def is_word(value: str) -> bool:
    """In codes such as Aa, hId and C1CC1, the case may well be the meaning."""
    usual = value.lower(), value.upper(), value.title(), value.capitalize()
    return value in usual and not re.search(r"\d[^\W\d]", value) and (len(value) > 2 or value.lower() == "no")


def in_order(column: pd.Series, declared: pd.CategoricalDtype) -> pd.Series:
    """Categories of text with the order that was declared for them, if any."""
    if not declared.ordered:
        return column
    levels = [level for level in as_text(pd.Series(declared.categories)).unique() if level not in BLANK]
    return column.cat.set_categories(pd.Index(levels, dtype="object"), ordered=True)


def to_categories(text: pd.Series, notes: list[str], forced: bool = False) -> pd.Series:
    """The column as categories. Unless `forced`, words that differ in letter case alone become one."""
    text = text.cat.remove_unused_categories()
    text = text.cat.remove_categories([value for value in text.cat.categories if value in BLANK])
    if forced:
        return text
    spellings: dict[str, list[str]] = {}
    for value in text.value_counts().index:
        spellings.setdefault(str(value).casefold(), []).append(str(value))
    if real := [same[0] for word, same in spellings.items() if word in MISSING - {"none"}]:
        notes.append(
            f"Column {text.name!r}: {listing(real)} is kept as a value. If it marks a gap, name it in --missing."
        )
    variants = [same for same in spellings.values() if len(same) > 1]
    merged = {value: same[0] for same in variants if all(map(is_word, same)) for value in same[1:]}
    if short := ["/".join(map(repr, same)) for same in variants if same[1] not in merged]:
        notes.append(f"Column {text.name!r}: {listing(short)} differ in letter case alone, and are kept apart.")
    if not merged:
        return text
    notes.append(
        f"Column {text.name!r}: read {listing(f'{old!r} as {new!r}' for old, new in merged.items())}. "
        "Name it in --categorical to keep them apart."
    )
    return text.astype(object).replace(merged).astype("category")
