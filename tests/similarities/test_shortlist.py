from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.similarities.finder import Finder
from simlab.similarities.shortlist import Shortlist


def shortlist(texts):
    """Of all the pairs."""
    data, places = Data.of(np.array(texts, object)), np.arange(len(texts))
    return Shortlist.of(Collection(data=data, ids=[places]), np.tile(places, (len(texts), 1)))


def test_a_code_is_found_inside_chinese_whatever_its_width():
    found = shortlist(["索尼WH-1000耳机", "全新\uff37\uff28\uff11000降噪", "索尼WH-2000耳机"])
    assert found.table(["(all): codes"], np.arange(3))[:, 0] == pytest.approx([1, 1, 0])


@pytest.mark.filterwarnings("error")
def test_the_weights_minimise_the_log_loss_with_a_penalty_of_a_twentieth_of_their_squares(rng):
    found = shortlist([" ".join(rng.choice(["ash", "elm", "oak", "12", "345"], 3)) for _ in range(12)])
    hits = (found.table(["(all): edits"], np.arange(144))[:, 0] + rng.normal(0, 0.2, 144) > 0.7).reshape(12, 12)
    features, signs = np.column_stack(list(found.features.values())).astype(float), 2 * hits.ravel() - 1

    def loss(weights):
        return np.logaddexp(0, -signs * (weights[0] + features @ weights[1:])).sum() + weights[1:] @ weights[1:] / 20

    expected = minimize(loss, np.zeros(1 + features.shape[1])).x
    assert list(found.learn(hits, np.ones_like(hits))[0].values()) == pytest.approx(expected, abs=0.02)


def products(rng):
    """Two tables of 40 products. A match shares its title, and other products share its long description."""
    words = ["".join(each) for each in rng.choice(list("abcdefghijklmnop"), (3000, 6))]
    titles, (ours, theirs) = words[:40], (" ".join(rng.choice(words, 60)) for _ in "ab")
    about = [f"{it} {i}" for it in (ours, theirs, theirs, ours) for i in words[40:60]]
    fields = pd.DataFrame({"title": titles * 2, "about": about, "price": list(map(str, range(80)))}, dtype=object)
    texts = np.array([" ".join(row) for row in fields.to_numpy()], object)
    return Collection(data=Data.of(texts[:40], texts[40:]), ids=[pd.RangeIndex(40)] * 2, fields=fields)


def test_a_long_column_does_not_drown_a_short_one(rng, monkeypatch):
    monkeypatch.setattr("simlab.similarities.finder.SHORTLIST", 3)
    finder = Finder.for_weights(collection := products(rng), 0)
    whole, listed = finder.nearest(collection, 9).indices, finder.shortlist(collection).indices
    assert [(it == np.arange(40)[:, None]).sum() for it in (whole, listed)] == [0, 40]
    assert listed.shape == (40, 9)
    assert all(len(set(row)) == 9 and set(best[:3]) <= set(row) for row, best in zip(listed, whole, strict=True))


def test_known_weights_rank_by_their_formula_and_hold_no_similarity(rng):
    weights = {"(bias)": -1, "title: characters": 2, "about: words, local": 3, "price: ratio": 1, "price: present": 1}
    finder = Finder.for_weights(collection := products(rng), 0)
    found = replace(finder, weights=weights).shortlist(collection)
    first, second = np.arange(40)[:, None], 40 + found.indices
    titles = TfidfVectorizer(analyzer="char", ngram_range=(2, 4)).fit_transform(collection.fields["title"])
    about = cosine_similarity(TfidfVectorizer().fit_transform(collection.fields["about"]))[first, second]
    theirs = np.array([np.sort([0, 0, *about[second == each]])[-2:].mean() for each in range(80)])
    local = 2 * about - np.sort(about)[:, -2:].mean(axis=1, keepdims=True) - theirs[second]
    odds = 2 * cosine_similarity(titles)[first, second] + 3 * local + first / second
    assert found.ranked(weights).distances == pytest.approx(np.sort(1 / (1 + np.exp(odds))), abs=1e-6)
    assert not found.features


def test_weights_from_a_share_of_the_pairs_give_the_chances_of_all_of_them(rng, monkeypatch):
    found = shortlist([" ".join(rng.choice(["ash", "elm", "oak", "fir", "12", "345"], 4)) for _ in range(150)])
    hits = (found.table(["(all): characters"], np.arange(150**2))[:, 0] + rng.normal(0, 0.15, 150**2) > 0.9).reshape(
        150, 150
    )
    every = found.ranked(found.learn(hits, np.ones_like(hits))[0]).distances
    monkeypatch.setattr("simlab.similarities.shortlist.MOST_LEARNED", 6000)
    some = found.ranked(found.learn(hits, np.ones_like(hits))[0]).distances
    assert 0 < np.abs(some - every).mean() < 0.005
    assert (1 - some).sum() == pytest.approx(hits.sum(), rel=0.05)
