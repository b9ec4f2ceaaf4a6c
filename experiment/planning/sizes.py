"""The sizes of a study on one dataset: the user's, checked, or ones that suit the data."""

from dataclasses import dataclass, replace

from simlab.data.data import Data
from simlab.data.in_time import InTime
from simlab.data.splits import Splitter
from simlab.evaluation.methods import Models, Parameters
from simlab.experiment.planning.parsers import Size
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, count
from simlab.similarities.catalogue.customs import customs_of


@dataclass(frozen=True)
class Sizes:
    n_train: int
    n_test: int
    n_plotted: int
    k: int
    neighbours: int
    clusters: int = 0
    repeats: int = 0
    folds: int = 1
    """The folds of a repeat in the answer's cell. With more than one, every record is scored once."""
    grouped: bool = False
    """Whether groups or copies stay on one side of the splits."""
    blocks: int = 0
    """In time: the blocks that were asked for. Those with a past to train on are the repeats."""


ORIGINAL = {"mnist": Sizes(1500, 250, 500, k=4, neighbours=4), "adult": Sizes(3256, 1628, 3256, k=7, neighbours=9)}
SMALL, MOST_FOLDS = 4000, 10
LONGEST_PAST, LONGEST_BLOCK = 10_000, 2000
USUAL = Sizes(3000, 1000, 1000, k=5, neighbours=9)


def choose_sizes(study: Study, data: Data, splitter: type[Splitter]) -> Sizes:
    usual = ORIGINAL.get(data.family or "", USUAL)
    if issubclass(splitter, InTime):
        return _in_time(study, data, usual)
    n_train, n_test = _split(study, data, usual, splitter) if splitter.holds_out else (len(data), len(data))
    _require_room(study, data, n_train, n_test)
    if data.grouped_by and not data.has_test_set and splitter.holds_out and not splitter.chooses_sides:
        raise InputError(
            f"--sampling {study.sampling} could split a group of records with the same {data.grouped_by}. "
            "Use --sampling random or, if the records are independent, --group none."
        )
    # With nothing left to draw, a second repeat would only see the same records.
    exhausted = not splitter.is_random or (n_train, n_test) == tuple(map(len, data.pools))
    folds = round(len(data) / n_test) if splitter.chooses_sides and n_train + n_test == len(data) <= SMALL else 1
    return replace(
        _for_models(study, data, usual, n_train, n_test),
        repeats=1 if exhausted else study.repeats,
        folds=folds if folds <= MOST_FOLDS else 1,
        grouped=splitter.chooses_sides and data.groups is not None,
    )


def _in_time(study: Study, data: Data, usual: Sizes) -> Sizes:
    """As many blocks as repeats, each as long as the past of the first, as in scikit-learn's TimeSeriesSplit."""
    blocks = study.repeats if "repeats" in study.given else Study.repeats
    n_train = study.n_train if isinstance(study.n_train, int) else len(data) if study.n_train else LONGEST_PAST
    longest = len(data) // (blocks + 1)
    n_test = study.n_test if isinstance(study.n_test, int) else longest if study.n_test else min(longest, LONGEST_BLOCK)
    if not data.has_test_set and not (n_test >= 2 and blocks * n_test <= len(data) - 2):
        raise InputError(
            f"{data.name} has {count(len(data), 'record')}, too few for {count(blocks, 'block')} of {max(n_test, 2):,} "
            "and their past. Use fewer --repeats, or a smaller --n-test."
        )
    drawn = InTime(data, min(n_train, len(data)), n_test, repeats=blocks).blocks
    least = [min(len(getattr(folds[0], side)) for folds in drawn) for side in ("train", "test")]
    _require_room(study, data, *least)
    sizes = _for_models(study, data, usual, *least)
    return replace(sizes, n_train=min(n_train, len(data)), n_test=n_test, repeats=len(drawn), blocks=blocks)


def _for_models(study: Study, data: Data, usual: Sizes, n_train: int, n_test: int) -> Sizes:
    strata = len(data.strata.names)
    return Sizes(
        n_train,
        n_test,
        n_plotted=usual.n_plotted if data.family and not study.n_test else min(n_test, usual.n_plotted),
        k=min(study.ks, default=0) or customs_of(data.kind).k or max(1, min(usual.k, n_train // (2 * strata))),
        neighbours=study.neighbours or min(usual.neighbours, max(2, n_test // 4)),
        clusters=study.clusters or min(strata, n_test),
    )


def _require_room(study: Study, data: Data, n_train: int, n_test: int) -> None:
    for name, asked, most, what in [
        ("k", min(study.ks, default=0), n_train, "training"),
        ("clusters", study.clusters, n_test, "test"),
        ("neighbours", study.neighbours, min(n_train, n_test) - 1, "training or test"),
    ]:
        if asked and asked > most:
            raise InputError(f"--{name} {asked} is too many for {data.name}'s {what} sample. Choose at most {most:,}.")


def sized(splitter: type[Splitter], data: Data, sizes: Sizes, seed: int) -> Splitter:
    groups = data.groups if sizes.grouped else None
    return splitter(data, sizes.n_train, sizes.n_test, sizes.n_plotted, seed, groups, sizes.blocks)


def models_of(study: Study, sizes: Sizes, ks: tuple[int, ...] = ()) -> Models:
    parameters = Parameters(
        n_components=study.components,
        n_neighbors=sizes.neighbours,
        n_clusters=sizes.clusters,
        k=sizes.k,
        ties=study.ties,
        engine=study.engine,
    )
    seeds = range(study.seed, study.seed + max(1, sizes.repeats))
    return Models(study.transforms, study.algorithms, parameters, seeds, ks, sizes.folds)


def _split(study: Study, data: Data, usual: Sizes, splitter: type[Splitter]) -> tuple[int, int]:
    train_pool, test_pool = map(len, data.pools)
    one_more = 1 if data.family and not splitter.is_random else 0  # The original study read n + 1.
    enough = 2 * len(data.strata.names)

    def size(name: str, asked: Size | None, default: int, most: int) -> int:
        chosen = most if asked == "all" else asked or min(default, most)
        if most < 2:
            raise InputError(
                f"{data.name} has {count(len(data), 'record')}, which leaves too few for --n-{name}. "
                "Training and testing need at least 2 each."
            )
        if chosen > most:
            raise InputError(f"--n-{name} {chosen} is more than {data.name} can give. Choose at most {most:,}, or all.")
        return chosen

    if data.test_start is not None and customs_of(data.kind).keeps_split:
        return size("train", study.n_train, train_pool, train_pool), size("test", study.n_test, test_pool, test_pool)
    if data.sealed is not None:
        return size("train", study.n_train, usual.n_train, train_pool), size("test", study.n_test, test_pool, test_pool)
    if data.test_start is not None:
        # Each repeat scores its own part of a fixed test set, since only different records can give a verdict.
        part = max(test_pool // study.repeats, enough, 20)
        n_test = size("test", study.n_test, min(usual.n_test + one_more, part), test_pool)
        return size("train", study.n_train, usual.n_train + one_more, train_pool), n_test
    quarter = max(train_pool // 4, min(enough, train_pool // 2))
    if isinstance(study.n_train, int) or (study.n_train is None and study.n_test == "all"):
        n_train = size("train", study.n_train, min(usual.n_train, train_pool - quarter), train_pool - 2)
        return n_train, size("test", study.n_test, min(usual.n_test, quarter), train_pool - n_train)
    asked = quarter if study.n_test == "all" else study.n_test
    n_test = size("test", asked, min(usual.n_test, quarter), train_pool - 2)
    return size("train", study.n_train, usual.n_train, train_pool - n_test), n_test
