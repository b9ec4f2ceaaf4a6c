"""paper.tex: the methods as they were run, and the results. It has a sentence a line, and refers to each table."""

from collections.abc import Iterable, Mapping

from simlab.experiment.results.findings import Findings
from simlab.report import latex
from simlab.report.paper import definitions, inference, materials, outcome, protocol, software
from simlab.report.paper.scope import Scope
from simlab.report.titles import capital

GRAPHICS = r"% If the figures' files are in another folder than your document, name it: \graphicspath{{out/}}."


def to_latex(results: Findings, figures: Mapping[str | None, str] | None = None) -> str:
    """`figures` are the files of the sensitivity figures, by dataset. That across datasets is under None."""
    if not results.answers:
        reason = "There was no truth" if results.agreement else "No measure finished"
        return f"{latex.PREAMBLE}\n\n% {reason}, so there is no method to state.\n"
    scope = Scope(results)
    findings = {
        "Comparison of the measures": outcome.comparison(scope),
        "Ablation": outcome.ablation(scope),
        "Tuning and sensitivity": outcome.sensitivity(scope, figures or {}),
    }
    head = "\n".join([latex.PREAMBLE, *([GRAPHICS] if figures else [])])
    return "\n\n".join([head, method(results), *outcome.cautions(scope), _section("Results", findings)]) + "\n"


def method(results: Findings) -> str:
    """It describes the cell that the answers rest on."""
    scope = Scope(results)
    parts = {
        "Data": materials.section(scope),
        "Measures": definitions.section(scope),
        "Evaluation": protocol.section(scope),
        "Statistics": inference.section(scope),
        "Software": software.section(scope),
    }
    return _section("Methods", parts)


def _section(title: str, parts: Mapping[str, Iterable[str]]) -> str:
    """Each line is a sentence, or LaTeX's. An empty one ends a paragraph, and a part with none is left out."""
    written = {heading: list(map(capital, lines)) for heading, lines in parts.items()}
    subsections = [f"\\subsection{{{it}}}\n{latex.paragraphs(lines)}" for it, lines in written.items() if lines]
    return "\n\n".join([rf"\section{{{title}}}", *subsections])
