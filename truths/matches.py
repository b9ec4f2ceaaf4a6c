"""Records that are one entity, in two tables or in one. Every pair counts, those that no search found too."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd
from msgspec import structs

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.data.entities import by_entity
from simlab.data.links import read_links
from simlab.data.pairs import entities_of, pair_numbers
from simlab.data.seal import Seal
from simlab.data.side.file import location_of
from simlab.data.side.layouts import MATCHES
from simlab.data.side.roles import LEAST_CHANCE
from simlab.data.source import Source
from simlab.evaluation.auto import Auto
from simlab.evaluation.cases import Cases
from simlab.evaluation.choice import Merit, choose
from simlab.evaluation.details import Details, Panel, Plot, Threshold
from simlab.evaluation.pair_scores import FoundMatches
from simlab.evaluation.score import Score
from simlab.evaluation.scorer import PairScorer, Scorer
from simlab.evaluation.threshold_words import threshold_sentences
from simlab.evaluation.thresholds import Curve, Cut, best_cut, cuts_for_longer, points_of, precision_interval, spread_of
from simlab.lib import InputError, count
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.finder import Finder
from simlab.similarities.links import linked, one_each
from simlab.similarities.measure import Measure
from simlab.similarities.recall import recall_notes
from simlab.similarities.shortlist import WEIGHTINGS, weights_method
from simlab.truths.candidates import Candidates
from simlab.truths.design import Design, Evaluated
from simlab.truths.match_cases import MatchCases
from simlab.truths.no_labels import Grid
from simlab.truths.searches import MOST_SCORED, SCORED_DEPTH, Searches

FEWER = (
    "The sealed records were matched among themselves, with thresholds and any other choices from their own folds. "
    "Among all the records, false matches are commoner."
)
CAPTION = (
    "Precision is the share of a measure's pairs that truly match. Recall is the share of the true matches that it "
    "finds. Each point of a curve is one threshold. A good measure comes near the top right corner."
)


class Matches(Searches[Neighbours]):
    name, case, unit, scores = "matches", "entities", "entities", ("f1", "ap", "recall@K")
    judged = "the matches that it finds among all pairs, at a threshold chosen on other entities"
    on_text = "tfidf-chars", "tfidf-chars:local=2", "tfidf-words", "bm25", "normalised-levenshtein", "jaro-winkler"
    own_settings = "precision", "one_to_one"
    settings = Searches.settings | frozenset(own_settings)
    precision: float | None = None
    one_to_one = False

    def __init__(self, collection: Collection, entities: np.ndarray) -> None:
        super().__init__(collection, collection.data)
        self.entities = entities
        self.ours, self.theirs = entities[collection.queries], entities[collection.searched]
        self.wanted = collection.others_within(entities)
        self.case_of = pd.factorize(self.ours)[0]
        self.items = np.arange(self.case_of.max() + 1)[:, None]
        if not self.wanted.any():
            raise InputError(
                "No two records match. --matches takes a file of matching ids, "
                "or a column that has the same value for all the records of one entity."
            )

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Matches":
        named, sets = source.judgements, source.read_both()
        if isinstance(named, str) and (found := by_entity(source, sets, named)):
            return cls(*found)
        if isinstance(named, str) and not Path(str(location_of(named))).expanduser().exists():
            raise InputError(f"--matches {named} is no file, and no column of each table. Check its spelling.")
        links = read_links(source, MATCHES, sets)
        collection, (first, second) = links.collection, links.rows[links.grades >= LEAST_CHANCE].T
        truth = cls(collection, entities_of(len(collection.data), first, collection.searched[second]))
        if others := len(links.rows) - len(first):
            truth.data = truth.data.noted(f"{count(others, 'pair')} with a grade under {LEAST_CHANCE} do not match.")
        if (more := truth.pairs - len(first)) > 0:
            truth.data = truth.data.noted(f"Chains of the listed matches make {count(more, 'more pair')} match.")
        return truth

    @property
    def pairs(self) -> int:
        """How many pairs match. In one table, each is wanted by both its records."""
        return int(self.wanted.sum()) // (2 if self.collection.within else 1)

    @classmethod
    def task(cls, label: str | None) -> str:
        return "A good measure puts the records of one entity, and no others, within a threshold of each other."

    def prepare(self, asked: Score | None, seed: int) -> None:
        super().prepare(asked, seed)
        self.judged += f" for a precision of {self.precision:g}" if self.precision else ""
        self.judged += ", with one match at most for each record, the nearest pairs first" if self.one_to_one else ""

    @property
    def sealed_together(self) -> np.ndarray:
        return self.entities

    def under(self, seal: Seal) -> "Matches":
        """Each side is matched within itself."""
        kept = seal.masks(self.data)[bool(seal.final)]
        truth = Matches(replace(self.collection, data=self.data).only(kept), pd.factorize(self.entities[kept])[0])
        truth.is_final, truth.data = bool(seal.final), seal.told(truth.data, len(self.data))
        return truth

    def cautions(self, asked: Score | None) -> list[str]:
        said = [FEWER] if self.is_final else []
        several = (self.wanted > 1) | (
            (np.bincount(self.ours)[self.ours] > 1 + self.collection.within) & (self.wanted > 0)
        )
        if not (self.one_to_one and several.any()):
            return said
        return [
            *said,
            f"--one-to-one must miss matches, since {several.sum():,} records are in entities of more than two.",
        ]

    def design(self, chooses: bool) -> Design:
        """A threshold is always chosen."""
        return super().design(chooses=True)

    @property
    def identity(self) -> object:
        rule = (self.precision, self.one_to_one) if self.precision or self.one_to_one else ()
        return self.ours, self.theirs, *rule

    @property
    def inputs(self) -> object:
        return self.identity, self.cells_digest

    def find(self, measure: Measure, data: Data) -> Neighbours:
        finder = Finder(measures=[measure], seed=self.seed)
        return finder.candidates(replace(self.collection, data=data), fewest=self.scored_by.cutoff)

    def pairs_sharing(self, codes: np.ndarray) -> tuple[int, int, int]:
        queries, entities = self.collection.queries, self.entities
        both = pd.factorize(codes * (entities.max() + 1) + entities)[0]
        return self.count_sharing(both, queries), self.count_sharing(codes, queries), int(self.wanted.sum())

    def hits(self, indices: np.ndarray) -> np.ndarray:
        return np.asarray(self.theirs[indices] == self.ours[:, None])

    def among(self, indices: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Which pairs are those of some records. In one table, both of a pair must be among them."""
        return np.asarray(rows[:, None] & (rows[indices] if self.collection.within else np.ones(indices.shape, bool)))

    def curve(self, found: Neighbours, rows: np.ndarray, with_spread: bool) -> Curve:
        """On some records. Only a request for a precision needs the spread."""
        pairs = self.among(found.indices, rows) & np.isfinite(found.distances)
        distances, true = found.distances[pairs], np.sort(found.distances[pairs & self.hits(found.indices)])
        if not len(true):
            return Curve(np.array([found.distances.min(initial=1) - 1]), np.zeros(1), np.zeros(1), 1, np.zeros(1))
        cuts, every = np.unique(true), np.sort(distances, axis=None)
        right, taken = np.searchsorted(true, cuts, "right"), np.searchsorted(every, cuts, "right")
        halfway = (cuts + every[np.minimum(taken, len(every) - 1)]) / 2
        share, met = self._share_of_a_pair, rows.mean() if self.collection.within else 1
        spread = self._spread(found, pairs, cuts) if with_spread else np.zeros(len(cuts))
        return Curve(halfway, share * right, share * taken, share * self.wanted[rows].sum(), share * spread, met)

    def _spread(self, found: Neighbours, pairs: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """Two entities that are alike give many false pairs at once."""
        false = pairs & ~self.hits(found.indices) & (found.distances <= cuts[-1])
        entities = pair_numbers(self.ours[np.nonzero(false)[0]], self.theirs[found.indices[false]])
        return spread_of(found.distances[false], entities, cuts)

    @property
    def _share_of_a_pair(self) -> float:
        """In one table, each is listed by both its records."""
        return 0.5 if self.collection.within else 1

    def best(self, found: Neighbours, rows: np.ndarray) -> Cut:
        return best_cut(self.curve(found, rows, with_spread=bool(self.precision)), self.precision)

    def _allowed(self, found: Neighbours) -> Neighbours:
        return one_each(found, self.collection.within) if self.one_to_one else found

    def scorer(self, measure: Measure, data: Data, cases: np.ndarray) -> Scorer:
        """It takes the threshold with the best F1. In one table, records that are not of these cases take no part."""
        queries = np.flatnonzero(np.isin(self.case_of, self.some(cases, MOST_SCORED)))
        near = self.nearest(measure, data, queries, max(SCORED_DEPTH, self.scored_by.cutoff))
        hits, wanted = self.theirs[near] == self.ours[queries, None], self.wanted[queries]
        counts = cases[self.case_of][near] if self.collection.within else np.ones(near.shape, bool)
        entities = pd.factorize(self.case_of[queries])[0]

        def observe(distances: np.ndarray) -> np.ndarray:
            distances = np.where(counts, distances, np.inf)
            order = np.argsort(distances, axis=1, kind="stable")
            distances, true = (np.take_along_axis(each, order, axis=1) for each in (distances, hits))
            cuts = np.sort(distances[true])
            right, taken = (np.searchsorted(it, cuts, "right") for it in (cuts, np.sort(distances, axis=None)))
            is_taken = distances <= (cuts[np.argmax(right / (taken + wanted.sum()))] if len(cuts) else -1)
            found = FoundMatches(distances=distances, hits=true, taken=is_taken, wanted=wanted, entities=entities)
            return self.observed(found)

        pairs, items = np.c_[queries, self.collection.searched[near]], np.arange(entities.max() + 1)[:, None]
        return PairScorer(pairs, observe, self.scored_by, items, self.allowance)

    def evaluate(self, candidates: Candidates[Neighbours]) -> Evaluated:
        return self._held_out(lambda _: candidates)

    def _held_out(self, trained: Callable[[np.ndarray], Candidates[Neighbours]]) -> Evaluated:
        """`trained` gives the candidates, having learned from a mask of records."""
        picks, training, everyone = [], [], np.ones(len(self.ours), bool)
        found, cuts = None, np.empty((len(self.ours), 1))
        for fold, (train, test) in enumerate((a[self.case_of], b[self.case_of]) for a, b in self.folds()):
            candidates = trained(train)
            offered = {i: self._allowed(candidates.found[i]) for i in candidates.offered(fold)}
            best = {i: self.best(each, train) for i, each in offered.items()}
            merits = {i: Merit(reaches, score) for i, (_, score, reaches) in best.items()}
            picks.append(pick := choose(merits, merits.__getitem__))
            training.append({i: score for i, (_, score, _) in best.items()})
            found = found or Neighbours.unknown(*offered[pick].indices.shape)
            (found.distances[test], found.indices[test]), cuts[test] = offered[pick].of(test), best[pick].threshold
        assert found
        excess = Neighbours(found.distances - cuts, found.indices)
        hits, taken = self.hits(found.indices), excess.distances <= 0
        candidates = trained(everyone)
        final = self.curve(self._allowed(candidates.found[candidates.final(picks)]), everyone, with_spread=True)
        distances = (excess if len(set(picks)) > 1 else found).distances  # Candidates differ in scale.
        matches = FoundMatches(distances=distances, hits=hits, taken=taken, wanted=self.wanted, entities=self.case_of)
        has_choice = len(candidates) > 1
        return Evaluated(
            contributions=self.observed(matches),
            kept=self._errors.kept(found, cuts[:, 0], hits | taken)
            | {"listed": np.array(hits.sum() / self.wanted.sum())},
            picks=picks if has_choice else [],
            training=training if has_choice else [],
            threshold=self._threshold(final, excess, hits, taken),
            curve=points_of(final, self.precision),
        )

    def _threshold(self, curve: Curve, excess: Neighbours, hits: np.ndarray, taken: np.ndarray) -> Threshold:
        right, called = (np.bincount(self.case_of, each.sum(axis=1)) for each in (taken & hits, taken))
        low, high = precision_interval(right, called, self._share_of_a_pair)
        links, _ = linked(excess, taken, len(self.collection.searched), self.collection.within)
        (together, joined, true), final = self.pairs_sharing(links.entities), best_cut(curve, self.precision)
        return Threshold(
            final.threshold,
            precision=float(right.sum() / max(called.sum(), 1)),
            recall=float(right.sum() / true),
            precision_low=low,
            precision_high=high,
            asked=self.precision,
            reachable=final.reaches,
            for_longer=cuts_for_longer(curve, self.precision) if self.precision else [],
            entity_precision=together / max(joined, 1),
            entity_recall=together / true,
        )

    @property
    def _errors(self) -> MatchCases:
        return MatchCases(self.collection, self.entities, self.pairs)

    def auto_grid(self, auto: Auto) -> Grid:
        return {"weighting": WEIGHTINGS} if self.is_text and not auto.measure else super().auto_grid(auto)

    def evaluate_auto(self, grid: Grid, data: Data) -> Evaluated:
        """On text, it learns from each column's similarities, with local scaling and without."""
        if "weighting" not in grid:
            return super().evaluate_auto(grid, data)
        shortlist = Finder.for_weights(self.collection, self.seed).shortlist(self.collection)

        def learned(rows: np.ndarray) -> list[dict[str, float]]:
            return shortlist.learn(self.hits(shortlist.indices), self.among(shortlist.indices, rows))

        found = self._held_out(lambda rows: Candidates(list(map(shortlist.ranked, learned(rows)))))
        weights = learned(np.ones(len(self.ours), bool))[mode(found.picks)]
        return structs.replace(found, weights=weights, candidates=[{"weighting": each} for each in WEIGHTINGS])

    @property
    def auto_description(self) -> str:
        if not self.is_text:
            return super().auto_description
        return "A logistic regression on each column's similarities, fitted to the matches of the training entities"

    @property
    def auto_method(self) -> str:
        if not self.is_text:
            return super().auto_method
        return (
            f"{weights_method('the true matches of the other folds')} Its weighting says whether locally scaled "
            "copies of those are added, and whether the chances are then locally scaled too."
        )

    @property
    def criterion(self) -> str:
        return "F1"

    @property
    def allowance(self) -> float:
        """A chosen threshold adds to the variance. In one table, so does a false match, which two entities share."""
        return 0.8 if self.collection.within else 0.3

    def cases(self, found: Mapping[str, Evaluated]) -> Cases:
        return self._errors.cases({name: each.kept for name, each in found.items()})

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        panels, said, capped = [], [], []
        for name, each in found.items():
            it = each.threshold
            assert it
            curve = [point.recall for point in each.curve], [point.precision for point in each.curve]
            chosen = next(point for point in each.curve if point.threshold == it.threshold)
            panels.append(Panel(name, *curve, [chosen.recall, chosen.precision]))
            said += threshold_sentences(name, it, is_subject=name == subject)
            if (share := float(each.kept["listed"])) < 0.995 and each.weights:
                capped.append(f"The shortlist of {name} held {share:.1%} of the matches. The rest count as missed.")
            capped += recall_notes(name, each.kept)
        title = "precision against recall, with the threshold ringed"
        plot, curves = (
            Plot(title, "recall", "precision", "line", panels, CAPTION),
            {n: it.curve for n, it in found.items()},
        )
        return Details(plot, notes=[*said, *capped], curves=curves)

    def headline(self) -> str:
        return count(self.pairs, "matching pair")
