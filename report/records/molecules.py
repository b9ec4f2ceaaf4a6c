"""Showing molecules."""

import io

import numpy as np

from simlab.data.kinds.molecules import molecule
from simlab.lib import printable
from simlab.report.records.display import Display


class MoleculeDisplay(Display):
    def fields(self, row: int) -> dict[str, str]:
        return {"SMILES": printable(np.asarray(self.data.records)[row])}

    def thumbnail(self, row: int) -> bytes | None:
        try:
            from rdkit.Chem import Draw
        except ImportError:  # RDKit draws with X11's libraries, which a server may lack.
            return None
        picture = Draw.MolToImage(molecule(np.asarray(self.data.records)[row]), (180, 120))
        with io.BytesIO() as file:
            picture.convert("RGB").quantize(16).save(file, "png", bits=4)
            return file.getvalue()
