"""The original study's None and Isomap cells, as one would script them without simlab.

    python benchmarks/peers.py callables|cdist

It prints its scores as JSON, and imports nothing from simlab.
"""

import gzip
import json
import sys
import warnings
from pathlib import Path

import kmedoids
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.manifold import Isomap
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score, v_measure_score
from sklearn.neighbors import KNeighborsClassifier

BUNDLED = Path(__file__).parent.parent / "data/bundled"


def digits(part, n):
    def read(name, start):
        return np.frombuffer(gzip.decompress((BUNDLED / f"mnist/{part}-{name}-ubyte.gz").read_bytes()), "u1", -1, start)

    return read("images-idx3", 16).reshape(-1, 784)[:n].astype(float), read("labels-idx1", 8)[:n]


def aligned_profiles(a, b):
    """The measure as it is defined, on two flat images."""
    total = 0.0
    for axis in 0, 1:
        p, q = a.reshape(28, 28).sum(axis), b.reshape(28, 28).sum(axis)
        total += np.abs(np.roll(p, edge(q) - edge(p)) - q).sum()
    return total


def edge(profile):
    return np.argmax(20 * profile > 13 * profile.max())


def rolled(images):
    sums = [(image.sum(0), image.sum(1)) for image in images.reshape(-1, 28, 28)]
    return np.array([np.concatenate([np.roll(p, -edge(p)) for p in pair]) for pair in sums])


def census():
    train, test = (
        pd.read_csv(BUNDLED / f"adult/adult.{part}.gz", header=None, comment="|") for part in ("data", "test")
    )
    rich = train[14].str.contains(">")

    def encode(table):
        columns = [
            (table[j] - train[j].min()) / (train[j].max() - train[j].min())
            if train[j].dtype.kind == "i"
            else table[j].map(rich.groupby(train[j]).mean())
            for j in range(14)
        ]
        return np.column_stack(columns), table[14].str.contains(">").to_numpy()

    return *encode(train[:3257]), *encode(test[:1629])


def manhattan(a, b):
    return np.abs(a - b).sum()


def cells(train, y_train, test, y_test, metric, k, neighbours, clusters):
    """The scores of six cells. `metric` is a function, which each cell calls anew, or SciPy's name for one."""
    among_test, cross = test, test
    if isinstance(metric, str):
        train, cross, among_test = cdist(train, train, metric), cdist(test, train, metric), cdist(test, test, metric)
        metric = "precomputed"

    def isomap():
        return Isomap(n_neighbors=neighbours, metric=metric, neighbors_algorithm="brute")

    def medoids(x, metric):
        matrix = pairwise_distances(x, metric=metric)
        start = np.argpartition(matrix.sum(axis=1), clusters - 1)[:clusters]
        return kmedoids.alternating(matrix, start, max_iter=300).labels

    def linkage(x, metric):
        return AgglomerativeClustering(clusters, metric="precomputed", linkage="average").fit_predict(
            pairwise_distances(x, metric=metric)
        )

    knn, fitted = KNeighborsClassifier(k, metric=metric, algorithm="brute"), isomap().fit(train)
    scores = {
        "KNN_None": [knn.fit(train, y_train).score(cross, y_test)],
        "KNN_Isomap": [KNeighborsClassifier(k).fit(fitted.embedding_, y_train).score(fitted.transform(cross), y_test)],
    }
    shared = isomap().fit_transform(among_test) if metric == "precomputed" else None
    for name, cluster in ("K-Medoids", medoids), ("Binary-Partition", linkage):
        embedding = isomap().fit_transform(among_test) if shared is None else shared
        for step, found in ("None", cluster(among_test, metric)), ("Isomap", cluster(embedding, "euclidean")):
            silhouette = silhouette_score(among_test, found, metric=metric)
            scores[f"{name}_{step}"] = [adjusted_rand_score(y_test, found), v_measure_score(y_test, found), silhouette]
    return scores


def main(way):
    warnings.simplefilter("ignore")
    (train, y_train), (test, y_test) = digits("train", 1501), digits("t10k", 251)
    if way == "cdist":
        mnist = cells(rolled(train), y_train, rolled(test), y_test, "cityblock", 4, 4, 10)
    else:
        mnist = cells(train, y_train, test, y_test, aligned_profiles, 4, 4, 10)
    adult = cells(*census(), "cityblock" if way == "cdist" else manhattan, 7, 9, 2)
    print(
        json.dumps(
            {f"{name}_{cell}": each[cell] for name, each in [("MNIST", mnist), ("ADULT", adult)] for cell in each}
        )
    )


if __name__ == "__main__":
    main(sys.argv[1])
