"""The report: one HTML file that needs nothing else. Its answer alone is what a notebook shows."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

from simlab.evaluation.cells import cell_name
from simlab.evaluation.details import Details
from simlab.evaluation.score import score_title
from simlab.experiment.figures.material import Material
from simlab.experiment.results.conclusion import Answer
from simlab.experiment.results.findings import MOST_IN_DETAIL, Findings
from simlab.lib import count, joined, printable
from simlab.report.drawing import Drawing
from simlab.report.explanations import diagnostics, in_a_line, meaning
from simlab.report.files import ZIPPED_FROM, packed
from simlab.report.glossary import Glossary, about_dataset
from simlab.report.improving import Improving
from simlab.report.names import file_stems
from simlab.report.numbers import Numbers, cost, p_equals
from simlab.report.payload import payload
from simlab.report.ranking import Ranking
from simlab.report.reason import reason
from simlab.report.records.display import display, period
from simlab.report.ruler import Ruler
from simlab.report.suite import Suite
from simlab.report.tables import result_table
from simlab.report.truths.twin import Twin

MOST_BYTES, LIGHT_BYTES = 9_500_000, 2_950_000
"""The PDF files of figures of records are in the page only while it stays light."""
PAYLOAD_BYTES = 5_500_000
SCRIPTS = "page.js", "records.js", "cases.js", "curve.js", "explorer.js"


def answer_html(results: Findings) -> str:
    return _pages().get_template("notebook.html.jinja").render(_answers(results))


def render(
    results: Findings,
    material: Mapping[str, Material],
    twins: Mapping[str, Twin],
    figures: Mapping[str, Drawing],
    tables: Mapping[str, bytes],
    missing: Sequence[str],
) -> str:
    """`figures` are by the stems of their files, and `missing` says what could not be had again."""
    stems = file_stems(list(results.datasets))
    wanted = {  # The pictures come first, and then what a paper needs.
        **{f"plt_{name}.png": each.rendered.light for name, each in figures.items()},
        **{name: content for name, content in tables.items() if len(content) < ZIPPED_FROM},
        **{f"plt_{name}.pdf": each.files["pdf"] for name, each in figures.items() if each.dataset is None},
        **tables,
    }
    extras = {f"plt_{name}.pdf": each.files["pdf"] for name, each in figures.items() if each.dataset}
    shown = [name for name in results.datasets if name in twins or name in material]
    payloads = {name: payload(twins.get(name), material.get(name), PAYLOAD_BYTES // len(shown)) for name in shown}
    scripts = list(map(_text, SCRIPTS))
    context = _answers(results) | {
        "stems": stems,
        "suite": results.overall and Suite(results, results.overall),
        "material": material,
        "twins": twins,
        "payloads": payloads,
        "figures": figures,
        "tables": tables,
        "missing": missing,
        "scripts": scripts,
        "hashes": [base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts],
    }
    template = _pages().get_template("report.html.jinja")
    bare = template.render(context, attached={})
    attached = packed(wanted, MOST_BYTES - len(bare.encode()))
    room = LIGHT_BYTES - len(bare.encode()) - sum(each.length for each in attached.values())
    return template.render(context, attached=attached | packed(extras, room))


def _answers(results: Findings) -> dict[str, object]:
    rankings = {name: Ranking.on(results, name) for name in results.answers}
    return {"results": results, "rankings": rankings, "overall": Ranking.across(results)}


def in_words(material: Material, row: int) -> str:
    return " ".join(f"{name} {value}" for name, value in display(material.shown).fields(row).items())


def curves(answer: Answer, details: Details, names: Sequence[str]) -> dict[str, object]:
    """Each measure's points, and the place among them of the threshold that was chosen."""
    thresholds = {name: [point.threshold for point in details.curves[name]] for name in names}
    return {
        "curves": msgspec.to_builtins([details.curves[name] for name in names]),
        "chosen": [thresholds[name].index(answer.thresholds[name].threshold) for name in names],
    }


def _text(name: str) -> str:
    return (files("simlab.report") / "web" / name).read_text("utf-8")


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader("simlab.report", "web"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        optimized=False,  # Optimising a template takes longer than rendering it.
    )
    sentences = cell_name, cost, count, joined, Numbers, p_equals, printable
    of_records = curves, display, in_words, period
    others = (
        about_dataset,
        diagnostics,
        Glossary,
        Improving,
        in_a_line,
        meaning,
        reason,
        result_table,
        Ruler,
        score_title,
    )
    pages.globals |= {helper.__name__: helper for helper in (*sentences, *of_records, *others)}
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.globals["MOST_IN_DETAIL"] = MOST_IN_DETAIL
    return pages
