import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import simlab
from simlab import KNN, InputError, cosine_similarity, get_measure
from simlab.similarities.catalogue import gradients


def distances(name, records, labels=None, new=None):
    measure = get_measure(name).fit(records, labels)
    return measure.pairwise(measure.encode(records if new is None else new), measure.encode(records))


@st.composite
def points(draw):
    """Vectors with a zero among them and a duplicate, or all far from the origin."""
    shape = draw(st.integers(1, 8)), draw(st.sampled_from([1, 2, 5, 13, 40]))
    rows = draw(arrays(float, shape, elements=st.integers(-(10**5), 10**5).map(lambda n: n / 100)))
    return np.vstack([rows, rows[:1], np.zeros(shape[1])]) + draw(st.sampled_from([0, 0, 1.7e9]))


SCIPY = {
    "euclidean": lambda x: cdist(x, x),
    "manhattan": lambda x: cdist(x, x, "cityblock"),
    "chebyshev": lambda x: cdist(x, x, "chebyshev"),
    "minkowski:p=inf": lambda x: cdist(x, x, "chebyshev"),
    "l0": lambda x: cdist(x, x, "hamming") * x.shape[1],
    "hamming": lambda x: cdist(x, x, "hamming") * x.shape[1],
    **{f"minkowski:p={p}": lambda x, p=p: cdist(x, x, "minkowski", p=p) for p in (0.3, 0.5, 1, 1.5, 2, 3, 7)},
}


@pytest.mark.parametrize("name", SCIPY)
@given(points())
def test_standard_measures_agree_with_scipy(name, x):
    np.testing.assert_allclose(distances(name, x), SCIPY[name](x), rtol=1e-10)


@given(points())
def test_cosine_agrees_with_scipy_and_defines_zero_vectors(x):
    zero = ~x.any(axis=1)
    expected = np.where(zero[:, None] | zero, zero[:, None] != zero, cdist(x, x, "cosine"))
    np.testing.assert_allclose(distances("cosine", x), expected, atol=1e-12)


def test_values_by_hand():
    assert cosine_similarity([1, 0], [1, 1]) == pytest.approx(0.5**0.5)
    assert get_measure("minkowski:p=500")([0, 0], [255, 100]) == pytest.approx(255)
    assert get_measure("manhattan")(np.uint8([0]), np.uint8([1])) == 1
    far_apart = np.zeros((6, 30))
    far_apart[1:4, 0] = 1.7e9 + np.array([0, 1, 3])
    assert distances("euclidean", far_apart)[1, 1:4].tolist() == [0, 1, 3]


def profile_distance(a, b, align):
    total = 0
    for axis in 0, 1:
        p, q = a.sum(axis), b.sum(axis)
        p_edge, q_edge = (np.argmax(np.round(v / (1.3 * v.max() or 1)) == 1) for v in (p, q))
        total += np.abs(np.roll(p, (q_edge - p_edge) * align) - q).sum()
    return total


@pytest.mark.parametrize(("name", "published"), [("aligned-profiles", 43_248), ("profiles", 48_968)])
def test_profiles_equal_their_definition(mnist, name, published):
    images = np.vstack([mnist.take(np.arange(20)), np.zeros((1, 28, 28))])
    expected = [[profile_distance(a, b, name != "profiles") for b in images] for a in images]
    np.testing.assert_array_equal(distances(name, images), expected)
    assert get_measure(name)(mnist.records[7], mnist.records[6]) == published
    assert get_measure(name)(images[7].ravel(), images[6].ravel()) == published


@pytest.fixture
def mixed():
    train = pd.DataFrame(
        {"age": [20, 40, np.nan, 60], "job": ["a", "a", "b", None], "same": 0.1, "debt": [-1, -3, -5, -1]}
    )
    new = pd.DataFrame({"age": [80, np.nan], "job": ["new", "b"], "same": 0.1, "debt": [-1, -2]})
    return train, new


def test_target_manhattan_equals_its_definition(adult):
    train, labels, new = adult.take(np.arange(200)), adult.labels[:200], adult.take(np.arange(200, 230))
    rich = labels == ">50K"

    def value(name, v):
        if train[name].dtype == float:
            return (v - train[name].min()) / (train[name].max() - train[name].min())
        same = train[name].isna() if pd.isna(v) else train[name] == v
        return rich[same].mean() if same.any() else rich.mean()

    rows = [[value(name, v) for name, v in record.items()] for record in pd.concat([new, train[:9]]).to_dict("records")]
    expected = [[sum(abs(x - y) for x, y in zip(a, b, strict=True)) for b in rows[30:]] for a in rows[:30]]
    np.testing.assert_allclose(distances("target-manhattan", train, labels, new)[:, :9], expected)


def test_target_manhattan_takes_any_number_of_classes(mixed):
    train, new = mixed
    # Job "a" has shares (½, ½, 0), an unseen job (¼, ¼, ½), and "b" (0, 0, 1). The mean age is 40.
    assert distances("target-manhattan", train, [0, 1, 2, 2], new)[:, 0] == pytest.approx([1.5 + 0.5, 0.5 + 1 + 0.25])


def test_gower_and_hamming_by_hand(mixed):
    train, new = mixed
    expected = [[2.5 / 4, 2.5 / 4, 2 / 3, 0.5 / 3], [1.25 / 3, 1.25 / 3, 0.75 / 3, 0.25 / 2]]
    np.testing.assert_allclose(distances("gower", train, new=new), expected)
    assert distances("hamming", train, new=new).tolist() == [[2, 3, 3, 2], [3, 3, 1, 3]]
    gower = get_measure("gower").fit(train)
    assert gower(train.iloc[0], new.iloc[0]) == gower(train.iloc[0].to_dict(), new.iloc[0].to_dict()) == 2.5 / 4
    assert gower(new.iloc[0], new.iloc[0]) == 0


def test_a_lone_record_may_lack_any_value(mixed):
    train, _ = mixed
    lacking = {"age": None, "job": np.nan, "same": 0.1, "debt": -1}
    assert get_measure("gower").fit(train)(lacking, lacking | {"debt": -5}) == 0.5


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_tables_are_encoded_as_scikit_learn_would(mixed, scale):
    train, new = mixed
    numbers = [table[["age", "debt"]].fillna(40) for table in mixed]
    if scale == "standard":
        numbers = list(map(StandardScaler().fit(train[["age", "debt"]]).transform, numbers))
    jobs = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(train[["job"]])
    a, b = (np.hstack([x, jobs.transform(table[["job"]])]) for x, table in zip(numbers, mixed, strict=True))
    np.testing.assert_allclose(distances(f"euclidean:scale={scale}", train, new=new[new.columns[::-1]]), cdist(b, a))


def gradient_features(image):
    """The recipe for 28 × 28, written with SciPy's filters."""
    r, c = np.indices(image.shape)
    y, x = ndimage.center_of_mass(image)
    (vy, cov), (_, vx) = np.cov(r.ravel(), c.ravel(), aweights=image.ravel(), bias=True)
    shear, sy = cov / vy, vy**0.5 / gradients.INK_HEIGHT
    sx = (sy * max(vx - shear * cov, 0.25) ** 0.5 / gradients.INK_WIDTH) ** 0.5
    source = [y + sy * (r - 13.5), x + shear * sy * (r - 13.5) + sx * (c - 13.5)]
    upright = ndimage.map_coordinates(image, source, order=1, mode="grid-constant")
    gy, gx = (ndimage.sobel(upright, axis, mode="constant") for axis in (0, 1))
    away = np.abs((np.arctan2(gy, gx) * 6 / np.pi - np.arange(12)[:, None, None] + 6) % 12 - 6)
    weights = np.exp(-((np.arange(28)[:, None] - 1.5 - (np.arange(7) + 0.5) * 24 / 7) ** 2) / 8)
    features = (weights.T @ (np.hypot(gx, gy) * np.maximum(0, 1 - away)) @ weights) ** 0.35
    features = (features - features.mean(axis=0) / 2) / np.linalg.norm(features)
    features /= (np.linalg.norm(features, axis=0) + 0.05) ** 0.5
    features = np.ravel([plane - 0.4 * ndimage.gaussian_filter(plane, 1) for plane in features])
    return features / np.linalg.norm(features)


def test_gradients_equal_their_definition(mnist):
    images = mnist.take(np.arange(12))
    features = list(map(gradient_features, images))
    np.testing.assert_allclose(distances("gradients", images), cdist(features, features), atol=1e-5)


def test_gradients_ignore_position_contrast_and_polarity_unless_told_not_to(mnist):
    digit = mnist.take(np.array([3]))[0]
    for same in np.roll(digit, 2, axis=1), digit / 255, 255 - digit:
        assert get_measure("gradients")(digit, same) < 1e-4
    assert get_measure("gradients:deskew=false")(digit, np.roll(digit, 2, axis=1)) > 0.1


@pytest.mark.parametrize("shape", [(1, 9), (8, 8), (20, 61)])
def test_gradients_take_any_size_and_a_blank_or_a_dot(rng, shape):
    images = np.vstack([rng.random((3, *shape)), np.zeros((2, *shape))])
    images[4, 0, 0] = 1
    assert distances("gradients", images)[3] == pytest.approx([1, 1, 1, 0, 1])


def test_log_odds_weights_columns_by_what_they_tell(rng):
    n = 1500
    table = pd.DataFrame(rng.normal(size=(n, 8))).add_prefix("noise").assign(empty=np.nan)
    table["signal"], table["kind"] = rng.normal(size=n), rng.choice(list("abcd"), n)
    labels = (table["signal"] > 0) + 2 * table["kind"].isin(["a", "c"])
    table["code"] = [f"c{i}" for i in rng.integers(400, size=n)]
    table.loc[::20, "noise0"] = np.nan
    weights = get_measure("log-odds").fit(table, labels).importances_
    assert weights["signal"] + weights["kind"] > 0.9
    assert KNN(metric="log-odds").fit(table[:1000], labels[:1000]).score(table[1000:], labels[1000:]) > 0.98


def test_log_odds_does_not_trust_a_column_of_many_random_categories(rng):
    table = pd.DataFrame({"signal": rng.normal(size=3000), "code": rng.integers(200, size=3000).astype(str)})
    labels = table["signal"] + rng.logistic(size=3000) > 0
    assert get_measure("log-odds").fit(table, labels).importances_["code"] < 0.1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("euclidian", "Did you mean 'euclidean'"),
        ("minkowski:p=0", "above 0"),
        ("minkowski:p=nan", "above 0"),
        ("minkowski:3", "key=value"),
        ("minkowski:q=3", "are: p, scale"),
        ("euclidean:scale=off", "standard, range"),
        ("gradients:deskew=maybe", "deskew=true or deskew=false"),
    ],
)
def test_a_bad_name_or_option_lists_the_choices(text, message):
    with pytest.raises(InputError, match=message):
        get_measure(text)


def test_gradients_beat_pixels_on_tiny_digits_too():
    digits = load_digits()
    train, test = (digits.images[:900], digits.target[:900]), (digits.images[900:], digits.target[900:])
    assert KNN(metric="gradients").fit(*train).score(*test) > KNN(metric="euclidean").fit(*train).score(*test)


@pytest.mark.parametrize(
    "spec", ["tfidf-chars:keep_case=no", "tfidf-words:keep_case=off", "jaccard:presence=no", "gradients:deskew=no"]
)
def test_a_switch_takes_no_other_word(spec):
    with pytest.raises(InputError, match=r"Give \w+=true or \w+=false"):
        simlab.get_measure(spec)


def test_a_gap_is_no_presence():
    assert simlab.distances([[1, np.nan, 0], [1, 0, 0]], measure="jaccard:presence=true")[0, 1] == 0


def test_a_scale_is_not_passed_over_before_a_fit():
    with pytest.raises(InputError, match="Call its fit"):
        simlab.get_measure("euclidean:scale=standard")([0, 0], [3, 400])
