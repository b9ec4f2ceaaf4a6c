"""A seal's file in a study's folder. Users keep these, so a field is never removed, and a new one has a default."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from msgspec import Struct, structs

from simlab.data.sealing.cells import Cells
from simlab.lib import InputError

FORMAT, HASH = 1, np.dtype("<u4")


class SealFile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    dataset: str
    share: float
    finals: int = 0
    """How many studies have scored the sealed records."""
    signature: dict[str, str]
    has_ids: bool
    sides: bytes = b""
    """A byte for each record that it has met."""
    names: bytes = b""
    columns: dict[str, bytes]
    """These two have four bytes for each, as in `Cells`."""

    @property
    def cells(self) -> Cells:
        columns = pd.DataFrame({name: np.frombuffer(each, HASH) for name, each in self.columns.items()})
        return Cells(np.frombuffer(self.names, HASH), self.has_ids, columns)

    @property
    def by_record(self) -> np.ndarray:
        return np.frombuffer(self.sides, np.int8)

    def updated(self, cells: Cells, sides: np.ndarray, places: np.ndarray) -> "SealFile":
        """With these records as they now are. It remembers any that it knew and that have none of these `places`."""
        known, gone = self.cells, np.setdiff1d(np.arange(len(self.sides)), places)
        ours = (
            cells.telling().columns
            if not len(gone)
            else cells.columns.reindex(columns=list(self.columns), fill_value=0)
        )

        def joined(now: np.ndarray, before: np.ndarray) -> bytes:
            return np.append(now, before[gone]).astype(HASH).tobytes()

        columns = {
            str(name): joined(it.to_numpy(), np.frombuffer(self.columns.get(str(name), b""), HASH))
            for name, it in ours.items()
        }
        every = np.r_[sides, self.by_record[gone]].astype(np.int8).tobytes()
        return structs.replace(
            self, has_ids=cells.has_ids, sides=every, names=joined(cells.names, known.names), columns=columns
        )

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def seals_in(folder: Path) -> Iterator[tuple[Path, SealFile]]:
    """One that cannot be read stops the study, which might otherwise show its records."""
    cure = "Restore it from a copy or, to give up the seal, delete it."
    for path in sorted(folder.glob("seal_*.json")):
        try:
            found = msgspec.json.decode(path.read_text("utf-8-sig"), type=SealFile)
        except (OSError, msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"Cannot read the seal {path}: {error}. {cure}") from error
        if found.format > FORMAT:
            raise InputError(
                f"{path} is in format {found.format}, and this simlab reads up to {FORMAT}. Upgrade simlab."
            )
        if {len(each) for each in (found.names, *found.columns.values())} != {HASH.itemsize * len(found.sides)}:
            raise InputError(f"The seal {path} is damaged. {cure}")
        yield path, found
