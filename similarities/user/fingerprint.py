"""Which files a user's measure rests on, and a hash that changes when any of them does."""

import ast
import hashlib
import inspect
import os
import reprlib
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType

import numpy as np

from simlab.data.options import parse_options
from simlab.similarities.faults import is_users

VALUES = reprlib.Repr()
VALUES.maxlist = VALUES.maxtuple = VALUES.maxdict = VALUES.maxstring = VALUES.maxother = 200


def source_digest(path: Path, name: str = "") -> str:
    """A hash of a file's code, of every local file that it imports at any depth, and of the files that they name."""
    return _walked(path, name)[1]


def code_in_memory(thing: object, depth: int = 3) -> object:
    """A function's or a class's code, with the functions and the plain values that it reads, in a form to hash."""
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_names, [code_in_memory(each, depth) for each in thing.co_consts]
    if isinstance(thing, FunctionType) and depth:
        seen = inspect.getclosurevars(thing)
        outside = {**seen.nonlocals, **seen.globals}
        return code_in_memory(thing.__code__), [code_in_memory(outside[name], depth - 1) for name in sorted(outside)]
    if isinstance(thing, type) and depth:
        return [code_in_memory(each, depth - 1) for each in vars(thing).values() if isinstance(each, FunctionType)]
    is_plain = isinstance(thing, str | int | float | tuple | list | dict | np.ndarray)
    return VALUES.repr(thing) if is_plain else None


def source_files(path: Path) -> list[Path]:
    """The file, and every local file that it imports."""
    return _walked(path, "")[0]


def source_trees(path: Path, name: str = "") -> dict[Path, ast.Module]:
    """The code of each of those files that can be parsed."""
    return _walked(path, name)[2]


def _walked(path: Path, name: str) -> tuple[list[Path], str, dict[Path, ast.Module]]:
    files, parts, trees = [path.resolve()], [], {}
    for file in files:
        try:
            tree = ast.parse(file.read_bytes())
        except SyntaxError:
            continue
        if file == files[0] and "[" in name:
            tree = _without_settings(tree, name)
        nodes, trees[file] = list(ast.walk(tree)), tree
        files += [found for found in _imported_files(nodes, file, files[0].parent) if found not in files]
        texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
        places = [Path(), file.parent]  # A path may be joined from a folder's name and a file's.
        places += filter(os.path.isdir, [place / text for text in texts for place in places if text.strip("./")])
        named = [place / text for text in texts for place in places if os.path.isfile(place / text)]  # noqa: PTH113 (it takes any text)
        parts += [ast.dump(tree), *(hashlib.sha256(each.read_bytes()).hexdigest() for each in named)]
    return files, hashlib.sha256(repr(parts).encode()).hexdigest(), trees


def option_digests(path: Path, options: str) -> list[str]:
    """A hash of each file that a measure's options name, or that lies in a folder that they name."""
    texts = [text for values in parse_options(options).values() for text in values if text]
    named = [place / os.path.expanduser(text) for text in texts for place in (Path(), path.parent)]  # noqa: PTH111 (it takes any text)
    files = [file for each in named for file in (sorted(each.iterdir()) if os.path.isdir(each) else [each])]  # noqa: PTH112
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files if os.path.isfile(file)]  # noqa: PTH113


def _without_settings(script: ast.Module, name: str) -> ast.Module:
    """run.py with the measure that `name` picks from its list, and without the constants that its code never reads."""
    variable, _, index = name.removesuffix("]").partition("[")
    read = {node.id for node in ast.walk(script) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    body: list[ast.stmt] = []
    for node in script.body:
        match node:
            case ast.Assign([ast.Name(target)], ast.List(items)) if target == variable and target not in read:
                plain = not any(isinstance(item, ast.Starred) for item in items)
                body += [ast.Expr(items[int(index)])] if plain else [node, ast.Expr(ast.Constant(index))]
            case ast.Assign([ast.Name(target)]) if target.isupper() and target not in (*read, variable):
                continue
            case _:
                body += [node, ast.Expr(ast.Constant(index))] if variable in ast.dump(node) else [node]
    return ast.Module(body, [])


def _imported_files(nodes: list[ast.AST], file: Path, folder: Path) -> list[Path]:
    wanted = [(alias.name, 0) for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            wanted += [(f"{node.module or ''}.{alias.name}".lstrip("."), node.level) for alias in node.names]
    found = []
    for name, level in wanted:
        places = [str(file.parents[level - 1])] if level else [str(folder), *sys.path]
        for part in name.split("."):
            spec = PathFinder.find_spec(part, places)
            if spec and spec.origin and is_users(spec.origin):
                found.append(Path(spec.origin).resolve())
            places = [str(Path(place) / part) for place in places]
    return list(dict.fromkeys(found))
