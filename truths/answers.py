"""Some pairs of records, each with yes or no. Nothing is known of any other pair."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from simlab.data.answers.known import Known
from simlab.data.answers.reading import AnswerFile, read_answers
from simlab.data.answers.replies import AUDIT, GIVEN, TEACH, Replies
from simlab.data.data import Data
from simlab.data.pairs import pair_numbers, pair_rows
from simlab.data.source import Source
from simlab.evaluation.auto import Auto
from simlab.evaluation.details import Threshold
from simlab.evaluation.pair_scores import FoundMatches
from simlab.evaluation.score import Score
from simlab.lib import InputError, count
from simlab.similarities.catalogue.customs import Customs
from simlab.similarities.finder import Finder
from simlab.similarities.learners import Learner, Taught, ThresholdLearner, WeightsLearner
from simlab.similarities.links import linked, taken_within
from simlab.similarities.measure import Measure
from simlab.similarities.recall import kept_recall, noting_recalls
from simlab.similarities.shortlist import weights_method
from simlab.truths.design import Design, Evaluated
from simlab.truths.judged import allowance_for
from simlab.truths.no_labels import Grid
from simlab.truths.searches import Searches
from simlab.truths.truth import READING, names

MOST_DOUBTFUL, MOST_JOINED = 100, 2_000_000
"""The pairs near the threshold that are kept, and the pairs within entities that an audit can draw from."""


class Answers(Searches[Learner]):
    """Its step teaches a measure, and reads no answer of an audit. `Checked` then sets those beside what it found."""

    name, case, scores = "answers", "answered pairs", ("f1", "ap")
    judged = "its decisions on the answered pairs, each made without that answer"
    scored_on = "on the answers that teach"
    on_text = ("auto",)
    own_settings = "ask", "audit", "one_to_one"
    settings = names(READING, "against score baseline oracle", *own_settings)
    ask: int | None = None
    audit: int | None = None
    one_to_one = False

    def __init__(self, file: AnswerFile) -> None:
        super().__init__(file.originals.collection, file.originals.collection.data)
        self.file = file

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Answers":
        return cls(read_answers(source))

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure matches the pairs that were answered with yes, and not those with no."

    @property
    def replies(self) -> Replies:
        return self.file.replies

    @property
    def known(self) -> Known:
        """The answers that teach."""
        return self.replies.teaching.known

    @property
    def items(self) -> np.ndarray:  # type: ignore[override]
        return np.asarray(pd.factorize(pair_rows(self.known.pairs).ravel())[0].reshape(-1, 2))

    def prepare(self, asked: Score | None, seed: int) -> None:
        if not (self.file.found or self.ask or self.audit):
            raise InputError(f"There are no answers in {self.file.path}. Check its spelling, or add --ask 50.")
        if asked and (self.audit or len(self.replies.of(AUDIT).answered)):
            raise InputError("An audit has a score of its own. Leave out --score.")
        self.set_score(asked, seed)

    @property
    def customs(self) -> Customs:
        """Each further measure takes its share of the questions, so there is one standard rival."""
        return Customs(super().customs.standard[:1])

    def unsuited(self, measure: Measure) -> str | None:
        if not isinstance(measure, Auto):
            return super().unsuited(measure)
        if measure.measure or measure.local_scaling:
            return "With answers, it takes no options. Name auto alone, or another measure."
        return None if self.is_text else "With answers, it needs text, or a table with words in it."

    def too_slow(self, measure: Measure) -> bool:
        return not isinstance(measure, Auto) and super().too_slow(measure)

    def grid(self, measure: Measure, tune: bool) -> Grid:
        if listed := list(measure.grid_to_tune):
            raise InputError(f"Answers teach only a threshold, and not a measure's {listed[0]}. Give it one value.")
        return {}

    def design(self, chooses: bool) -> Design:
        taught = len(self.items) and f"{count(len(self.items), 'sure answer')} to teach, each held out in turn"
        return replace(super().design(chooses), split=taught or "", grid_split="")

    @property
    def identity(self) -> object:
        return *self.known, self.one_to_one

    @property
    def inputs(self) -> object:
        return self.identity, self.cells_digest

    def pairs_sharing(self, codes: np.ndarray) -> tuple[int, int, int]:
        """Among the user's own pairs. No column can have been made from answers that simlab asked for."""
        given = self.replies.of(GIVEN).known
        shares = np.equal(*codes[pair_rows(given.pairs).T])
        return int((shares & given.same).sum()), int(shares.sum()), int(given.same.sum()) * (not given.same.all())

    def learner(self, measure: Measure, data: Data) -> Learner:
        """For a measure that is not yet fitted."""
        if isinstance(measure, Auto):
            return self._auto[0]
        return self.find(self.fitted(measure, data), data)

    def find(self, measure: Measure, data: Data) -> Learner:
        collection = replace(self.collection, data=data)
        return ThresholdLearner(collection, Finder(measures=[measure], seed=self.seed).candidates(collection))

    @cached_property
    def _auto(self) -> tuple[Learner, list[float]]:
        """With its searches' checked recalls. The questions and the step share it, if they are in one process."""
        with noting_recalls() as recalls:
            return WeightsLearner(Finder.for_weights(self.collection, self.seed).shortlist(self.collection)), recalls

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_auto"}

    def evaluate_measure(self, measure: Measure, data: Data) -> Evaluated:
        with noting_recalls() as recalls:
            learner = self.learner(measure, data)
        recalls = self._auto[1] if isinstance(measure, Auto) else recalls
        known, odds, taught = self.known, np.empty(len(self.items)), learner.taught(self.known)
        for train, test in self.folds() if len(odds) else ():
            odds[test] = learner.odds(learner.weights(known.only(train)), known.pairs[test])
        found = FoundMatches(
            distances=-odds[:, None],
            hits=known.same[:, None],
            taken=odds[:, None] >= 0,
            wanted=known.same.astype(int),
            entities=np.arange(len(odds)),
        )
        return Evaluated(
            contributions=self.observed(found) if len(odds) else odds,
            kept={"held out": odds >= 0, **self._matched(taught), **kept_recall(recalls)},
            threshold=Threshold(taught.threshold, precision=None, recall=None),
            weights=taught.weights,
        )

    def _matched(self, taught: Taught) -> dict[str, np.ndarray]:
        """What `link` gives, before any answer of an audit is obeyed, and the pairs that are nearest the threshold."""
        collection, (found, threshold, _) = self.collection, taught
        taken = taken_within(found, threshold, collection.within, self.one_to_one, self.known)
        links, _ = linked(found, taken, len(collection.searched), collection.within, self.known)
        margins = np.abs(found.distances - threshold).ravel()
        nearest = np.argsort(margins, kind="stable")[: min(2 * MOST_DOUBTFUL, np.isfinite(margins).sum())]
        is_listable = collection.others_within(links.entities).sum() <= MOST_JOINED
        return {
            "pairs": pair_numbers(links.first, collection.searched[links.second]),
            "joined": collection.pairs_within(links.entities, MOST_JOINED if is_listable else 0),
            "doubtful": pd.unique(collection.listed(found.indices).ravel()[nearest])[:MOST_DOUBTFUL],
        }

    @property
    def allowance(self) -> float:
        return allowance_for(self.items)

    def chance(self) -> float | None:
        """That of matching every pair. It is no yardstick on pairs that were picked for being hard."""
        if len(self.replies.of(TEACH).answered) or not len(self.items):
            return None
        share = float(self.known.same.mean())
        return 2 * share / (1 + share) if self.scored_by.name == "f1" else share

    def doubt(self, scores: object) -> str:
        if len(self.replies.of(TEACH).answered):
            return "the pairs that teach are picked for being hard, and so say little of the whole list"
        if len(np.unique(self.known.same)) < 2:
            return f"every answer is {'yes' if self.known.same.all() else 'no'}, and a matcher needs some of each"
        return ""

    @property
    def auto_description(self) -> str:
        return "A logistic regression on each column's similarities, fitted to the answers that teach"

    @property
    def auto_method(self) -> str:
        return weights_method("the teaching answers") + " Locally scaled copies of those are added."

    def headline(self) -> str:
        return count(len(self.replies.answered), "answered pair")

    def values(self) -> str:
        audits = len(self.replies.of(AUDIT).answered)
        return f"{len(self.replies.teaching.answered):,} to teach, and {audits:,} to audit"
