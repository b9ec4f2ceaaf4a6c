"""A large search takes a shortlist, checks it against an exact search of a sample, and keeps its stretches."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

import simlab
from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.lib import Skip
from simlab.report.paper import method
from simlab.similarities import term_search
from simlab.similarities.engine.kept import Keeping
from simlab.similarities.engine.postings import Postings
from simlab.similarities.engine.resources import Resources
from simlab.similarities.finder import Finder
from simlab.similarities.recall import Wanted, noting_recalls

SYLLABLES = [a + b for a in "bdfgklmnprst" for b in "aeiou"]
LIMITS = {"EXACT_PAIRS": 0, "EXACT_QUERIES": 0, "SAMPLE": 300, "FIRST_BUDGET": 4}
VECTORIZERS = {"tfidf-chars": {"analyzer": "char", "ngram_range": (2, 4)}, "tfidf-words": {}}


def people(n, seed=0):
    """The last fifth repeat the first, with a letter changed."""
    rng = np.random.default_rng(seed)
    words = ["".join(each) for each in rng.choice(SYLLABLES, (n // 2, 3))]
    texts = [" ".join(each) + " street" for each in rng.choice(words, (n - n // 5, 4))]
    return texts + [f"{it[:i]}x{it[i + 1 :]}" for it, i in zip(texts, rng.integers(0, 27, n // 5), strict=False)]


def matrix(name, queries, records=None):
    vectorizer = TfidfVectorizer(**VECTORIZERS[name]).fit(records or queries)
    distances = cosine_distances(vectorizer.transform(queries), vectorizer.transform(records or queries))
    return distances if records else distances + np.diag(np.full(len(queries), np.inf))


def searcher(texts, name="tfidf-chars"):
    collection = Collection(data=Data.of(np.array(texts, object)), ids=[pd.RangeIndex(len(texts))])
    finder = Finder.fitted([simlab.get_measure(name)], collection.data.records, 0)
    return lambda: finder.nearest(collection, 3)


@pytest.fixture
def budgets(monkeypatch):
    """Every search counts as large. It lists the budget of each stretch that is computed, where 0 is exact."""
    for name, value in LIMITS.items():
        monkeypatch.setattr(term_search, name, value)
    seen, largest = [], Postings.largest
    monkeypatch.setattr(Postings, "largest", lambda *given: seen.append(given[-1]) or largest(*given))
    return seen


@pytest.fixture
def cheap(budgets, monkeypatch):
    """A shortlist is taken to pay, as it does among many more records."""
    monkeypatch.setattr(Postings, "work", lambda self, queries, chosen, k, budget=0: budget or 100_000)
    return budgets


@pytest.mark.parametrize("name", VECTORIZERS)
def test_a_budget_that_is_too_small_widens_until_link_finds_the_pairs_of_brute_force(cheap, monkeypatch, capsys, name):
    monkeypatch.setattr(term_search, "FIRST_BUDGET", 1)
    monkeypatch.setattr("simlab.similarities.finder.most_matches", lambda _: 5)
    pairs, expected = simlab.link(texts := people(1000), measure=name, threshold=0.4), matrix(name, texts)
    assert cheap[:3] == [0, 1, 2]
    assert cheap[-1] > 1
    assert pairs["distance"].to_numpy() == pytest.approx(expected[pairs["id"], pairs["match"]], abs=1e-9)
    assert len(pairs) >= 0.99 * (expected <= 0.4).sum() / 2 > 100
    assert len(re.findall(r"On a sample, that found (99\.\d|100\.0)% of", capsys.readouterr().out)) == 1


@pytest.mark.parametrize("within", [False, True])
@pytest.mark.parametrize("local", [0, 2])
def test_the_nearest_on_a_shortlist_are_nearly_all_those_of_brute_force(cheap, monkeypatch, within, local):
    monkeypatch.setattr("simlab.similarities.finder.DEPTH", 30)
    texts = people(800)
    queries, records = (texts, None) if within else (texts[500:], texts[:500])
    expected = matrix("tfidf-chars", queries, records)
    if local:
        own = np.sort(expected)[:, :local].mean(axis=1)
        expected = 2 * expected - own[:, None] - (own if within else np.sort(expected, axis=0)[:local].mean(axis=0))
    found = simlab.nearest(queries, records, "tfidf-chars:local=2" if local else "tfidf-chars", k=3)
    assert cheap[-1] > 0
    assert np.isclose(found["distance"], np.sort(expected)[:, :3].ravel()).mean() > 0.97


def test_the_paper_says_which_measures_took_a_shortlist(cheap):
    queries, documents = people(500)[400:], people(500)[:400]
    relevant = pd.DataFrame({"query": range(100), "document": range(100)})
    results = simlab.run_study(
        queries, against=documents, relevance=relevant, measures=["tfidf-chars", "bm25"], rivals="none", jobs=1
    )
    told = [line for line in method(results).splitlines() if "shortlist" in line]
    assert (len(told), "TF-IDF" in told[0], "BM25" in told[0]) == (1, True, False)
    assert re.search(r"that found (99\.\d|100\.0)\\% of", told[0])


def test_long_texts_end_at_the_exact_search_after_little_more_work(budgets, rng, capsys):
    texts = [" ".join(each) for each in rng.choice(SYLLABLES, (400, 150))]
    found = simlab.nearest(texts, measure="tfidf-chars", k=3)
    assert (budgets[-1], 4 in budgets, "sample" in capsys.readouterr().out) == (0, True, False)
    assert sum(budgets) < len(texts) * 150  # A query's terms have more postings than that.
    assert found["distance"].to_numpy() == pytest.approx(np.sort(matrix("tfidf-chars", texts))[:, :3].ravel())


@pytest.mark.parametrize(("name", "limits"), [("bm25", {}), ("tfidf-chars", {"EXACT_QUERIES": 500})])
def test_bm25_and_a_search_of_few_queries_stay_exact(cheap, monkeypatch, name, limits):
    for limit in limits.items():
        monkeypatch.setattr(term_search, *limit)
    with noting_recalls() as recalls:
        searcher(people(500), name)()
    assert (set(cheap), recalls) == ({0}, [])


def test_copies_and_texts_with_no_term_are_found_on_a_shortlist(cheap):
    found = searcher([*people(300), *["the same"] * 200, "", "", "x"])()
    assert cheap[-1] > 0
    assert (found.distances[300:500] == 0).all()
    assert found.distances[500:].tolist() == [[0, 0, 1]] * 3
    assert (np.diff(np.sort(found.indices)) > 0).all()


def test_neither_the_threads_nor_the_memory_budget_change_a_result(cheap):
    search, found = searcher(people(1000)), []
    for resources in Resources(1), Resources(2), Resources(2, 3e6):
        with resources.applied():
            found.append(search())
    np.testing.assert_equal(found[1:], [found[0]] * 2)
    with Resources(2, 5e5).applied(), pytest.raises(Skip, match="Counting the terms needs a memory budget of"):
        search()
    with Resources(2, 5e3).applied(), pytest.raises(Skip, match="Counting the terms needs a memory budget of"):
        searcher(people(1000))


def test_an_interrupted_search_goes_on_where_it_stopped(cheap, monkeypatch):
    monkeypatch.setattr(term_search, "MOST_QUERIES", 100)
    search, files = searcher(people(600)), {}
    expected, stretches = search(), len(cheap)

    def write_until_stopped(key, content):
        files[key] = content
        if len(files) == stretches - 2:
            raise KeyboardInterrupt

    with Keeping(SimpleNamespace(read=files.get, write=write_until_stopped), "").applied():
        with pytest.raises(KeyboardInterrupt):
            search()
        cheap.clear()
        np.testing.assert_equal(search(), expected)
        assert len(cheap) == 2
        other = searcher(people(600, seed=1))()
    np.testing.assert_equal(other, searcher(people(600, seed=1))())


def test_recall_counts_the_wanted_pairs_and_takes_any_of_a_tie(monkeypatch):
    monkeypatch.setattr("simlab.similarities.recall.FEWEST_PAIRS", 2)
    exact, found = np.array([[0.1, 0.3, 0.3], [0.6, 0.7, 0.8]]), np.array([[0.3, 0.3, 0.5], [0.6, 0.8, 0.9]])
    assert Wanted(first=2).recall(exact, found) == 2 / 4
    assert Wanted(threshold=0.3).recall(exact, found) == 2 / 3
    assert Wanted(threshold=None).recall(exact, found) == 1 / 2  # 0.1 and 0.6 stand out.
    assert Wanted(threshold=0).recall(exact, found) == 1 / 2  # The two closest stand in.


def test_a_study_of_relevance_says_the_recall_of_each_measure_that_took_a_shortlist(cheap):
    texts = people(300)
    grades = pd.DataFrame({"query": range(60), "document": range(60), "grade": 1})
    options = {"measures": ["tfidf-chars", "bm25"], "rivals": "none", "cache": False, "jobs": 1}
    (details,) = simlab.run_study(texts[240:], against=texts[:240], relevance=grades, **options).details.values()
    assert [note.split()[3] for note in details.notes if "On a sample" in note] == ["tfidf-chars"]


def test_a_study_of_matches_takes_the_same_shortlist_on_a_dask_worker(cheap, cli, cluster):
    def lower_the_limits(limits, work):
        from simlab.similarities import term_search

        vars(term_search).update(limits)
        term_search.Postings.work = work

    with Client(cluster[0], set_as_default=False) as client:
        client.wait_for_workers(2)
        client.run(lower_the_limits, LIMITS, Postings.work)
    pd.DataFrame({"name": people(300), "person": [*range(240), *range(60)]}).to_csv("people.csv", index=False)
    study = "--dataset people.csv --matches person --measure tfidf-chars auto --rivals none --no-cache"
    here, there = cli(study, "--jobs", 1), cli(study, "--scheduler", cluster[0])
    assert re.findall(r"(\S+) compared each record only", str(there.saved["details"])) == ["tfidf-chars", "auto"]
    assert [here.saved[it] for it in ("results", "details")] == [there.saved[it] for it in ("results", "details")]
