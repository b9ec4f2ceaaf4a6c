"""Every setting, declared once. Constants, flags and the Python API are all read from this list."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import TypeVar, cast

from simlab.data import DATASETS
from simlab.data.options import DATE_ORDERS, InMemory, split_options
from simlab.data.suites import members
from simlab.evaluation import CHOOSABLE, score_name
from simlab.experiment.planning.parsers import (
    Parse,
    Size,
    above_zero,
    any_file,
    choice,
    gigabytes,
    kind,
    measure,
    method,
    named,
    one_or_more,
    shape,
    share,
    side_file,
    size,
    switch,
    text,
    whole,
    with_name,
)
from simlab.lib import unknown
from simlab.model import ALGORITHMS, TRANSFORMATIONS
from simlab.truths import TRUTHS

T = TypeVar("T")
WHAT, TABLES, SAMPLES, MODELS, RUNNING = "more on what to run", "reading the data", "samples", "models", "running"
TRUTH, ASKING = "truths other than labels", "asking about pairs"
GRID = {"transforms": ("none", "pcoa", "isomap", "diffusion"), "algorithms": ("knn", "kmedoids", "binary-partition")}
"""What `all` stands for. It is the default for a preset, and for the datasets of the original study and the lecture."""
GRID_DATASETS = "mnist", "mnist-full", "adult", "penguins"

PRESETS: dict[str, dict[str, object]] = {
    "original": {
        "measures": ("aligned-profiles", "profiles", "euclidean", "target-manhattan"),
        "transforms": ("none", "pcoa", "isomap"),
        "sampling": "first",
        "repeats": 1,
        "components": 2,
        "engine": "alternating",
        "ties": "lowest",
    },
    "lecture": {
        "datasets": ("penguins",),
        "drop": ("island", "sex", "year"),
        "complete": True,
        "measures": ("euclidean",),
        "transforms": ("none", "random-projection"),
        "algorithms": ("kmeans",),
        "sampling": "whole",
        "repeats": 1,
        "seed": 42,
        "components": 2,
    },
    "full": {"datasets": ("mnist-full", "adult"), "n_train": "all", "n_test": "all", "repeats": 1},
}


@dataclass(frozen=True)
class Setting:
    """How a setting is shown in --help, and how one of its values is checked."""

    group: str
    metavar: str
    help: str
    parse: Parse
    flag: str | None = None


def setting(default: T, group: str, metavar: str, help: str, parse: Parse = text, flag: str = "") -> T:
    return field(default=default, metadata={"setting": Setting(group, metavar, help, parse, flag or None)})


def one_of(default: T, group: str, choices: Collection[str], help: str) -> T:
    return setting(default, group, "NAME", f"{help}: {', '.join(choices)}", choice(choices))


@dataclass(frozen=True)
class Study:
    """What to run. A setting left at None, or empty, is chosen to suit each dataset."""

    preset: str | None = one_of(None, WHAT, PRESETS, "a ready-made study")
    datasets: tuple[str, ...] = setting(
        ("mnist", "adult"),
        WHAT,
        "DATA",
        f"a file, a folder, uci (27 tables), uci:NAME, {', '.join(DATASETS)}",
        flag="dataset",
    )
    measures: tuple[str | Callable[..., object], ...] = setting(
        (),
        WHAT,
        "MEASURE",
        "your FILE.py:NAME, a matrix's or a TREC run's FILE, a NAME[:key=value,...] from --list, standard, ecology "
        "or all; NAME=MEASURE gives one a name of your own",
        measure,
        "measure",
    )
    rivals: tuple[str | Callable[..., object], ...] = setting(
        (), WHAT, "MEASURE", "the rivals of yours, or none (default: standard)", measure
    )
    margin: float | None = setting(None, WHAT, "X", "a gap in the score that is too small to matter", above_zero)
    baseline: str | Callable[..., object] | None = setting(
        None, WHAT, "MEASURE", "what to compare with (default: gower for tables, and the usual for others)", measure
    )
    score: str | None = setting(
        None,
        WHAT,
        "NAME",
        f"what the answer is judged by: {', '.join(CHOOSABLE)}",
        lambda _, name: score_name(str(name)),
    )
    tune: bool = setting(False, WHAT, "", "choose k and all parameters on the training records", switch)
    seal: float | None = setting(
        None, WHAT, "SHARE", "keep this share of the records out of every study in the folder", share
    )
    final: bool = setting(False, WHAT, "", "score the sealed records; each time is counted", switch)
    precision: float | None = setting(None, WHAT, "P", "for matches: the share of the pairs that must be true", share)
    one_to_one: bool = setting(False, WHAT, "", "for matches: a record has one match at most", switch)
    scale: str | None = one_of(
        None, WHAT, ["standard", "range", "rank", "none"], "a table's numbers, for vector functions and rivals alike"
    )
    transforms: tuple[object, ...] = setting(
        (),
        WHAT,
        "NAME",
        f"transformations: none, {', '.join(TRANSFORMATIONS)}, your FILE.py:NAME, or all for the usual four "
        "(default: none, but all on mnist, adult and penguins)",
        method(["none", "all"], TRANSFORMATIONS),
        "transform",
    )
    algorithms: tuple[object, ...] = setting(
        (),
        WHAT,
        "NAME",
        f"algorithms: {', '.join(ALGORITHMS)}, your FILE.py:NAME, or all for the usual three "
        "(default: knn, but all on mnist, adult and penguins)",
        method(["all"], ALGORITHMS),
        "algorithm",
    )
    symmetrise: str | None = one_of(None, WHAT, ["mean", "min", "max"], "what to take of d(a, b) and d(b, a)")
    similarity: tuple[str, ...] = setting(
        (), WHAT, "MEASURE", "those of your functions and matrices that grow as records become more alike", named
    )

    ratings: tuple[str | InMemory, ...] = setting(
        (), TRUTH, "FILE", "rows of two records and a number that grows with likeness", side_file
    )
    triplets: tuple[str | InMemory, ...] = setting(
        (), TRUTH, "FILE", "rows of an anchor, a closer record and a farther one", side_file
    )
    reference: str | InMemory | None = setting(
        None, TRUTH, "FILE", "a matrix of true distances, or a table of variables by id", side_file
    )
    relevance: str | InMemory | None = setting(
        None, TRUTH, "FILE", "rows of a query, a document and its grade", side_file
    )
    matches: str | InMemory | None = setting(
        None, TRUTH, "FILE|COLUMN", "the pairs of ids that match, or a column of entities", side_file
    )
    answers: str | InMemory | None = setting(
        None, TRUTH, "FILE", "some pairs of ids, each with 1 or 0; it says nothing of the other pairs", side_file
    )
    against: str | InMemory | None = setting(
        None, TRUTH, "FILE", "the collection in which the dataset's records are looked up", side_file
    )
    unlabelled: bool = setting(False, TRUTH, "", "no truth: show how the measures agree and behave", switch)

    ask: int | None = setting(
        None,
        ASKING,
        "N",
        "ask about N pairs to teach a matcher; adds to --answers, or out/answers.csv",
        whole(1, 10**4),
    )
    audit: int | None = setting(None, ASKING, "N", "ask about N fresh pairs to check the matcher", whole(1, 10**4))
    oracle: str | Callable[..., object] | None = setting(
        None, ASKING, "FILE.py:NAME", "a function of two records that answers in your place", measure
    )

    label: str | None = setting(None, TABLES, "COLUMN", "the column to predict")
    label_file: str | None = setting(None, TABLES, "FILE", "a table that holds the labels and groups, joined by id")
    transpose: bool = setting(False, TABLES, "", "the records are the file's columns", switch)
    group: str | None = setting(
        None,
        TABLES,
        "COLUMN|none",
        "records that share its value stay on one side of a split; none says that they are independent",
    )
    time: str | None = setting(
        None, TABLES, "COLUMN|row|none", "train on the past and score the future; none says that order does not matter"
    )
    time_gap: int = setting(0, TABLES, "N", "records to leave out between the past and the future", whole(0))
    test: str | None = setting(None, TABLES, "FILE", "a fixed test set")
    drop: tuple[str, ...] = setting((), TABLES, "COLUMN", "columns to leave out; * matches any text")
    numeric: tuple[str, ...] = setting((), TABLES, "COLUMN", "columns to keep, as numbers")
    categorical: tuple[str, ...] = setting((), TABLES, "COLUMN", "columns to keep, as categories")
    complete: bool = setting(False, TABLES, "", "use only the rows with no missing cell", switch)
    header: bool = setting(True, TABLES, "", "a row names the columns; without one, they are numbered from 1", switch)
    missing: tuple[str, ...] = setting((), TABLES, "WORD", "cells to read as missing, such as NA or -999")
    kind: str | None = setting(None, TABLES, "NAME", "table, images, series, text, sets or molecules", kind)
    column: str | None = setting(None, TABLES, "COLUMN", "the one column to measure, as text or as sets")
    shape: str | None = setting(None, TABLES, "HxW", "read the columns as an image's pixels, row by row", shape)
    encoding: str = setting("utf-8-sig", TABLES, "NAME", "the text encoding")
    decimal: str | None = one_of(None, TABLES, ["point", "comma"], "the decimal mark, where 1,234 is ambiguous")
    dates: str | None = one_of(None, TABLES, DATE_ORDERS, "how to read 01/02/2024")

    n_train: Size | None = setting(None, SAMPLES, "N|all", "training records a repeat", size)
    n_test: Size | None = setting(None, SAMPLES, "N|all", "records to classify and cluster", size)
    repeats: int = setting(5, SAMPLES, "N", "samples to draw, or passes of cross-validation", whole(1, 1000))
    seed: int = setting(0, SAMPLES, "N", "the random seed", whole(0))
    sampling: str = one_of("random", SAMPLES, ["random", "first", "whole"], "which records make a sample")

    k: int | tuple[int, ...] | None = setting(
        None, MODELS, "N[,N...]", "neighbours that vote in k-NN, or a list to tune over", one_or_more
    )
    ties: str = one_of("share", MODELS, ["share", "lowest"], "k-NN's tie rule")
    clusters: int | None = setting(None, MODELS, "N", "clusters to find (default: one a class)", whole(2))
    engine: str = one_of("fasterpam", MODELS, ["fasterpam", "alternating", "sklearn-extra"], "for k-medoids")
    components: int = setting(10, MODELS, "N", "dimensions of an embedding", whole(1, 1000))
    neighbours: int | None = setting(None, MODELS, "N", "neighbours in Isomap's graph", whole(1))

    published: str | None = setting(None, RUNNING, "FILE", "scores from elsewhere: a row a dataset, a column a method")
    report: bool = setting(False, RUNNING, "", "go on to make the figures and out/report.html", switch)
    apply: str | bool | None = setting(
        None,
        RUNNING,
        "[FILE]",
        "use the best measure on FILE, or on the dataset",
        any_file,
    )
    jobs: int | None = setting(None, RUNNING, "N", "processes that share the cores", whole(1, 1024))
    memory: float | None = setting(
        None, RUNNING, "GB", "the memory budget (default: half the machine's, at most 4)", gigabytes
    )
    scheduler: str | None = setting(None, RUNNING, "ADDRESS", "a Dask scheduler to send the work to")
    cache: bool = setting(True, RUNNING, "", "keep finished cells, and reuse them", switch)
    out: str = setting("out", RUNNING, "DIR", "where to write")
    log_level: str = one_of("info", RUNNING, ["debug", "info", "warning", "error"], "how much to print")

    given: tuple[str, ...] = ()
    """The settings that the user or a preset gave. Some defaults adapt to the data, where a given value does not."""

    @cached_property
    def locations(self) -> list[tuple[str, str]]:
        """Each dataset, with suites spelled out, and the reading options that were given for it alone."""
        given = map(split_options, () if self.inline else self.datasets)
        return [(each, own) for location, own in given for each in members(location) or [location]]

    @property
    def inline(self) -> bool:
        """Whether the ratings or triplets hold the records themselves, since no dataset is named."""
        return bool(self.ratings or self.triplets) and "datasets" not in self.given

    @property
    def is_suite(self) -> bool:
        """Whether a name or a folder stands for many datasets."""
        return len(self.locations) > len(self.datasets)

    @property
    def asks_for_grid(self) -> bool:
        """Whether it is a preset or the default study, or its transformations or algorithms were chosen."""
        return "datasets" not in self.given or not {"preset", "transforms", "algorithms"}.isdisjoint(self.given)

    @property
    def ks(self) -> tuple[int, ...]:
        return (self.k,) if isinstance(self.k, int) else self.k or ()


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Study) if each.metadata}
SIDES = [name for name, each in SETTINGS.items() if each.parse is side_file]
"""The settings that name a side file, or several."""


def flag(name: str) -> str:
    return "--" + (SETTINGS[name].flag or name).replace("_", "-")


def checked(name: str, value: object) -> object:
    """A setting's value in its standard form. A list may be given as its one item."""
    if name not in SETTINGS:
        raise unknown("setting", name, SETTINGS)
    default, parse = getattr(Study, name), SETTINGS[name].parse
    if value is None:
        return default
    if not isinstance(default, tuple):
        return parse(flag(name), value)
    if isinstance(value, Mapping):
        value = [with_name(str(key), each) for key, each in value.items()]
    several = isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit")
    values = [parse(flag(name), each) for each in (cast(Iterable[object], value) if several else [value])]
    return tuple({each if isinstance(each, str) else id(each): each for each in values}.values()) or default


def positive(name: str, value: object) -> tuple[str, object]:
    """A switch may be named as its flag is: no_header=True is header=False."""
    if name.startswith("no_") and isinstance(getattr(Study, name[3:], None), bool):
        return name[3:], not switch(name, value)
    return name, value


def make_study(given: Mapping[str, object], in_memory: bool = False) -> Study:
    """The study with these settings, over its preset's, over the defaults. Data that is `in_memory` has no name."""
    settings = dict(starmap(positive, given.items()))
    values = {name: checked(name, value) for name, value in settings.items()}
    values = PRESETS.get(str(values.get("preset")), {}) | {it: values[it] for it in values if settings[it] is not None}
    values["given"] = tuple(name for name in SETTINGS if name in values)
    study = cast(Callable[..., Study], Study)(**values | ({"datasets": ()} if in_memory else {}))
    is_classic = study.datasets and all(location.lower() in GRID_DATASETS for location, _ in study.locations)
    clusters = study.score == "ari" or study.sampling == "whole"
    transforms, algorithms = ("none",), ("kmedoids" if clusters else "knn",)  # The cell that gives the answer.
    if (is_classic or study.preset) and not study.is_suite:
        transforms, algorithms = ("all",), ("all",)
    return replace(
        study,
        transforms=_spelled_out(study.transforms or transforms, GRID["transforms"]),
        algorithms=_spelled_out(study.algorithms or algorithms, GRID["algorithms"]),
        answers=study.answers or (str(Path(study.out) / "answers.csv") if _asks_alone(study) else None),
        repeats=1 if study.is_suite and "repeats" not in study.given else study.repeats,
    )


def _asks_alone(study: Study) -> bool:
    """Whether it asks, and has no other truth."""
    return bool(study.ask or study.audit) and not any(getattr(study, name, None) for name in TRUTHS)


def _spelled_out(methods: tuple[object, ...], usual: tuple[str, ...]) -> tuple[object, ...]:
    if "all" not in methods:
        return methods
    return *usual, *(each for each in methods if each not in ("all", *usual))
