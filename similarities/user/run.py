"""A search engine's results, as a Measure."""

from typing import NoReturn

import numpy as np

from simlab.data.side.run import StoredRun
from simlab.lib import InputError
from simlab.similarities.measure import Measure


class Run(Measure):
    """The ranked results of a search that was run elsewhere"""

    def __init__(self, stored: StoredRun) -> None:
        self.stored = stored

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {}

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> NoReturn:
        raise InputError(f"{self.stored.name} holds a search's results, and no distances. Judge it with --relevance.")

    def _as_similarity(self) -> NoReturn:
        raise InputError(f"A run's scores already grow with likeness. Take {self.stored.name} out of --similarity.")

    def __repr__(self) -> str:
        return f"<run {self.stored.name}>"
