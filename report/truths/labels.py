"""The twins of classes and of a quantity. A case is a held-out record, over all the times that it was scored."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from simlab.evaluation.cases import NO_RECORD, Cases, Outcomes, unpacked
from simlab.evaluation.score import score_title
from simlab.lib import count, printable
from simlab.report.numbers import quantity
from simlab.report.truths.twin import Neighbour, Tone, Twin, gains_and_losses, number

MOST_GROUPS = 30


class HeldOutRecords(Twin):
    nouns, roles = ("held-out record", "held-out records"), ("record",)

    @property
    def rule(self) -> str:
        """How the voters decide."""
        return "The estimate is the mean of their values."

    @abstractmethod
    def _errors(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _spelled(self, label: float) -> str: ...

    @abstractmethod
    def _groups(self, truth: pd.Series) -> pd.Series:
        """The name of the group that each answer is totalled in, as ordered categories."""

    @cached_property
    def cases(self) -> Cases | None:
        if not (held_out := self.results.held_out.get(self.dataset)):
            return None
        ids, first, case_of, times = np.unique(held_out.record, True, True, True)
        truth, outcomes = np.array(held_out.truth), {}
        groups = self._groups(pd.Series(truth))
        for name in (name for name in self.results.answers[self.dataset].shown if name in held_out.predicted):
            predicted, values = np.array(held_out.predicted[name]), self._votes(name, first)
            errors = self._errors(predicted, truth)
            outcomes[name] = Outcomes(
                error=(np.bincount(case_of, errors) / times).round(12),
                severity=values.pop("severity", np.zeros(len(ids))),
                values=values | {"first": predicted[first]},
                totals={
                    str(group): it for group, it in pd.Series(errors).groupby(groups, observed=True).mean().items()
                },
            )
        known = {"label": truth[first], "times": times, "group": groups.to_numpy(object)[first]}
        rows, names = self._rows(ids)
        return replace(Cases.of(rows[:, None], known, outcomes), ids=names)

    def _votes(self, name: str, first: np.ndarray) -> dict[str, np.ndarray]:
        """Of two equal errors, the worse had more of the vote."""
        if not (content := self.results.held_out[self.dataset].votes.get(name)):
            return {}
        votes = unpacked(content)
        places = pd.Index(votes.pop("scorings")).get_indexer(pd.Index(first))
        values = {key: each[places] for key, each in votes.items()}
        values["neighbours"][places < 0] = NO_RECORD
        return values | {"severity": (places >= 0) * values.get("support", 1.0)}

    def _rows(self, ids: np.ndarray) -> tuple[np.ndarray, dict[int, tuple[str, str]]]:
        """The results know a record by its place in its file."""
        if not (data := self.data):
            return ids, {each: ("record", str(each)) for each in ids.tolist()}
        pool = data.pools[1]
        rows = pool[pd.Index(data.ids[pool]).get_indexer(pd.Index(ids))]
        own = data.ids if data.names is None else data.names
        return rows, {row: ("record" if data.names is None else "id", str(own[row])) for row in rows.tolist()}

    @property
    def guide(self) -> str:
        answer, said = self.results.answers[self.dataset], []
        if answer.score not in ("accuracy", "balanced-accuracy", "mae", "rmse", "r2"):
            said.append(f"The answer is by {score_title(answer.score)}, and these cases only illustrate it.")
        if self.known.truth["times"].max() > 1:
            said.append("A record can be scored in several repeats, and its error is the mean over them.")
        if self.data and any("neighbours" in each.values for each in self.known.outcomes.values()):
            procedure = self.results.procedures[self.dataset]
            k = f" (k = {procedure.ks[0]})" if len(procedure.ks) == 1 else ""
            said.append(f"Under each measure are the record’s voters{k}, from the first time that it was scored.")
            said += ["Voters that tie for the last place share a vote."] if procedure.ties == "share" else []
            said.append(self.rule)
        return " ".join(said)

    def neighbours(self, name: str, case: int) -> list[Neighbour]:
        values = self.known.outcomes[name].values
        if not (self.data and "neighbours" in values):
            return []
        voters = zip(values["neighbours"][case].tolist(), values["distances"][case].tolist(), strict=True)
        return [Neighbour(row, f"{number(it)} away", self._tone(case, row)) for row, it in voters if row != NO_RECORD]

    def _tone(self, case: int, voter: int) -> Tone:
        return ""

    def _has_voters(self, name: str, case: int) -> bool:
        values = self.known.outcomes[name].values
        return "neighbours" in values and values["neighbours"][case, 0] != NO_RECORD

    def _unlisted(self, name: str, case: int) -> str:
        if not (self.data and "more" in (values := self.known.outcomes[name].values)):
            return ""
        if not self._has_voters(name, case):
            return " Voters are kept only for the worst cases."
        return " Only the nearest voters are shown." if values["more"][case] else ""

    def _where(self, name: str, rival: str) -> str:
        leads = pd.Series(self.known.outcomes[rival].error - self.known.outcomes[name].error)
        return gains_and_losses(
            {str(group): it for group, it in leads.groupby(self.known.truth["group"]).sum().items()}
        )


class ClassCases(HeldOutRecords):
    @property
    def rule(self) -> str:
        winner = (
            "the class of the nearest voter"
            if self.results.procedures[self.dataset].ties == "share"
            else "the first class"
        )
        return f"A tied vote goes to {winner}. ✓ marks a voter of the right class, and ✗ one of another."

    @cached_property
    def _classes(self) -> list[str]:
        """One that is a number is called "class 2", so as not to read as a count."""
        names = self.results.datasets[self.dataset].classes
        return [f"class {name}" if re.fullmatch(r"[-\d.]+", name) else f"“{name}”" for name in names]

    def _errors(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.asarray(predicted != truth, float)

    def _spelled(self, label: float) -> str:
        return printable(self._classes[int(label)])

    def _groups(self, truth: pd.Series) -> pd.Series:
        return pd.Series(pd.Categorical.from_codes(truth.tolist(), pd.Index(self._classes)))

    def _tone(self, case: int, voter: int) -> Tone:
        assert self.data
        return "good" if self.data.strata.codes[voter] == self.known.truth["label"][case] else "bad"

    def truth(self, case: int) -> str:
        return f"The right answer is {self._spelled(self.known.truth['label'][case])}."

    def said(self, name: str, case: int) -> str:
        found, times = self.known.outcomes[name], self.known.truth["times"][case]
        answer = self._spelled(found.values["first"][case])
        if self._has_voters(name, case):
            answer += f", with {found.values['support'][case]:.0%} of the vote"
        if times == 1:
            return f"{'Wrong' if found.error[case] else 'Right'}: it says {answer}.{self._unlisted(name, case)}"
        right = round(times * (1 - found.error[case]))
        record = {0: "Wrong in all", times: "Right in all"}.get(right, f"Right in {right} of")
        return f"{record} {times} repeats. In the first it says {answer}.{self._unlisted(name, case)}"

    def totals(self, name: str) -> dict[str, str]:
        found, sizes = self.known.outcomes[name], pd.Series(self.known.truth["group"]).value_counts()
        ever = " in some repeat" if self.known.truth["times"].max() > 1 else ""
        largest = [group for group in found.totals if group in sizes.index[:MOST_GROUPS]]
        return {f"records that it gets wrong{ever}": f"{np.count_nonzero(found.error):,}"} | {
            f"right on {printable(group)} ({count(sizes[group], 'record')})": f"{1 - found.totals[group]:.1%}"
            for group in largest
        }

    def why(self, name: str, rival: str) -> str:
        wins, losses = self.record(name, rival)
        if not wins + losses:
            return f"{name} and {rival} are right equally often on every held-out record."
        if self.known.truth["times"].max() == 1:
            said = f"is right on {count(wins, 'held-out record')} that {rival} gets wrong, and the reverse holds for"
        else:
            said = f"is right more often than {rival} on {count(wins, 'held-out record')}, and less often on"
        return f"{name} {said} {losses:,}{self._where(name, rival)}"

    def columns(self) -> Mapping[str, object]:
        classes = np.array(self.results.datasets[self.dataset].classes)
        columns = {"truth": classes[self.known.truth["label"]], "times scored": self.known.truth["times"]}
        for name in self.measures:
            found = self.known.outcomes[name]
            columns |= {f"{name}: first answer": classes[found.values["first"]], f"{name}: share wrong": found.error}
        return columns


class QuantityCases(HeldOutRecords):
    errors, is_graded = ("Where {} is most wrong",), True

    def _errors(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(predicted - truth))

    def _spelled(self, label: float) -> str:
        return quantity(label)

    def _groups(self, truth: pd.Series) -> pd.Series:
        quarters = (4 * (truth.rank(method="min") - 1) // len(truth)).astype(int)
        ends = truth.groupby(quarters).agg(["min", "max"]).map(self._spelled)
        names = "values " + ends["min"].where(ends["min"] == ends["max"], "from " + ends["min"] + " to " + ends["max"])
        return pd.Series(pd.Categorical(names[quarters].to_numpy(), names.unique()))

    def truth(self, case: int) -> str:
        return f"The true value is {self._spelled(self.known.truth['label'][case])}."

    def said(self, name: str, case: int) -> str:
        found, times = self.known.outcomes[name], self.known.truth["times"][case]
        error, estimate = number(found.error[case]), self._spelled(found.values["first"][case])
        if times == 1:
            return f"Off by {error}: it estimates {estimate}.{self._unlisted(name, case)}"
        said = f"Off by {error} on average, over {times} repeats. In the first it estimates {estimate}."
        return said + self._unlisted(name, case)

    def totals(self, name: str) -> dict[str, str]:
        return {f"mean error on {group}": number(error) for group, error in self.known.outcomes[name].totals.items()}

    def why(self, name: str, rival: str) -> str:
        wins, losses = self.record(name, rival)
        return (
            f"The estimate of {name} is closer than that of {rival} on {count(wins, 'held-out record')}, "
            f"and farther on {losses:,}{self._where(name, rival)}"
        )

    def columns(self) -> Mapping[str, object]:
        columns = {"truth": self.known.truth["label"], "times scored": self.known.truth["times"]}
        for name in self.measures:
            found = self.known.outcomes[name]
            columns |= {f"{name}: first estimate": found.values["first"], f"{name}: mean error": found.error}
        return columns
