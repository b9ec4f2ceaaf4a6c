"""The time of a search over its peers', in one run, and the memory of `link` on 100,000 records.

Usage: python benchmarks/search.py
"""

import resource
import timeit

import bm25s
import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

import simlab


def texts(n, length, seed):
    """Made-up words, some far commoner than others."""
    words = np.random.default_rng(seed).zipf(1.15, (n, length)) % 50_000
    return [" ".join(f"w{word}" for word in row) for row in words]


def with_bm25s():
    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()
    documents, queries = (bm25s.tokenize(each, stemmer=stemmer, show_progress=False) for each in (DOCUMENTS, QUERIES))
    index.index(documents, show_progress=False)
    index.retrieve(queries, k=10, n_threads=2, show_progress=False)


def with_topn():
    documents = (vectorizer := TfidfVectorizer()).fit_transform(DOCUMENTS)
    sp_matmul_topn(vectorizer.transform(QUERIES), documents.T, 10, n_threads=2)


def seconds(work):
    return min(timeit.repeat(work, number=1, repeat=2))


DOCUMENTS, QUERIES = texts(20_000, 60, 0), texts(5000, 8, 1)
if __name__ == "__main__":
    for measure, name, peer in ("bm25", "bm25s", with_bm25s), ("tfidf-words", "sparse_dot_topn", with_topn):
        ours = seconds(lambda measure=measure: simlab.nearest(QUERIES, DOCUMENTS, measure))
        print(f"{measure}: {ours / seconds(peer):.2f} times the time of {name}", flush=True)
    began = timeit.default_timer()
    simlab.link(texts(100_000, 8, 2), measure="tfidf-words", threshold=0.1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"link: {timeit.default_timer() - began:.0f} s, and {peak:.2f} GB at most")
