"""Writing files whole or not at all."""

import itertools
import os
import re
import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from simlab.lib import InputError

STAMP = "%Y%m%d-%H%M%S"


def write_file(path: Path, content: bytes, is_precious: bool = False) -> Path:
    """Write a file whole or not at all. One that cannot be made again stays as private, and is flushed to disk."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if is_precious and path.exists():
                draft.touch(path.stat().st_mode)
            draft.write_bytes(content)
            if is_precious:
                with draft.open("ab") as file:
                    os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cure = f"close any program that has {path.name} open" if is_precious else "choose another --out"
        raise InputError(f"Cannot write in {path.parent}: {error.strerror}. Make room there, or {cure}.") from error
    return path


def require_writable(folder: Path) -> None:
    write_file(folder / f".{uuid.uuid4().hex}.tmp", b" ").unlink()


def stamps() -> Iterator[str]:
    """Timestamps for file names: the time now, and then that with _2, _3 and so on."""
    now = datetime.now().strftime(STAMP)
    return itertools.chain([now], (f"{now}_{n}" for n in itertools.count(2)))


def saved_results(folder: Path) -> list[Path]:
    """From the earliest to the latest. Copying a file changes its date, so the timestamp in its name goes first."""

    def when(file: Path) -> tuple[str, int]:
        if found := re.fullmatch(r"eval_(\d{8}-\d{6})(?:_(\d+))?", file.stem):
            return found[1], int(found[2] or 1)
        return datetime.fromtimestamp(file.lstat().st_mtime).strftime(STAMP), 0

    return sorted(folder.glob("eval_*.json"), key=when)


def free_stamp(folder: Path, prefix: str, saved: Path | None) -> str:
    """That of the `saved` results, unless files whose names start like the `prefix` pattern have it already."""
    own = re.findall(r"^eval_(\d{8}-\d{6}(?:_\d+)?)$", saved.stem) if saved else []
    return next(stamp for stamp in itertools.chain(own, stamps()) if not any(folder.glob(f"{prefix}_{stamp}.*")))
