"""Loading users' Python files."""

import hashlib
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from inspect import ismodule
from pathlib import Path
from types import ModuleType

import cloudpickle
import psutil

from simlab.data.read.files import require_file
from simlab.lib import InputError, unknown
from simlab.similarities.faults import describe, is_users
from simlab.similarities.user.fingerprint import source_digest, source_files
from simlab.similarities.user.surroundings import loaded_values, named_surroundings, opened_files, watching_files

INSTALLED = tuple(sysconfig.get_paths()[each] for each in ("stdlib", "purelib", "platlib"))


@dataclass(frozen=True)
class Loaded:
    module: ModuleType
    opened: set[str]
    """The files that it read as it was loaded."""
    state: str
    """A hash of its source and of what that names or read."""
    values: str
    """A hash of its variables as they were then."""


_loaded: dict[Path, Loaded] = {}
_imported_at: dict[Path, float] = {}
_local_modules: set[str] = set()
"""The names in sys.modules of the files that were loaded beside users' measures."""


def split_plugin(text: str) -> tuple[Path, str, str] | None:
    """The path, name and options in "FILE.py:NAME[:options]", or None if the text is not of that form."""
    found = re.fullmatch(r"(.+?\.py)(?::([^:]*)(?::(.*))?)?", text, re.IGNORECASE)
    return (Path(found[1]).expanduser(), found[2] or "", found[3] or "") if found else None


def load_plugin(path: Path, name: str) -> Callable[..., object]:
    """What a file calls `name`. With an index, as in MEASURES[0], that item of a list."""
    require_file(path)
    module = _load(path.resolve()).module
    variable, _, index = name.removesuffix("]").partition("[")
    try:
        value = vars(module)[variable]
        items = list(value.values()) if isinstance(value, dict) else value
        found: Callable[..., object] = items[int(index)] if index else value
    except (LookupError, TypeError, ValueError):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        if not name:
            raise InputError(f"Say which name in {path} to run, as in {path}:{(own or ['NAME'])[0]}.") from None
        raise unknown(f"name in {path}:", name, own) from None
    return found


def surroundings(path: Path, name: str = "", options: str = "") -> str:
    """A hash of all that a file's code is seen to depend on, other than its source."""
    loaded = _load(path.resolve())
    return named_surroundings(path, name, options) + loaded.values + opened_files(loaded.opened)


def _state(path: Path, opened: set[str]) -> str:
    return source_digest(path) + named_surroundings(path) + opened_files(opened)


def _load(path: Path) -> Loaded:
    if (known := _loaded.get(path)) and known.state == _state(path, known.opened):
        return known
    # Another folder may have its own helpers.py, and this one's may have been edited.
    for name in _local_modules:
        sys.modules.pop(name, None)
    _local_modules.clear()
    _forget_edited(source_files(path)[1:])
    sys.path[:] = [str(path.parent), *(folder for folder in sys.path if folder != str(path.parent))]
    importlib.invalidate_caches()
    module = ModuleType(f"_simlab_{hashlib.sha256(bytes(path)).hexdigest()[:8]}")
    module.__file__ = str(path)
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    # Bytecode is dated to the second, so it could hide a quick edit from the next run.
    writing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with watching_files() as opened:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {path.name}: {describe(error)}") from error
    finally:
        sys.dont_write_bytecode = writing
        users = _users_modules()
        _local_modules.update(users.keys() - before)
    # Workers may not have these files, so their code travels with each task.
    for name, file in users.items():
        if name in _local_modules or (name != "__main__" and Path(file).is_relative_to(path.parent)):
            cloudpickle.register_pickle_by_value(sys.modules[name])
    values = loaded_values(path, [sys.modules[name] for name in users if name != "__main__"])
    _loaded[path] = Loaded(module, opened, _state(path, opened), values)
    return _loaded[path]


def _forget_edited(files: list[Path]) -> None:
    """Have Python import these files again if they have changed, whoever imported them and whenever."""
    began = psutil.Process().create_time()
    edited = {file for file in files if file.stat().st_mtime > _imported_at.get(file, began)}
    for name, file in _users_modules().items():
        if Path(file).resolve() in edited and name != "__main__":
            del sys.modules[name]
    for each in edited:
        _imported_at[each] = each.stat().st_mtime
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(each))).unlink()


def _users_modules() -> dict[str, str]:
    """The loaded modules that come from users' files."""
    files = {name: vars(module).get("__file__") for name, module in list(sys.modules.items()) if ismodule(module)}
    return {name: file for name, file in files.items() if file and not file.startswith(INSTALLED) and is_users(file)}
