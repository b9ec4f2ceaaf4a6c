"""A study's measure at work on new records. Users keep its pickles, so see similarities/pickles.py before renaming."""

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from simlab.api.distances import matrix_between
from simlab.api.inputs import Given
from simlab.data.as_written import as_written, beside
from simlab.data.contents import Contents
from simlab.data.new import Reader
from simlab.data.record_set import RecordSet
from simlab.data.source import Source
from simlab.lib import InputError, count, listing, tell_notes
from simlab.model.knn import KNN
from simlab.model.knn_regressor import KNNRegressor
from simlab.model.model import Classifier, Regressor, Transformer
from simlab.model.records import as_classes, as_labels, as_targets, encoded_rows
from simlab.similarities import pickles
from simlab.similarities.engine import machine
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import within_budget
from simlab.similarities.engine.space import Space, fitted_copy
from simlab.similarities.measure import Measure
from simlab.similarities.pickles import ByValue
from simlab.similarities.shapes import Norm

USUAL_K, NAMED_NEIGHBOURS = 10, 3


@dataclass(eq=False, repr=False, kw_only=True)
class FittedMeasure(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A study's measure, fitted on its records, with how they were read and all that the study chose.

    `results.best()` gives one. Its methods take raw records: a path, a DataFrame, an array or a list.
    It pickles with the records and your own code inside, and can be a step of a scikit-learn Pipeline.

    Attributes:
        name: The measure's name in the study.
        ids: Those of the records that it holds, which are the columns of `transform`.
        k: The number of neighbours that vote, where the study had labels.
        threshold: The greatest distance of a match, where the study had matches.

    Examples:
        >>> import simlab
        >>> sizes, labels = [[i / 2] for i in range(20)], ["small"] * 10 + ["large"] * 10
        >>> best = simlab.run_study(sizes, labels, measures="euclidean", time="none").best()
        >>> best.predict([[1.2], [30]]).tolist()
        ['small', 'large']
    """

    name: str
    measures: Sequence[Measure]
    """As the study chose them, and not fitted. Only a search has several, which it blends."""
    readers: Sequence[Reader]
    """For the dataset, and for any collection. A matrix has none, since it can measure nothing new."""
    memory: float
    transformer: Transformer | None = None
    model: Classifier | Regressor | None = None
    threshold: float | None = None

    def _learn(self, known: RecordSet, labels: np.ndarray | None, fitting: np.ndarray | None = None) -> Self:
        """`fitting` has the rows that the study fitted on, if not each row once."""
        with self._budget():
            records = (known if fitting is None else known.take(fitting)).measured
            are_classes = labels is not None and isinstance(self.model, Classifier)
            measure = fitted_copy(self.measures[0], records, as_classes(np.asarray(labels)) if are_classes else labels)
            space = Space(measure, encoded_rows(measure, known.measured))
            if self.model and labels is not None:
                self.transformer = self.transformer and copy.deepcopy(self.transformer).fit(space)
                voters = Space(Norm(), self.transformer.embedding_) if self.transformer else space
                self.model = copy.deepcopy(self.model).fit(voters, labels)
        self._known, self._labels, self.measure_, self._rows = known, labels, measure, space.rows
        return self

    def fit(self, X: Given, y: ArrayLike | None = None) -> Self:
        """Fit again on other records, which replace the study's. What the study chose stays. A Pipeline calls this."""
        known, labels = self._read(X), None
        if isinstance(y, str):
            raise InputError(f"Give the labels themselves as y, as in table[{y!r}].")
        if y is None and (self.model or self.measures[0].uses_labels):
            raise InputError(f"{self.name} was fitted with labels. Give those of these records as y.")
        if self._labels is not None and y is not None:
            labels = as_targets(y) if isinstance(self.model, Regressor) else as_labels(y)
            if len(labels) != len(known):
                raise InputError(f"There are {len(known):,} records, but {len(labels):,} labels. Give one for each.")
        return self._learn(known, labels)

    @property
    def ids(self) -> pd.Index:
        return self._known.ids

    @property
    def _dataset(self) -> RecordSet:
        """The records that new ones take the place of."""
        return self._known

    @property
    def k(self) -> int | None:
        return getattr(self.model, "k", None)

    def predict(self, new: Given) -> np.ndarray:
        """The class or the quantity of each record, from the model that the study scored."""
        with self._budget():
            return np.asarray(self._predictor.predict(self._placed(self._space(self._read(new)))))

    @available_if(lambda self: isinstance(self.model, Classifier))  # type: ignore[untyped-decorator]
    def predict_proba(self, new: Given) -> np.ndarray:
        """Each class's share of the vote, with a column for each of `classes_`."""
        with self._budget():
            return np.asarray(self._predictor.predict_proba(self._placed(self._space(self._read(new)))))

    @property
    def classes_(self) -> np.ndarray:
        return np.asarray(self.model.classes_)  # type: ignore[union-attr]

    def score(self, X: Given, y: ArrayLike) -> float:
        """Accuracy or, for a quantity, R², as in scikit-learn."""
        return float((RegressorMixin if isinstance(self.model, Regressor) else ClassifierMixin).score(self, X, y))

    def nearest(self, new: Given | None = None, k: int = USUAL_K) -> pd.DataFrame:
        """Each record's k nearest among those that it holds, as rows of `id`, `rank`, `neighbour` and `distance`.

        Without `new`, the study's own records or queries are looked up.
        """
        require_k(k)
        return self._searched(None if new is None else self._read(new), k)

    def _searched(self, new: RecordSet | None, k: int) -> pd.DataFrame:
        with self._budget():
            return self._nearest(new, k)

    def _nearest(self, new: RecordSet | None, k: int) -> pd.DataFrame:
        return neighbour_table(self._space(new).nearest(k), (new or self._known).ids, self.ids)

    def link(self, new: Given | None = None, against: Given | None = None) -> pd.DataFrame:
        """The pairs that match, as rows of `id`, `match`, `distance` and `entity`, after a study of matches or answers.

        `new` takes the dataset's place. After a study of one table, its duplicates are found. After a study of two,
        it is matched to the second. With `against`, it is matched to those records instead.
        """
        raise InputError("link needs a threshold, which only a study with --matches or --ask chooses. Use nearest.")

    def apply(self, new: Given) -> pd.DataFrame:
        """What --apply writes: the records with their predictions or their entities, or else their nearest."""
        source, found, records = self._opened(new)
        added, own = self._added(records), as_written(source, found, records.ids)
        return beside(pd.DataFrame({"id": records.ids}) if own is None else own, added) if self._adds_columns else added

    @property
    def _adds_columns(self) -> bool:
        """Whether `_added` gives a row for each record, which goes beside the user's own cells."""
        return self.model is not None

    def _added(self, new: RecordSet | None) -> pd.DataFrame:
        """What it says of new records, or else of those that it holds, each judged by the others."""
        if not self.model:
            return self._searched(new, USUAL_K)
        with self._budget():
            if new is None and (self.transformer or not isinstance(self.model, KNN | KNNRegressor)):
                raise InputError(
                    "The study's model has learned these records' labels. Give --apply a file of new ones."
                )
            seen = self._placed(self._space(new))
            added = pd.DataFrame({"predicted": self.model.predict(seen)})
            if isinstance(self.model, Classifier):
                added["vote"] = self.model.predict_proba(seen).max(axis=1).round(6)
            distances, indices = seen.nearest(NAMED_NEIGHBOURS)
        word = "nearest_row" if self.ids.dtype.kind == "i" else "nearest"  # Or a row's number would pass for an id.
        nearest = {f"{word}_{place}": self.ids[rows] for place, rows in enumerate(indices.T, 1)}
        return added.assign(**nearest, distance=distances[:, 0])

    def distances(self, a: Given, b: Given | None = None) -> np.ndarray:
        """The distance from each record of `a` to each of `b`, or else among those of `a`."""
        others = None if b is None else self._read(b).measured
        return matrix_between(self.measure_, self._read(a).measured, others)

    def transform(self, new: Given) -> np.ndarray:
        """The distance from each record to each that it holds, as `metric="precomputed"` takes it."""
        with self._budget():
            return (space := self._space(self._read(new))).block(slice(len(space)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(list(map(str, self.ids)), object)

    def _read(self, given: object, side: int = 0) -> RecordSet:
        return self._opened(given, side)[2]

    def _opened(self, given: object, side: int = 0) -> tuple[Source, Contents, RecordSet]:
        source, found = self._reader(side).open(given)
        records = self._reader(side).typed(source, found, notes := list[str]())
        if blank := records.ids[records.is_blank].tolist():
            notes.append(f"There is nothing to measure in {count(len(blank), 'record')}: {listing(map(repr, blank))}.")
        tell_notes(notes)
        return source, found, records

    def _reader(self, side: int = 0) -> Reader:
        if not self.readers:
            raise InputError(
                f"{self.name} was computed elsewhere, so it cannot measure new records. "
                "Give none, to use it on the study's own, or use another measure."
            )
        return self.readers[side]

    def _space(self, new: RecordSet | None) -> Space:
        """From new records to those that it holds, or else among those."""
        rows = self._rows if new is None else encoded_rows(self.measure_, new.measured)
        if rows.shape[1:] != self._rows.shape[1:]:
            raise InputError(f"{self.name} needs records of the dataset's size. Give the new ones that size.")
        self.measure_._prepare_for_pairs(self._rows[:32], len(rows) * len(self._rows))
        return Space(self.measure_, rows, None if new is None else self._rows)

    def _placed(self, space: Space) -> Space:
        """As the model sees the records."""
        if not self.transformer:
            return space
        return Space(Norm(), self.transformer.transform(space), self.transformer.embedding_)

    @property
    def _predictor(self) -> Classifier | Regressor:
        if not self.model:
            raise InputError("The study scored no predictions of labels, so there is no model. Use nearest.")
        return self.model

    def _budget(self) -> AbstractContextManager[None]:
        return within_budget(min(self.memory, machine.memory()))

    def __repr__(self) -> str:
        chosen = f", k = {self.k}" if self.k else "" if self.threshold is None else f", threshold {self.threshold:.3g}"
        return f"<FittedMeasure {self.name} on {count(len(self.ids), 'record')}{chosen}>"

    def __sklearn_clone__(self) -> Self:
        """`fit` replaces what it has learned, and changes none of it."""
        return copy.copy(self)

    def __copy__(self) -> Self:
        copied = object.__new__(type(self))
        copied.__dict__ = dict(vars(self))
        return copied

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.model, Classifier):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        elif self.model:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    @classmethod
    def _get_param_names(cls) -> list[str]:
        """There is nothing to search, since the study has chosen."""
        return []

    def __getstate__(self) -> object:
        """Records may be of a user's own class, which another process cannot import."""
        state = pickles.stamped(dict(vars(self)))
        return ByValue(state) if self.readers and self.readers[0].kind == "objects" else state

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__ = pickles.migrated(self, state)


def require_k(k: object) -> None:
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is a whole number above 0, not {k!r}.")


def neighbour_table(found: Neighbours, ours: pd.Index, theirs: pd.Index) -> pd.DataFrame:
    """A place at an infinite distance is empty."""
    rows, places = np.nonzero(is_filled := np.isfinite(found.distances))
    neighbours, distances = theirs[found.indices[is_filled]], found.distances[is_filled]
    return pd.DataFrame({"id": ours[rows], "rank": places + 1, "neighbour": neighbours, "distance": distances})
