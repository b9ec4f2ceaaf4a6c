"""Queries, documents and the files that link them."""

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.similarities.catalogue.sentence import Sentence

TREES = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan"]


def texts(prefix, words):
    return pd.DataFrame({"id": [f"{prefix}{i}" for i in range(len(words))], "text": words})


def search(queries, documents, grades, measures="bm25"):
    results = simlab.run_study(queries, against=documents, relevance=grades, measures=measures, rivals="none")
    (answer,), (dataset,) = results.answers.values(), results.datasets.values()
    return answer, " ".join(dataset.notes)


@pytest.mark.parametrize(
    "order",
    [
        ["query-id", "corpus-id", "score"],
        ["score", "corpus-id", "query-id"],
        ["corpus-id", "query-id", "score"],
        ["query-id", "corpus-id", "score", "round"],
        ["query-id", "round", "corpus-id", "score"],
    ],
)
def test_a_header_says_which_column_is_which(tmp_path, order):
    grades = pd.DataFrame({"query-id": range(8), "corpus-id": [*range(1, 8), 0], "score": 1, "round": 2})
    grades[order].to_csv(file := tmp_path / "grades.csv", index=False)
    queries, documents = (pd.DataFrame({"text": it}) for it in (TREES, [TREES[-1], *TREES[:-1]]))
    answer, _ = search(queries, documents, str(file))
    assert (answer.ranking[0].mean, answer.scored) == (1, 8)


@pytest.mark.parametrize("spelled", [str, str.lower])
def test_trecs_layout_gives_each_topics_title_and_each_documents_text(folder, spelled):
    """Every description names the wrong tree, so a topic that is read whole finds the wrong document."""
    topic = "<top>\n<num> Number: {}\n<title> {}\n\n<desc> Description:\n{wrong} {wrong}\n</top>\n"
    document = "<DOC>\n<DOCNO> ft-{} </DOCNO>\n<HEADLINE>trees</HEADLINE><TEXT>\n{}\n</TEXT>\n</DOC>\n"
    topics = [topic.format(301 + i, tree, wrong=TREES[i - 1]) for i, tree in enumerate(TREES)]
    (folder / "topics.trec").write_text(spelled("".join(topics)))
    (folder / "documents.trec").write_text(spelled("".join(map(document.format, range(8), TREES))))
    (folder / "qrels").write_text("".join(f"{301 + i} 0 ft-{i} 1\n{301 + i} 0 ft-{(i + 1) % 8} 0\n" for i in range(8)))
    answer, _ = search("topics.trec", "documents.trec", "qrels")
    assert (answer.ranking[0].mean, answer.scored) == (1, 8)
    found = simlab.nearest("topics.trec", "documents.trec", "bm25", k=1)
    assert found[["id", "neighbour"]].astype(str).to_numpy().tolist() == [[str(301 + i), f"ft-{i}"] for i in range(8)]


def test_a_trec_document_without_an_id_is_refused(folder):
    (folder / "documents.trec").write_text("<DOC><DOCNO>a</DOCNO>ash</DOC><DOC>elm</DOC>")
    with pytest.raises(simlab.InputError, match="has no <DOCNO>"):
        simlab.nearest(texts("q", TREES), "documents.trec", "bm25")


def test_lost_documents_repeated_pairs_and_queries_with_nothing_relevant_are_counted():
    grades = [(f"q{i}", f"d{i}", 1) for i in range(6)] + [("q6", "d6", 0), ("q0", "d0", 0), ("q1", "lost", 1)]
    answer, notes = search(texts("q", TREES), texts("d", TREES), grades)
    assert (answer.ranking[0].mean, answer.scored) == (pytest.approx((5 + 1 / (1 + 1 / np.log2(3))) / 7), 7)
    for said in "They count as missed", "repeated a pair", "Left out 1 of the 8 queries", "Nothing is relevant to 1":
        assert said in notes


def test_an_id_that_two_documents_share_is_refused():
    grades = [(f"q{i}", f"d{i}", 1) for i in range(7)]
    with pytest.raises(simlab.InputError, match="'d0'"):
        search(texts("q", TREES), texts("d", TREES).replace("d7", "d0"), grades)


def test_auto_without_a_sentence_model_finds_misspelled_words_that_bm25_misses(monkeypatch):
    monkeypatch.setattr(Sentence, "unsuited", lambda *_: "It is not installed.")
    queries, grades = [tree + tree[-1] + "x" for tree in TREES], [(f"q{i}", f"d{i}", 1) for i in range(8)]
    answer, _ = search(texts("q", queries), texts("d", TREES), grades, ["auto", "bm25"])
    assert answer.standing("auto").mean == 1
    assert answer.standing("bm25").mean < 0.8
