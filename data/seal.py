"""Which records one study keeps sealed. The results hold this, so that the same ones can be left out again."""

import numpy as np
from msgspec import Struct

from simlab.data.data import Data
from simlab.lib import count


class Seal(Struct, frozen=True, kw_only=True):
    name: str
    """That of its file in the study's folder."""
    share: float
    records: list[int]
    """Their numbers, which run on through a second file."""
    unscored: list[int] = []
    """Those among them that would flatter a final score, since they share a group with an open record or may be one."""
    final: int = 0
    """If this study scores them: how many have done so, itself included."""
    is_spent: bool = False
    """Whether this study or an earlier one has scored them."""
    signature: dict[str, str] = {}
    """That of the whole dataset when it was sealed, by which studies from before then are known."""
    open_signature: dict[str, str] = {}
    """In a final study, that of the open records."""

    @property
    def scored(self) -> int:
        return len(self.records) - len(self.unscored)

    def told(self, data: Data, whole: int) -> Data:
        """A dataset under the seal, with what it lacks. It had so many records, which a final study reads all of."""
        if not self.final:
            return data.dropping(count(len(self.records), "sealed record"))
        return (
            data.dropping(f"{count(whole - len(data), 'record')} outside the final score")
            if whole > len(data)
            else data
        )

    def masks(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        """The open records, and those that a final study scores."""
        is_sealed = np.isin(data.numbers, self.records)
        return ~is_sealed, is_sealed & ~np.isin(data.numbers, self.unscored)
