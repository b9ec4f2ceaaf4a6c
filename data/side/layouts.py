"""The forms of side file, and the layouts in which their columns need not be named. A new layout is a new row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from simlab.data.tidy.groups import in_words


@dataclass(frozen=True, kw_only=True)
class Form:
    """What each row of a side file holds."""

    flag: str
    shapes: tuple[tuple[str, ...], ...]
    """The roles of its records, for each way in which it can be written."""
    number: str = ""
    """The role of its number."""
    needs_number: bool = False
    row: str
    """A row, in words."""

    @property
    def roles(self) -> list[str]:
        return [*dict.fromkeys(role for shape in self.shapes for role in shape), *filter(None, [self.number])]


Reading: TypeAlias = dict[str, tuple[str, ...]]
"""Each role's columns. A side may have several, and so may a rating: one for each rater."""
SIDES = "left", "right"
RATINGS = Form(flag="--ratings", shapes=(SIDES,), number="rating", needs_number=True, row="two records and a rating")
PAIRS_OF_REFERENCE = Form(
    flag="--reference", shapes=(SIDES,), number="rating", needs_number=True, row="two records and their distance"
)
TRIPLETS = Form(flag="--triplets", shapes=(("anchor", "closer", "farther"), ("odd", *SIDES)), row="three records")
RELEVANCE = Form(flag="--relevance", shapes=(("query", "document"),), number="grade", row="a query and a document")
MATCHES = Form(flag="--matches", shapes=(SIDES,), number="grade", row="the ids of two records")
ANSWERS = Form(
    flag="--answers", shapes=(SIDES,), number="grade", needs_number=True, row="the ids of two records, and yes or no"
)
ROLES = tuple(dict.fromkeys(role for form in (RATINGS, TRIPLETS, RELEVANCE) for role in form.roles))


@dataclass(frozen=True)
class ByPlace:
    """A layout with no header."""

    forms: tuple[Form, ...]
    widths: tuple[int, ...]
    """The cells that a row may have."""
    places: Mapping[str, int]
    """Each role's column, from 1."""


BY_PLACE = (
    ByPlace((RATINGS, PAIRS_OF_REFERENCE), (3,), {"left": 1, "right": 2, "rating": 3}),
    ByPlace((RATINGS,), (7, 9), {"left": 6, "right": 7, "rating": 5}),  # STS-B
    ByPlace((TRIPLETS,), (3,), {"anchor": 1, "closer": 2, "farther": 3}),
    ByPlace((RELEVANCE,), (2,), {"query": 1, "document": 2}),
    ByPlace((RELEVANCE,), (3,), {"query": 1, "document": 2, "grade": 3}),
    ByPlace((RELEVANCE,), (4,), {"query": 1, "document": 3, "grade": 4}),  # TREC, MS MARCO
    ByPlace((MATCHES,), (2,), {"left": 1, "right": 2}),
    ByPlace((MATCHES, ANSWERS), (3,), {"left": 1, "right": 2, "grade": 3}),
)

# The patterns below match a column's whole name, once it is in lower case with a space between its words.


@dataclass(frozen=True)
class Marks:
    """A layout in which the two sides' columns have one name, with a mark for each."""

    left: str
    right: str
    third: str = ""
    """If a column has this mark, they are three of a kind, and no pair."""
    has_fields: bool = False
    """Whether a side may be several columns."""
    may_stand_alone: bool = True


MARKS = (
    Marks("left", "right", has_fields=True),  # DeepMatcher
    Marks("ltable", "rtable", has_fields=True),  # Magellan
    Marks("l", "r", has_fields=True),  # Splink
    Marks("x", "y", has_fields=True, may_stand_alone=False),  # A merge in pandas or R.
    Marks("1", "2", "3", may_stand_alone=False),  # GLUE, JGLUE, SimLex-999, Quora, pyJedAI
    Marks("a", "b", "c"),  # SICK, fastLink
    Marks("i", "j", "k"),
    Marks("source", "target"),  # A graph's edges.
    Marks("first", "second", "third"),
)
NO_NAME = re.compile(r"col(umn)?|c|v(ar)?|x|f(ield)?|level|unnamed")
"""With a number, these only count the columns."""

_OF = r"(?: (?:id|idx|index|no|number|text|sentence|image|img|item|name|record|word|stimulus))?"
_LIKENESS = r"(?:dis)?similarity|sim|relatedness|distance|dist"
_MEAN = r"mean|average|avg|gold|human|overall"
_YES_OR_NO = r"(?:is |are |true )?(?:match(?:es|ed)?|duplicates?|dup|same|similar|paraphrase)"
NAMES: Mapping[str, str] = {
    "anchor": rf"(?:anchor|ref|reference|head|query|cent(?:er|re)){_OF}",
    "closer": rf"(?:pos|positive|close[r]?|closest|near(?:er|est)?|winner|chosen|(?:more )?similar){_OF}",
    "farther": (
        r"(?:(?:hard )?neg(?:ative)?|far|f[au]rthe(?:r|st)|loser|other|distractor|foil|rejected|(?:less |dis)similar)"
        + _OF
    ),
    "odd": rf"(?:odd(?: ?one)?(?: ?out)?|oddball|outlier){_OF}",
    "query": r"(?:query|q|topic|question) ?(?:id|no|num|number)?",  # BEIR, PyTerrier, ir_datasets, ranx
    "document": r"(?:doc(?:ument)?|corpus|passage) ?(?:id|no|num|number)?|[dp] ?id",
    "rating": (
        rf"(?:(?:{_MEAN}) )?(?:(?:{_LIKENESS})(?: (?:rating|score))?|rating|score|likert|label|response|judge?ment)"
        rf"(?: (?:{_MEAN}))?|(?:human )?(?:{_MEAN})|{_YES_OR_NO}|sim ?lex ?999"
    ),
    "grade": (  # Magellan's is gold, and Splink's the last.
        r"grade|rating|score|label|gold|rel|(?:is )?relevant|relevance(?: (?:grade|score|label))?|judge?ment"
        rf"|{_YES_OR_NO}|clerical match score"
    ),
    "raters": rf"(?:(?:{_LIKENESS}|rating|score|r) ?\d+|(?:rater|annotator|judge|coder|expert) ?(?:\d+|[a-z]))",
    "falls": r".*\b(?:dist|distance|dissim|dissimilarity)(?:\b|\d).*",
    "grows": r"(?:.* )?(?:sim|similarity|relatedness)(?: .*)?",
    "verdict": r"(?:is )?(?:correct|label|answer|response|choice|y|agreed?|flip(?:ped)?|swap(?:ped)?)",
    "probability": r"grade|clerical match score",
    # These count the rows, or say who judged, when or how surely. They take a role only if the user gives them one.
    "aside": (
        r"(?:.* )?(?:rater|annotator|worker|participant|judge|reviewer|assessor|author|trial|session|block|round|batch"
        r"|iter|iteration|fold|split|pair|row|line)(?: ?(?:id|no|nr|num|number|index|type))?"
        r"|(?:.* )?(?:confidence|certainty|rt|time|timestamp|date|duration|sd|std|stdev|se|var|variance)(?: .*)?"
        r"|idx|(?:its )?index|year|rank|n|count|notes?|comments?|source(?: dataset)?(?: [lr])?|column 1|unnamed 0"
    ),
}


def is_called(name: str, role: str) -> bool:
    return role in NAMES and bool(re.fullmatch(NAMES[role], in_words(name)))


def marked(names: list[str], marks: Marks) -> list[tuple[str, str]]:
    """The left and the right column of each name that has both marks, in the file's order."""
    left, right, third = (_stems(names, mark) for mark in (marks.left, marks.right, marks.third))
    stems = [stem for stem in left if stem in right and stem not in third and (stem or marks.may_stand_alone)]
    return [(left[stem], right[stem]) for stem in stems if not NO_NAME.fullmatch(stem)]


def field_of(left: str, right: str) -> str:
    """What two sides' columns have in common, as name for left_name and right_name."""
    ours, theirs = (re.findall(r"\d+|[^\W\d_]+", name) for name in (left, right))
    return "_".join(word for word in ours if word in theirs) or left


def _stems(names: list[str], mark: str) -> dict[str, str]:
    """The columns that start or end with a mark, by the rest of their names."""
    words = {name: re.sub(r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])", " ", in_words(name)) for name in names}
    found = {name: re.fullmatch(rf"{mark}|{mark} (.+)|(.+) {mark}|(.+) {mark}( id)", it) for name, it in words.items()}
    return {"".join(filter(None, it.groups())): name for name, it in found.items() if it and mark}


def in_a_layout(cells: list[str], form: Form) -> int:
    """How many of these cells are names that the form knows."""
    known = {cell for cell in cells for role in (*form.roles, "raters") if is_called(cell, role)}
    return len(known.union(*(pair for marks in MARKS for pair in marked(cells, marks))))
