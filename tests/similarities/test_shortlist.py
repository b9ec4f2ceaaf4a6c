import numpy as np
import pytest
from scipy.optimize import minimize

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.similarities.shortlist import Shortlist


def shortlist(texts):
    """Of all the pairs."""
    data, places = Data.of(np.array(texts, object)), np.arange(len(texts))
    return Shortlist.of(Collection(data=data, ids=[places]), np.tile(places, (len(texts), 1)))


def test_a_code_is_found_inside_chinese_whatever_its_width():
    found = shortlist(["索尼WH-1000耳机", "全新\uff37\uff28\uff11000降噪", "索尼WH-2000耳机"])
    assert found.feature("(all): codes")[:3] == pytest.approx([1, 1, 0])


@pytest.mark.filterwarnings("error")
def test_the_weights_minimise_the_log_loss_with_a_penalty_of_a_twentieth_of_their_squares(rng):
    found = shortlist([" ".join(rng.choice(["ash", "elm", "oak", "12", "345"], 3)) for _ in range(12)])
    hits = (found.feature("(all): edits") + rng.normal(0, 0.2, 144) > 0.7).reshape(12, 12)
    features, signs = np.column_stack(list(found.features.values())).astype(float), 2 * hits.ravel() - 1

    def loss(weights):
        return np.logaddexp(0, -signs * (weights[0] + features @ weights[1:])).sum() + weights[1:] @ weights[1:] / 20

    expected = minimize(loss, np.zeros(1 + features.shape[1])).x
    assert list(found.learn(hits, np.ones_like(hits))[0].values()) == pytest.approx(expected, abs=0.02)
