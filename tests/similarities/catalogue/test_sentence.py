"""With the real model. `make test-sentence` runs these."""

import json
import os
import shutil

import numpy as np
import pytest

from simlab import distances, run_study
from simlab.lib import Skip
from simlab.similarities.catalogue.sentence import Embedder, Sentence, _loaded

pytestmark = pytest.mark.skipif(not os.environ.get("SIMLAB_TEST_SENTENCE"), reason="It downloads a model.")
TEXTS = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]


@pytest.fixture
def model(tmp_path):
    from huggingface_hub import hf_hub_download

    shutil.copy(hf_hub_download(Sentence().model, "tokenizer.json"), tmp_path)
    shutil.copy(hf_hub_download(Sentence().model, "onnx/model.onnx"), tmp_path)
    return tmp_path


def test_it_gives_the_similarities_in_the_sentence_transformers_quickstart():
    found = 1 - distances(TEXTS, measure="sentence")
    np.testing.assert_allclose(found[np.triu_indices(3, 1)], [0.6660, 0.1046, 0.1411], atol=2e-4)


def test_a_folder_serves_as_a_name_does_and_each_text_is_embedded_once(model, monkeypatch):
    expected, seen, embedded = distances(TEXTS, measure="sentence"), [], Embedder._embedded
    monkeypatch.setattr(Embedder, "_embedded", lambda self, text: seen.append(text) or embedded(self, text))
    for _ in range(2):
        np.testing.assert_array_equal(distances(TEXTS, TEXTS, f"sentence:model={model}"), expected)
    assert seen == TEXTS


def test_what_is_no_usable_model_is_refused(model):
    with pytest.raises(Skip, match="were not found"):
        distances(TEXTS, measure=Sentence(model.parent))
    (model / "modules.json").write_text(json.dumps([{"type": "sentence_transformers.models.Dense"}]))
    with pytest.raises(Skip, match="Choose another"):
        distances(TEXTS, measure=Sentence(model))


def test_a_study_tells_topics_apart_that_share_no_word():
    animals = ["cat", "dog", "horse", "rabbit", "sheep", "goat", "tiger", "lion", "wolf", "fox", "deer", "bear"]
    countries = [
        "france",
        "spain",
        "italy",
        "germany",
        "japan",
        "china",
        "brazil",
        "canada",
        "egypt",
        "india",
        "peru",
        "norway",
    ]
    labels = [0] * 12 + [1] * 12
    results = run_study(animals + countries, labels, measures=["sentence", "levenshtein"], transforms="none")
    assert results.answers["DATA"].ranking[0].measure == "sentence"
    assert results.answers["DATA"].ranking[0].mean > 0.9


def test_a_models_files_decide_its_length_and_its_prompt(model):
    (model / "tokenizer_config.json").write_text(json.dumps({"model_max_length": 6}))
    (model / "config_sentence_transformers.json").write_text(
        json.dumps({"prompts": {"q": "query: "}, "default_prompt_name": "q"})
    )
    expected = distances(["query: The weather", "query: He drove"], measure="sentence")
    np.testing.assert_allclose(distances(TEXTS[::2], measure=Sentence(model)), expected, atol=1e-6)


def test_an_embedding_is_cached_for_any_study_until_the_model_changes(model, folder, monkeypatch):
    texts, seen, embedded = [f"{text} {i}" for i in range(8) for text in TEXTS], [], Embedder._embedded
    monkeypatch.setattr(Embedder, "_embedded", lambda self, text: seen.append(text) or embedded(self, text))

    def newly_embedded(records, **truth):
        seen.clear()
        _loaded.cache_clear()  # As in a new process.
        run_study(records, measures=f"sentence:model={model}", out="out", jobs=1, **truth)
        return sorted(seen)

    assert newly_embedded(texts, labels=[0, 1, 2] * 8, repeats=1) == sorted(texts)
    assert newly_embedded([*texts, "One more."], unlabelled=True) == ["One more."]
    assert newly_embedded(texts, relevance=[(i, i + 3, 1) for i in range(9)]) == []
    (model / "tokenizer_config.json").write_text(json.dumps({"model_max_length": 6}))
    assert newly_embedded(texts, labels=[0, 1, 2] * 8, repeats=1) == sorted(texts)


@pytest.mark.parametrize("measure", ["sentence:model={}", "blend:of=levenshtein+sentence/model={}"])
def test_a_study_is_scored_again_once_its_models_folder_has_changed(model, tmp_path_factory, monkeypatch, measure):
    monkeypatch.chdir(model.parent)
    texts, out = [f"Note {i}: {text}" for i in range(8) for text in TEXTS], tmp_path_factory.mktemp("out")

    def score(**settings):
        settings |= {"measures": measure.format(model.name), "out": out, "repeats": 1, "jobs": 1, "score": "brier"}
        return run_study(texts, [0, 1, 2] * 8, **settings).answers["DATA"].ranking[0].mean

    before = score()
    (model / "tokenizer_config.json").write_text(json.dumps({"model_max_length": 4}))
    assert before < score() == score(cache=False)
