"""Every kind of record reaches the page through its Display."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from simlab import run_study
from simlab.report.payload import payload

RNG = np.random.default_rng(0)
COLOURS = RNG.integers(256, size=(40, 6, 6, 3), dtype=np.uint8)
WORDS = ["".join(RNG.choice(list("abcd"), 8)) for _ in range(40)]


def first(a, b):
    return float(a[0] != b[0])


def last(a, b):
    return float(a[-1] != b[-1])


def shown(records, **settings):
    """The page's records by their numbers, and the texts that they refer to."""
    cell = {"transforms": "none", "algorithms": "knn", "repeats": 1, "jobs": 1}
    analysis = run_study(records, ["a", "b"] * 20, **cell | settings)._analysis()
    content = payload(analysis._twins["DATA"], analysis._material["DATA"], 10**7).content
    assert len(content["records"]) == 40
    return {int(each["name"].split()[1]): each for each in content["records"].values()}, content["words"]


def test_a_colour_image_keeps_its_pixels():
    for number, record in shown(COLOURS, measures=["euclidean", "manhattan"])[0].items():
        picture = Image.open(io.BytesIO(base64.b64decode(record["picture"].partition(",")[2])))
        np.testing.assert_array_equal(picture, COLOURS[number])


@pytest.mark.parametrize("measures", [[first, last], [first, RNG.random((40, 1)).repeat(40, 1) * (1 - np.eye(40))]])
def test_a_text_is_shown_as_it_is_under_functions_and_matrices(measures):
    records, words = shown(WORDS, measures=measures, symmetrise="mean", baseline="first")
    assert [words[records[number]["fields"][1]] for number in range(40)] == WORDS
