"""What a paper covers, and how a sentence says where a fact holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import cached_property

from msgspec import structs

from simlab.evaluation.verdict import ALPHA
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.procedure import MeasureProcedure, Procedure
from simlab.report.ranking import Ranking
from simlab.report.summary import in_detail
from simlab.report.titles import Titles, series

LEVEL, SURE = rf"{100 * ALPHA:g}\%", rf"{100 * (1 - ALPHA):g}\%"


class Scope(Titles):
    @cached_property
    def rankings(self) -> list[Ranking]:
        """Each is about the user's measure that was named first, however it scored. That across datasets is last."""
        results = self.results
        found = [Ranking.on(results, name) for name in in_detail(results) if name in results.answers]
        found += [Ranking(results, results.overall)] if results.overall else []
        return [each.about(next(iter(self._own(each)), each.answer.subject)) for each in found]

    @cached_property
    def done(self) -> dict[str, Procedure]:
        """The datasets and the measures that those rankings hold."""
        found: dict[str, Procedure] = {}
        for ranking in self.rankings:
            for dataset in (name for name in ranking.datasets if name not in found):
                procedure = self.results.procedures[dataset]
                shown = {name: it for name, it in procedure.measures.items() if name in ranking.answer.shown}
                found[dataset] = structs.replace(procedure, measures=shown)
        return found

    @cached_property
    def names(self) -> list[str]:
        """The measures, with the user's first."""
        own, ran = self.results.own, {name for each in self.done.values() for name in each.measures}
        return sorted((name for name in self.definitions if name in ran), key=lambda name: name not in own)

    @cached_property
    def truth(self) -> str:
        return self.results.datasets[next(iter(self.done))].truth

    @property
    def is_shuffled(self) -> bool:
        return any(each.shuffled for each in self.done.values())

    def variants(self, ranking: Ranking) -> list[str]:
        """The user's further measures, where they are code as the subject is, or the same built-in measure."""
        subject = ranking.answer.subject
        return [name for name in self._own(ranking)[1:] if self._family(name) == self._family(subject)]

    def _family(self, name: str) -> str:
        dataset = next(dataset for dataset, each in self.done.items() if name in each.measures)
        if self.done[dataset].measures[name].learned == "elsewhere":
            return f"the file of {name}"
        source = self.results.datasets[dataset].measures[name].source
        return str(source).partition(":")[0].lower() if self.definitions[name].built_in else "the user's code"

    def _own(self, ranking: Ranking) -> list[str]:
        own = [name for name in self.definitions if name in ranking.answer.own]
        return own if any(not name.endswith(TWIN) for name in own) else []

    def permuted(self, dataset: str) -> dict[str, float]:
        """The p of each measure that was set against guessing by Mantel's test."""
        cells = self.results.results[self.results.answers[dataset].cell]
        return {name: p for name in self.done[dataset].measures if (p := cells[name].p) is not None}

    def place_of(self, ranking: Ranking) -> str:
        """LaTeX: "on wine", or "over the 27 datasets"."""
        return (
            f"on {self.dataset(ranking.dataset)}" if ranking.dataset else f"over the {len(ranking.datasets)} datasets"
        )

    def by_dataset(self, fact: Callable[[Procedure], str]) -> Iterator[tuple[str, str]]:
        """Each value of a fact, with where it holds, unless that is everywhere."""
        for value, names in cases({name: fact(each) for name, each in self.done.items()}).items():
            yield value, self.where(names, self.done)

    def by_measure(self, fact: Callable[[MeasureProcedure], str | None]) -> Iterator[tuple[list[str], str, str]]:
        """Each value of a fact, with the measures that it is true of, and where. None is for where it cannot apply."""
        found: dict[tuple[str, str], list[str]] = {}
        for name in self.names:
            facts = {dataset: fact(it.measures[name]) for dataset, it in self.done.items() if name in it.measures}
            values = {dataset: value for dataset, value in facts.items() if value is not None}
            for value, datasets in cases(values).items():
                found.setdefault((value, self.where(datasets, values)), []).append(name)
        return ((names, value, where) for (value, where), names in found.items())

    def where(self, datasets: list[str], every: Iterable[str]) -> str:
        """The start of a sentence that holds on these datasets, out of every one that it could."""
        others = [name for name in every if name not in datasets]
        if not others:
            return ""
        is_fewer = len(datasets) <= max(3, len(others))
        return f"on {self.datasets(datasets)}, " if is_fewer else f"except on {self.datasets(others)}, "

    def by_case(self, values: Mapping[str, str]) -> str:
        """'x on A; and y on the others', or just 'x' if that holds for every dataset."""
        found = cases(values)
        *rare, usual = sorted(found, key=lambda value: len(found[value]))
        is_partial = sum(map(len, found.values())) < len(self.done)
        if not (rare or is_partial):
            return usual
        last = self.datasets(found[usual]) if is_partial or len(found[usual]) < 4 else "the others"
        parts = [*(f"{it} on {self.datasets(found[it])}" for it in rare), f"{usual} on {last}"]
        return series(parts, "; " if any(", " in each or " and " in each for each in parts) else ", ")

    def some(self, names: list[str]) -> str:
        """Measures, by the shortest phrase that leaves none in doubt."""
        others = [name for name in self.names if name not in names]
        if len(names) <= max(2, 2 * len(others)):
            return self.measures(names)
        return "all measures" + (f" except {self.measures(others)}" if others else "")


def cases(values: Mapping[str, str]) -> dict[str, list[str]]:
    """The names that have each value, other than the empty one."""
    return {value: [name for name in values if values[name] == value] for value in values.values() if value}


def was(names: Sized) -> str:
    return "was" if len(names) == 1 else "were"
