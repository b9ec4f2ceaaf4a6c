"""A similarity, such as a dot product or a kernel, as a distance that ranks neighbours just as it does."""

from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.similarities.user.wrapper import Wrapper

RECORDS, PAIRED = 2000, 32
MARGIN = 1e-9


class Similarity(Wrapper):
    """The distance is top − s. The top is the greatest similarity of a training record with itself.

    A new record may pass the top. So within a small margin e of it and beyond, the gap g = top − s gives
    e² / (2e − g), which joins the straight line smoothly, keeps falling, and never reaches 0.
    """

    def _passed_on(self) -> dict[str, object]:
        return super()._passed_on() | {"_was_similarity": True}

    @property
    def _has_been_fitted(self) -> bool:
        return hasattr(self, "top_")

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        super().fit(records, labels)
        records = as_records(records)
        rows = self.encode(kind_of(records).select(records, np.arange(min(len(records), RECORDS))))
        # The first few pairs count too, in case nothing is most like itself.
        blocks = [rows[:PAIRED], *(rows[i : i + 1] for i in range(PAIRED, len(rows)))]
        values = np.concatenate([self._similarities(block, block).ravel() for block in blocks])
        values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        self.top_, self.margin_ = float(values.max()), MARGIN * float(np.ptp(values) or 1)
        return self

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if not self._has_been_fitted:
            raise ValueError("A similarity must be fitted before it gives distances. Call fit(records) first.")
        gaps, margin = self.top_ - self._similarities(a, b), self.margin_
        beyond = np.isfinite(gaps) & (gaps < margin)
        gaps[beyond] = margin * (margin / (2 * margin - gaps[beyond]))
        return np.asarray(gaps)

    def _similarities(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(self.inner.pairwise(a.copy(), b.copy()), dtype=float)
