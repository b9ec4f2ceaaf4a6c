"""The groups that a column names."""

import re

import numpy as np
import pandas as pd

from simlab.data.tidy import columns, ids
from simlab.lib import InputError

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
    """If gaps are allowed, a record with none is a group of its own."""
    text = columns.as_text(column)
    if (blank := text.isin(columns.BLANK)).any() and not allow_gaps:
        raise InputError(f"Record {blank.idxmax()} has no {column.name!r}. Give every record its group.")
    return ids.numbered(text, blank.to_numpy(), "group", notes)
