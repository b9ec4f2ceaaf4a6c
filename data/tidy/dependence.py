"""Records that are not independent: groups, exact copies, and a test set that repeats or misses the training set."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simlab.data.data import Data
from simlab.data.kinds.tables import is_number
from simlab.data.tidy import columns
from simlab.lib import InputError, count, listing

FEWEST_GROUPS = 4
FEWEST_DISTINCT = 30
SUBJECT = re.compile(
    r"(?i:(^|[\W_])(id|uid|subject|patient|speaker|participant|person|user|donor|animal|writer|author)(_?(no|nr|id))?$)"
    r"|[a-z]I[dD]$"
)


def with_dependence(data: Data) -> Data:
    """The dataset with its exact copies joined in groups, and with cautions about its test set."""
    copies = pd.factorize(data.kind.hashes(data.records))[0]
    cautions = [*data.cautions, *(_doubt_test_set(data, copies) if data.test_start else [])]
    if data.groups is not None and data.groups.max() + 1 < FEWEST_GROUPS:
        raise InputError(
            f"--group {data.grouped_by} makes {count(data.groups.max() + 1, 'group')}. A study needs {FEWEST_GROUPS}, "
            "to hold some out. Leave out --group, and read the answer as holding for these groups alone."
        )
    groups, notes = data.groups, list(data.notes)
    if data.times is None and (repeated := len(data) - 1 - copies.max()):  # In time, a copy is fairly in the past.
        verb = "repeats" if repeated == 1 else "repeat"
        what = f"{count(repeated, 'record')} of {len(data):,} exactly {verb} another."
        if (joined := groups_with(data, copies)) is not None:
            groups = joined
            if not data.test_start:
                (cautions if repeated > len(data) / 10 else notes).append(f"{what} Random splits keep copies together.")
        elif not data.test_start:
            cautions.append(
                f"{what} Too few differ to keep copies on one side of a split, so the scores may be too good."
            )
    return replace(data, groups=groups, notes=tuple(notes), cautions=tuple(cautions))


def groups_with(data: Data, copies: np.ndarray) -> np.ndarray | None:
    """Groups that also keep these copies together, unless too few or too uneven groups would be left."""
    joined = copies if data.groups is None else _joined(copies, data.groups)
    sizes, fewest = np.bincount(joined), max(FEWEST_DISTINCT, 2 * len(data.strata.names))
    if data.grouped_by and data.groups is not None:
        fewest = (data.groups.max() + 2) // 2
    return joined if len(sizes) >= fewest and sizes.max() <= len(data) / 4 else None


def read_groups(column: pd.Series, notes: list[str]) -> np.ndarray:
    """Ids that differ only in letter case, punctuation or the way that a number is written are one group."""
    text = columns.as_text(column).astype(str)
    if (blank := text.isin(columns.BLANK)).any():
        raise InputError(f"Record {blank.idxmax()} has no {column.name!r}. Give every record its group.")
    spellings = pd.Series(text.unique())
    plain = spellings.str.normalize("NFKC").str.casefold().str.replace(r"(?<=\d)[.,]0+$", "", regex=True)
    keys = [" ".join(it.lstrip("0") or "0" for it in re.findall(r"\d+|[^\d\s_.,:/#'\"-]+", each)) for each in plain]
    if merged := [" and ".join(map(repr, same)) for _, same in spellings.groupby(keys) if len(same) > 1]:
        notes.append(f"Column {column.name!r}: {listing(merged, 3)} are taken as one group.")
    return np.asarray(pd.factorize(text.map(dict(zip(spellings, keys, strict=True))))[0])


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest groups that split neither kind of group."""
    n = len(first)
    links = coo_array((np.ones(n), (first, n + second)), (2 * n, 2 * n))
    return np.asarray(pd.factorize(connected_components(links, directed=False)[1][first])[0])


def _doubt_test_set(data: Data, copies: np.ndarray) -> list[str]:
    train, test = data.pools
    labels = data.known_labels
    known, cautions = np.unique(labels[train]), []
    if not data.continuous and (unseen := ~np.isin(labels[test], known)).any():
        new, old = (listing(map(repr, each.tolist())) for each in (np.unique(labels[test][unseen]), known))
        if unseen.all():
            raise InputError(f"The test classes are {new}, but the training classes are {old}. Spell them alike.")
        cautions.append(
            f"No measure can get {count(unseen.sum(), 'test record')} right: training has {old}, but not {new}."
        )
    cautions += doubt_copies(copies, train, test)
    if data.groups is not None and (share := np.isin(data.groups[test], data.groups[train]).mean()):
        cautions.append(f"{share:.0%} of the test records share their {data.grouped_by} with a training record.")
    return cautions


def doubt_copies(copies: np.ndarray, train: np.ndarray, test: np.ndarray) -> list[str]:
    """A caution, if many test records share their number in `copies` with a training record."""
    if (share := np.isin(copies[test], copies[train]).mean()) < 0.05:
        return []
    return [f"{share:.0%} of the test records repeat a training record, which makes every score too good."]


def repeated_subjects(table: pd.DataFrame, codes: np.ndarray) -> dict[str, str]:
    """A caution for each column that seems to name a subject with several records."""
    few = {
        str(name): f"Column {name!r} seems to name only {column.nunique()} subjects. The answer holds for new records "
        "of those, and says nothing of other subjects."
        for name, column in table.items()
        if SUBJECT.search(re.sub(r"(?i)[\W_]*u?id$", "", str(name))) and 1 < column.nunique() < FEWEST_GROUPS
    }
    return few | {
        str(name): f"Column {name!r} looks like a subject with several records, so a measure can win by recognising "
        f"subjects. If it is one, add --group {name}."
        for name, column in table.items()
        if (named := bool(SUBJECT.search(str(name)))) or not is_number(column)
        if _is_subject(column, codes, named)
    }


def _is_subject(column: pd.Series, classes: np.ndarray, named: bool) -> bool:
    """It has many values that recur, and a telling name, or records that stand together or share their class."""
    values = pd.factorize(column.astype(str) if column.dtype == object else column, use_na_sentinel=False)[0]
    distinct, n = values.max() + 1, len(values)
    if distinct < (FEWEST_GROUPS if named else 10) or distinct > n / 1.2 or np.bincount(values).max() > n / 2:
        return False
    order = np.argsort(values, kind="stable")
    same = np.diff(values[order]) == 0
    chance = 1 - ((np.bincount(classes) / n) ** 2).sum()
    pure = distinct > 3 * (classes.max() + 1) and (np.diff(classes[order])[same] != 0).mean() < 0.1 * chance
    return bool(named or pure or np.count_nonzero(np.diff(values)) == distinct - 1)
