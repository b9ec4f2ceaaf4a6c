"""Samples whose sequencing failed. With almost no reads, a sample's shares are noise, and it is far from all others."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.options import ReadOptions
from simlab.lib import InputError, count, listing

TAXON = re.compile(
    r"(?i)^(z?otu|[ae]?sv|denovo|taxon|taxa|spp?|species)[\W_]*\d+"  # As a pipeline numbers them.
    r"|^X?\d{6,7}$|^X?[0-9a-f]{32}$|^[acgt]{50,}$"  # Greengenes' ids, QIIME 2's hashes and DADA2's sequences.
    r"|(?<![a-z])[dkpcofgs]__|bacter|bacill|coccus|monas|clostrid|uncultured"  # Lineages, and names of bacteria.
)
"""The columns' names tell reads from other counts, such as words, among which a small total is no fault."""
FEWEST_TAXA, LEAST_MEDIAN = 10, 500
SHARE_OF_MEDIAN, ENOUGH_READS = 0.05, 1000


def without_shallow_samples(data: Data, options: ReadOptions, is_ecology: bool = False) -> Data:
    """A table that the user has declared one is taken as it is. In a study that `is_ecology`, any names are taxa."""
    if options.kind or (reads := _reads(data, is_ecology)) is None or (median := np.median(reads)) < LEAST_MEDIAN:
        return data
    least = int(np.ceil(min(SHARE_OF_MEDIAN * median, ENOUGH_READS)))
    if not len(shallow := np.flatnonzero(reads < least)):
        return data
    lost = f"{count(len(shallow), 'record')} with fewer than {least:,} reads"
    named = listing([data.record_id(int(row)) for row in shallow], 5)
    said = f"{lost}, where the median is {median:,.0f}: {named}."
    try:
        kept = data.only(np.flatnonzero(reads >= least))
    except InputError:  # They are one of two classes, or a whole test set.
        return replace(data, cautions=(*data.cautions, f"The study rests on {said}"))
    names = () if data.names is None else tuple(data.names[shallow].tolist())
    kept = replace(kept, dropped_names=(*data.dropped_names, *names)).dropping(lost)
    return kept.noted(f"Left out {said} To keep every record, add --kind table.")


def _reads(data: Data, is_ecology: bool) -> np.ndarray | None:
    """Each record's total, if most columns hold counts and a quarter are named like taxa."""
    table = data.records
    if not isinstance(table, pd.DataFrame):
        return None
    if sum(is_ecology or bool(TAXON.search(str(name))) for name in table.columns) < max(
        FEWEST_TAXA, table.shape[1] / 4
    ):
        return None
    values = table.select_dtypes("number").to_numpy(float, na_value=0)
    are_counts = ((values >= 0) & (values == values.round())).all(axis=0)
    return np.asarray(values.sum(axis=1, where=are_counts)) if 2 * are_counts.sum() > table.shape[1] else None
