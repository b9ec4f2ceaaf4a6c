"""A number for each record, which its neighbours' numbers should estimate."""

from simlab.truths.labels import Labels


class Quantity(Labels):
    name = "quantity"
    scores = ("mae", "rmse", "r2")
    continuous = True

    def headline(self) -> str:
        return "a quantity"

    def values(self) -> str:
        return f"{self.targets.min():g} to {self.targets.max():g}"
