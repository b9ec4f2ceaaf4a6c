"""Writes docs/settings.md from the code that defines the settings. Run it with `make settings`."""

import argparse
import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from simlab import Results, run_analysis
from simlab.cli.flags import FIRST, MOST_NEEDED, Parser, read_study
from simlab.cli.request import read_request
from simlab.experiment.planning.study import SETTINGS, Study

PAGE = Path(__file__).parents[1] / "settings.md"
INTRODUCTION = """\
<!-- `make settings` writes this page from the code. Do not edit it. -->

# Settings

You can give a setting in three ways. These do the same:

| way | example |
|---|---|
| a flag, on the command line | `python run.py --n-train 500` |
| a constant, in run.py | `N_TRAIN = 500` |
| a keyword, in [Python](python.md) | `simlab.run_study("adult", n_train=500)` |

run.py lists only the most used constants. To use another, add its line there.
`python run.py --help-all` prints the flags.

Three dots mean that a flag takes several values. Its constant and its keyword then take a list.
A flag with a `--no-` form is a switch, and its constant and its keyword take `True` or `False`.
A default of `None` means that the setting is not used, or that simlab chooses it to suit the data.

The defaults of `run_study` differ in three ways. You must give it the data, with a dict for several datasets.
It keeps no cache, and writes no file but that of answers, unless you give `out`. Its `log_level` is `"warning"`.

[Running](running.md#which-setting-wins) says which way wins if you use several. It also says which studies each
setting applies to.
"""
ANALYSIS = "Each keyword here is an argument of `results.figures`. run_analysis.py also takes the flags above."


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def literal(value: object) -> str:
    """As it is written in a script."""
    return json.dumps(value) if value and isinstance(value, str | tuple) else repr(None if value == () else value)


def actions_of(read: Callable[[Mapping[str, object]], object]) -> dict[str, argparse.Action]:
    """The arguments of the parser that `read` makes. It is stopped before it reads the command line."""
    with patch.object(Parser, "parse_args", autospec=True, side_effect=SystemExit) as parse, suppress(SystemExit):
        read({})
    return {action.dest: action for action in parse.call_args.args[0]._actions if action.dest != "help"}


def usage(action: argparse.Action) -> str:
    if action.nargs == 0 or not action.option_strings:
        return ", ".join(map(code, action.option_strings or [str(action.metavar)]))
    values = {"+": "{0} ...", "?": "[{0}]", 2: "{0} {0}", None: "{0}"}[action.nargs].format(action.metavar)
    return ", ".join(code(f"{action.option_strings[0]} {each}") for each in values.split("|"))


def row(action: argparse.Action, meaning: str | None, default: str = "", constant: str = "", keyword: str = "") -> str:
    cells = usage(action), (meaning or "").replace("*", r"\*"), code(default), code(constant), code(keyword)
    return f"| {' | '.join(cells)} |"


def section(title: str, rows: Iterable[str]) -> str:
    header = "| flag | meaning | default | constant | keyword |", "|---|---|---|---|---|"
    return "\n".join([f"## {title[0].upper()}{title[1:]}", "", *header, *rows, ""])


def study_sections() -> list[str]:
    """In the groups and the order of --help-all."""
    actions, groups = actions_of(read_study), dict[str, list[str]]()
    for name in dict.fromkeys([*MOST_NEEDED, *SETTINGS]):
        setting, keyword = SETTINGS[name], "data" if name == "datasets" else name
        line = row(actions.pop(name), setting.help, literal(getattr(Study, name)), name.upper(), keyword)
        groups.setdefault(FIRST if name in MOST_NEEDED else setting.group, []).append(line)
    groups["flags that only print"] = [row(action, action.help) for action in actions.values()]
    return [section(title, rows) for title, rows in groups.items()]


def analysis_section() -> str:
    rows, keywords = [], inspect.signature(Results.figures).parameters
    for name, action in actions_of(read_request).items():
        if name not in SETTINGS:
            constant = "FIGURES" if name == "figure" else name.upper()
            keyword = "*names" if name == "figure" else name if name in keywords else ""
            rows.append(row(action, action.help, literal(getattr(run_analysis, constant)), constant, keyword))
    return f"{section('Only in run_analysis.py', rows)}\n{ANALYSIS}\n"


def page() -> str:
    return "\n".join([INTRODUCTION, *study_sections(), analysis_section()])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
