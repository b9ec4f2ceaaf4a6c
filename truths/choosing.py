"""Scoring a measure without labels: each case under the candidate that other cases chose, fitted or taught."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from msgspec import structs

from simlab.data.data import Data
from simlab.evaluation.auto import Auto
from simlab.evaluation.fitting import fitted_values
from simlab.evaluation.score import Score
from simlab.evaluation.scorer import Scorer
from simlab.evaluation.search import as_text, combinations_of, from_text, suited, with_params
from simlab.evaluation.trial import Trial
from simlab.lib import InputError, Skip, listing
from simlab.similarities.engine.space import encoded, fitted_copy
from simlab.similarities.faults import as_measure_error
from simlab.similarities.fit import starts_in
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.truths.candidates import Candidates, Picks, picked
from simlab.truths.design import Evaluated
from simlab.truths.no_labels import Grid, WithoutLabels

T = TypeVar("T")
FOLDS, FEWEST_UNITS = 5, 5


class Turn(NamedTuple, Generic[T]):
    """One candidate: its values, and what it found."""

    params: dict[str, str]
    found: T
    weights: dict[str, float]


class Choosing(WithoutLabels, Generic[T]):
    """The part of `Judged` that its step uses."""

    items: np.ndarray
    """A row for each case, of the things that it may share with others, numbered from 0."""
    scored_by: Score
    training: "Choosing[T] | None" = None
    """In a final study: the open cases, on which its choices are made where they can be."""

    @abstractmethod
    def find(self, measure: Measure, data: Data) -> T:
        """What a fitted measure makes of the cases. `data` is the dataset as that measure sees it."""

    def evaluate(self, candidates: Candidates[T]) -> Evaluated:
        """A case is scored with the candidate that was best on other cases."""
        by_case, picks, training = self.picks(candidates, lambda found, cases: self.observed(found)[cases])
        every = np.array([self.observed(each) for each in candidates.found])
        return Evaluated(contributions=every[by_case, np.arange(len(by_case))], picks=picks, training=training)

    def scorer(self, measure: Measure, data: Data, cases: np.ndarray) -> Scorer | None:
        """For some of a mask of cases, on the pairs that matter to a fitted measure. Fit and suggestions need it."""
        return None

    def observed(self, found: object) -> np.ndarray:
        """The contributions to the study's score."""
        assert self.scored_by.observe
        return np.asarray(self.scored_by.observe(found), dtype=float)

    @property
    def identity(self) -> object:
        """The judgements, to be hashed."""
        return {name: value for name, value in vars(self).items() if name not in ("data", "scored_by", "seed")}

    @property
    def inputs(self) -> object:
        """All that its step reads, other than the records."""
        return self.identity

    def set_score(self, asked: Score | None, seed: int) -> None:
        if asked and not self.takes(asked):
            raise InputError(f"--score {asked.name} does not suit {self.name}. Choose from: {listing(self.scores)}.")
        self.scored_by, self.seed = self.score(asked), seed
        if self.training:
            self.training.set_score(self.scored_by, seed)

    @property
    def fitting(self) -> np.ndarray:
        """The rows that measures are fitted on."""
        return np.arange(len(self.data))

    def evaluated(self, trial: Trial) -> Evaluated:
        return trial.shared(Evaluated, lambda: self.evaluate_measure(trial.unfitted, trial.data))

    def evaluate_measure(self, measure: Measure, data: Data) -> Evaluated:
        """Of a measure that is not yet fitted, with each combination of its grid as a candidate."""
        if isinstance(measure, Auto):
            return self.evaluate_auto(measure.grid_to_tune, data)
        return self._evaluate_each(measure, measure.grid_to_tune, data)

    def evaluate_auto(self, grid: Grid, data: Data) -> Evaluated:
        return self._evaluate_each(Auto(), grid, data)

    def measures_of(self, measure: Measure, params: Mapping[str, object]) -> list[Measure]:
        """One of a measure's candidates, not yet fitted. In a search, several are blended."""
        if isinstance(measure, Auto):
            return list(map(get_measure, self.auto_parts(measure, str(params["measure"]))))
        return [with_params(measure, params)]

    def auto_parts(self, auto: Auto, candidate: str) -> list[str]:
        """The measures that one of auto's candidates is made of."""
        return [candidate]

    def final_measure(self, measure: Measure, params: Mapping[str, object], data: Data) -> list[Measure]:
        """As `measures_of`, but taught by all the cases if it learns from them."""
        truth = self.training or self
        return [truth.taught(it, data, np.ones(len(truth.items), bool)) for it in self.measures_of(measure, params)]

    def taught(self, measure: Measure, data: Data, cases: np.ndarray) -> Measure:
        """After it has learned from a mask of cases, if it does."""
        return measure

    def weights_of(self, measure: Measure) -> dict[str, float]:
        """The features that weigh most in a measure that it has taught."""
        return {}

    def fitted(self, measure: Measure, data: Data) -> Measure:
        return fitted_copy(measure, data.take(self.fitting))

    def _evaluate_each(self, measure: Measure, grid: Grid, data: Data) -> Evaluated:
        if self.training and (grid or measure._needs_judgements):
            return self._as_chosen(self.training._evaluate_each(measure, grid, data), measure, grid, data)
        starts = starts_in(grid)
        learns = bool(measure._needs_judgements or starts)
        masks = [*(train for train, _ in (self.folds() if learns else ())), np.ones(len(self.items), bool)]
        settings = suited(combinations_of(grid), lambda params: self._turns(measure, params, starts, data, masks))
        turns = [turn for _, each in settings for turn in each]
        candidates = Candidates([turn.found for turn in turns], len(masks))
        evaluated = self.evaluate(candidates)
        final = turns[candidates.final(evaluated.picks)]
        return structs.replace(
            evaluated,
            candidates=[turn.params for turn in turns],
            final=final.params,
            weights=final.weights,
            has_learned=learns,
        )

    def _as_chosen(self, chosen: Evaluated, measure: Measure, grid: Grid, data: Data) -> Evaluated:
        """Scores the sealed cases with the one candidate that the open ones chose."""
        [final] = self.final_measure(measure, from_text(chosen.final, grid), data)
        found = self.evaluate(Candidates([self.find(self.fitted(final, data), data)]))
        carried = "candidates", "picks", "training", "final", "weights"
        return structs.replace(found, **{name: getattr(chosen, name) for name in carried})

    def _turns(
        self,
        measure: Measure,
        params: dict[str, object],
        starts: Mapping[str, float],
        data: Data,
        masks: Sequence[np.ndarray],
    ) -> list[Turn[T]]:
        """One setting, as it learns from each mask of cases. The same values are not measured twice."""
        turns, known = [], dict[str, Turn[T]]()
        for cases in masks:
            fitted = self._fitted_values(with_params(measure, params), starts, data, cases) if starts else {}
            key = repr(values := {**params, **fitted})
            if measure._needs_judgements or key not in known:
                [candidate] = self.measures_of(measure, values)
                candidate = self.fitted(self.taught(candidate, data, cases), data)
                known[key] = Turn(as_text(values), self.find(candidate, data), self.weights_of(candidate))
            turns.append(known[key])
        return turns

    def _fitted_values(
        self, measure: Measure, starts: Mapping[str, float], data: Data, cases: np.ndarray
    ) -> Mapping[str, float]:
        if cases.sum() < FEWEST_UNITS:
            return starts
        if not (scorer := self.scorer(self.fitted(measure, data), data, cases)):
            raise Skip(f"Numbers cannot be fitted to {self.name}. Give each a value.")
        fitting, records = data.take(self.fitting), data.take(scorer.rows)

        def merits(values: dict[str, float]) -> np.ndarray:
            with as_measure_error():
                measure.set_params(**values).fit(fitting)
            return scorer.merits(scorer.distances(measure, encoded(measure, records)))

        return fitted_values(starts, merits)

    def some(self, cases: np.ndarray, most: int) -> np.ndarray:
        """The numbers of at most so many of a mask of cases."""
        return np.sort(np.random.default_rng(self.seed).permutation(np.flatnonzero(cases))[:most])

    def folds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of training and scored cases. Each case is scored once, and shares no item with those that train."""
        fold_of = np.random.default_rng(self.seed).permutation(self.items.max() + 1) % FOLDS
        touched = np.bitwise_or.reduce(1 << fold_of[self.items], axis=1)
        return ((touched & each == 0, touched == each) for each in np.unique(touched))

    def picks(
        self, candidates: Candidates[T], scored: Callable[[T, np.ndarray], np.ndarray], first_is_default: bool = False
    ) -> Picks:
        return picked(candidates, self.folds(), len(self.items), scored, self.scored_by.sign, first_is_default)
