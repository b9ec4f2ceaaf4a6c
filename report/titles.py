"""What a paper, and a figure that is made for one, call each measure and dataset."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.procedure import Definition
from simlab.report import latex


@dataclass(frozen=True)
class Titles:
    results: Findings

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """In the order in which the study named them. An older file has only each measure's name and description."""
        found: dict[str, Definition] = {}
        for dataset, procedure in self.results.procedures.items():
            for name, it in procedure.measures.items():
                legend = self.results.datasets[dataset].measures[name].description
                older = Definition(
                    name, legend=legend, params=it.params, citation=it.citation, defined_here=it.defined_here
                )
                found.setdefault(name, it.definition or older)
        return found

    @cached_property
    def _of_measures(self) -> dict[str, str]:
        """Where two have one title, the later is told by its name. The user's come first."""
        found: dict[str, str] = {}
        own = self.results.own
        for name in sorted(self.definitions, key=lambda name: name not in own):
            title = self.definitions[name].title
            if name.endswith(TWIN) and name.removesuffix(TWIN) in found:
                title = f"{found[name.removesuffix(TWIN)]} on standardised columns"
            if title in found.values():
                title = f"{title} ({name})" if self.definitions[name].built_in else f"variant “{name}”"
            found[name] = title
        absent = {name: it for each in self.results.procedures.values() for name, it in each.left_out_titles.items()}
        return absent | found

    def of_measure(self, name: str) -> str:
        return self._of_measures.get(name, name)

    def of_dataset(self, name: str) -> str:
        procedure = self.results.procedures.get(name)
        return (procedure and procedure.provenance.title) or name

    def measure(self, name: str) -> str:
        """LaTeX, as in a sentence. A name that is no title keeps its case, and is in italics."""
        title = latex.text(self.of_measure(name))
        return rf"\emph{{{title}}}" if self._is_name(name) else title

    def in_table(self, name: str) -> str:
        title = self.of_measure(name)
        return latex.text(title if self._is_name(name) else capital(title))

    def measures(self, names: Iterable[str]) -> str:
        return series(map(self.measure, names))

    def dataset(self, name: str) -> str:
        return rf"\emph{{{latex.text(self.of_dataset(name))}}}"

    def datasets(self, names: Iterable[str]) -> str:
        return series(map(self.dataset, names))

    def _is_name(self, name: str) -> bool:
        name = name.removesuffix(TWIN)
        return name.startswith(self.of_measure(name).partition(" (")[0]) and not (
            name in self.definitions and self.definitions[name].built_in
        )


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def series(items: Iterable[str], separator: str = ", ") -> str:
    """'a, b and c', however many there are. Items that hold commas take semicolons: 'a; b; and c'."""
    *rest, last = [*items] or [""]
    return f"{separator.join(rest)}{' ' if separator == ', ' else separator}and {last}" if rest else last


def quoted(names: Iterable[str]) -> str:
    """LaTeX, for the names of columns."""
    return series(f"“{latex.text(name)}”" for name in names)
