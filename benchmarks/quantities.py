"""`auto` for a quantity, beside tuned `gower` and scikit-learn's random forest, by R² on the same four folds.

    python benchmarks/quantities.py

In a bundled table, one numeric column is the label and the class becomes a feature.
"""

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score

from simlab import load_data, run_study
from simlab.api.inputs import prepared
from simlab.experiment.planning.datasets import truth_of
from simlab.experiment.planning.plan import make_plan

TABLES = "uci:autos", "uci:wine", "uci:cleveland", "uci:german-credit", "uci:vehicle", "uci:glass", "penguins"


def tables():
    yield "diabetes", *load_diabetes(return_X_y=True, as_frame=True)
    for name in TABLES:
        records, classes = load_data(name)
        label = records.select_dtypes("number").nunique().idxmax()  # The column with the most distinct values.
        records = records.assign(kind=classes).dropna(subset=label)
        yield f"{name.removeprefix('uci:')}: {label}", records.drop(columns=label), records[label]


def forest(records, values, settings):
    """On the folds that the study draws."""
    study, (source,) = prepared(records, values, settings)
    plan = make_plan(study, source, truth_of(source, study))
    data = plan.data
    points, estimates = pd.get_dummies(data.records).to_numpy(float), np.zeros(len(data))
    for fold in plan.design.answer_resampling.repeats[0]:
        model = RandomForestRegressor(random_state=0).fit(points[fold.train], data.labels[fold.train])
        estimates[fold.test] = model.predict(points[fold.test])
    return r2_score(data.labels, estimates)


if __name__ == "__main__":
    rows, settings = (
        {},
        {"measures": ["auto", "gower"], "score": "r2", "tune": True, "repeats": 1, "log_level": "error"},
    )
    for name, records, values in tables():
        settings["numeric"] = list(records.select_dtypes("number"))  # Some all but give the label, and honestly.
        results = run_study(records, values, **settings)
        rows[name] = {each.measure: each.mean for each in results.answers["DATA"].ranking}
        rows[name]["random forest"] = forest(records, values, settings)
    table = pd.DataFrame(rows).T[["auto", "gower", "random forest"]]
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())
