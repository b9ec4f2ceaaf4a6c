"""All that the tests on one dataset rest on. It is saved, so that two studies' measures can be judged together."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from simlab.evaluation.paired import Contributions
from simlab.evaluation.repeats import RepeatsTest
from simlab.evaluation.score import get_score

GUESS, LAST_KNOWN = "(guess)", "(last known)"
"""The names under which answers that ignore the records stand among the measures."""
BY_MEASURE = "sums", "halves"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    samples: str
    """A hash of the rows that trained and were scored."""
    contributions: list[Contributions]
    """By the answer's score and then by any second one. A clustering has none."""
    over_repeats: RepeatsTest | None = None
    """For cells that are judged by their repeats."""

    def with_measures(self, other: "Evidence", names: Mapping[str, str]) -> "Evidence":
        """With those of the other's measures that are in `names`, each under its name there."""

        def joined(ours: Mapping[str, np.ndarray], theirs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {**ours, **{names[name]: values for name, values in theirs.items() if name in names}}

        pairs = zip(self.contributions, other.contributions, strict=True)
        both = [replace(a, sums=joined(a.sums, b.sums), halves=joined(a.halves, b.halves)) for a, b in pairs]
        return replace(self, contributions=both)

    def packed(self) -> bytes:
        """As an .npz file."""
        arrays: dict[str, Any] = {"samples": self.samples, "scores": [each.score.name for each in self.contributions]}
        arrays |= vars(self.over_repeats) if self.over_repeats else {}
        for i, each in enumerate(self.contributions):
            arrays[f"{i}.measures"] = list(each.sums)
            for name, value in vars(each).items():
                if name != "score" and value is not None:
                    arrays[f"{i}.{name}"] = list(value.values()) if name in BY_MEASURE else value
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Evidence":
        arrays, contributions = np.load(io.BytesIO(content)), []
        for i, score in enumerate(arrays["scores"].tolist()):
            names = [each.name for each in fields(Contributions) if f"{i}.{each.name}" in arrays]
            values = {name: it if (it := arrays[f"{i}.{name}"]).ndim else it.item() for name in names}
            for name in BY_MEASURE:
                values[name] = dict(zip(arrays[f"{i}.measures"].tolist(), values[name], strict=False))
            contributions.append(Contributions(get_score(score), **values))
        over_repeats = RepeatsTest(arrays["overlap"].tolist(), int(arrays["scored"])) if "overlap" in arrays else None
        return cls(samples=str(arrays["samples"]), contributions=contributions, over_repeats=over_repeats)
