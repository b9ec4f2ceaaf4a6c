"""The paper on how to run the study again."""

import re
import shlex
from collections.abc import Iterator

from simlab.report import latex
from simlab.report.paper.scope import Scope
from simlab.report.titles import series

LIBRARIES = {"python": "Python", "scikit-learn": "scikit-learn", "numpy": "NumPy", "scipy": "SciPy"}
PATH = re.compile(r"(?:^|(?<==))((?:~|\.\.|[A-Za-z]:)?[/\\](?:[^/\\=]+[/\\])*)([^/\\=:,]+)")
"""The folder and the name of a file outside the working folder, at the start of a word or of an option's value."""
WIDTH = 56


def section(scope: Scope) -> Iterator[str]:
    results = scope.results
    if results.partial:
        yield "The run was interrupted, and only what had finished is reported."
    known = results.environment
    has_molecules = any(results.datasets[name].kind == "molecules" for name in scope.done)
    used = LIBRARIES | ({"rdkit": "RDKit"} if has_molecules else {})
    versions = series(f"{title} {known[name]}" for name, title in used.items() if name in known)
    simlab = latex.text(f"simlab {known.get('simlab', '')}".strip())
    yield f"The study was run with {simlab}, a program for comparing distance measures."
    if versions:
        yield f"It used {latex.text(versions)}."
    yield f"The random seed was {results.study.seed}."
    if scope.is_shuffled:
        yield "The splits come from simlab's own generator, so another library gives other splits for the same seed."
    if not results.command:
        return
    yield "This command repeats the study, when it is run in simlab's folder with the files that it names:"
    yield latex.code_lines(_lines(_without_folders(shlex.split(results.command))))
    yield rf"\noindent After it, {latex.code('python run_analysis.py')} writes the tables and figures."
    declared = {name: it for each in scope.done.values() for name, it in each.measures.items() if it.declaration}
    if lines := list(dict.fromkeys(line for each in declared.values() for line in each.declaration)):
        by_code = {declared[name].declaration[0]: name for name in reversed(scope.names) if name in declared}
        coded = scope.measures(name for name in scope.names if name in by_code.values())
        yield rf"\noindent We implemented {coded} in Python, as defined above. The code is declared as follows:"
        yield latex.code_lines(lines)
        forms = {each.inputs.form for each in declared.values() if each.inputs}
        if forms == {"vector"}:
            yield r"\noindent It is given two records as NumPy vectors, prepared as described above."
        elif forms == {"named"}:
            yield r"\noindent It is given two records, whose values it reads by the names of their columns."


def _without_folders(words: list[str]) -> list[str]:
    """The author's folders mean nothing to a reader. They stay only where two files have one name."""
    paths = {found for word in words for found in PATH.findall(word)}
    names = [name for _, name in paths]
    return [PATH.sub(lambda it: it[2] if names.count(it[2]) == 1 else it[0], word) for word in words]


def _lines(words: list[str]) -> list[str]:
    """A flag starts a line, and each line but the last ends in a backslash."""
    lines = [""]
    for word in map(shlex.quote, words):
        if lines[-1] and (word.startswith("--") or len(lines[-1]) + len(word) > WIDTH):
            lines.append(" " if word.startswith("--") else "   ")
        lines[-1] += f" {word}" if lines[-1] else word
    return [*(f"{line} \\" for line in lines[:-1]), lines[-1]]
