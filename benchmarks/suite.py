"""The uci suite with seven tuned rivals, beside a scikit-learn script that does the same with GridSearchCV.

    python benchmarks/suite.py [--only standard all]

Both score four folds of each table, and choose k and the scale of the columns on the training records. The peer
chooses on four inner folds, on every core. Its Gower distance is Manhattan on ranges and halved one-hot columns.
"""

import argparse
import time
import warnings

import numpy as np
from scaling import watch
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.covariance import LedoitWolf
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, QuantileTransformer, StandardScaler

from simlab import get_measure
from simlab.data.source import Source
from simlab.data.suites import members
from simlab.evaluation.validation import KS

PEERS = "gower", "euclidean", "manhattan", "cosine", "chebyshev", "canberra", "mahalanobis"
FOLDS = StratifiedKFold(4, shuffle=True, random_state=0)
SCALERS = {"standard": StandardScaler(), "range": MinMaxScaler(), "rank": QuantileTransformer(), "none": "passthrough"}


class Whiten(LedoitWolf):
    def transform(self, X):
        values, vectors = np.linalg.eigh(self.precision_)
        return X @ vectors * np.sqrt(np.maximum(values, 0))


def search(name):
    gower = name == "gower"
    numbers = Pipeline([("fill", SimpleImputer()), ("scale", MinMaxScaler() if gower else StandardScaler())])
    categories = make_pipeline(
        OneHotEncoder(handle_unknown="ignore", sparse_output=False), FunctionTransformer(lambda x: x / (1 + gower))
    )
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (categories, make_column_selector(dtype_exclude="number")),
    )
    metric = {"gower": "manhattan", "mahalanobis": "euclidean"}.get(name, name)
    whiten = Whiten() if name == "mahalanobis" else "passthrough"
    model = Pipeline([("columns", columns), ("whiten", whiten), ("knn", KNeighborsClassifier(metric=metric))])
    grid = {"knn__n_neighbors": KS}
    if scales := get_measure(name).param_grid.get("scale"):
        grid["columns__pipeline-1__scale"] = [SCALERS[scale] for scale in scales]
    return GridSearchCV(model, grid, cv=FOLDS)


def peer(locations):
    means = {name: [] for name in PEERS}
    for data in (Source(location).load() for location in locations):
        for name, found in means.items():
            found.append(cross_val_score(search(name), data.records, data.labels, cv=FOLDS, n_jobs=-1).mean())
    return {name: round(float(np.mean(found)), 3) for name, found in means.items()}


def standard(locations):
    lean = "--transform", "none", "--algorithm", "knn", "--repeats", 1
    seconds, memory = watch("--dataset", *locations, "--measure", *PEERS, "--tune", *lean, show=True)
    start = time.perf_counter()
    print("scikit-learn's means:", peer(members(locations[0]) or locations))
    slow = time.perf_counter() - start
    print(
        f"seven rivals, tuned: {seconds:.0f} s and {memory:.1f} GB; scikit-learn: {slow:.0f} s; {slow / seconds:.1f}×"
    )


def everything(locations):
    seconds, memory = watch("--dataset", *locations, "--measure", "all", "--tune", show=True)
    print(f"all --tune: {seconds / 60:.1f} min and {memory:.1f} GB")


if __name__ == "__main__":
    parts = {"standard": standard, "all": everything}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--dataset", nargs="+", default=["uci"], help="fewer tables, for a quick look")
    flags = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in flags.only:
        parts[part](flags.dataset)
