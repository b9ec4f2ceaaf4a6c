"""With the real model. `make test-sentence` runs these."""

import json
import os
import pickle
import shutil

import numpy as np
import pytest

from simlab import distances, get_measure, link, nearest, run_study
from simlab.lib import Skip
from simlab.similarities import pickles
from simlab.similarities.catalogue import sentence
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


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model."""
    seen, embed = set(), Embedder._embedded
    monkeypatch.setattr(Embedder, "_embedded", lambda self, text: seen.add(text) or embed(self, text))
    return seen


def as_e5(model):
    (model / "config.json").write_text(json.dumps({"_name_or_path": "intfloat/e5-small-v2"}))
    return model


@pytest.mark.parametrize(
    ("prompts", "options", "expected"),
    [
        ({}, "", {"rain", "sun"}),
        ({"query": "Q: ", "document": "D: "}, "", {"Q: rain", "D: sun"}),
        ({"query": "Q: ", "document": "", "passage": "P: "}, "", {"Q: rain", "P: sun"}),
        ({"query": "Q: "}, "", {"Q: rain", "sun"}),
        ({"query": "Q: ", "document": "D: "}, ",prompt=all:", {"all: rain", "all: sun"}),
        ({"query": "Q: ", "document": "D: "}, ",query_prompt=", {"rain", "D: sun"}),
        ({}, ",query_prompt=ask:,document_prompt=tell:", {"ask: rain", "tell: sun"}),
    ],
)
def test_each_side_of_a_search_gets_its_prompt(model, embedded, prompts, options, expected):
    (model / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    nearest(["rain"], ["sun"], f"sentence:model={model}{options}")
    assert embedded == expected


@pytest.mark.parametrize(
    ("name", "is_e5"),
    [
        ("intfloat/multilingual-e5-large", True),
        ("hub/models--intfloat--e5-base-v2/snapshots/f52bf8ec", True),
        ("intfloat/multilingual-e5-large-instruct", False),
        ("e5-small/another", False),
        ("thenlper/gte5-base", False),
    ],
)
def test_an_e5_model_is_known_by_its_name(name, is_e5):
    assert sentence._prompts({}, "", [name])["document"] == ("passage: " if is_e5 else "")


@pytest.mark.parametrize("way", ["nearest", "blended", "summed", "link", "study"])
def test_e5_gets_its_two_prompts_in_every_search_between_two_sets(model, embedded, monkeypatch, way):
    monkeypatch.chdir(as_e5(model).parent)
    queries, documents = [f"what is {i}" for i in range(6)], [f"answer {i}" for i in range(6)]
    name = f"sentence:model={model.name}"
    if way == "study":
        run_study(queries, against=documents, relevance=[(i, i, 1) for i in range(6)], measures=name, jobs=1)
    elif way == "link":
        link(queries, documents, name, threshold=0.1)
    elif way == "summed":
        nearest(queries, documents, f"blend:of=indel+sentence/model={model.name}")
        embedded -= {f"query: {it}" for it in documents}  # From which the parts' weights are found.
    else:
        nearest(queries, documents, name if way == "nearest" else ["bm25", name])
    assert embedded == {*(f"query: {it}" for it in queries), *(f"passage: {it}" for it in documents)}


def test_the_distances_of_a_search_are_those_between_the_prompted_texts(model):
    expected = distances(["query: rain"], [f"passage: {it}" for it in TEXTS], "sentence")[0]
    found = nearest(["rain"], TEXTS, Sentence(as_e5(model)))
    np.testing.assert_allclose(found["distance"], expected[found["neighbour"]], atol=1e-6)


def test_e5_takes_every_text_as_a_query_where_there_are_no_sides(model, embedded):
    nearest(TEXTS, measure=Sentence(as_e5(model)))
    distances(TEXTS, measure=Sentence(model))
    assert embedded == {f"query: {it}" for it in TEXTS}


def test_a_measure_that_was_pickled_with_one_prompt_gains_no_other(model, embedded, monkeypatch):
    measure = get_measure(f"sentence:model={as_e5(model)}")
    del measure.query_prompt, measure.document_prompt
    with monkeypatch.context() as earlier:
        earlier.setattr(pickles, "FORM", 3)
        content = pickle.dumps(measure)
    nearest(["rain"], ["sun"], pickle.loads(pickle.dumps(pickle.loads(content))))
    assert embedded == {"rain", "sun"}


def test_weights_in_a_file_of_their_own_are_read_from_a_folder_and_fetched_from_the_hub(model, monkeypatch):
    import huggingface_hub
    import onnxruntime

    (remote := model / "remote" / "onnx").mkdir(parents=True)
    shutil.copy(model / "tokenizer.json", remote.parent)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(remote / "model.onnx")
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "model.onnx_data")
    onnxruntime.InferenceSession(model / "model.onnx", options)
    expected = distances(TEXTS, measure="sentence")

    def download(name, file):
        """As in the hub's cache, a snapshot links to the files that were asked for."""
        if not (source := remote.parent / file).exists():
            raise huggingface_hub.errors.EntryNotFoundError(file)
        (path := model / "snapshot" / file).parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(source)
        return path

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    for name in remote.parent, "someone/large":
        np.testing.assert_allclose(distances(TEXTS, measure=Sentence(name)), expected, atol=1e-6)
    (remote / "model.onnx_data").unlink()
    with pytest.raises(Skip, match=r"weights are in onnx/model\.onnx_data"):
        distances(TEXTS, measure=Sentence(remote.parent))
