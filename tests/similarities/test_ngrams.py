"""TF-IDF has scikit-learn's values, although it counts in its own way."""

import unicodedata

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from simlab.similarities.catalogue.grams import TfidfChars
from simlab.similarities.engine import ngrams, sparse

TEXTS = st.lists(st.text("abA \t\n\u00a0\0İΣé\u0301中😀\ud83d", max_size=14), min_size=1, max_size=6)


def assert_scikit_learns(training, others, n):
    theirs = TfidfVectorizer(
        analyzer="char", ngram_range=(min(2, n), n), preprocessor=lambda it: unicodedata.normalize("NFC", it).lower()
    )
    texts = np.array([*training, *others], object)
    expected = theirs.fit(training).transform(texts).toarray()
    rows = TfidfChars(n).fit(np.array(training, object)).encode(texts)
    found = sparse.stacked(rows, spare=1).toarray()[:, :-1]
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-12)
    assert np.sort(found)[:, -expected.shape[1] :] == pytest.approx(np.sort(expected), abs=1e-12)


@given(TEXTS, TEXTS, st.sampled_from([1, 2, 4, 6]))
def test_any_characters_white_space_and_short_texts(training, others, n):
    assume(any(len(unicodedata.normalize("NFC", text).strip()) > 1 for text in training))
    assert_scikit_learns(training, [*others, "", "a", "a  \t b\nA"], n)


def test_many_batches_and_counts_past_a_byte(monkeypatch, rng):
    monkeypatch.setattr(ngrams, "BATCH", 50)
    texts = ["".join(each) for each in rng.choice(list("abcdefg "), (60, 25))]
    assert_scikit_learns([*texts[:40], "ab" * 300], [*texts[40:], "c" * 70_000], 4)
