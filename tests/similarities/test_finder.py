"""A search through the terms that texts share finds what the whole matrix would."""

import pickle
import re
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

import simlab
from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.similarities.catalogue.grams import TfidfChars
from simlab.similarities.catalogue.terms import WordCounts, folded, word_pattern
from simlab.similarities.finder import Finder

TEXTS = st.lists(st.text("ab Σσé\u0301\u0915\u093f\u4e2d-_1\n\u00a0", max_size=20), min_size=1, max_size=5)


def texts(rng, n):
    return [" ".join(f"w{word}" for word in rng.zipf(1.3, rng.integers(2, 9)) % 60) for _ in range(n)]


def bm25(queries, documents):
    """Lucene's formula, with k1 = 1.5 and b = 0.75."""
    counts = (counter := CountVectorizer()).fit_transform(documents).toarray()
    having, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    idf = np.log(1 + (len(counts) - having + 0.5) / (having + 0.5))
    weights = idf * counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean()))
    return 1 / (1 + counter.transform(queries).toarray() @ weights.T)


def tfidf(queries, documents):
    vectorizer = TfidfVectorizer().fit(documents)
    return cosine_distances(vectorizer.transform(queries), vectorizer.transform(documents))


@given(TEXTS, TEXTS)
def test_the_quick_counts_of_words_are_scikit_learns(training, others):
    assume(re.search(word_pattern(), folded(" ".join(training))))
    ours, theirs = (each(preprocessor=folded, token_pattern=word_pattern()) for each in (WordCounts, CountVectorizer))
    assert np.array_equal(ours.fit_transform(training).toarray(), theirs.fit_transform(training).toarray())
    assert np.array_equal(*(each.transform([*others, *training[::-1], *others]).toarray() for each in (ours, theirs)))


@pytest.mark.parametrize("local", [0, 3])
@pytest.mark.parametrize("within", [False, True])
@pytest.mark.parametrize(("name", "oracle"), [("bm25", bm25), ("tfidf-words", tfidf)])
def test_the_nearest_are_those_of_the_whole_matrix(rng, name, oracle, within, local):
    documents = texts(rng, 70)
    queries = documents if within else [*texts(rng, 30), "no known word"]
    matrix = oracle(queries, documents)
    if within:
        np.fill_diagonal(matrix, np.inf)
    if local:
        own = np.sort(matrix)[:, :local].mean(axis=1)
        matrix = 2 * matrix - own[:, None] - (own if within else np.sort(matrix, axis=0)[:local].mean(axis=0))
    found = simlab.nearest(queries, None if within else documents, f"{name}:local=3" if local else name, k=5)
    assert found["distance"].to_numpy() == pytest.approx(np.sort(matrix)[:, :5].ravel(), abs=1e-8)
    assert found["distance"].to_numpy() == pytest.approx(matrix[found["id"], found["neighbour"]], abs=1e-8)


def test_the_matrix_of_bm25_is_lucenes(rng):
    measure = simlab.get_measure("bm25").fit(documents := np.array(texts(rng, 20), object))
    rows = measure.encode(documents)
    assert measure.pairwise(rows[:4], rows) == pytest.approx(bm25(documents[:4], documents))


def test_equal_texts_link_at_a_threshold_of_0(rng):
    distinct = [f"{text} own{i}" for i, text in enumerate(texts(rng, 40))]
    pairs = simlab.link(distinct * 2, threshold=0)
    assert list(zip(pairs["id"], pairs["match"], strict=True)) == [(i, i + 40) for i in range(40)]


def test_a_slow_measure_is_refused_after_a_small_share_of_the_pairs():
    calls = []

    def slow(a, b):
        calls.append(time.sleep(0.01))
        return abs(len(a) - len(b))

    with pytest.raises(simlab.InputError, match=r"It would take about [\d,]+ hours on all the pairs. To run it, use"):
        simlab.link([f"name {i}" for i in range(20_000)], measure=slow, threshold=0.1)
    assert len(calls) < 2000


@pytest.mark.parametrize("measure", ["levenshtein", "jaro-winkler", "tfidf-chars", "tfidf-chars:local=1"])
def test_a_record_with_no_text_matches_nothing(measure):
    names = ["Ann Lee", "", "Bob Roy", "Ann Lee", "", " "]
    assert simlab.link(names, measure=measure, threshold=0)[["id", "match"]].to_numpy().tolist() == [[0, 3]]


@pytest.mark.parametrize("score", ["f1", "ap"])
def test_records_with_no_text_are_no_false_matches_in_a_study(score):
    names = [f"{word} {word}son" for word in ("ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan", "yew")]
    table = pd.DataFrame({"name": names * 2 + ["", " ", "", ""], "person": [*range(9), *range(13)]})
    results = simlab.run_study(table, matches="person", measures=["levenshtein", "auto"], rivals="none", score=score)
    (answer,) = results.answers.values()
    assert [cell.mean for cell in results.results[answer.cell].values()] == pytest.approx([1, 1])


def collection(*sets):
    return Collection(data=Data.of(*(np.array(it, object) for it in sets)), ids=[pd.RangeIndex(len(it)) for it in sets])


class Lengths(simlab.Measure):
    def encode(self, records):
        self.seen = [*getattr(self, "seen", []), *records]
        return np.array([[len(text)] for text in records], float)

    def pairwise(self, a, b):
        return np.abs(a - b.T)


@pytest.mark.parametrize("name", ["bm25", "tfidf-chars:local=2", "tfidf-words", "levenshtein", "ngram-jaccard"])
def test_a_finder_that_holds_its_records_finds_the_same_after_pickling(rng, name):
    records, queries = texts(rng, 30), [*texts(rng, 8), "?"]
    finder = Finder.fitted([simlab.get_measure(name)], np.array(records, object), 0)
    holding = pickle.loads(pickle.dumps(finder.holding(collection(records))))
    assert b"simlab" not in pickle.dumps(holding.encoded)
    np.testing.assert_equal(*(each.nearest(collection(queries, records), 4) for each in (holding, finder)))


def test_a_finder_that_holds_its_records_encodes_only_the_queries():
    records = ["a", "bbb", "ccccc"]
    finder = Finder(measures=[measure := Lengths()]).holding(collection(["first"], records))
    assert finder.nearest(collection(["four", ""], records), 1).distances.tolist() == [[1], [1]]
    assert measure.seen == [*records, "four", ""]
    with pytest.raises(simlab.InputError, match="3 records were encoded, not these 2"):
        finder.nearest(collection(["four"], records[:2]), 1)


def test_a_subclass_is_searched_by_its_own_vectors():
    class Backwards(TfidfChars):
        def encode(self, records):
            return super().encode([text[::-1] for text in records])

    records = ["abc", "cba xyz", "zyx"]
    finder = Finder.fitted([Backwards()], np.array(["abc"], object), 0)
    assert finder.nearest(collection(["cba"], records), 1).indices.tolist() == [[1]]
