"""The contract of a truth."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import ClassVar, cast

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array, load_npz, save_npz

from simlab.data.data import Data
from simlab.data.in_time import InTime
from simlab.data.splits import SPLITTERS, Resampling, Sample, Splitter
from simlab.evaluation.cells import NO_MODEL, CellResult, Summary, cell_key, cell_name, split_key
from simlab.evaluation.methods import Models
from simlab.evaluation.score import Score, get_score
from simlab.evaluation.steps import Step
from simlab.evaluation.trial import Trial
from simlab.lib import InputError
from simlab.similarities.catalogue.customs import Customs, customs_of
from simlab.similarities.measure import Measure
from simlab.truths import TRUTHS

NEEDS_CLASSES = "It needs classes, and the label is a quantity."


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

    @property
    def subject(self) -> str:
        """What the score is a score of, as in "the accuracy of k-NN"."""
        _, algorithm, transformation = split_key(self.key)
        if algorithm == NO_MODEL:
            return "its distances"
        after = "" if transformation == "None" else f" after {transformation}"
        return cell_name(self.key) if self.score.uses_votes else f"its ranking of the training records{after}"

    @property
    def title(self) -> str:
        """'k-NN accuracy', or just 'mAP'."""
        return f"{self.subject} {self.score.title}" if self.subject == cell_name(self.key) else self.score.title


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


class Truth:
    """A subclass names its scores and gives `observe`. It then has one cell, with no model in it."""

    name: ClassVar[str]
    scores: ClassVar[tuple[str, ...]]
    """The names of its scores in SCORES. The first is the default."""
    continuous: ClassVar[bool] = False
    """Whether the label column is read as numbers."""
    estimator: ClassVar[str] = ""
    """The public class that predicts it from neighbours, for the recipe."""

    def __init__(self, data: Data) -> None:
        self.data = data

    @classmethod
    def takes(cls, score: Score) -> bool:
        return score.name in cls.scores

    def observe(self, trial: Trial) -> np.ndarray:
        """Each test record's contribution to the score, from the trial's distances. `self.data` is the trial's."""
        raise NotImplementedError(f"{type(self).__name__} needs a method observe(self, trial), or cells of its own.")

    def guess(self, score: Score, resampling: Resampling) -> np.ndarray | None:
        """The contributions of an answer that ignores the records, for each of `resampling.scored`."""
        return None

    def last_known(self, score: Score, resampling: Resampling) -> np.ndarray | None:
        """For records in time, the contributions of answering as the latest training record is labelled."""
        return None

    # What a plan asks.

    def score(self, asked: Score | None) -> Score:
        """What held-out records are scored by."""
        return asked or get_score(self.scores[0])

    def splitter(self, sampling: str) -> type[Splitter]:
        if self.data.times is None:
            return SPLITTERS[sampling].suited_to(self.data)
        if sampling != "random":
            raise InputError(f"--time makes its own splits. Leave out --sampling {sampling}.")
        return InTime

    @property
    def customs(self) -> Customs:
        return customs_of(self.data.kind)

    def cells(self, models: Models, score: Score) -> list[Cell]:
        return [Cell(cell_key(self.data.name, NO_MODEL), score, [Observe(type(self)) for _ in models.seeds])]

    def unsuited(self, measure: Measure) -> str | None:
        """Why a measure cannot be judged against it, if it cannot."""
        if measure._only_searches:
            return "It needs queries and a collection. Use it with --relevance or --matches."
        return NEEDS_CLASSES if self.continuous and measure.needs_classes else None

    def cautions(self, asked: Score | None) -> list[str]:
        return []

    # What the results ask.

    @property
    def targets(self) -> np.ndarray:
        """What a score is told about each record."""
        return self.data.labels

    @property
    def classes(self) -> list[str]:
        """The names that the targets stand for, if they are not numbers in their own right."""
        return []

    @property
    def units(self) -> np.ndarray:
        """For each record, the number of its unit of evidence. Units are independent of one another."""
        return np.arange(len(self.data)) if self.data.groups is None else self.data.groups

    def headline(self) -> str:
        """As in "3 classes"."""
        return self.name

    def values(self) -> str:
        """What lets a user see whether it was read rightly."""
        return f"{len(np.unique(self.targets)):,} distinct values"

    @classmethod
    def task(cls, label: str | None) -> str:
        """What a measure is asked to do, as a sentence."""
        return ""

    def contributions(self, score: Score, folds: Sequence[Sample], observed: Sequence[object]) -> np.ndarray:
        """Those of one repeat, from what was observed in each of its folds."""
        targets = self.targets[np.concatenate([fold.test for fold in folds])]
        return score.contributions(np.concatenate([np.asarray(each) for each in observed]), targets)

    def summarise(self, cell: Cell, resampling: Resampling, results: Mapping[Sample, object]) -> Scored:
        """One measure's cell, from what its step gave on each sample."""
        found, score = cast(Mapping[Sample, Observed], results), cell.score
        scores, in_order = list(filter(None, [score, cell.second])), [found[fold] for fold in resampling.folds]

        def pooled(by: Score, folds: Sequence[Sample]) -> np.ndarray:
            observed = [found[fold].values if by is score else found[fold].second for fold in folds]
            return self.contributions(by, folds, observed)

        by_repeat = {by.name: [pooled(by, folds) for folds in resampling.repeats] for by in scores}
        means = {name: [float(each.mean()) for each in repeats] for name, repeats in by_repeat.items()}
        values, guessed = means[score.name], self.guess(score, resampling)
        lead = np.inf if guessed is None else score.sign * (np.mean(values) - guessed.mean())
        result = CellResult(
            "ok",
            metrics={name: Summary.of(each) for name, each in means.items()},
            approximations=list(dict.fromkeys(note for each in in_order for note in each.approximations)),
            score=None if score.name == "accuracy" else score.name,
            chance=bool(lead <= 1e-9 * np.abs(values).max()),
        )
        return Scored(
            result,
            {name: np.concatenate(repeats) for name, repeats in by_repeat.items()},
            {by.name: np.array([pooled(by, [half]) for half in resampling.halves]) for by in scores},
            np.concatenate([each.predicted for each in in_order]) if in_order[0].predicted else None,
            [each.k for each in in_order if each.k],
        )


@dataclass(frozen=True, eq=False)
class Observe(Step[Observed]):
    truth: type[Truth]
    gives = Observed

    @property
    def cacheable(self) -> bool:
        return False  # The truth's code may be outside the package.

    def take(self, trial: Trial) -> Observed:
        return Observed(Observed.packed(np.asarray(self.truth(trial.data).observe(trial), dtype=float)))


def truth_for(score: Score | None) -> type[Truth]:
    """The truth that takes a score. With none, it is the first."""
    truths: list[type[Truth]] = [resolve_name(path) for path in TRUTHS.values()]
    return next((each for each in reversed(truths) if score and each.takes(score)), truths[0])
