"""A search is scored as trec_eval and BEIR score it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import simlab
from simlab import InputError, run_study

THEIRS = {"ndcg@10": "ndcg_cut_10", "mrr": "recip_rank", "map": "map", "recall@5": "recall_5", "precision@5": "P_5"}
TREES = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan"]


def expected(qrels, run, score, queries):
    """Over the judged ones of these queries. One that the run lacks scores 0, as under trec_eval's -c."""
    if score == "mrr@3":
        run = {query: dict(sorted(it.items(), key=lambda pair: pair[::-1])[-3:]) for query, it in run.items()}
    name = THEIRS[score.replace("mrr@3", "mrr")]
    found = pytrec_eval.RelevanceEvaluator(qrels, {name}).evaluate(run)
    return pytest.approx(np.mean([found[it][name] if it in found else 0 for it in queries if it in qrels]))


def write_run(path, run):
    """In no order, and with ranks that are no help."""
    lines = [f"{query} Q0 {document} 1 {score} mine\n" for query in run for document, score in run[query].items()]
    Path(path).write_text("".join(sorted(lines, key=lambda line: line[::-1])))


@given(st.integers(0, 999), st.sampled_from([*THEIRS, "mrr@3"]))
def test_a_measure_and_a_run_get_pytrec_evals_scores(tmp_path_factory, seed, score):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("search")
    queries, documents = (
        pd.DataFrame(rng.normal(size=(n, 3))).add_prefix(it, axis=0) for it, n in (("q", 12), ("d", 40))
    )
    known = [f"d{i}" for i in range(46)]  # Six are lost.
    qrels = {  # The dataset lacks the last two queries. Its first is not judged, and nothing is relevant to its second.
        f"q{i}": {str(it): int(rng.integers(-1, 1 if i == 1 else 4)) for it in rng.choice(known, 9, replace=False)}
        for i in range(1, 14)
    }
    (folder / "qrels").write_text("".join(f"{q} 0 {d} {grade}\n" for q in qrels for d, grade in qrels[q].items()))
    run = {  # Its scores tie often. It lacks a query, and has documents that nobody knows.
        f"q{i}": {
            str(it): float(rng.integers(6)) for it in rng.choice([*known, "x1", "x2"], rng.integers(1, 30), False)
        }
        for i in range(13)
        if i != 5
    }
    write_run(folder / "mine.txt", run)
    how = {"measures": ["euclidean", str(folder / "mine.txt")], "scale": "none", "score": score}
    answer = run_study(queries, against=documents, relevance=str(folder / "qrels"), **how).answers["DATA"]
    by_distance = pd.DataFrame(-cdist(queries, documents), queries.index, documents.index).to_dict("index")
    assert answer.standing("euclidean").mean == expected(qrels, by_distance, score, queries.index)
    assert answer.standing("mine").mean == expected(qrels, run, score, queries.index)


def beir(folder, queries, documents, grades="test"):
    """Query i's relevant document is d{i}."""
    (folder / "qrels").mkdir(parents=True, exist_ok=True)
    for name, rows in ("queries", queries), ("corpus", documents):
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    rows = [f"{row['_id']}\td{i}\t1\n" for i, row in enumerate(queries)]
    (folder / f"qrels/{grades}.tsv").write_text("query-id\tcorpus-id\tscore\n" + "".join(rows))
    return str(folder)


def mrr(data, **settings):
    results = run_study(data, **{"measures": "levenshtein", "score": "mrr"} | settings)
    return next(iter(results.answers.values())).ranking[0].mean


QUERIES = [{"_id": f"q{i}", "text": f"the {tree} tree"} for i, tree in enumerate(TREES)]
DOCUMENTS = [{"_id": f"d{i}", "title": "", "text": f"the {tree} trees"} for i, tree in enumerate(TREES)]


def test_a_query_does_not_find_itself_but_may_find_another_text_of_its_id(folder):
    assert mrr(beir(folder / "same", QUERIES, DOCUMENTS + QUERIES)) == 1
    write_run("run.trec", {it["_id"]: {it["_id"]: 2, f"d{i}": 1} for i, it in enumerate(QUERIES)})
    assert mrr("same", measures="run.trec", rivals="none") == 1
    others = [it | {"text": it["text"] + "."} for it in QUERIES]
    documents = [it | {"text": it["text"] + "s"} for it in DOCUMENTS]
    assert mrr(beir(folder / "other", QUERIES, documents + others)) == 0.5


def test_only_the_title_and_the_text_are_read_however_the_files_are_named(folder):
    queries = [it | {"metadata": {"hint": DOCUMENTS[i - 1]["text"] * 3}, "url": "a"} for i, it in enumerate(QUERIES)]
    documents = [it | {"title": f"{TREES[i - 1]} " * 5} for i, it in enumerate(DOCUMENTS)]
    files = {"against": "b/corpus.jsonl", "relevance": "b/qrels/test.tsv", "measures": "bm25"}
    assert mrr(beir(folder / "b", queries, documents), measures="bm25") == mrr("b/queries.jsonl", **files) == 0.5
    assert mrr("b", measures="bm25", drop="title") == mrr("b/queries.jsonl", drop="title", **files) == 1


def test_ms_marco_is_scored_on_its_dev_queries(folder):
    beir(folder / "msmarco", QUERIES[::-1], DOCUMENTS)
    assert mrr(beir(folder / "msmarco", QUERIES, DOCUMENTS, "dev")) == 1


@pytest.mark.parametrize(
    "topic",
    [
        "<top>\n<head> Tipster\n<num> Number:  {:03} \n<title> Topic:  {}\n<desc> Description:\noak oak\n</top>\n",
        "<top lang='en'><num>{}</num><title>{}</title><narr>oak oak</narr></top>\n",
        '<topic number="{}"><query>{}</query><question>oak oak</question></topic>\n',
        "<DOC>\n<DOCNO> {} </DOCNO>\n\n {}\n</DOC>\n",
    ],
)
def test_topics_are_known_by_their_tags_and_meet_their_grades(folder, topic):
    Path("topics.txt").write_text("".join(topic.format(51 + i, tree) for i, tree in enumerate(TREES)))
    Path("qrels").write_text("".join(f"{51 + i} 0 d{i} 1\n" for i in range(8)))
    documents = pd.Series(TREES, [f"d{i}" for i in range(8)])
    assert mrr("topics.txt", against=documents, relevance="qrels") == 1
    assert simlab.nearest("topics.txt", documents, "levenshtein", k=1)["distance"].max() == 0


def test_a_run_gets_a_verdict_a_page_and_a_new_score_once_it_changes(folder, cli):
    beir(folder / "trees", QUERIES, DOCUMENTS)
    for run, score in ({f"q{i}": {f"d{i}": 1} for i in range(8)}, 1), ({f"q{i}": {"d0": 1} for i in range(7)}, 1 / 8):
        write_run("engine.trec", run)
        answer = cli("--dataset trees --measure engine.trec --rivals bm25 --report").saved["answers"]["TREES"]
        assert {it["measure"]: it["mean"] for it in answer["ranking"]} == {"engine": score, "bm25": 1}
    assert "no results for 1 of the judged queries" in Path("out/report.html").read_text("utf-8")
    assert answer["ranking"][0]["measure"] == "bm25"


@pytest.mark.parametrize(
    ("line", "settings", "said"),
    [
        ("q{0} Q0 d{1} {1} {1} x", {}, "negate them"),
        ("q{0} Q0 d0 {1} -{1} x", {}, "has this document already"),
        ("q{0} Q0 d{2} {1} -{1} x", {}, "in two spellings"),
        ("q{0} Q0 doc{1} {1} -{1} x", {}, "Most documents of run are not in the collection"),
        ("topic{0} Q0 d{1} {1} -{1} x", {}, "has results for 0 of the 8 judged queries"),
        ("q{0} d{1} {1}", {}, "needs a query, Q0, a document"),
        ("q{0} Q0 d{1} {1} -{1} x", {"similarity": "run"}, "Take run out of --similarity"),
        ("q{0} Q0 d{1} {1} -{1} x", {"data": "uci:iris", "score": None}, "only --relevance can judge"),
    ],
)
def test_a_run_that_cannot_be_right_is_refused(folder, line, settings, said):
    Path("run.trec").write_text("\n".join(line.format(i, j, "0" * j + "1") for i in range(8) for j in range(3)))
    with pytest.raises(InputError, match=said):
        mrr(**{"data": beir(folder / "trees", QUERIES, DOCUMENTS), "measures": "run.trec"} | settings)


def test_a_search_takes_both_halves_of_a_dataset_that_comes_split(tmp_path):
    x, y = np.arange(10.0)[:, None] ** 2, np.arange(10) % 2
    np.savez(path := tmp_path / "two.npz", x_train=x[:6], y_train=y[:6], x_test=x[6:], y_test=y[6:])
    assert simlab.nearest(path, measure="euclidean", k=1)["neighbour"].tolist() == [1, *range(9)]


def test_two_tables_are_joined_into_text_in_one_order():
    table = pd.DataFrame(
        {"name": ["anna smith", "bob jones", "carl brown"], "city": ["new york", "old town", "san jose"]}
    )
    assert simlab.nearest(table, table[["city", "name"]], measure="levenshtein", k=1)["distance"].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.fasta", ">a kind=ecoli\nACGT\n>b kind=yeast\nACGA\n"),
        ("s.tab", "text\tkind\ns\ts\n\tignore\nACGT\tecoli\nACGA\tyeast\n"),
    ],
)
def test_a_search_leaves_out_what_the_file_sets_aside(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    assert simlab.nearest(path, measure="levenshtein", k=1)["distance"].tolist() == [1, 1]
