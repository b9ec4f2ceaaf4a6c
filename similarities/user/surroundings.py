"""What a user's code depends on beyond its source: the environment, files and folders, and what it loaded at import."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from inspect import ismodule
from itertools import islice
from pathlib import Path
from types import ModuleType

import joblib

from simlab.data.options import parse_options
from simlab.similarities.engine.stamps import MOST_FILES, stamped, stamps
from simlab.similarities.faults import is_users
from simlab.similarities.user.fingerprint import source_digest, source_trees

SYSTEM = "/proc/", "/sys/", "/dev/"
ANY_VARIABLE = re.compile(r"\b(environ|getenv)\b(?!(\.\w+)?[\[(]'\w+'[\]),])")
"""A use of the environment that does not spell out a variable's name."""
_watchers: list[set[str]] = []


def named_surroundings(path: Path, name: str = "", options: str = "") -> str:
    """A hash of the environment's variables that its code or options name, and of the files and folders that any do."""
    trees = source_trees(path, name).values()
    nodes = [node for tree in trees for node in ast.walk(tree)]
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    texts |= {text for values in parse_options(options).values() for text in values}
    variables = {text: os.environ[text] for text in sorted(texts.intersection(os.environ))}
    named = [os.path.expanduser(it) for it in {*texts, *variables.values()}]  # noqa: PTH111 (it takes any text)
    places = {place / text for text in named for place in (Path(), path.parent)}
    found = {each.resolve() for each in places if os.path.exists(each)}  # noqa: PTH110
    if any(ANY_VARIABLE.search(ast.unparse(tree)) for tree in trees):
        variables = dict(sorted(os.environ.items()))
    return _hashed(variables, [it for each in sorted(found) if not _is_workplace(each, path) for it in stamps(each)])


def _is_workplace(place: Path, code: Path) -> bool:
    """A folder that holds the code, the working folder or results would change with every run."""
    holds_us = any(each.is_relative_to(place) for each in (code.resolve(), Path.cwd()))
    return place.is_dir() and (holds_us or (place / "cache").is_dir() or any(place.glob("eval_*.json")))


def loaded_values(path: Path, modules: Iterable[ModuleType]) -> str:
    """A hash of those of the modules' variables that the functions of a file, and of its local imports, read."""
    trees, values = source_trees(path), []
    bodies = [it for tree in trees.values() for it in ast.walk(tree) if isinstance(it, ast.FunctionDef | ast.Lambda)]
    read = {getattr(node, "id", None) or getattr(node, "attr", None) for body in bodies for node in ast.walk(body)}
    for module in (each for each in modules if Path(str(each.__file__)).resolve() in trees):
        for name, value in vars(module).items():
            if name in read and not (callable(value) or ismodule(value) or name.startswith("__")):
                with suppress(Exception):  # An open file, say, has no hash.
                    values.append((name, joblib.hash(value)))
    return _hashed(sorted(values))


@contextmanager
def watching_files() -> Iterator[set[str]]:
    """Gives the files that Python opens to read meanwhile."""
    _listen()
    _watchers.append(opened := set[str]())
    try:
        yield opened
    finally:
        _watchers.pop()


@cache
def _listen() -> None:
    def heard(event: str, arguments: tuple[object, ...]) -> None:
        if not _watchers or event not in ("open", "sqlite3.connect") or not isinstance(arguments[0], str | Path):
            return
        if event != "open" or not (isinstance(flags := arguments[2], int) and flags & (os.O_WRONLY | os.O_CREAT)):
            for opened in _watchers:
                opened.add(os.fspath(arguments[0]))

    sys.addaudithook(heard)


def opened_files(opened: Iterable[str]) -> str:
    """A hash of the stamps of these files. Several of one kind in a folder stand for all of that kind there."""
    files = {file for it in opened if (file := Path(it).resolve()).is_file() and _is_data(file)}
    kinds = [(file.parent, file.suffix) for file in files]
    for folder, suffix in {kind for kind in kinds if kinds.count(kind) > 1}:
        files.update(islice(folder.glob(f"*{suffix}"), MOST_FILES))
    return _hashed(stamped(files))


def _is_data(file: Path) -> bool:
    is_code = file.suffix in (".py", ".pyc", ".nbi", ".nbc") or not is_users(str(file.with_suffix(".py")))
    return not (is_code or str(file).startswith(SYSTEM))


def _hashed(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def code_fingerprint(code: object) -> str | None:
    """What the cache knows a class or a function by: "" if it is no user's, and None if it is in no file."""
    module = sys.modules.get(getattr(getattr(code, "func", code), "__module__", ""))
    if not (file := getattr(module, "__file__", None)):
        return None
    return source_digest(Path(file)) + named_surroundings(Path(file)) if is_users(file) else ""
