import zlib

import numpy as np
import pytest
from rapidfuzz import process
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

from simlab import KNN, InputError, distances, get_measure, nearest, run_study
from simlab.data.kinds.text import Text
from simlab.lib import Skip
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.engine.resources import Resources


@pytest.fixture
def texts(rng):
    words = ["red", "Red", "green", "blue", "naïve", "日本", "sea", "sky", "a"]
    return [" ".join([*rng.choice(words, rng.integers(1, 8)), "sea"]) for _ in range(40)]


@pytest.mark.parametrize(
    ("name", "a", "b", "expected"),
    [
        ("levenshtein", "kitten", "sitting", 3),
        ("levenshtein", "", "é😀", 2),
        ("normalised-levenshtein", "kitten", "sitting", 3 / 7),
        ("damerau", "ca", "abc", 2),
        ("indel", "kitten", "sitting", 5),
        ("jaro-winkler", "MARTHA", "MARHTA", (1 - 17 / 18) * 0.7),
        ("ngram-jaccard:n=2", "night", "nacht", 6 / 7),
        ("ngram-jaccard", "ab", "ac", 1),
    ],
)
def test_by_hand(name, a, b, expected):
    assert get_measure(name)(a, b) == pytest.approx(expected)
    np.testing.assert_allclose(distances([a, b], measure=name), [[0, expected], [expected, 0]])


def test_compression_follows_its_formula_with_the_earlier_string_first():
    a, b = b"abracadabra " * 5, b"cadabra, said the magician"
    x, y, both = (len(zlib.compress(text, 9)) - 6 for text in (a, b, a + b))  # zlib's header and checksum.
    assert get_measure("compression")(b.decode(), a.decode()) == (both - min(x, y)) / max(x, y)


@pytest.mark.parametrize(
    ("name", "options"), [("tfidf-words", {}), ("tfidf-chars", {"analyzer": "char", "ngram_range": (2, 4)})]
)
def test_tfidf_is_scikit_learns_fitted_on_the_training_texts(texts, name, options):
    train, new = texts[:25], [*texts[25:], "unheard of sea", "zzz"]
    peer = TfidfVectorizer(**options).fit(train)
    expected = cosine_distances(peer.transform(new), peer.transform(train))
    np.testing.assert_allclose(distances(new, train, name), expected, atol=1e-9)


def test_rapidfuzz_gets_the_threads_that_the_work_may_use(texts, monkeypatch):
    asked, cdist = set(), process.cdist
    monkeypatch.setattr(process, "cdist", lambda *args, **kw: asked.add(kw["workers"]) or cdist(*args, **kw))
    with Resources(threads=3).applied():
        distances(texts, measure="indel")
    assert asked == {3}


def test_a_function_gets_two_strings_and_meets_every_standard_rival(texts):
    def blues(a, b):
        assert type(a) is type(b) is str
        return abs(("blue" in a) - ("blue" in b))

    labels = ["blue" in text for text in texts]
    results = run_study(texts, labels, measures=[blues], transforms="none", algorithms="knn", repeats=2)
    ranking = {each.measure: each.mean for each in results.answers["DATA"].ranking}
    assert (ranking["blues"], set(ranking)) == (1, {"blues", *customs_of(Text()).standard})


def test_slow_rivals_are_left_out_on_much_text(texts):
    customs, many = customs_of(Text()), np.array(texts * 20, object)
    assert customs.too_slow(many) == ("damerau", "compression")
    assert customs.too_slow(many[:10]) == ()


def test_an_estimator_takes_strings():
    model = KNN(1, metric="levenshtein").fit(["apple", "banana"], ["a", "b"])
    assert model.predict(["bandanas", "ample"]).tolist() == ["b", "a"]


def test_what_a_measure_cannot_take_is_refused():
    with pytest.raises(Skip, match="20,000 characters at most"):
        distances(["a" * 20_001, "b"], measure="levenshtein")
    with pytest.raises(Skip, match="does not work on vectors"):
        distances(np.eye(2), measure="levenshtein")
    with pytest.raises(InputError, match="whole number"):
        get_measure("tfidf-chars:n=0")
    assert "one word" in get_measure("tfidf-words").unsuited(np.array(["ACGT", "TTGA"], object))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("北京大学", "北京 京大 大学"),
        ("猫、犬と鳥。", "猫 犬と と鳥"),
        ("서울에서 만나요", "서울 울에 에서 만나 나요"),
        ("新型iPhone15を買う", "新型 iphone15 を買 買う"),
        ("\uff35\uff33\uff22\u3000ｹｰﾌﾞﾙ", "usb ケー ーブ ブル"),
        ("ジョン・スミス", "ジョ ョン スミ ミス"),
        ("𠮷野家 人々", "𠮷野 野家 人々"),
        ("हिन्दी café", "हिन्दी café"),
    ],
)
def test_chinese_japanese_and_korean_are_read_as_pairs_of_characters(text, terms):
    texts = np.array([text, text + " " + text], object)
    assert get_measure("bm25:language=none").fit(texts).counter_.vocabulary_.keys() == set(terms.split())
    assert get_measure("tfidf-words").fit(texts).vectorizer_.vocabulary_.keys() == set(terms.split())


@pytest.mark.parametrize("name", ["bm25", "tfidf-words", "tfidf-words:n=2", "tfidf-chars"])
def test_a_word_is_found_in_a_sentence_without_spaces_whatever_its_width(name):
    documents = ["今天北京下雨了", "我在图书馆看书", "新しいカメラを買った", "这是USB接口"]
    found = nearest(["图书馆在哪里", "ｶﾒﾗの値段", "\uff35\uff33\uff22线"], documents, name, k=1)
    assert found["neighbour"].tolist() == [1, 2, 3]
    assert (found["distance"] < 1).all()


def test_bm25_keeps_real_words_and_drops_lucenes_stop_words():
    """Each term is in one of two documents of two terms, so it scores ln 2 / (1 + k1)."""
    found = distances(["fire system", "the"], ["the fire system", "a water pipe"], "bm25")
    np.testing.assert_allclose(found, [[1 / (1 + 2 * np.log(2) / 2.5), 1], [1, 1]])


def test_a_long_document_is_searched_and_an_edit_distance_declines_it():
    documents = ["a short note on bees", "some filler " * 17_000 + "walrus", "a short note on ants"]
    for name in "bm25", "tfidf-words", "tfidf-chars":
        assert nearest(["the walrus"], documents, name, k=1)["neighbour"].tolist() == [1]
    with pytest.raises(InputError, match="20,000 characters at most"):
        nearest(["the walrus"], documents, "levenshtein")
