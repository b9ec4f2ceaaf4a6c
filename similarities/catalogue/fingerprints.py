"""Tanimoto's distance between the fingerprints of molecules. They need the `molecules` extra."""

from abc import abstractmethod
from functools import lru_cache
from typing import ClassVar

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.data.kinds.molecules import molecule
from simlab.data.kinds.sparse import Entries
from simlab.lib import InputError
from simlab.similarities.catalogue.binary import Jaccard
from simlab.similarities.shapes import Compiled


class Fingerprint(Compiled):
    """Tanimoto's distance is Jaccard's, between the bits that are set."""

    kinds = ("molecules",)

    @abstractmethod
    def _bits(self, smiles: str) -> np.ndarray: ...

    def encode(self, records: Records) -> np.ndarray:
        records = as_records(records)
        bits = map(self._bits, kind_of(records).rows(records))
        return np.fromiter((Entries(each, np.ones(len(each))) for each in bits), object)

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Jaccard()._kernel(a, b)


class Morgan(Fingerprint):
    """1 − Tanimoto's similarity of Morgan fingerprints, by default of radius 2 in 2,048 bits"""

    title = "Tanimoto distance on Morgan fingerprints"
    formula = r"1 - \frac{|A \cap B|}{|A \cup B|}"
    _legend = (
        "Here $A$ and $B$ are the bits that are set in RDKit's Morgan fingerprints of the two molecules, for a given "
        "radius and number of bits."
    )
    citation = "rogers2010"
    param_grid: ClassVar = {"radius": (2, 1, 3)}

    def __init__(self, radius: int = 2, bits: int = 2048) -> None:
        if radius not in range(11) or bits not in range(1, 2**20 + 1):
            raise InputError(f"morgan takes a radius of 0 to 10 and up to 1,048,576 bits, not {radius!r} and {bits!r}.")
        self.radius, self.bits = radius, bits

    def _bits(self, smiles: str) -> np.ndarray:
        return _fingerprint(smiles, (int(self.radius), int(self.bits)))


class MACCS(Fingerprint):
    """1 − Tanimoto's similarity of the 166 MACCS keys"""

    title = "Tanimoto distance on MACCS keys"
    formula = r"1 - \frac{|A \cap B|}{|A \cup B|}"
    _legend = "Here $A$ and $B$ are those of the 166 MACCS keys that RDKit finds in the two molecules."
    citation = "durant2002"

    def _bits(self, smiles: str) -> np.ndarray:
        return _fingerprint(smiles, None)


@lru_cache(10**5)
def _fingerprint(smiles: str, morgan: tuple[int, int] | None) -> np.ndarray:
    """The bits that are set: for Morgan's of this radius and size, or else for the MACCS keys."""
    if (found := molecule(smiles)) is None:
        raise InputError(f"RDKit cannot parse the SMILES {smiles[:60]!r}. Correct it, or leave it out.")
    from rdkit.Chem import MACCSkeys, rdFingerprintGenerator

    if morgan is None:
        return np.array(MACCSkeys.GenMACCSKeys(found).GetOnBits(), np.int64)
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=morgan[0], fpSize=morgan[1])
    return np.array(generator.GetFingerprint(found).GetOnBits(), np.int64)
