import numpy as np
import pytest

import simlab
from simlab.data.changes import OF_IMAGES, OF_SERIES, changed


class Spectrum(simlab.Norm):
    """A shift turns each wave's phase, and leaves its size."""

    def encode(self, records):
        return np.abs(np.fft.fft2(records)).reshape(len(records), -1)


class Standardised(simlab.Norm):
    def encode(self, records):
        points = np.array([each[0] for each in records])
        return (points - points.mean(axis=1, keepdims=True)) / points.std(axis=1, keepdims=True)


def test_a_measure_that_ignores_shifts_is_shown_to_and_euclidean_is_not(mnist):
    images, labels = mnist.records[:400], mnist.labels[:400]
    results = simlab.run_study(images, labels, measures=[Spectrum], rivals=["chebyshev", "euclidean"], repeats=1)
    found = results.answers["DATA"].robustness
    assert list(found) == ["euclidean", "Spectrum"]
    ours, theirs = (found[name].effects["a shift"] for name in ("Spectrum", "euclidean"))
    assert (ours.ignored, ours.hurts, ours.score) == (True, False, pytest.approx(found["Spectrum"].score))
    assert (theirs.ignored, theirs.hurts) == (False, True)
    assert "It ignores a shift" in " ".join(results.summary().split())


def test_standardised_series_ignore_an_offset_and_a_scale():
    answer = simlab.run_study("gunpoint", measures=[Standardised], rivals="none").answers["GUNPOINT"]
    effects = answer.robustness["Standardised"].effects
    assert {"an offset", "a change of scale"} <= {name for name, each in effects.items() if each.ignored}
    assert effects["a shift"].hurts


@pytest.mark.parametrize("shape", [(12, 9), (12, 9, 3)])
def test_a_changed_image_keeps_its_shape_and_its_range(rng, shape):
    images = rng.integers(10, 200, (4, *shape)).astype(float)
    for change in OF_IMAGES.values():
        found = changed(images, change)
        assert (found.shape, found.min() >= 10, found.max() < 200) == (images.shape, True, True)
        assert not np.allclose(found, images)


def test_dark_strokes_thicken_as_light_ones_do():
    dot = np.zeros((1, 9, 9))
    dot[0, 4, 4] = 1
    light, dark = (changed(each, OF_IMAGES["a thicker stroke"]) for each in (dot, 1 - dot))
    assert (light.sum(), np.array_equal(light, 1 - dark)) == (5, True)


def test_changed_series_keep_their_channels_and_lengths(rng):
    series = np.fromiter((rng.normal(size=(2, length)) for length in (8, 30)), object)
    assert {tuple(each.shape for each in changed(series, it)) for it in OF_SERIES.values()} == {((2, 8), (2, 30))}
