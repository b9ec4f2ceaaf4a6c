"""Settings from a script's constants and from the command line. Nothing slow to import belongs here."""

import argparse
import atexit
import codecs
import difflib
import gc
import io
import sys
import textwrap
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from simlab.experiment.planning.parsers import with_name
from simlab.experiment.planning.study import SETTINGS, Study, checked, flag, make_study, positive
from simlab.lib import InputError, Unanswered, printable

FIRST, MOST_NEEDED = (
    "what most studies need",
    ("datasets", "label", "measures", "rivals", "group", "score", "tune", "report", "apply"),
)
EXAMPLES = """examples:
  %(prog)s                                  the default study, on MNIST and ADULT
  %(prog)s --dataset patients.csv --label outcome --measure mine.py:distance
  %(prog)s --dataset customers.csv --ask 50 --audit 100 --apply

exit status: 0 done, 1 a cell failed, 2 bad input or a crash, 130 interrupted"""


class Parser(argparse.ArgumentParser):
    def __init__(self, description: str, examples: str) -> None:
        super().__init__(
            usage="%(prog)s [options]",
            description=description,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )

    def add_settings(self, only: Collection[str] = SETTINGS) -> None:
        """Add a flag for every setting, and show these in --help."""
        groups = {
            title: self.add_argument_group(title)
            for title in dict.fromkeys([FIRST, *(s.group for s in SETTINGS.values())])
        }
        for name in dict.fromkeys([*MOST_NEEDED, *SETTINGS]):
            setting, default = SETTINGS[name], getattr(Study, name)
            group = groups[FIRST if name in MOST_NEEDED else setting.group]
            words = " ".join(default) if isinstance(default, tuple) else default
            note = f" (default: {words})" if default not in (None, ()) and not isinstance(default, bool) else ""
            help = setting.help + note if name in only else argparse.SUPPRESS
            if isinstance(default, bool):
                group.add_argument(flag(name), dest=name, action=argparse.BooleanOptionalAction, help=help)
            elif isinstance(default, tuple):
                group.add_argument(
                    flag(name), dest=name, nargs="+", action="extend", metavar=setting.metavar, help=help
                )
            elif setting.metavar.startswith("["):
                group.add_argument(
                    flag(name), dest=name, nargs="?", const=True, metavar=setting.metavar[1:-1], help=help
                )
            else:
                group.add_argument(flag(name), dest=name, metavar=setting.metavar, help=help)

    def error(self, message: str) -> NoReturn:
        typed = message.removeprefix("unrecognized arguments: ").split()[0]
        close = difflib.get_close_matches(typed, self._option_string_actions, n=1)
        raise InputError(f"{message}. {f'Did you mean {close[0]}?' if close else 'See --help-all.'}")


def read_study(script: Mapping[str, object]) -> Study:
    """The study that the flags and a script's constants describe."""
    parser = Parser("Is a distance measure better than the standard ones, on your data?", EXAMPLES)
    parser.add_argument("--list", action="store_true", help="print the built-in measures, a line each")
    parser.add_argument("--help-all", action="help", help="explain every flag")
    if "--help-all" in sys.argv:
        parser.add_settings()
    else:
        parser.add_settings(only=MOST_NEEDED)
        others = " ".join(_spellings(name) for name in SETTINGS if name not in MOST_NEEDED)
        lines = textwrap.wrap(others, 78, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
        parser.epilog = "\n".join(["the other flags, which --help-all explains:", *lines, "", EXAMPLES])
    flags = vars(parser.parse_args())
    if "list" in flags:
        from simlab.cli.catalogue import print_catalogue

        print_catalogue()
        sys.exit(0)
    return make_study(edited_constants(script) | flags)


def _spellings(name: str) -> str:
    return f"{flag(name)}/--no-{flag(name)[2:]}" if isinstance(getattr(Study, name), bool) else flag(name)


def edited_constants(script: Mapping[str, object]) -> dict[str, object]:
    """The settings whose constants differ from their defaults. The others must not override a preset."""
    edited = {}
    for constant, value in script.items():
        if not constant.isupper():
            continue
        name, value = positive(constant.lower(), value)
        if name in SETTINGS and checked(name, value) != getattr(Study, name):
            edited[name] = checked(name, value)
        elif name not in SETTINGS and (close := difflib.get_close_matches(name, SETTINGS, 1, 0.85)):
            raise InputError(f"The constant {constant} is not a setting. Did you mean {close[0].upper()}?")
    for name in {"measures", "rivals", "transforms", "algorithms"}.intersection(edited):
        edited[name] = _by_place(script, name.upper()) or edited[name]
    return edited


def _by_place(script: Mapping[str, object], constant: str) -> list[object]:
    """A list that holds objects, with each named by its place, so that the cache and run_analysis.py find it again."""
    given = script[constant]
    items = list(given.values() if isinstance(given, dict) else given) if isinstance(given, dict | list | tuple) else []
    if all(isinstance(each, str) for each in items):
        return []
    path = Path(str(script["__file__"]))
    path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    texts: list[object] = [it if isinstance(it, str) else f"{path}:{constant}[{i}]" for i, it in enumerate(items)]
    return list(map(with_name, given, texts)) if isinstance(given, dict) else texts


def _plain(error: UnicodeError) -> tuple[str, int]:
    """Stand-ins for what a terminal cannot show. A question mark in place of these signs would hide who won."""
    assert isinstance(error, UnicodeEncodeError)
    return {"−": "-", "±": "+-", "×": "x", "²": "2", "▲": "^", "▼": "v"}.get(
        error.object[error.start], "?"
    ), error.start + 1


@contextmanager
def as_script() -> Iterator[None]:
    """Set the process up as a command's, and end on bad input or Ctrl-C with a message in place of a traceback."""
    # Searching the libraries' objects for garbage takes a second as they load, and again as the process ends.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("simlab.plain", _plain)
        sys.stdout.reconfigure(errors="simlab.plain")
    try:
        yield
    except Unanswered as waiting:
        print(printable(waiting))
        sys.exit(0)
    except InputError as error:
        print("Error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
