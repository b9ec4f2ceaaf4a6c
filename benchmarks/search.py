"""The time of a search over its peers', in one run, and the memory of `link` on 100,000 records.

    python benchmarks/search.py [--folder BEIR_FOLDER] [--only speed link]

Each time runs from the raw texts to every query's ten nearest, and is the best of three.
"""

import argparse
import resource
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import simlab


def texts(n, length, seed):
    """Made-up words, some far commoner than others."""
    words = np.random.default_rng(seed).zipf(1.15, (n, length)) % 50_000
    return [" ".join(f"w{word}" for word in row) for row in words]


def customers(n):
    """Made-up people in five columns. A tenth of the rows repeat another, with a letter dropped from the surname."""
    rng = np.random.default_rng(0)
    syllables = [a + b + c for a in "bcdfghjklmnprstvwz" for b in "aeiou" for c in ("", "n", "r", "l")]

    def names(distinct, length):
        return rng.choice(["".join(each) for each in rng.choice(syllables, (distinct, length))], n - n // 10)

    table = pd.DataFrame({"given": names(800, 2), "surname": names(20_000, 3), "town": names(500, 3)})
    table["street"] = [f"{rng.integers(1, 200)} {name} street" for name in names(5000, 2)]
    table["born"] = rng.integers(1930, 2010, len(table)).astype(str)
    table["person"] = range(len(table))
    again = table.sample(n // 10, random_state=0)
    return pd.concat([table, again.assign(surname=again["surname"].str[:-1])], ignore_index=True)


def with_bm25s(queries, documents):
    import bm25s
    import Stemmer

    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()
    documents, queries = (bm25s.tokenize(each, stemmer=stemmer, show_progress=False) for each in (documents, queries))
    index.index(documents, show_progress=False)
    index.retrieve(queries, k=10, n_threads=2, show_progress=False)


def with_topn(queries, documents, **options):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    documents = (vectorizer := TfidfVectorizer(**options)).fit_transform(documents)
    sp_matmul_topn(vectorizer.transform(queries), documents.T, 10, n_threads=2)


def race(name, measure, peer, queries, documents):
    works = partial(simlab.nearest, queries, documents, measure), partial(peer, queries, documents)
    ours, theirs = np.min([[timeit.timeit(work, number=1) for work in works] for _ in range(3)], axis=0)
    print(f"{name}, {measure}: {ours:.2f} s against {theirs:.2f} s, or {ours / theirs:.2f} times as long", flush=True)


def link(measure, threshold, weights):
    table, began = customers(100_000), timeit.default_timer()
    pairs = simlab.link(table, measure=measure, threshold=threshold, weights=weights, drop="person")
    seconds, peak = timeit.default_timer() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    right = (table["person"][pairs["id"]].to_numpy() == table["person"][pairs["match"]].to_numpy()).sum()
    print(f"link, {measure}: {seconds:.0f} s and {peak:.2f} GB. {right:,} of its {len(pairs):,} pairs are true.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--only", nargs="+", default=["speed", "link"])
    arguments = parser.parse_args()
    if "speed" in arguments.only:
        collections = {"made-up texts": (texts(5000, 8, 1), texts(20_000, 60, 0))}
        if arguments.folder:
            files = (next(arguments.folder.glob(f"{name}.jsonl*")) for name in ("queries", "corpus"))
            collections[arguments.folder.name] = [pd.read_json(it, lines=True)["text"].tolist() for it in files]
        for name, both in collections.items():
            race(name, "bm25", with_bm25s, *both)
            race(name, "tfidf-words", with_topn, *both)
        people = customers(20_000).drop(columns="person").agg(" ".join, axis=1).tolist()
        by_characters = partial(with_topn, analyzer="char", ngram_range=(2, 4))
        race("made-up people", "tfidf-chars", by_characters, people[:10_000], people[10_000:])
    if "link" in arguments.only:
        names = [f"{column}: {it}" for column in ("(all)", "surname") for it in ("characters", "characters, local")]
        for job in ("tfidf-chars", 0.2, None), ("auto", 0.5, {"(bias)": -14} | dict.fromkeys(names, 10)):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # A new process has a peak of its own.
                pool.submit(link, *job).result()
