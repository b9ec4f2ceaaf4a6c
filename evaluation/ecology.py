"""PERMANOVA and Mantel's test. Each describes one measure, and neither says that it is better than another."""

from collections.abc import Iterator

import numpy as np

PERMUTATIONS, MOST_RECORDS = 999, 400


def permanova(
    distances: np.ndarray, classes: np.ndarray, units: np.ndarray | None = None
) -> tuple[float, float, float]:
    """R², F and p (Anderson, 2001). Records that share a number in `units` are not independent."""
    squares, n, members = distances**2, len(classes), np.equal.outer(classes, np.unique(classes)).astype(float)
    total, groups, rng = squares.sum() / n, members.shape[1], np.random.default_rng(0)

    def within(each: np.ndarray) -> float:
        return float((((squares @ each) * each).sum(axis=0) / each.sum(axis=0)).sum())

    found = within(members)
    orders = _permutations(classes, np.arange(n) if units is None else units, rng)
    as_small = sum(within(members[order]) <= found * (1 + 1e-12) for order in orders)
    with np.errstate(all="ignore"):
        ratio = (total - found) / (groups - 1) / (np.float64(found) / max(n - groups, 1))
        return float(1 - found / total), float(ratio), (as_small + 1) / (PERMUTATIONS + 1)


def _permutations(classes: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each says whose class a record takes. Units of one class swap it whole, and others are shuffled within."""
    _, heads, unit = np.unique(units, return_index=True, return_inverse=True)
    is_mixed = np.bincount(unit, classes != classes[heads][unit]) > 0
    mixed = np.flatnonzero(is_mixed[unit])
    mixed = mixed[np.argsort(unit[mixed], kind="stable")]
    for _ in range(PERMUTATIONS):
        swapped = heads.copy()
        swapped[~is_mixed] = rng.permutation(heads[~is_mixed])
        order = swapped[unit]
        order[mixed] = mixed[np.lexsort((rng.random(len(mixed)), unit[mixed]))]
        yield order


def mantel(distances: np.ndarray, reference: np.ndarray) -> tuple[float, float]:
    """Pearson's r, and its one-sided p (Mantel, 1967)."""
    off, rng = ~np.eye(len(distances), dtype=bool), np.random.default_rng(0)
    a, b = (off * (each - each[off].mean()) / (each[off].std() or 1) for each in (distances, reference))
    orders = [np.arange(len(a)), *(rng.permutation(len(a)) for _ in range(PERMUTATIONS))]
    found = np.array([np.vdot(a[order][:, order], b) for order in orders]) / off.sum()
    return float(found[0]), float(np.mean(found >= found[0] - 1e-12))
