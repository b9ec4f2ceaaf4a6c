"""The constants and flags of run_analysis.py. Nothing slow to import belongs here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from simlab.cli.flags import Parser, edited_constants
from simlab.experiment.planning.parsers import choice
from simlab.lib import InputError
from simlab.report import FIGURES

EXAMPLES = """
examples:
  %(prog)s                          everything for the latest results
  %(prog)s out/eval_20260101-120000.json --figure nearest --record 12
  %(prog)s --dataset penguins --figure pairs circles

The flags of run.py work here too. They describe a study to draw, from one repeat, in place of saved results."""


@dataclass(frozen=True)
class Request:
    results: str | None
    figures: list[str]
    columns: list[str]
    record: str | None
    settings: dict[str, object]


def read_request(script: Mapping[str, object]) -> Request:
    kinds = "".join(f"  {name:12}{what}\n" for name, what in FIGURES.items())
    parser = Parser("Draw a study's figures, and write its tables and report.", f"figures:\n{kinds}{EXAMPLES}")
    parser.usage = "%(prog)s [RESULTS.json] [options]"
    parser.add_argument("results", nargs="?", default=None, metavar="RESULTS.json", help="default: the latest in --out")
    parser.add_argument("--figure", nargs="+", action="extend", metavar="NAME", help="draw just these, and no report")
    parser.add_argument("--columns", nargs=2, metavar="COLUMN", help="two numeric columns to draw the clusters on")
    parser.add_argument("--record", metavar="ID", help="whose nearest to show: an id, or a number counted from 0")
    parser.add_settings(only=["out"])
    flags = vars(parser.parse_args())
    results = flags.pop("results") or script["RESULTS"]
    figures = [str(choice(FIGURES)("figure", name)) for name in _names(flags.pop("figure", script["FIGURES"]))]
    columns, record = _names(flags.pop("columns", script["COLUMNS"])), flags.pop("record", script["RECORD"])
    if len(columns) not in (0, 2):
        raise InputError(f"COLUMNS takes two columns, not {len(columns)}.")
    asked = None if record is None else str(record)
    constants = {name: value for name, value in script.items() if name != "COLUMNS"}  # It is no misspelt COLUMN.
    settings = edited_constants(constants)
    return Request(str(results) if results else None, figures, columns, asked, settings | flags)


def _names(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(str, value))
    return [str(value)] if value else []
