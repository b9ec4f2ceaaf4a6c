"""One measure on one sample. Its spaces and embeddings are computed on first use, and shared by its steps."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from sklearn.base import clone

from simlab.data.data import Data
from simlab.data.kinds.kind import Records
from simlab.data.splits import Sample
from simlab.data.timeline import Timeline
from simlab.evaluation.known import PartOfWhole, WholeMatrix
from simlab.evaluation.methods import Method
from simlab.evaluation.search import Chosen, Tuning, Winner, as_text, from_text, tune, with_params
from simlab.lib import Skip
from simlab.model.model import Transformer
from simlab.similarities.engine.resources import require_memory
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import as_measure_error
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import Norm

T = TypeVar("T")


@dataclass(frozen=True)
class Embedding:
    fitted: np.ndarray
    placed: np.ndarray
    """The test records and then the other plotted ones, where the transformer was fitted on training records."""
    shares: list[float]
    approximation: str | None


class Trial:
    """`depth` is the most neighbours that a step will ask for, and `plots` whether one will draw.

    `chosen` is what tuning chose on this sample, if that is known already. `context` is as for `Keeping`.
    """

    def __init__(
        self,
        data: Data,
        sample: Sample,
        measure: Measure,
        tuning: Tuning | None,
        steps: Sequence[object],
        depth: int,
        plots: bool,
        known: WholeMatrix | None = None,
        chosen: Chosen | None = None,
        context: str = "",
    ) -> None:
        self.data, self.sample, self.unfitted, self.steps = data, sample, measure, steps
        self.tuning, self.depth, self.plots, self.known = tuning, depth, plots, known
        self._chosen, self.context = chosen, context
        self.held_out = not np.array_equal(sample.train, sample.test)
        self._shared: dict[Hashable, object] = {}
        self._embedded: tuple[Embedding, Space] | None = None

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, made just once for all the steps."""
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])

    @cached_property
    def _winner(self) -> Winner | None:
        if self.unfitted.uses_labels and not self.held_out:
            raise Skip("It learns from labels, so it is scored on held-out records only. Use --sampling random.")
        if self.tuning is None or self._chosen:
            return None
        with as_measure_error():
            space = self._space(self.known.measure, self.sample.train) if self.known else None
            records, labels = self._records(self.sample.train), self.data.known_labels[self.sample.train]
            return tune(
                self.unfitted, records, labels, self.tuning, self.training_groups, self.training_timeline, space
            )

    @property
    def chosen(self) -> Chosen | None:
        """What tuning chose on the training records, if there is any."""
        if not (winner := self._winner):
            return self._chosen
        best = winner.validated
        return Chosen(as_text(winner.params), best.k, best.method, best.criterion, winner.tried)

    @property
    def training_groups(self) -> np.ndarray | None:
        return None if self.data.groups is None else self.data.groups[self.sample.train]

    @property
    def training_timeline(self) -> Timeline | None:
        """In time, a sample's training rows are from early to late."""
        times, train = self.data.times, self.sample.train
        return None if times is None else Timeline(times[train], np.arange(len(train)), self.data.time_gap)

    @cached_property
    def measure(self) -> Measure:
        """Fitted, with any parameters that were chosen."""
        if self.known and self.known.exact:
            return self.known.measure
        if self._winner and len(self.sample.fitting) == len(self.sample.train):
            return self._winner.space.measure
        params = from_text(self.chosen.params, self.tuning.grid) if self.chosen and self.tuning else {}
        measure = with_params(self.unfitted, params)
        with as_measure_error():
            measure.fit(self._records(self.sample.fitting), self.data.labels_of(self.sample.fitting))
        return measure

    @cached_property
    def train(self) -> Space:
        if self._winner and self._winner.space.measure is self.measure:
            return self._winner.space
        return self._space(self.measure, self.sample.train)

    @cached_property
    def test(self) -> Space:
        return self._space(self.measure, self.sample.test) if self.held_out else self.train

    @cached_property
    def cross(self) -> Space:
        """From the test records to the training ones."""
        space = Space(self.measure, self.test.rows, self.train.rows, self.depth)
        return PartOfWhole(space, self.known, self.sample.test, self.sample.train) if self.known else space

    def among(self, rows: np.ndarray) -> Space:
        return self.test if np.array_equal(rows, self.sample.test) else self._space(self.measure, rows)

    def _space(self, measure: Measure, rows: np.ndarray) -> Space:
        space = Space(measure, self.encode(rows), depth=self.depth)
        return PartOfWhole(space, self.known, rows, rows) if self.known else space

    def encode(self, rows: np.ndarray) -> np.ndarray:
        if self.known and self.known.exact:
            return self.known.rows.take(rows, axis=0)
        self._require_room(rows)
        if len(rows) > 1000:  # Enough to be worth trying one first.
            size = len(rows) * encoded(self.measure, self.data.take(rows[:1])).nbytes
            require_memory(size, f"Encoding {len(rows):,} records", "use fewer records", share=0.25)
        return encoded(self.measure, self.data.take(rows))

    def embedding(self, transformation: Method[Transformer], on_training: bool) -> Embedding:
        """Only the coordinates are kept, since a fitted transformer may hold a matrix."""

        def embed() -> Embedding:
            self._embedded = None
            model = clone(transformation.model).fit(self.train if on_training else self.test)
            new = [self.cross, *self._plotted_only] if on_training else []
            placed = np.vstack([model.transform(space) for space in new]) if new else model.embedding_
            shares = list(map(float, getattr(model, "shares_", [])))
            return Embedding(model.embedding_, placed, shares, model.approximation_)

        return self.shared((repr(transformation), on_training), embed)

    def space_of(self, embedding: Embedding) -> Space:
        """The distances within an embedding. Only the latest are kept."""
        if self._embedded is None or self._embedded[0] is not embedding:
            self._embedded = embedding, Space(Norm(), embedding.fitted)
        return self._embedded[1]

    @cached_property
    def _plotted_only(self) -> list[Space]:
        """The plotted records beyond the test sample, against the training records, if there are any to draw."""
        rows = self.sample.plotted[len(self.sample.test) :]
        return [Space(self.measure, self.encode(rows), self.train.rows, self.depth)] if len(rows) and self.plots else []

    def _records(self, rows: np.ndarray) -> Records:
        self._require_room(rows)
        return self.data.take(rows)

    def _require_room(self, rows: np.ndarray) -> None:
        size = 8 * len(rows) * self.data.kind.width(self.data.records)
        require_memory(size, f"A sample of {len(rows):,} records", "use fewer records", share=0.25)
