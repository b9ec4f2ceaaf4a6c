"""How a table became a dataset's records, so that new ones can be read alike. Users' pickles hold these."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """How a table writes its numbers and dates. A few new records could not show that for themselves."""

    decimal: str | None = None
    """The decimal mark, if the table leaves no doubt."""
    separator: str | None = None
    dates: dict[str, str] = field(default_factory=dict)
    """For a column of dates such as 01/02/2024: their order, as --dates takes it."""
    signs: dict[str, str] = field(default_factory=dict)
    """For a column of numbers such as 3 kg or $5: what stands beside them."""
    units: dict[str, str] = field(default_factory=dict)
    """The columns that hold a "date" or a "time"."""
    numeric: frozenset[str] = frozenset()
    """The columns in which a word is a gap."""
    categorical: frozenset[str] = frozenset()
    """The columns in which letter case counts."""


@dataclass(frozen=True, kw_only=True)
class Schema:
    names: tuple[str, ...]
    """All the table's columns."""
    measured: tuple[str, ...]
    """Those that the records were made of."""
    label: str | None = None
    id_column: str | None = None
    spelling: Spelling = field(default_factory=Spelling)
    is_named: bool = True
    """False for an array, whose columns are known by their places."""
    is_joined: bool = False
    """Whether the columns were joined into one text."""
    form: str | None = None
    """For records in a column: how it writes them, as their kind's `form_of` says."""
    time_column: str | None = None
    """For series with a row for each point. The `id_column` then says which series a row belongs to."""
