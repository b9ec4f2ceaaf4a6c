"""Scores, the statistics that compare them, and the diagnostics that explain them."""

import re

from simlab.lib import InputError, unknown

SCORES = {
    "accuracy": "simlab.evaluation.votes:ACCURACY",
    "balanced-accuracy": "simlab.evaluation.votes:BALANCED_ACCURACY",
    "auc": "simlab.evaluation.votes:AUC",
    "brier": "simlab.evaluation.votes:BRIER",
    "map": "simlab.evaluation.rankings:MAP",
    "precision@K": "simlab.evaluation.rankings:precision_at",
    "ari": "simlab.evaluation.clusterings:ARI",
    "mae": "simlab.evaluation.errors:MAE",
    "rmse": "simlab.evaluation.errors:RMSE",
    "r2": "simlab.evaluation.errors:R2",
    "spearman": "simlab.evaluation.pair_scores:SPEARMAN",
    "ap": "simlab.evaluation.pair_scores:AP",
    "agreement": "simlab.evaluation.pair_scores:AGREEMENT",
    "ndcg@K": "simlab.evaluation.retrieval:ndcg_at",
    "mrr": "simlab.evaluation.retrieval:MRR",
    "mrr@K": "simlab.evaluation.retrieval:mrr_at",
    "recall@K": "simlab.evaluation.retrieval:recall_at",
    "f1": "simlab.evaluation.pair_scores:F1",
    "audited": "simlab.evaluation.pair_scores:AUDITED",
    "disputed": "simlab.evaluation.pair_scores:DISPUTED",
}
"""A name that ends in @K leads to a function from that number to the score."""
CHOOSABLE = [name for name in SCORES if name not in ("audited", "disputed")]
"""An audit gives those two by itself."""


def score_entry(name: str) -> str:
    """The key in SCORES for a name such as "precision@10"."""
    return re.sub(r"@[1-9][0-9]{0,8}$", "@K", name)


def score_name(text: str) -> str:
    """The name of the score that a user typed."""
    name = text.strip() if text.strip() in SCORES else re.sub("[_ ]", "-", text.strip().lower())
    family = name.partition("@")[0]
    if f"{family}@K" in SCORES and score_entry(name) == name and (name != family or name not in SCORES):
        raise InputError(f"The score {family}@K needs a whole number above 0 for K, as in {family}@10, not {text!r}.")
    if score_entry(name) not in SCORES:
        raise unknown("score", text, SCORES)
    return name
