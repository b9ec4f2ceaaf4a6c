"""The BibTeX entries of a study's measures, datasets and tests."""

import re
from functools import cache
from importlib.resources import files
from itertools import chain

from simlab.experiment.results.findings import Findings


def to_bibtex(results: Findings, latex: str) -> str:
    """The entries that the text cites."""
    own = {key_of(it): it for it in chain(*measure_sources(results).values(), data_sources(results).values())}
    entries = own | _entries("simlab.report", "references.bib")
    cited = dict.fromkeys(key for keys in re.findall(r"\\cite\{(.+?)\}", latex) for key in keys.split(","))
    return "".join(f"{entries[key]}\n\n" for key in cited if key in entries)


def measure_sources(results: Findings) -> dict[str, list[str]]:
    """A measure's citation is an entry of its own, or keys of the catalogue's with commas between them."""
    known = _entries("simlab.similarities.catalogue", "references.bib")
    cited = {name: it.citation for each in results.procedures.values() for name, it in each.measures.items()}
    found = {
        name: [text.strip()] if key_of(text.strip()) else [known[key] for key in text.split(",") if key in known]
        for name, text in cited.items()
    }
    return {name: entries for name, entries in found.items() if entries}


def data_sources(results: Findings) -> dict[str, str]:
    known = _entries("simlab.data", "bundled/references.bib")
    return {name: known[each.bundled] for name, each in results.procedures.items() if each.bundled in known}


@cache
def _entries(package: str, path: str) -> dict[str, str]:
    entries = re.split(r"^(?=@)", (files(package) / path).read_text("utf-8"), flags=re.MULTILINE)
    return {key_of(entry): entry.strip() for entry in entries if key_of(entry)}


def key_of(entry: str) -> str:
    found = re.match(r"@\w+\s*\{\s*([\w:.+/-]+)\s*,", entry)
    return found[1] if found and entry.count("{") == entry.count("}") else ""
