"""What the user said about a dataset, and the NAME:key=value form in which datasets and measures take options."""

from dataclasses import dataclass
from pathlib import Path

from simlab.lib import InputError

FORMS = "ratings", "triplets", "reference", "relevance", "matches", "unlabelled"


@dataclass(frozen=True)
class ReadOptions:
    """How to read one dataset. The settings of these names describe each."""

    label: str | None = None
    label_file: str | None = None
    transpose: bool = False
    ratings: tuple[str, ...] = ()
    triplets: tuple[str, ...] = ()
    reference: str | None = None
    against: str | None = None
    relevance: str | None = None
    matches: str | None = None
    unlabelled: bool = False
    group: str | None = None
    test: str | None = None
    time: str | None = None
    time_gap: int = 0
    drop: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    complete: bool = False
    header: bool = True
    missing: tuple[str, ...] = ()
    kind: str | None = None
    column: str | None = None
    shape: str | None = None
    encoding: str = "utf-8-sig"
    decimal: str | None = None
    dates: str | None = None
    continuous: bool = False
    """Whether the label is a quantity, as the study's score decides."""
    ids: frozenset[str] = frozenset()
    """The ids of the study's matrices. The column that holds them names the records."""
    row_numbers: frozenset[str] = frozenset()
    """The ids of matrices that may only count their rows, as R and pandas write when they have no others."""
    inline: bool = False
    """Whether the file of ratings or triplets holds the records themselves."""
    features: bool = True
    """False if matrices give all the distances, so that ids and labels suffice."""
    shared: frozenset[str] = frozenset()
    """The column names that were given for several datasets at once, and so may be absent from this one."""

    @property
    def form(self) -> str | None:
        """The option that gives the truth, if that is not labels."""
        given = [name for name in FORMS if getattr(self, name)]
        if len(given) > 1:
            raise InputError(f"--{given[0]} and --{given[1]} are two truths. Give one, and run again for the other.")
        if self.against and given not in (["relevance"], ["matches"]):
            raise InputError("--against names a collection to search. Add --relevance or --matches.")
        return given[0] if given else None

    @property
    def labels_elsewhere(self) -> bool:
        """Whether the file's header does not name the label."""
        return bool(self.label_file or self.transpose or self.form)

    @property
    def time_column(self) -> str | None:
        return None if self.time is None or self.time.lower() in ("row", "none") else self.time


def split_dataset(text: str) -> tuple[str, str]:
    """The location and the options in "DATA" or "DATA:key=value,..."."""
    location, colon, _ = text.partition("=")[0].rpartition(":")
    plain = "=" not in text or not colon or Path(text).expanduser().exists()
    return (text, "") if plain else (location, text[len(location) + 1 :])


def parse_options(text: str) -> dict[str, list[str]]:
    """The values of each key in "key=value,key=value,value"."""
    options: dict[str, list[str]] = {}
    for item in filter(None, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if equals:
            options[key] = values = [value]
        elif options:
            values.append(key)
        else:
            raise InputError(f"Write the option {item!r} as key=value, as in minkowski:p=3,scale=none.")
    return options
