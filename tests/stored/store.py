"""Writes what users store, as the installed simlab writes it: results files of every truth, pickles, answers and seals.

    python tests/stored/store.py FOLDER [results] [pickles] [fitted] [answers] [seal]

Run it from a release whose formats are new, with a folder named after its commit. Such a folder is never edited.
All its data is made up here.
"""

import itertools
import json
import os
import pickle
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import simlab
from simlab.similarities import MEASURES

N = 24
MINE = '''import numpy as np

import simlab


def by_name(a, b, years=10):
    return abs(a["age"] - b["age"]) / years + (a["job"] != b["job"])


def on_vectors(a, b):
    return np.abs(a - b).sum()


def uphill(a, b):
    return np.maximum(a - b, 0).sum()


def likeness(a, b):
    return np.exp(-np.abs(a - b).sum() / 50)


class Centred(simlab.Norm):
    """L1 from the training mean."""

    p = 1

    def fit(self, records, labels=None):
        self.mean_ = np.mean(records, axis=0)
        return self

    def encode(self, records):
        return np.abs(records - self.mean_)
'''


def samples():
    """Records of each kind, from arithmetic alone, so that they are the same under every library."""
    i = np.arange(N)
    waves = np.abs(np.sin(np.outer(i + 1, np.arange(1, 65)) * 0.37 + (i % 2)[:, None]))
    words = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan", "yew"]
    table = {
        "age": 20.0 + i * 7 % 41,
        "weight": np.where(i % 7 == 3, np.nan, 50 + 40 * waves[:, 0]),
        "job": [("clerk", "cook", "nurse")[each % 3] for each in i],
    }
    return {
        "table": pd.DataFrame(table),
        "vectors": waves[:, :5] + 0.1,
        "bits": (waves[:, :9] > 0.6) * 1.0,
        "series": np.fromiter((waves[each, : 20 + each % 3] for each in i), object),
        "images": (255 * waves).reshape(N, 8, 8),
        "text": np.array([" ".join(words[(each * step) % 9] for step in (1, 2, 4)) + "s" * (each % 4) for each in i]),
        "sets": np.fromiter(({words[each % 9], words[each * 2 % 7], "yew"} for each in i), object),
        "molecules": np.array(["C" * (1 + each % 6) + ("O", "N", "Cl", "c1ccccc1")[each // 6] for each in i]),
    }


LABELS = np.arange(N - 4) % 2


def split(records):
    return records[: N - 4], records[N - 4 :]


def output(thing, records):
    """What a stored measure or model makes of the last four records."""
    known, new = split(records)
    if isinstance(thing, simlab.Measure):
        if "Local" in type(thing).__name__ or getattr(thing, "local_scaling", 0):
            return simlab.nearest(new, known, thing, k=2)["distance"].to_numpy()
        return simlab.distances(new, known, thing)[:, :5]
    if isinstance(thing, simlab.Clusterer):
        return thing.labels_
    if getattr(thing, "metric", None) == "precomputed":
        new = simlab.distances(new, known)
    if isinstance(thing, simlab.Transformer):
        return thing.transform(new) if thing.places_new_records else thing.embedding_
    return thing.predict_proba(new) if hasattr(thing, "predict_proba") else thing.predict(new)


def fitted(kinds):
    """Each measure on the first two kinds that it suits, users' measures, and each model."""
    for name in sorted(MEASURES.keys() - {"sentence", "learned"}):
        suited = [kind for kind in kinds if not simlab.get_measure(name).unsuited(kinds[kind])]
        for kind in ["molecules"] if name in ("morgan", "maccs") else [it for it in suited if it != "molecules"][:2]:
            yield name, kind, simlab.get_measure(name)
    yield "by-name", "table", simlab.get_measure("mine.py:by_name:years=5")
    yield "on-vectors", "table", simlab.get_measure("mine.py:on_vectors")
    yield "scaled", "table", simlab.get_measure("mine.py:on_vectors", scale="range")
    yield "symmetrised", "vectors", simlab.get_measure("mine.py:uphill", symmetrise="max")
    yield "similarity", "vectors", simlab.get_measure("mine.py:likeness", similarity=True)
    yield "class", "vectors", simlab.get_measure("mine.py:Centred")
    yield "listed", "vectors", simlab.get_measure("minkowski:p=1,3")
    if hasattr(simlab, "nearest"):
        yield "local", "text", simlab.get_measure("tfidf-chars:local=2")
    for metric in "gower", "auto", "lin", "log-odds", "mine.py:by_name":
        yield f"KNN-{metric.rpartition(':')[2]}", "table", simlab.KNN(3, metric=metric)
    yield "KNN-tfidf", "text", simlab.KNN(3, metric="tfidf-words")
    yield "KNN-precomputed", "vectors", simlab.KNN(3, metric="precomputed")
    yield "KNNRegressor", "table", simlab.KNNRegressor(3, metric="gower")
    yield "Tuned", "table", simlab.Tuned("minkowski", k=[1, 3])
    for name in "PCoA", "Isomap", "Diffusion", "NMDS", "RandomProjection", "KMedoids", "KMeans", "BinaryPartition":
        yield name, "table", getattr(simlab, name)(2)


def store_pickles():
    kinds, expected = samples(), {}
    with zipfile.ZipFile("pickles.zip", "w", zipfile.ZIP_LZMA) as archive:
        for name, kind, thing in fitted(kinds):
            known = split(kinds[kind])[0]
            thing.fit(simlab.distances(known) if "precomputed" in name else known, LABELS)
            archive.writestr(f"{name}.{kind}", pickle.dumps(thing))
            expected[f"{name}.{kind}"] = np.asarray(output(thing, kinds[kind]), float).tolist()
        archive.writestr("expected.json", json.dumps({"python": sys.version_info[:2], "outputs": expected}))


def fitted_output(best, name):
    """What a stored FittedMeasure makes of raw records."""
    kinds = samples()
    if name in kinds:
        return best.apply(new_table() if name == "table" else kinds[name][-4:])[["vote", "distance"]]
    texts = [f"{each} elm" for each in kinds["text"][[1, 1, 2, 5]]]
    return (best.link(texts) if name.startswith("matches") else best.nearest(texts, k=3))["distance"]


def new_table():
    return samples()["table"].assign(seen=[f"{1 + i}/02/2020" for i in range(N)], size=[f"{i},5 kg" for i in range(N)])


def store_fitted():
    kinds, expected = samples(), {}
    texts, things = (
        pd.DataFrame({"text": kinds["text"]}),
        pd.DataFrame({"text": kinds["text"], "thing": np.arange(N) % 9}),
    )
    grades = pd.DataFrame({"query": range(9), "document": range(9), "grade": 1})
    labelled = {
        "table": "gower",
        "vectors": "auto",
        "images": "cosine",
        "series": "dtw",
        "text": "tfidf-chars",
        "sets": "jaccard",
    }
    records = kinds | {"table": new_table()}
    studies = {
        **{
            kind: simlab.run_study(records[kind][:-4], LABELS, measures=it, k=3, repeats=1)
            for kind, it in labelled.items()
        },
        **{
            f"relevance {it}": simlab.run_study(texts[:9], against=texts, relevance=grades, measures=it)
            for it in ("bm25", "indel")
        },
        **{f"matches {it}": simlab.run_study(things, matches="thing", measures=it) for it in ("auto", "tfidf-words")},
    }
    with zipfile.ZipFile("fitted.zip", "w", zipfile.ZIP_LZMA) as archive:
        for name, results in studies.items():
            archive.writestr(name, pickle.dumps(best := results.best()))
            expected[name] = np.asarray(fitted_output(best, name), float).tolist()
        archive.writestr("expected.json", json.dumps(expected))


def store_results():
    kinds, ids = samples(), [f"r{i}" for i in range(N)]
    points, texts = kinds["vectors"].round(3), kinds["text"]
    table = pd.DataFrame(points, pd.Index(ids, name="id"), list("abcde"))
    table.assign(label=np.arange(N) % 2).to_csv("points.csv")
    table[["a", "b"]].to_csv("variables.csv")
    pairs = [(i, (i + step) % N) for i in range(N) for step in (1, 5)]
    rated = [(ids[i], ids[j], -round(np.abs(points[i, :3] - points[j, :3]).sum(), 2)) for i, j in pairs]
    pd.DataFrame(rated, columns=["left", "right", "rating"]).to_csv("ratings.csv", index=False)
    triplets = [(ids[i], ids[(i + 2) % N], ids[(i + 7) % N]) for i in range(N)]
    pd.DataFrame(triplets, columns=["anchor", "closer", "farther"]).to_csv("triplets.csv", index=False)
    pd.DataFrame({"id": ids, "text": texts}).to_csv("documents.csv", index=False)
    pd.DataFrame({"id": range(9), "text": [it[:-3] for it in texts[:9]]}).to_csv("queries.csv", index=False)
    pd.DataFrame({"query": range(9), "document": ids[:9], "grade": 1}).to_csv("grades.csv", index=False)
    pd.DataFrame({"id": ids, "text": texts, "thing": np.arange(N) % 9}).to_csv("things.csv", index=False)
    numeric = {"measures": ["mine.py:on_vectors", "minkowski:p=1,3"], "rivals": ["cosine"]}
    one_cell = {"transforms": "none", "algorithms": "knn", "repeats": 1}
    studies = {
        "classes": ("points.csv", {**numeric, **one_cell}),
        "quantity": ("points.csv", {"label": "e", "drop": "label", "score": "mae", **numeric, **one_cell}),
        "ratings": ("points.csv", {"ratings": "ratings.csv", **numeric}),
        "triplets": ("points.csv", {"triplets": "triplets.csv", **numeric}),
        "reference": ("points.csv", {"reference": "variables.csv", "measures": ["auto", "cosine"]}),
        "relevance": (
            "queries.csv",
            {"against": "documents.csv", "relevance": "grades.csv", "measures": ["bm25", "tfidf-chars:local=2"]},
        ),
        "matches": ("things.csv", {"matches": "thing", "measures": ["auto", "tfidf-chars", "indel"]}),
        "nothing": ("points.csv", {"unlabelled": True, "measures": ["euclidean", "cosine"]}),
    }
    for name, (data, settings) in studies.items():
        simlab.run_study(data, **settings).save("out").rename(f"{name}.json")
    shutil.rmtree("out")


def store_answers():
    """One answer in seven is unsure. The measure is one whose distances no later release will change."""
    ids, asked = [f"=r{i}" for i in range(N)], itertools.count(1)
    pd.DataFrame({"id": ids, "text": samples()["text"], "thing": np.arange(N) % 3}).to_csv("things.csv", index=False)

    def oracle(a, b):
        return a["thing"] == b["thing"] if next(asked) % 7 else None

    how = {"drop": "thing", "measures": "indel", "answers": "answers.csv"}
    results = simlab.run_study("things.csv", ask=10, audit=10, oracle=oracle, **how)
    results.save("out").rename("answers.json")
    Path("matcher.pickle").write_bytes(pickle.dumps(results.best()))
    shutil.rmtree("out")


def store_seal():
    """Without ids, so that only the hashes of the cells can find the records."""
    i, waves = np.arange(3 * N), np.sin(np.arange(3 * N) * 7.3)
    table = pd.DataFrame(
        {"x": waves.round(4), "job": [("clerk", "Cook", None)[it % 3] for it in i], "label": i * 7 % 5 % 2}
    )
    table.to_csv("sealed.csv", index=False)
    results = simlab.run_study("sealed.csv", measures="gower", seal=0.25, final=True, out="sealed", cache=False)
    results.save("sealed").rename("sealed.json")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    if not Path("mine.py").exists():
        Path("mine.py").write_text(MINE)
    for what in sys.argv[2:]:
        globals()[f"store_{what}"]()
