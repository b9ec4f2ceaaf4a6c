"""The groups that a column names."""

import re

import numpy as np
import pandas as pd

from simlab.data.tidy import columns
from simlab.lib import InputError, listing

SUBJECT = re.compile(
    r"(^| )(subject|subj|patient|speaker|participant|respondent|person|individual|user|donor|animal|writer|author) ?"
    r"(u?id|no|nr|num|number|code|name|key)?$"
)
OTHER_ID = re.compile(
    r"(^| )(u?u?id|mrn|(customer|client|household|family|session|batch|device|account)( ?(id|no|nr|number|name))?)$"
)
"""Both are searched for in a column's name once it is `in_words`."""


def in_words(name: str) -> str:
    """'patient id' for patientID and for Patient_Id."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def read_groups(column: pd.Series, notes: list[str], allow_gaps: bool = False) -> np.ndarray:
    """Ids that differ only in letter case, punctuation or the way that a number is written are one group.

    If gaps are allowed, a record with none is a group of its own.
    """
    text = columns.as_text(column).astype(str)
    if (blank := text.isin(columns.BLANK)).any() and not allow_gaps:
        raise InputError(f"Record {blank.idxmax()} has no {column.name!r}. Give every record its group.")
    spellings = pd.Series(text[~blank].unique(), dtype=str)
    plain = spellings.str.normalize("NFKC").str.casefold().str.replace(r"(?<=\d)[.,]0+$", "", regex=True)
    keys = [" ".join(it.lstrip("0") or "0" for it in re.findall(r"\d+|[^\d\s_.,:/#'\"-]+", each)) for each in plain]
    variants = spellings[(shared := pd.Series(keys).duplicated(keep=False))].groupby(pd.Series(keys)[shared])
    if merged := [" and ".join(map(repr, same)) for _, same in variants]:
        notes.append(f"Column {column.name!r}: {listing(merged, 3)} are taken as one group.")
    codes = pd.factorize(text.map(dict(zip(spellings, keys, strict=True))))[0]
    return np.asarray(pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0])
