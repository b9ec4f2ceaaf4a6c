"""The BibTeX entries of a study's measures, datasets and tests."""

import re
from functools import cache
from importlib.resources import files

from simlab.experiment.results.findings import Findings
from simlab.lib import printable
from simlab.report.latex import in_any_script

CATALOGUE, DATASETS = ("simlab.similarities.catalogue", "references.bib"), ("simlab.data", "bundled/references.bib")
ACCENT = r"""\\(?:["'`^~=.]|[cvuHr](?![A-Za-z]))"""
LETTER = r"\\(?:[&%#_$]|(?:[lLoOi]|ss|ae|AE|aa|AA|oe|OE)(?![A-Za-z]))"


def to_bibtex(results: Findings, latex: str) -> str:
    """The entries that the text cites."""
    written = (it.citation.strip() for each in results.procedures.values() for it in each.measures.values())
    entries = {_key_of(entry): _as_text(entry) for entry in written if _key_of(entry)}
    entries |= _entries(*CATALOGUE) | _entries(*DATASETS) | _entries("simlab.report", "references.bib")
    cited = dict.fromkeys(key for keys in re.findall(r"\\cite\{(.+?)\}", latex) for key in keys.split(","))
    return "".join(f"{entries[key]}\n\n" for key in cited if key in entries)


def cite_measure(citation: str) -> str:
    """A measure's citation is an entry of its own, or keys of the catalogue's with commas between them."""
    own = _key_of(citation.strip())
    keys = [own] if own else [key for key in citation.split(",") if key in _entries(*CATALOGUE)]
    return rf"~\cite{{{','.join(keys)}}}" if keys else ""


def cite_dataset(bundled: str) -> str:
    return rf"~\cite{{{bundled}}}" if bundled in _entries(*DATASETS) else ""


def _as_text(entry: str) -> str:
    """A user's entry keeps its accents. Any other command is dropped, and LaTeX's special characters are escaped."""

    def safe(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        return "" if found[0].startswith("\\") else {"^": r"\^{}"}.get(found[0], f"\\{found[0]}")

    head, _, fields = printable(" ".join(entry.split())).partition(",")
    fields = re.sub(rf"({ACCENT}(?!\s*\}})|{LETTER})|\\[A-Za-z]*|[&%#_$^]", safe, fields)
    return f"{head},{in_any_script(fields)}"


@cache
def _entries(package: str, path: str) -> dict[str, str]:
    entries = re.split(r"^(?=@)", (files(package) / path).read_text("utf-8"), flags=re.MULTILINE)
    return {_key_of(entry): entry.strip() for entry in entries if _key_of(entry)}


def _key_of(entry: str) -> str:
    found = re.match(r"@\w+\s*\{\s*([\w:.+/-]+)\s*,", entry, re.ASCII)
    return found[1] if found and entry.count("{") == entry.count("}") else ""
