"""Which records train and which are scored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from simlab.data.data import Data
from simlab.lib import count


@dataclass(frozen=True, eq=False)
class Sample:
    """One split of the rows."""

    fitting: np.ndarray
    """What the measure is fitted on: the training rows, or all of the training file."""
    train: np.ndarray
    test: np.ndarray
    plotted: np.ndarray
    """The test rows, followed by other held-out rows where a plot has room for more."""


@dataclass(frozen=True, eq=False)
class Resampling:
    """All the samples that a cell runs on."""

    repeats: Sequence[Sequence[Sample]]
    """For each repeat, its one sample or the folds of its cross-validation."""
    halves: Sequence[Sample] = ()
    """Halves of a small fixed training set. They are not in the score, but show how much a gap owes to that set."""

    @cached_property
    def folds(self) -> list[Sample]:
        return [fold for folds in self.repeats for fold in folds]

    @cached_property
    def samples(self) -> dict[Sample, int]:
        """The folds and the halves, each with its repeat."""
        return {fold: i for i, folds in enumerate(self.repeats) for fold in folds} | dict.fromkeys(self.halves, 0)

    @cached_property
    def scored(self) -> np.ndarray:
        """A row for each time that a record is scored."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def trained(self) -> np.ndarray:
        return np.unique(np.concatenate([fold.train for fold in self.folds]))

    @property
    def sizes(self) -> tuple[str, str]:
        """The training and the test records of a fold, in words."""
        return _about(len(fold.train) for fold in self.folds), _about(len(fold.test) for fold in self.folds)


def _about(numbers: Iterable[int]) -> str:
    """The middle one, with "about" if they differ."""
    ordered = sorted(numbers)
    middle = f"{ordered[len(ordered) // 2]:,}"
    return middle if ordered[0] == ordered[-1] else f"about {middle}"


@dataclass(frozen=True)
class Splitter(ABC):
    data: Data
    n_train: int
    n_test: int
    n_plotted: int = 0
    seed: int = 0
    groups: np.ndarray | None = None
    """Records that share a number here stay on one side of every split that is drawn."""
    repeats: int = 1

    holds_out: ClassVar[bool] = True
    """Whether the test records are other than the training ones."""
    is_random: ClassVar[bool] = False
    """Whether another repeat can draw other records."""
    chooses_sides: ClassVar[bool] = False
    """Whether it may put any record on either side, and so can cross-validate and keep groups together."""
    in_order: ClassVar[bool] = False
    """Whether it scores consecutive records, which may run alike."""

    @classmethod
    def suited_to(cls, data: Data) -> type["Splitter"]:
        return cls

    @abstractmethod
    def draw(self, repeat: int) -> Sample: ...

    @cached_property
    def order(self) -> np.ndarray:
        """The rows, in the order that `in_order` speaks of."""
        return np.arange(len(self.data))

    def describe(self, used: Resampling) -> str:
        """The end of the sentence "We used ..."."""
        return "{} training and {} test records".format(*used.sizes)

    def describe_fitting(self) -> str:
        """The end of the sentence "A measure was fitted on ..."."""
        return "the training records only"

    def describe_groups(self) -> str:
        """The start of the sentence "... stayed on one side of each split", if any records did."""
        if self.groups is None:
            return ""
        if self.data.grouped_by:
            return f"Records with the same {self.data.grouped_by}"
        return self.data.found_groups or "Copies of a record"

    def doubt(self) -> str:
        """Why its samples can give no verdict, if they cannot, as the end of a sentence."""
        return ""

    def overlap(self, repeats: int) -> float:
        """The variance that shared records add to a mean over repeats, as a multiple of one repeat's."""
        return np.inf

    def folds(self, sample: Sample, n: int) -> list[Sample]:
        """A full pass: the sample, and then a fold for each of n − 1 stretches of its training rows."""
        rows = sample.train
        cuts = dict.fromkeys(self._cut(rows, round(len(rows) * i / (n - 1))) for i in range(1, n - 1))
        tests = np.split(rows, list(cuts)) if n > 1 else []
        tests = [test for test in tests if len(test)]  # One large group leaves no place to cut.
        rests = [np.r_[rows[~np.isin(rows, test)], sample.test] for test in tests]
        return [sample, *(Sample(rest, rest, test, test[:0]) for rest, test in zip(rests, tests, strict=True))]

    def halves(self, train: np.ndarray, test: np.ndarray, times: int) -> list[Sample]:
        """The two halves of a training set, cut afresh so many times, each with all the test rows."""
        orders = [self._shuffled(train, [self.seed, i, 2]) for i in range(times)]
        halves = [half for order in orders for half in np.split(order, [self._cut(order, len(order) // 2)])]
        return [Sample(half, half, test, test[:0]) for half in halves]

    def _shuffled(self, pool: np.ndarray, seed: list[int]) -> np.ndarray:
        """The pool in an order of which any stretch is a stratified sample. A group's records stand together."""
        rng, units = np.random.default_rng(seed), pool if self.groups is None else self.groups[pool]
        _, heads, unit = np.unique(units, return_index=True, return_inverse=True)
        classes, places = self.data.strata.codes[pool[heads]], np.empty(len(heads))
        first_seen = np.sort(np.unique(classes, return_index=True)[1])  # Class names must not matter.
        for label in classes[first_seen]:
            members = np.flatnonzero(classes == label)
            places[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
        return np.asarray(pool[np.argsort(places[unit], kind="stable")])

    def _cut(self, order: np.ndarray, place: int) -> int:
        """The nearest place to cut an order that splits no group, and leaves rows on both sides if `place` does."""
        if self.groups is None or not 0 < place < len(order):
            return place
        borders = np.flatnonzero(np.diff(self.groups[order])) + 1
        return int(borders[np.abs(borders - place).argmin()]) if len(borders) else len(order)


class Whole(Splitter):
    """Every record, with none held out."""

    holds_out = False

    def draw(self, repeat: int) -> Sample:
        rows = np.arange(len(self.data))
        return Sample(rows, rows, rows, rows[: self.n_plotted])

    def describe(self, used: Resampling) -> str:
        return f"all {len(self.data):,} records, with none held out"

    def describe_fitting(self) -> str:
        return "all the records"


class First(Splitter):
    """The top of the file."""

    in_order = True

    @classmethod
    def suited_to(cls, data: Data) -> type[Splitter]:
        return cls if data.test_start is None else FirstOfGiven

    def draw(self, repeat: int) -> Sample:
        train, held_out = np.split(np.arange(len(self.data)), [self.n_train])
        return Sample(train, train, held_out[: self.n_test], held_out[: self.n_plotted])

    def describe(self, used: Resampling) -> str:
        return "the first {} records for training and the next {} for testing".format(*used.sizes)

    def doubt(self) -> str:
        sample, copies = self.draw(0), self.data.groups
        if copies is None or (share := np.isin(copies[sample.test], copies[sample.train]).mean()) < 0.05:
            return ""
        return (
            f"{share:.0%} of the test records repeat a training record. To keep copies together, use --sampling random"
        )


class FirstOfGiven(Splitter):
    """The top of a training file and of a test file."""

    def draw(self, repeat: int) -> Sample:
        train, test = self.data.pools
        return Sample(train, train[: self.n_train], test[: self.n_test], test[: self.n_plotted])

    def describe(self, used: Resampling) -> str:
        return "the first {} training and the first {} test records of the given split".format(*used.sizes)

    def describe_fitting(self) -> str:
        return f"all {len(self.data.pools[0]):,} records of the given training set"


class Random(Splitter):
    """Seeded samples that keep the strata's proportions, and are disjoint for as many repeats as the data allow."""

    is_random = chooses_sides = True

    @classmethod
    def suited_to(cls, data: Data) -> type[Splitter]:
        return Sealed if data.sealed is not None else cls if data.test_start is None else Given

    def draw(self, repeat: int) -> Sample:
        order = self._order(np.arange(len(self.data)), self.n_train + self.n_test, repeat)
        train, held_out = np.split(order, [self._end_of_training(order)])
        n_test = len(held_out) if self.n_train + self.n_test == len(order) else self._cut(held_out, self.n_test)
        return Sample(train, train, held_out[:n_test], held_out[: self.n_plotted])

    def describe(self, used: Resampling) -> str:
        repeats = len(used.repeats)
        if len(used.folds) > repeats:
            return f"{count(repeats, 'repeat')} of stratified {_about(map(len, used.repeats))}-fold cross-validation"
        return f"{count(repeats, 'stratified random sample')} of {super().describe(used)}"

    def overlap(self, repeats: int) -> float:
        """It is 0 for disjoint samples, and otherwise m / (N − m) for m records scored out of N."""
        pool = len(self.data.pools[1])
        if self.n_test == pool:
            return np.inf
        return 0.0 if self._disjoint(repeats) else self.n_test / (pool - self.n_test)

    def _end_of_training(self, order: np.ndarray) -> int:
        """A group so large that under half the training records would stand before it trains too, unless it is last."""
        cut = self._cut(order, self.n_train)
        if self.groups is None or 2 * cut >= self.n_train:
            return cut
        end = cut + int((self.groups[order] == self.groups[order[cut]]).sum())
        return end if end < len(order) else cut

    def _disjoint(self, repeats: int) -> bool:
        return repeats * (self.n_train + self.n_test) <= len(self.data)

    def _order(self, pool: np.ndarray, size: int, repeat: int) -> np.ndarray:
        """The pool, with this repeat's rows first. One shuffle serves as many repeats as it can."""
        shuffle, turn = divmod(repeat, len(pool) // size)
        order = self._shuffled(pool, [self.seed, shuffle, int(pool[0])])
        return np.roll(order, -self._cut(order, turn * size))


class Given(Random):
    """A split that came with the data, or random samples from each of its sides."""

    chooses_sides = False

    def draw(self, repeat: int) -> Sample:
        train_pool, test_pool = self.data.pools
        train = self._order(train_pool, self.n_train, repeat)[: self.n_train]
        held_out = self._order(test_pool, self.n_test, repeat)
        return Sample(train, train, held_out[: self.n_test], held_out[: self.n_plotted])

    def describe(self, used: Resampling) -> str:
        train, test = map(len, self.data.pools)
        if (self.n_train, self.n_test) == (train, test):
            return f"the given split of {train:,} training and {test:,} test records"
        return (
            f"{count(len(used.repeats), 'stratified random sample')} from the given split, "
            f"with {self.n_train:,} of its {train:,} training and {self.n_test:,} of its {test:,} test records"
        )

    def _disjoint(self, repeats: int) -> bool:
        train, test = map(len, self.data.pools)
        return repeats * self.n_train <= train and repeats * self.n_test <= test


class Sealed(Given):
    """The open records train, and the sealed ones are scored."""

    def describe(self, used: Resampling) -> str:
        train, test = map(len, self.data.pools)
        scored = f"the {test:,}" if self.n_test == test else f"{self.n_test:,} of the {test:,}"
        some = "" if self.n_train == train else f"{count(len(used.repeats), 'sample')} of {self.n_train:,} of "
        return f"{scored} sealed records, with {some}the {train:,} open training records"

    def describe_groups(self) -> str:
        return Splitter.describe_groups(replace(self, groups=None if self.data.test_start else self.data.groups))


SPLITTERS: dict[str, type[Splitter]] = {"random": Random, "first": First, "whole": Whole}
