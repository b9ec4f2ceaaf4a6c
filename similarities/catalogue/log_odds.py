"""A measure for tables that weights each column by what it tells of the class."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.stats.contingency import chi2_contingency, crosstab
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from simlab.data.kinds.kind import Records
from simlab.similarities.encoding import Bins, Encoding, Lookup, class_codes, numbered_bins, observed, table_columns
from simlab.similarities.engine.resources import slices
from simlab.similarities.shapes import ByColumn, Norm

LEVELS = 254  # With one more for the rest, this is all that the booster can tell apart.


class LogOdds(ByColumn, Norm):
    """L1, with each value replaced by its contribution to the log-odds in an additive model of the class.

    After `fit`, `importances_` holds each column's share of the spread of the training records.
    """

    title = "log-odds distance"
    formula = r"\sum_i \|f_i(a_i) - f_i(b_i)\|_1"
    _legend = (
        "Here $f_i$ is what column $i$ adds to the log-odds of the classes, in 100 rounds of boosted trees that each "
        r"see one column. For a column of categories, it is shrunk by the share of the column's $\chi^2$ with the "
        "class that chance would give."
    )
    p = 1
    uses_labels = needs_classes = True
    citation = "friedman2000"

    def _affordable(self, records: Records, classes: int) -> bool:
        """It grows a hundred trees for each class, and they need many records."""
        return len(records) >= 400 * classes

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        columns = table_columns(records)
        levels = {name: _levels(values) for name, values in columns.items()}
        categorical = frozenset(name for name, coder in levels.items() if isinstance(coder, Lookup))
        codes, classes = Encoding(levels, categorical)(records), class_codes(labels)
        # Trees that each look at one column add up to one function for each. Offering a tree only some
        # of the columns spreads the weight over correlated ones, whose noise then averages out.
        booster = HistGradientBoostingClassifier(
            max_iter=100,
            learning_rate=0.3,
            max_leaf_nodes=3,
            min_samples_leaf=min(5, max(1, len(codes) // 10)),
            l2_regularization=5,
            max_features=0.3,
            interaction_cst="no_interactions",
            categorical_features=[name in categorical for name in levels],
            early_stopping=False,
            random_state=0,
        )
        with threadpool_limits(1, "openmp"):  # Trees this small are slower on several threads.
            booster.fit(codes, classes)
            effects = list(_effects(booster, codes[0], [coder.rows for coder in levels.values()]))
        coders, spreads = {}, {}
        for (name, coder), effect, column in zip(levels.items(), effects, codes.T, strict=True):
            effect = effect * _credibility(column, classes) if name in categorical else effect
            coders[name] = replace(coder, rows=effect[:, np.ptp(effect, axis=0) > 1e-9])
            values = coders[name](columns[name])
            spreads[name] = float(np.abs(values - values.mean(axis=0)).sum())
        total = sum(spreads.values())
        if total == 0:  # Nothing was learned, and all records are alike. A row still needs a number.
            coders = {name: replace(coder, rows=np.zeros((len(coder.rows), 1))) for name, coder in levels.items()}
        self.encoding_ = Encoding(coders, categorical)
        self.importances_: dict[Hashable, float] = {name: spread / (total or 1) for name, spread in spreads.items()}
        return self


def _levels(values: np.ndarray) -> Bins | Lookup:
    """A coder from values to whole numbers: quantile bins, or the commonest categories. The rest are NaN."""
    if values.dtype == object:
        common = [category for category, _ in Counter(values).most_common(LEVELS)]
        return Lookup({category: i for i, category in enumerate(common)}, np.r_[np.arange(len(common)), np.nan])
    distinct = np.unique(observed(values))
    edges = (distinct[1:] + distinct[:-1]) / 2
    if len(distinct) > LEVELS:
        edges = np.unique(np.quantile(observed(values), np.linspace(0, 1, LEVELS + 1)[1:-1]))
    return Bins(edges, np.zeros(2)) if np.isnan(values).all() else numbered_bins(edges)


def _credibility(categories: np.ndarray, classes: np.ndarray) -> float:
    """The part of a column's association with the class that is more than chance, from 0 to 1.

    Trees find a pattern in any column of many categories. By chance alone, χ² is near its degrees of freedom.
    """
    test = chi2_contingency(crosstab(np.nan_to_num(categories, nan=-1), classes).count, correction=False)
    return float(1 - test.dof / test.statistic) if test.statistic > test.dof else 0.0


def _effects(
    booster: HistGradientBoostingClassifier, record: np.ndarray, levels: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """For each column, the log-odds of one record as that column alone runs through its levels."""
    for part in slices(len(levels), 16):
        variants = [np.tile(record, (len(values), 1)) for values in levels[part]]
        for column, variant in enumerate(variants, part.start):
            variant[:, column] = levels[column]
        odds = booster.decision_function(np.vstack(variants))
        yield from np.split(odds.reshape(len(odds), -1), np.cumsum([len(variant) for variant in variants])[:-1])
