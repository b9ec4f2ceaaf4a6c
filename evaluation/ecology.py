"""PERMANOVA and Mantel's test. Each describes one measure, and neither says that it is better than another."""

import numpy as np

PERMUTATIONS, MOST_RECORDS = 999, 400


def permanova(distances: np.ndarray, classes: np.ndarray) -> tuple[float, float, float]:
    """R², F and p (Anderson, 2001)."""
    squares, n, members = distances**2, len(classes), np.equal.outer(classes, np.unique(classes)).astype(float)
    total, groups, rng = squares.sum() / n, members.shape[1], np.random.default_rng(0)

    def within(each: np.ndarray) -> float:
        return float((((squares @ each) * each).sum(axis=0) / each.sum(axis=0)).sum())

    found = within(members)
    as_small = sum(within(rng.permutation(members)) <= found * (1 + 1e-12) for _ in range(PERMUTATIONS))
    with np.errstate(all="ignore"):
        ratio = (total - found) / (groups - 1) / (np.float64(found) / max(n - groups, 1))
        return float(1 - found / total), float(ratio), (as_small + 1) / (PERMUTATIONS + 1)


def mantel(distances: np.ndarray, reference: np.ndarray) -> tuple[float, float]:
    """Pearson's r, and its one-sided p (Mantel, 1967)."""
    off, rng = ~np.eye(len(distances), dtype=bool), np.random.default_rng(0)
    a, b = (off * (each - each[off].mean()) / (each[off].std() or 1) for each in (distances, reference))
    orders = [np.arange(len(a)), *(rng.permutation(len(a)) for _ in range(PERMUTATIONS))]
    found = np.array([np.vdot(a[order][:, order], b) for order in orders]) / off.sum()
    return float(found[0]), float(np.mean(found >= found[0] - 1e-12))
