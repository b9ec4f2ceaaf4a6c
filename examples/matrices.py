"""Two matrices of distances and a kernel, computed elsewhere and joined to their labels by id.

python examples/matrices.py
"""

import pandas as pd
from sklearn.datasets import load_wine
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.preprocessing import scale

import simlab

X, y = load_wine(return_X_y=True)
ids = [f"wine-{i}" for i in range(len(y))]
made = {"raw": euclidean_distances(X), "scaled": euclidean_distances(scale(X)), "kernel": rbf_kernel(scale(X))}
matrices = {name: pd.DataFrame(values, ids, ids) for name, values in made.items()}

results = simlab.run_study(None, pd.Series(y, ids), measures=matrices, similarity="kernel")
print(results.summary())
