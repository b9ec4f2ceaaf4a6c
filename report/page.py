"""The report: one HTML file that needs nothing else. Its answer alone is what a notebook shows."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from simlab.evaluation.cells import cell_name
from simlab.evaluation.score import score_title
from simlab.experiment.figures.material import Excerpts, Material
from simlab.experiment.results.findings import Findings
from simlab.lib import count, joined, printable
from simlab.report import MOST_IN_DETAIL, explorer
from simlab.report.drawing import Drawing
from simlab.report.explanations import findings, in_a_line, meaning
from simlab.report.exports import csv_text
from simlab.report.files import ZIPPED_FROM, packed
from simlab.report.glossary import Glossary, about_dataset
from simlab.report.names import file_stems
from simlab.report.numbers import Numbers, cost, p_equals
from simlab.report.ranking import Ranking
from simlab.report.ruler import Ruler
from simlab.report.suite import Suite
from simlab.report.tables import result_table
from simlab.report.truths.why import explained

MOST_BYTES, LIGHT_BYTES = 9_500_000, 2_950_000
"""Lists of disagreements, and the PDF files of figures of records, are in the page only while it stays light."""
MOST_EXPLAINED = 120
SCENE_BYTES = 2_500_000
LISTED = 600
"""The disagreements that the page lists, over all its pairs of measures. Their files hold every one."""


def answer_html(results: Findings) -> str:
    return _pages().get_template("notebook.html.jinja").render(_answers(results))


def render(
    results: Findings,
    material: Mapping[str, Material],
    excerpts: Mapping[str, Excerpts],
    figures: Mapping[str, Drawing],
    tables: Mapping[str, bytes],
    missing: Sequence[str],
) -> str:
    """`figures` are by the stems of their files, and `missing` says what could not be had again."""
    stems = file_stems(list(results.datasets))
    rivals = max(1, MOST_EXPLAINED // max(1, len(stems))) if len(stems) <= MOST_IN_DETAIL else 1
    whys = {
        dataset: {
            f"disagreements_{stem}{f'_{i + 1}' if i else ''}.csv": why
            for i, why in enumerate(explained(results, dataset, material.get(dataset))[:rivals])
        }
        for dataset, stem in stems.items()
    }
    frames = {name: why.to_frame() for each in whys.values() for name, why in each.items()}
    lists = {name: csv_text(frame).encode() for name, frame in frames.items() if frame is not None}
    wanted = {  # The pictures come first, and then what a paper needs.
        **{f"plt_{name}.png": each.rendered.light for name, each in figures.items()},
        **{name: content for name, content in tables.items() if len(content) < ZIPPED_FROM},
        **{f"plt_{name}.pdf": each.files["pdf"] for name, each in figures.items() if each.dataset is None},
        **tables,
    }
    extras = lists | {f"plt_{name}.pdf": each.files["pdf"] for name, each in figures.items() if each.dataset}
    scenes = {name: explorer.scene(each, SCENE_BYTES // len(material)) for name, each in material.items()}
    scripts = [_text("page.js"), _text("explorer.js")]
    context = _answers(results) | {
        "stems": stems,
        "suite": results.overall and Suite(results, results.overall),
        "whys": whys,
        "listed": min(200, LISTED // max(1, len(lists))),
        "material": material,
        "excerpts": excerpts,
        "scenes": scenes,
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
    others = about_dataset, explorer.card, findings, Glossary, in_a_line, meaning, result_table, Ruler, score_title
    pages.globals |= {helper.__name__: helper for helper in (*sentences, *others)}
    pages.globals["MOST_IN_DETAIL"] = MOST_IN_DETAIL
    return pages
