"""The time of a search over its peers', in one run, and how `link` grows to a million records.

    python benchmarks/search.py [--folder BEIR_FOLDER] [--matches FOLDER] [--only speed link growth recall]

speed    From the raw texts to every query's ten nearest, as the best of three.
link     100,000 people against sparse_dot_topn, whose pairs are those of an exact search.
growth   The time and the peak memory of five times the records, and of auto on a million.
recall   Harder typos, and real records that are forced onto the shortlist. FOLDER is as for matching.py.
"""

import argparse
import resource
import timeit
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import simlab
from simlab.similarities import term_search
from simlab.similarities.recall import noting_recalls

THRESHOLD = 0.2
WEIGHTS = {"(bias)": -14} | {
    f"{column}: {it}": 10 for column in ("(all)", "surname") for it in ("characters", "characters, local")
}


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


def mistyped(n):
    """As `customers`, but each repeat has a letter changed in each of three columns, and a year that is one off."""
    table, rng = customers(n), np.random.default_rng(1)
    again = table.index[n - n // 10 :]
    for column in "given", "surname", "street":
        cells = table.loc[again, column]
        places, letters = rng.integers(cells.str.len()), rng.choice(list("abcdefghijklmnopqrstuvwxyz"), len(cells))
        table.loc[again, column] = [
            it[:i] + new + it[i + 1 :] for it, i, new in zip(cells, places, letters, strict=True)
        ]
    table.loc[again, "born"] = (table.loc[again, "born"].astype(int) + 1).astype(str)
    return table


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


def link_with_topn(table):
    """Each record's 20 nearest within the threshold, as in `link`. The 21st is the record itself."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    joined = [" ".join(row) for row in table.drop(columns="person").to_numpy()]
    rows = TfidfVectorizer(analyzer="char", ngram_range=(2, 4), dtype=np.float32).fit_transform(joined)
    first, second = sp_matmul_topn(rows, rows.T, 21, threshold=1 - THRESHOLD, n_threads=2).nonzero()
    return {(min(pair), max(pair)) for pair in zip(first, second, strict=True) if pair[0] != pair[1]}


def linked(*tables, **options):
    pairs = simlab.link(*tables, log_level="error", **options)
    return set(zip(pairs["id"], pairs["match"], strict=True))


def timed(work, *arguments, **options):
    began = timeit.default_timer()
    return work(*arguments, **options), timeit.default_timer() - began


def share(found, exact):
    return f"{len(found & exact) / len(exact):.2%} of the exact search's {len(exact):,} pairs"


def race_to_link():
    table = customers(100_000)
    found, ours = timed(linked, table, threshold=THRESHOLD, drop="person")
    exact, theirs = timed(link_with_topn, table)
    print(f"link, 100,000 people: {ours:.1f} s against {theirs:.1f} s, or {theirs / ours:.1f} times as fast")
    print(f"link, 100,000 people: {share(found, exact)}", flush=True)


def link_alone(n, options):
    table = customers(n)
    pairs, seconds = timed(linked, table, drop="person", **options)
    peak, person = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, table["person"].to_numpy()
    right = sum(person[first] == person[second] for first, second in pairs)
    found = f"It gave {right:,} of the {n // 10:,} true pairs, and {len(pairs) - right:,} others."
    print(f"link, {n:,} people, {options['measure']}: {seconds:.1f} s and {peak:.2f} GB. {found}", flush=True)
    return seconds


def in_new_process(n, **options):
    """It has a peak of memory of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(link_alone, n, options).result()


def growth():
    for n in 20_000, 200_000:
        small, large = (in_new_process(size, measure="tfidf-chars", threshold=THRESHOLD) for size in (n, 5 * n))
        print(f"From {n:,} to {5 * n:,} people: {large / small:.1f} times as long", flush=True)
    in_new_process(1_000_000, measure="auto", threshold=0.5, weights=WEIGHTS)


def recall(name, *tables, **options):
    with noting_recalls() as checked:
        found = linked(*tables, **options)
    with patch.object(term_search, "EXACT_PAIRS", np.inf):
        exact = linked(*tables, **options)
    how = f"Its own check said {min(checked):.1%}." if checked else "It chose the exact search."
    print(f"{name}, within {options['threshold']}: {share(found, exact)}. {how}", flush=True)


@contextmanager
def as_if_large():
    """Lists are as short as in a very large table, and a shortlist is taken whatever it costs."""
    with (
        patch.multiple(term_search, EXACT_PAIRS=0, EXACT_QUERIES=0, SAMPLE=300, FIRST_BUDGET=250),
        patch.object(term_search.Postings, "work", lambda self, queries, chosen, k, budget=0: budget or np.inf),
        patch("simlab.similarities.finder.most_matches", lambda collection: 20),
    ):
        yield


def real_records(folder):
    from matching import TWO_TABLES, one_table

    for name in "Walmart-Amazon", "DBLP-ACM":
        part, *files = TWO_TABLES[name]
        yield name, [str(folder / "pyjedai" / part / each) for each in files]
    yield "Febrl", [one_table(folder, "febrl").drop(columns="entity")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--matches", type=Path)
    parser.add_argument("--only", nargs="+", default=["speed", "link", "growth", "recall"])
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
    if {"link", "growth"} & set(arguments.only):
        linked(customers(20_000), measure="auto", threshold=0.5, weights=WEIGHTS, drop="person")  # It compiles.
    if "link" in arguments.only:
        race_to_link()
    if "growth" in arguments.only:
        growth()
    if "recall" in arguments.only:
        recall("100,000 people with four typos", mistyped(100_000), threshold=0.5, drop="person")
        for name, tables in real_records(arguments.matches) if arguments.matches else ():
            for threshold in 0.4, 0.7:
                with as_if_large():
                    recall(name, *tables, threshold=threshold)
