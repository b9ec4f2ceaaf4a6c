"""A measure on sets against the standard ones, and the same records as a sparse matrix.

python examples/baskets.py
"""

import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer

import simlab

STAPLES = {"bread", "milk", "eggs", "tea", "rice", "soap", "salt", "apples"}
SPECIAL = {"baker": ["flour", "yeast", "sugar", "butter"], "gardener": ["seeds", "gloves", "compost", "twine"]}


def beyond_staples(a, b):
    """Jaccard, without the items that everybody buys."""
    a, b = a - STAPLES, b - STAPLES
    return len(a ^ b) / max(len(a | b), 1)


rng = np.random.default_rng(0)
shoppers = [*SPECIAL] * 60
baskets = [{*rng.choice(sorted(STAPLES), 6), rng.choice(SPECIAL[who])} for who in shoppers]
results = simlab.run_study(baskets, shoppers, measures=[beyond_staples], repeats=2)
print(results)

matrix = MultiLabelBinarizer(sparse_output=True).fit_transform(baskets)
print(simlab.KNN(metric="cosine").fit(matrix[:90], shoppers[:90]).score(matrix[90:], shoppers[90:]))
