"""What the answer is judged by: one cell and one score, both chosen before the run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.data.data import Data
from simlab.evaluation.methods import Method
from simlab.evaluation.score import Score, get_score
from simlab.experiment.planning.study import Study
from simlab.lib import InputError
from simlab.model.model import Clusterer, Model, Transformer

LOPSIDED = 0.8
"""The share of the records above which one class makes plain accuracy misleading."""


@dataclass(frozen=True, eq=False)
class Cell:
    """One algorithm after one transformation, or after none."""

    key: str
    transformation: Method[Transformer] | None
    algorithm: Method[Model]

    @property
    def is_clustering(self) -> bool:
        return isinstance(self.algorithm.model, Clusterer)


def choose_cell(study: Study, cells: Sequence[Cell]) -> Cell:
    """k-NN on the measure itself, or else the first cell that the score suits. With nothing held out, a clustering."""
    clustering = not get_score(study.score).observe if study.score else study.sampling == "whole"
    if study.sampling == "whole" and not clustering:
        raise InputError(f"--score {study.score} needs held-out records, and --sampling whole leaves none. Use random.")
    cell = min(
        cells, key=lambda it: (it.is_clustering != clustering, bool(it.transformation), it.algorithm.title != "KNN")
    )
    if study.score and cell.is_clustering != clustering:
        raise InputError(f"--score {study.score} needs --algorithm {'kmedoids' if clustering else 'knn'}, or its like.")
    return cell


def choose_vote_score(study: Study, data: Data) -> Score:
    """What classifiers are judged by."""
    if study.score and (asked := get_score(study.score)).observe:
        return asked
    return get_score("balanced-accuracy" if _largest_share(data) > LOPSIDED else "accuracy")


def doubt_score(study: Study, data: Data) -> list[str]:
    """A caution, where one class is so large that it bears on the score."""
    if (share := _largest_share(data)) <= LOPSIDED or study.score not in (None, "accuracy"):
        return []
    fact = f"One class holds {share:.0%} of the records"
    if study.score:
        return [f"{fact}, so accuracy rewards naming it. Try --score balanced-accuracy."]
    return [f"{fact}, so the score is balanced accuracy, which always naming that class cannot win."]


def _largest_share(data: Data) -> float:
    return float(np.bincount(data.codes).max() / len(data)) if data.targets is None else 0.0
