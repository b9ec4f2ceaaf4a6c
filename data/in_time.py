"""Training on the past, and scoring the future."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from simlab.data.splits import Resampling, Sample, Splitter
from simlab.data.timeline import Timeline
from simlab.lib import InputError, count


class InTime(Splitter):
    """Each repeat scores the next block of `n_test` records, from at most `n_train` of those before it."""

    in_order = True

    @cached_property
    def order(self) -> np.ndarray:
        assert self.data.times is not None
        return np.concatenate([pool[np.argsort(self.data.times[pool], kind="stable")] for pool in self._sides])

    @property
    def _sides(self) -> list[np.ndarray]:
        return list(self.data.pools) if self.data.has_test_set else [np.arange(len(self.data))]

    @cached_property
    def blocks(self) -> list[list[Sample]]:
        """The folds of each block. One with too short a past is left out."""
        data, order = self.data, self.order
        assert data.times is not None
        line = Timeline(data.times[order], np.arange(len(data)), data.time_gap)
        groups = data.groups[order] if data.groups is not None and not data.test_start else None
        given = [len(data) - len(data.pools[1]), len(data)]
        starts = given if data.has_test_set else line.starts(self.repeats, self.n_test).tolist()
        blocks = []
        for start, end in pairwise(starts):
            folds = [(order[train[-self.n_train :]], order[test]) for train, test in line.folds(start, end, groups)]
            blocks.append(
                [Sample(train, train, test, test[: self.n_plotted]) for train, test in folds if len(train) > 1]
            )
        if not any(blocks):
            cure = "Use a smaller --time-gap." if data.time_gap else "Check --time and --group."
            raise InputError(f"No record of {data.name} has two others before it to train on. {cure}")
        return list(filter(None, blocks))

    def draw(self, repeat: int) -> Sample:
        return self.blocks[repeat][0]

    def folds(self, sample: Sample, n: int) -> list[Sample]:
        return next(folds for folds in self.blocks if folds[0] is sample)

    def describe(self, used: Resampling) -> str:
        data, longest = self.data, max(len(fold.train) for fold in used.folds)
        order = f"the order of {data.timed_by}" if data.timed_by else "the rows' order"
        gap = f", with a gap of {count(data.time_gap, 'record')}" if data.time_gap else ""
        if data.sealed is not None:
            return f"the {len(used.scored):,} sealed records, with the {longest:,} before them in {order}{gap}"
        if data.test_start:
            return f"the given split, with {longest:,} training and {used.sizes[1]} test records in {order}{gap}"
        size = sorted(sum(len(fold.test) for fold in folds) for folds in used.repeats)
        about = f"{size[0]:,}" if size[0] == size[-1] else f"{size[0]:,} to {size[-1]:,}"
        past = f"up to {longest:,} records" if longest == self.n_train < len(data) else "the records"
        blocks = f"{count(len(used.repeats), 'block')} of {about} records in {order}"
        return f"{blocks}, each scored from {past} before it{gap}"

    def describe_groups(self) -> str:
        return (
            "" if self.data.test_start or not self.data.grouped_by else f"Records with the same {self.data.grouped_by}"
        )

    def overlap(self, repeats: int) -> float:
        """The blocks share most of their training records, so the variance is doubled, as under cross-validation."""
        return 1 / max(repeats, 1)
