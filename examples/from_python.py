"""A study from Python, as in a notebook, and simlab's estimators in scikit-learn's tools.

python examples/from_python.py
"""

import numpy as np
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import simlab

wine = load_wine(as_frame=True).frame


def relative(a, b):
    return (np.abs(a - b) / (a + b)).sum()


results = simlab.run_study(wine, label="target", measures=[relative], transforms=["none", "pcoa"])
print(results.summary())
table = results.to_frame()
print(table.query("metric == 'accuracy'").pivot(index="transformation", columns="measure", values="mean"))

pipeline = make_pipeline(simlab.PCoA(n_components=5), simlab.KNN())
search = GridSearchCV(pipeline, {"pcoa__metric": ["gower", relative], "knn__k": [1, 5]}, cv=3)
print("Best accuracy in the search:", search.fit(wine.drop(columns="target"), wine["target"]).best_score_)
