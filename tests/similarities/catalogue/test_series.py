"""The measures on series, against their definitions written out by recursion, and against aeon."""

import importlib
from functools import cache
from math import ceil, exp, inf

import numpy as np
import pytest
from numpy.linalg import norm
from scipy.stats import zscore

import simlab


def least(x, y, match, down, across, border=lambda series: inf, radius=inf):
    """The cheapest way through the table of two series that have a row a point."""

    @cache
    def cost(i, j):
        if i < 0 or j < 0:
            return 0 if i == j else border(x[: i + 1] if j < 0 else y[: j + 1])
        ways = cost(i - 1, j - 1) + match(i, j), cost(i - 1, j) + down(i, j), cost(i, j - 1) + across(i, j)
        return min(ways) if abs(i - j) <= radius else inf

    return cost(len(x) - 1, len(y) - 1)


def dtw(x, y, weight=lambda lag: 1, penalty=0, **band):
    def match(i, j):
        return weight(abs(i - j)) * norm(x[i] - y[j]) ** 2

    return least(x, y, match, *[lambda i, j: match(i, j) + penalty] * 2, **band) ** 0.5


def slopes(x):
    return np.array([(x[i] - x[i - 1] + (x[i + 1] - x[i - 1]) / 2) / 2 for i in range(1, len(x) - 1)])


def msm(x, y, **band):
    def split(new, p, q):
        return 0.3 + (0 if min(p, q) <= new <= max(p, q) else min(abs(new - p), abs(new - q)))

    down, across = lambda i, j: split(x[i], x[i - 1], y[j]), lambda i, j: split(y[j], y[j - 1], x[i])
    return least(x, y, lambda i, j: abs(x[i] - y[j]), down, across, **band)


def twe(x, y, **band):
    p, q = (np.vstack([0 * each[0], each]) for each in (x, y))
    down, across = lambda i, j: norm(x[i] - p[i]) + 0.6, lambda i, j: norm(y[j] - q[j]) + 0.6
    return least(x, y, lambda i, j: norm(x[i] - y[j]) + norm(p[i] - q[j]) + 0.2 * abs(i - j), down, across, **band)


def erp(x, y, **band):
    down, across = lambda i, j: norm(x[i] - 0.2), lambda i, j: norm(y[j] - 0.2)
    return least(x, y, lambda i, j: norm(x[i] - y[j]), down, across, lambda s: norm(s - 0.2, axis=1).sum(), **band)


def lcss(x, y, **band):
    found = least(x, y, lambda i, j: -int(norm(x[i] - y[j]) <= 0.9), *[lambda i, j: 0] * 2, lambda s: 0, **band)
    return 1 + found / min(len(x), len(y))


def sbd(x, y):
    pairs = zip(zscore(x).T, zscore(y).T, strict=True)
    return np.mean([1 - np.correlate(p, q, "full").max() / norm(p) / norm(q) for p, q in pairs])


DEFINITIONS = {
    "dtw:": dtw,
    "ddtw:": lambda x, y, **band: dtw(slopes(x), slopes(y), **band),
    "wdtw:g=0.4,": lambda x, y, **band: dtw(
        x, y, lambda lag: 1 / (1 + exp(-0.4 * (lag - max(len(x), len(y)) / 2))), **band
    ),
    "adtw:penalty=0.7,": lambda x, y, **band: dtw(x, y, penalty=0.7, **band),
    "msm:c=0.3,": lambda x, y, **band: sum(msm(p, q, **band) for p, q in zip(x.T, y.T, strict=True)),
    "twe:stiffness=0.1,penalty=0.5,": twe,
    "erp:g=0.2,prefix=true,": erp,
    "lcss:epsilon=0.9,": lcss,
}


def series(channels, lengths):
    rng = np.random.default_rng(channels)
    return [rng.normal(size=(channels, length)) for length in lengths]


def assert_agrees(name, oracle, records):
    expected = [[oracle(x.T, y.T) for y in records] for x in records]
    np.testing.assert_allclose(simlab.distances(records, records, name), expected, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "channels"), [(name, 1) for name in DEFINITIONS] + [(name, 2) for name in [*DEFINITIONS][4:7]]
)
def test_a_measure_follows_its_definition_on_unequal_lengths_and_in_a_window(name, channels):
    assert_agrees(name + "window=1", DEFINITIONS[name], series(channels, [3, 9, 5, 12, 9, 4]))
    assert_agrees(name + "window=0.15", lambda x, y: DEFINITIONS[name](x, y, radius=2), series(channels, [12] * 6))


def test_sbd_follows_its_definition_and_gives_a_flat_series_no_shape():
    assert_agrees("sbd", sbd, series(2, [3, 9, 5, 12]))
    assert simlab.distances([[2, 2, 2]], [[5, 5, 5], [1, 2, 3]], "sbd").tolist() == [[0, 1]]
    assert simlab.get_measure("sbd:normalise=false")([3, 4], [-1]) == pytest.approx(1.6)


def test_erp_charges_a_whole_series_for_leaving_out_its_start_unless_told_otherwise():
    assert simlab.get_measure("erp")([1, 5], [5]) == 1 + 5
    assert simlab.get_measure("erp:prefix=true")([1, 5], [5]) == 1


@pytest.mark.parametrize(
    ("name", "a", "b", "expected"),
    [
        ("dtw", [0, 3, 1], [0, 0, 3, 1], [(0, 0), (0, 1), (1, 2), (2, 3)]),
        ("ddtw", [0, 1, 5, 2], [7, 8, 12, 9], [(1, 1), (2, 2)]),
        ("lcss", [0, 30, 5, 9], [0, 5, -20, -30, 9], [(0, 0), (2, 1), (3, 4)]),
        ("erp", [5, 0, 9], [5, 9], [(0, 0), (2, 1)]),
    ],
)
def test_an_alignment_lists_the_points_that_are_matched(name, a, b, expected):
    assert simlab.get_measure(name).alignment(a, b) == expected


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("name", ["dtw", "ddtw", "wdtw", "adtw", "msm", "twe", "erp", "lcss", "sbd"])
def test_a_measure_agrees_with_aeon(name, channels):
    theirs = getattr(importlib.import_module("aeon.distances"), f"{name}_distance")
    power, records = 0.5 if name.endswith("dtw") else 1, series(channels, [12, 30, 17, 22, 17, 13, 28])
    assert_agrees(name, lambda x, y: theirs(x.T.copy(), y.T.copy()) ** power, records)

    def windowed(x, y):
        shorter = min(len(x), len(y)) - 2 * (name == "ddtw")  # aeon rounds the radius down.
        return theirs(x.T.copy(), y.T.copy(), window=(ceil(0.21 * shorter) + 0.5) / shorter) ** power

    if name != "sbd":
        assert_agrees(f"{name}:window=0.21", windowed, series(channels, [20] * 5) if name == "lcss" else records)
