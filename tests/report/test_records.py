"""Every kind of record reaches the page through its Display."""

import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from simlab import run_study
from simlab.data.data import Data
from simlab.report import page
from simlab.report.records.text import LineDisplay

RNG = np.random.default_rng(0)
COLOURS = RNG.integers(256, size=(40, 6, 6, 3), dtype=np.uint8)
WORDS = ["".join(RNG.choice(list("abcd"), 8)) for _ in range(40)]


def first(a, b):
    return float(a[0] != b[0])


def last(a, b):
    return float(a[-1] != b[-1])


def scene(records, **settings):
    cell = {"transforms": "none", "algorithms": "knn", "repeats": 1, "jobs": 1}
    results = run_study(records, ["a", "b"] * 20, **cell | settings)
    html = page.render(results, results._analysis()._material, {}, {}, {}, [])
    assert 'class="voter"' in html
    cards = json.loads(re.search(r'id="data-scene">(.*?)</script>', html)[1])["records"]
    return {int(card["name"].split()[1]): card for card in cards}


def test_a_colour_image_keeps_its_pixels():
    for number, card in scene(COLOURS, measures=["euclidean", "manhattan"]).items():
        picture = Image.open(io.BytesIO(base64.b64decode(card["picture"].partition(",")[2])))
        np.testing.assert_array_equal(picture, COLOURS[number])


@pytest.mark.parametrize("measures", [[first, last], [first, RNG.random((40, 1)).repeat(40, 1) * (1 - np.eye(40))]])
def test_a_text_is_shown_as_it_is_under_functions_and_matrices(measures):
    for number, card in scene(WORDS, measures=measures, symmetrise="mean", baseline="first").items():
        assert WORDS[number] in card["fields"][0][1]


def test_shared_stretches_are_marked_in_chinese_that_also_has_a_space():
    display = LineDisplay(Data.of(np.array(["我在图书馆 看书", "图书馆关门了"], object)))
    assert display.beside(0, 1) == "我在<mark>图书馆</mark> 看书"
