"""What `auto` is in matching: weights on each column's similarities, for the likeliest pairs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import sklearn
from rapidfuzz import distance, process
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer

from simlab.data.collection import Collection
from simlab.data.kinds.text import CJK
from simlab.lib import InputError, listing, progress
from simlab.similarities.catalogue.grams import TfidfChars, TfidfWords
from simlab.similarities.catalogue.terms import usual_width
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import require_memory, slices

WHOLE, LOCAL, BIAS = "(all)", ", local", "(bias)"
RESCALED = "(rescaled)"
"""Among weights, it says that the chances of a match are locally scaled too."""
WEIGHTINGS = "no local scaling", "local scaling", "local scaling twice"
MOST_FIELDS = 12
FEATURES_A_COLUMN = 13
"""Whether it is present, and six similarities with their locally scaled forms."""


def without_blanks(collection: Collection, found: Neighbours) -> Neighbours:
    """A record with no text matches nothing, although most measures put two such records at 0."""
    if not len(collection.blanks):
        return found
    is_blank = np.isin(np.arange(len(collection.data)), collection.blanks)
    apart = is_blank[collection.queries, None] | is_blank[collection.searched][found.indices]
    return Neighbours.ordered(np.where(apart, np.inf, found.distances), found.indices)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Each record's likeliest matches by TF-IDF of characters, with each column's similarities for those pairs."""

    collection: Collection
    indices: np.ndarray
    first: np.ndarray
    second: np.ndarray
    """The two records of each pair, in the order of `indices`."""
    features: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, collection: Collection, indices: np.ndarray) -> "Shortlist":
        first, second = np.repeat(collection.queries, indices.shape[1]), collection.searched[indices.ravel()]
        columns, features = _columns(collection), {}
        with progress("Comparing the columns", len(columns)) as advance:
            for name, cells in columns.items():
                features[f"{name}: present"] = present = (cells != "")[first] & (cells != "")[second]
                for kind, values in _similarities(cells, first, second).items():
                    features[f"{name}: {kind}"] = (values * present).astype(np.float32)
                advance(1)
        return cls(collection, indices, first, second, features)

    @property
    def names(self) -> list[str]:
        """Each similarity, and after it its locally scaled form."""
        return [it for name in self.features for it in ([name] if name.endswith("present") else [name, name + LOCAL])]

    def feature(self, name: str) -> np.ndarray:
        if name in self.features:
            return self.features[name].astype(float)
        return _locally_scaled(self.feature(name.removesuffix(LOCAL)), self.first, self.second)

    @cached_property
    def table(self) -> np.ndarray:
        """A column for each of `names`. Only learning needs them all at once."""
        return np.stack([self.feature(name).astype(np.float32) for name in self.names], axis=1)

    def learn(self, hits: np.ndarray, pairs: np.ndarray) -> list[dict[str, float]]:
        """Weights from some of the pairs, for each of WEIGHTINGS. `hits` says which pairs are matches."""
        plain, local = (self._regressed(hits, pairs, each) for each in (False, True))
        return [plain, local, local | {RESCALED: 1.0}]

    def _regressed(self, hits: np.ndarray, pairs: np.ndarray, local: bool) -> dict[str, float]:
        names, chosen = self.names if local else list(self.features), pairs.ravel()
        features, matched = self.table[np.ix_(chosen, np.isin(self.names, names))].astype(float), hits.ravel()[chosen]
        if matched.all() or not matched.any():
            return {BIAS: 0.0, f"{WHOLE}: characters": 1.0}
        # A weight of 10 for every pair is C=10, which scikit-learn 1.10 spells in another way.
        model = sklearn.linear_model.LogisticRegression(solver="newton-cholesky")
        model.fit(features, matched, sample_weight=np.full(len(matched), 10.0))
        weights = np.r_[model.intercept_, model.coef_[0]].round(4).tolist()
        return dict(zip([BIAS, *names], weights, strict=True))

    def ranked(self, weights: Mapping[str, float]) -> Neighbours:
        """The distance is the chance that a pair is no match."""
        names = [name for name in weights if name not in (BIAS, RESCALED)]
        if absent := [name for name in names if name not in self.names]:
            raise InputError(f"The weights are for {listing(absent, 3)}. Give tables with the study's columns.")
        odds = np.full(self.indices.size, float(weights.get(BIAS, 0)))
        for name in names:
            odds += weights[name] * self.feature(name)
        chances = expit(odds)
        if weights.get(RESCALED):
            chances = _locally_scaled(chances, self.first, self.second)
        return without_blanks(
            self.collection, Neighbours.ordered(1 - chances.reshape(self.indices.shape), self.indices)
        )


def require_room_to_learn(collection: Collection, depth: int) -> None:
    size = 16 * len(collection.queries) * depth * FEATURES_A_COLUMN * len(_columns(collection))
    require_memory(size, "Learning the weights", "use fewer records or columns")


def _columns(collection: Collection) -> dict[str, np.ndarray]:
    fields = pd.DataFrame() if collection.fields is None else collection.fields.iloc[:, :MOST_FIELDS]
    each = {str(name): cells.to_numpy() for name, cells in fields.items() if fields.shape[1] > 1}
    return {WHOLE: np.asarray(collection.data.records)} | each


def _similarities(cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> dict[str, np.ndarray]:
    cells = np.array(list(map(usual_width, cells)), object)
    short = np.array([cell[:200].lower() for cell in cells], object)
    scorer: Callable[..., float] = distance.Indel.normalized_similarity
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce").abs().to_numpy(float)
    with np.errstate(all="ignore"):
        ratios = np.nan_to_num(
            np.minimum(numbers[first], numbers[second]) / np.maximum(numbers[first], numbers[second])
        )
    codes = TfidfVectorizer(token_pattern=r"\w*\d\w*", preprocessor=_for_codes)
    return {
        "words": _cosines(TfidfWords()._vectorizer(), cells, first, second),
        "characters": _cosines(TfidfChars()._vectorizer(), cells, first, second),
        "codes": _cosines(codes, cells, first, second),
        "edits": np.asarray(process.cpdist(short[first], short[second], scorer=scorer), float),
        "equal": (short[first] == short[second]).astype(float),
        "ratio": ratios,
    }


def _for_codes(text: str) -> str:
    """A code, such as a model's number, may have hyphens, and no space parts it from Chinese, Japanese or Korean."""
    return CJK.sub(" ", text).lower().replace("-", "")


def _cosines(vectorizer: TfidfVectorizer, cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    try:
        rows = vectorizer.fit_transform(cells)
    except ValueError:  # They hold no term.
        return np.zeros(len(first))
    rows.sort_indices()
    parts = (rows[first[part]].multiply(rows[second[part]]).sum(axis=1) for part in slices(len(first), 5000))
    return np.concatenate([np.ravel(each) for each in parts])


def _locally_scaled(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As `Index` scales distances, but for a column's similarities, which are known only for the listed pairs."""
    return np.asarray(2 * values - _top(values, first)[first] - _top(values, second)[second])


@compiled
def _top(values: np.ndarray, records: np.ndarray) -> np.ndarray:
    """For each record, the mean of its two largest values, which are not negative. One with a single pair adds a 0."""
    largest: np.ndarray = np.zeros(records.max() + 1)
    next_largest = largest.copy()
    for i, record in enumerate(records):
        next_largest[record] = max(next_largest[record], min(largest[record], values[i]))
        largest[record] = max(largest[record], values[i])
    return np.asarray((largest + next_largest) / 2)
