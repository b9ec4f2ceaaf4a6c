"""A study's samples and cells on one dataset, and what the cells' steps give."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array, load_npz, save_npz

from simlab.data.splits import Resampling, Sample, Splitter
from simlab.evaluation.cells import NO_MODEL, CellResult, cell_name, split_key
from simlab.evaluation.details import Point, Threshold
from simlab.evaluation.score import Score
from simlab.evaluation.search import Chosen
from simlab.evaluation.steps import Step


@dataclass(frozen=True, eq=False)
class Cell:
    """One way of scoring each measure: an algorithm after a transformation, or the distances themselves."""

    key: str
    score: Score
    steps: Sequence[Step[object]]
    """One for each repeat."""
    ks: tuple[int, ...] = ()
    """If neighbours vote: their number, or those that it is chosen from."""
    second: Score | None = None
    """Another score of the same predictions, which is judged beside the first."""
    judged: str = "its distances"
    """What its score is a score of, if it has no model."""
    among: str = ""
    """Which cases it scores, where the score could be taken for that of the whole dataset."""

    @property
    def subject(self) -> str:
        """What the score is a score of, as in "the accuracy of k-NN"."""
        _, algorithm, transformation = split_key(self.key)
        if algorithm == NO_MODEL:
            return self.judged
        after = "" if transformation == "None" else f" after {transformation}"
        return cell_name(self.key) if self.score.uses_votes else f"its ranking of the training records{after}"

    @property
    def title(self) -> str:
        """'k-NN accuracy', or just 'mAP'."""
        model = self.subject if self.subject == cell_name(self.key) else ""
        return " ".join(filter(None, [model, self.score.title, self.among]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    """What every measure goes through."""

    grid_resampling: Resampling
    """Most cells take one sample a repeat."""
    answer_resampling: Resampling
    """On a small table, the answer's cell takes every fold of each repeat."""
    cells: Sequence[Cell] = ()
    """In the order of the tables."""
    answer_cell: Cell | None = None
    """With no truth there is no score, and so no cell."""
    first_steps: Sequence[Step[object]] = ()
    """What is found out about a measure on the first sample alone."""
    figure_steps: Sequence[Step[object]] = ()
    """Steps on that sample that only fill the cache for the figures."""
    splitter: Splitter | None = None
    """What drew the samples, if records are held out."""
    split: str = ""
    grid_split: str = ""
    kept_together: str = ""
    fitted_on: str = ""
    units: str = ""
    """These five are the words for the fields of a Procedure."""
    scored: int | None = None
    """The distinct records or cases that the answer scores, if they are independent."""

    @property
    def first(self) -> Sample:
        """The sample that figures show."""
        return self.grid_resampling.folds[0]

    def resampling(self, cell: Cell) -> Resampling:
        return self.answer_resampling if cell is self.answer_cell else self.grid_resampling


class Observed(Struct, frozen=True, omit_defaults=True):
    """What a cell's step gives for one sample, if its score is a mean over the test records."""

    observed: list[float] | bytes
    """What the score observes of each test record. Rows of numbers, which are mostly 0, are packed as an .npz file."""
    predicted: list[int | float] = []
    approximations: list[str] = []
    k: int | None = None
    """The number of neighbours, if the step chose it."""
    second: list[float] = []
    """Each test record's contribution to the cell's second score."""
    votes: dict[str, np.ndarray] = {}
    """Where k-NN scores new records: each one's voters, as places among the training records, and distances."""

    @staticmethod
    def packed(values: np.ndarray) -> list[float] | bytes:
        if values.ndim == 1:
            return cast(list[float], values.tolist())
        save_npz(file := io.BytesIO(), csr_array(values), compressed=False)
        return file.getvalue()

    @property
    def values(self) -> np.ndarray:
        is_packed = isinstance(self.observed, bytes)
        return np.asarray(load_npz(io.BytesIO(cast(bytes, self.observed))).toarray() if is_packed else self.observed)


class Evaluated(Struct, frozen=True, kw_only=True):
    """What the step of a judged truth gives. The candidates are a measure's settings, or auto's measures."""

    contributions: np.ndarray
    """Each case's, under the candidate that was best on other cases."""
    kept: dict[str, np.ndarray] = {}
    """The little that the truth's cases and figure need of what was found."""
    candidates: list[dict[str, str]] = []
    picks: list[int] = []
    training: list[dict[int, float]] = []
    """For each fold in which there was a choice: the candidate that was chosen, and the score of each on offer."""
    final: dict[str, str] = {}
    """The candidate that was chosen most often, with any of its numbers fitted on all the cases."""
    has_learned: bool = False
    """Whether it was fitted to, or taught by, cases that are scored in other folds."""
    threshold: Threshold | None = None
    curve: list[Point] = []
    weights: dict[str, float] = {}
    p: float | None = None
    """Against guessing, where a permutation test gives it."""


@dataclass(frozen=True)
class Scored:
    """One measure in one cell. The arrays have an item for each time that a record was scored."""

    result: CellResult
    contributions: Mapping[str, np.ndarray] = field(default_factory=dict)
    """By the name of the score."""
    halves: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The contributions again, in a row for each half of a small fixed training set."""
    predicted: np.ndarray | None = None
    ks: Sequence[int] = ()
    """For each sample, the number of neighbours, if it was chosen."""
    choices: Sequence[Chosen] = ()
    """What the cell's own step chose in each of its folds."""
    evaluated: Evaluated | None = None
    votes: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Those of the samples that have any, with the voters as rows of the dataset."""
