"""Molecules: a flat array of SMILES. They need the `molecules` extra."""

import hashlib
from functools import lru_cache

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Records, lengths, span
from simlab.data.kinds.text import Text
from simlab.lib import InputError

LONGEST = 5000
"""The characters of a SMILES. RDKit takes minutes over a far longer one."""


class Smiles(str):
    """Text that the user says is a molecule."""

    __slots__ = ()


class Molecules(Text):
    name = "molecules"

    def holds(self, records: Records) -> bool:
        return records.ndim == 1 and len(records) > 0 and isinstance(np.asarray(records)[0], Smiles)

    def adopted(self, records: Records) -> Records:
        if records.ndim != 1:
            raise InputError("Molecules are SMILES, one for each record. Name their column in --column.")
        return self.from_cells(pd.Series(records))

    def fills(self, column: pd.Series) -> bool:
        return "smiles" in str(column.name).lower()

    def from_cells(self, column: pd.Series, form: str | None = None) -> Records:
        return np.fromiter((Smiles(cell.strip() if isinstance(cell, str) else "") for cell in column), object)

    def notices(self, records: Records, declared: bool) -> list[str]:
        return []

    def validated(self, records: Records) -> Records:
        return records

    def rows(self, records: Records) -> np.ndarray:
        return np.fromiter(map(str, np.asarray(records)), object)

    def why_no_vectors(self, records: Records) -> str | None:
        return "It needs vectors of numbers, and these records are molecules. Use morgan or maccs, say."

    def hashes(self, records: Records) -> np.ndarray:
        """Two spellings of one molecule are copies."""
        return np.array([hashlib.sha256(canonical(each).encode()).digest() for each in self.rows(records)])

    def content(self, records: Records) -> tuple[str, bytes]:
        return self.name, Text().hashes(records).tobytes()

    def headline(self, records: Records) -> str:
        return f"molecules, as SMILES of {span(lengths(records))} characters"

    def describe_input(self, records: Records, to_function: bool) -> str:
        return "two SMILES strings" if to_function else "a flat array of SMILES strings"


def molecule(smiles: str) -> object | None:
    """RDKit's molecule, or None if the text is not one."""
    try:
        from rdkit import Chem, rdBase
    except ImportError as error:
        raise InputError("Molecules need RDKit. Install it with: pip install -e '.[molecules]'") from error
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(str(smiles)) if 0 < len(smiles) <= LONGEST else None


@lru_cache(10**5)
def canonical(smiles: str) -> str:
    from rdkit import Chem

    return smiles if (found := molecule(smiles)) is None else str(Chem.MolToSmiles(found))


def scaffolds(records: Records) -> np.ndarray:
    """Each molecule's Bemis-Murcko scaffold.

    As in DeepChem's ScaffoldSplitter, which MoleculeNet uses, chirality is ignored, salts are not stripped, and all
    the molecules without a ring share the empty scaffold.
    """
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    return np.array([MurckoScaffoldSmiles(mol=molecule(it)) for it in np.asarray(records)], object)
