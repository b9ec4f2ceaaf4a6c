"""A number for each record, which its neighbours' numbers should estimate."""

from simlab.evaluation.score import Score
from simlab.truths.labels import Labels


class Quantity(Labels):
    name = "quantity"
    scores = ("mae",)
    continuous = True
    estimator = "KNNRegressor"

    @classmethod
    def takes(cls, score: Score) -> bool:
        return score.continuous

    def headline(self) -> str:
        return "a quantity"

    def values(self) -> str:
        return f"{self.targets.min():g} to {self.targets.max():g}"

    @classmethod
    def task(cls, label: str | None) -> str:
        what = f"“{label}”" if label else "value"
        return f"The task is to estimate each record’s {what} from its distances to other records."
