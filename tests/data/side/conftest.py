import shlex

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from simlab import InputError, run_study


@pytest.fixture(scope="session")
def score():
    """The first measure's score, with no rivals."""

    def of(data=None, measures="euclidean", **settings):
        results = run_study(data, measures=measures, rivals="none", log_level="error", **settings)
        return next(iter(results.answers.values())).ranking[0].mean

    return of


@pytest.fixture(scope="session")
def notes():
    def of(data=None, measures="euclidean", **settings):
        results = run_study(data, measures=measures, rivals="none", log_level="error", **settings)
        return " ".join(next(iter(results.datasets.values())).notes)

    return of


@pytest.fixture(scope="session")
def cures():
    """The settings that a refusal prints, each as keywords of run_study."""

    def of(error: InputError):
        found = []
        for line in str(error).splitlines():
            for part in line.split("rite ")[1:] if not line.startswith("  --") else [line]:
                if part.strip().startswith("--"):
                    words = shlex.split(part.partition(". ")[0].removesuffix("."))
                    names = [it[2:].replace("-", "_").replace("dataset", "data") for it in words[::2]]
                    found.append(dict(zip(names, words[1::2], strict=True)))
        return found

    return of


@pytest.fixture
def points(folder, rng):
    """Thirty records in x.csv, with ids r0 to r29 that are not in order, and the distances between them by number."""
    values = rng.normal(size=(30, 3)).round(3)
    table = pd.DataFrame(values, [f"r{i}" for i in range(30)], list("uvw"))
    table.sample(frac=1, random_state=rng).to_csv("x.csv", index_label="id")
    return squareform(pdist(values, "seuclidean"))


@pytest.fixture
def rated(points, rng):
    """Rated pairs of those records, and SciPy's correlation for them."""
    a, b = np.array([rng.permutation(30)[:2] for _ in range(80)]).T
    ratings = (7 - points[a, b] + rng.normal(size=80)).round()
    table = pd.DataFrame({"a": [f"r{i}" for i in a], "b": [f"r{i}" for i in b], "rating": ratings})
    return table, pytest.approx(spearmanr(-points[a, b], ratings)[0])


@pytest.fixture
def words(rng):
    """Forty pairs of texts with ratings, and SciPy's correlation of their edit distances with those."""
    left, right = (["".join(rng.choice(list("abcd"), rng.integers(4, 12))) + " tea" for _ in range(40)] for _ in "lr")
    distances = np.array(list(map(Levenshtein.distance, left, right)))
    ratings = (9 - distances + rng.normal(size=40)).round(1)
    return left, right, ratings, pytest.approx(spearmanr(-distances, ratings)[0])
