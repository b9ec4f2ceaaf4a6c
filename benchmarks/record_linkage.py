"""The held-out F1 of the recordlinkage package on Abt-Buy and DBLP-ACM, scored as simlab scores.

    python benchmarks/record_linkage.py FOLDER

FOLDER is as for matching.py. This imports nothing from simlab, since recordlinkage needs a pandas before 3.
Each record keeps the 20 candidates whose first column is most alike. A logistic regression learns from three
similarities of each column, and the threshold is chosen on training records.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import recordlinkage
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import KFold

SETS = {
    "Abt-Buy": ("D2", "abt.csv", "buy.csv", "|", recordlinkage.index.Full()),
    "DBLP-ACM": ("D4", "dblp.csv", "acm.csv", "%", recordlinkage.index.Block("year")),
}


def compared(tables, pairs, columns, methods):
    compare = recordlinkage.Compare()
    for column in columns:
        for method in methods:
            compare.string(column, column, method=method)
    parts = (compare.compute(pairs[start : start + 50_000], *tables) for start in range(0, len(pairs), 50_000))
    return pd.concat(parts).fillna(0)


def features_of(first, second, index):
    tables = [table.apply(lambda column: column.str.lower()) for table in (first, second)]
    alike = compared(tables, index.index(*tables), first.columns[:1], ["cosine"])[0]
    shortlist = alike.sort_values(ascending=False).groupby(level=0).head(20).index
    return compared(tables, shortlist, first.columns, ["jarowinkler", "cosine", "qgram"])


def f1(features, matches, records):
    is_match, owners, right, taken = features.index.isin(matches), features.index.get_level_values(0), 0, 0
    for _, test in KFold(5, shuffle=True, random_state=0).split(records):
        train = ~owners.isin(records[test])
        model = recordlinkage.LogisticRegressionClassifier(C=10, max_iter=1000)
        model.fit(features[train], features.index[train & is_match])
        chances = model.prob(features).to_numpy()
        precision, recall, cuts = precision_recall_curve(is_match[train], chances[train])
        cut = cuts[np.argmax((precision * recall / (precision + recall + 1e-12))[:-1])]
        linked = ~train & (chances >= cut)
        right, taken = right + (linked & is_match).sum(), taken + linked.sum()
    return 2 * right / (taken + len(matches))


if __name__ == "__main__":
    for name, (part, *files, separator, index) in SETS.items():
        folder = Path(sys.argv[1], "pyjedai", part)
        first, second, matches = (pd.read_csv(folder / it, sep=separator, dtype=str) for it in (*files, "gt.csv"))
        first, second = first.set_index("id"), second.set_index("id")
        features = features_of(first, second, index)
        print(f"{name}: {f1(features, pd.MultiIndex.from_frame(matches), first.index):.3f}", flush=True)
