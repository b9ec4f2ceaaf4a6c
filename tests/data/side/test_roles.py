"""Which column has which role."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.stats import spearmanr

from simlab import InputError, run_study

EDITS = {"measures": "levenshtein"}


def saved(table, name="side.csv", **options):
    pd.DataFrame(table).to_csv(name, **{"index": False} | options)
    return name


@pytest.mark.parametrize(
    "header",
    [
        "word1 word2 SimLex999 conc(w1) conc(w2) SD(SimLex)",
        "sentence_A sentence_B relatedness_score pair_ID",
        "question1 question2 is_duplicate id qid1 qid2",
        "stimulus_1 stimulus_2 response rt trial_index time_elapsed",
        "a b score left_price right_price",
        "first second alike confidence_score participant",
    ],
)
def test_a_known_header_gives_the_texts_and_the_rating_among_other_numbers(folder, score, words, rng, header):
    *columns, expected = words
    columns += [rng.random(40).round(2) for _ in header.split()[3:]]
    file = saved(pd.DataFrame(dict(zip(header.split(), columns, strict=True))).iloc[:, ::-1])
    assert score(ratings=file, **EDITS) == expected
    assert "ceiling" not in run_study(ratings=file, **EDITS).summary()


def test_a_stop_shows_the_first_rows_and_each_cure_gives_its_reading(points, rated, score, cures, rng):
    table, expected = rated
    other = rng.integers(1, 6, len(table))
    with pytest.raises(InputError, match=f"(?s)more than one way.*alike +sure.*'{table['a'][0]}'") as stop:
        score("x.csv", ratings=saved(table.rename(columns={"rating": "alike"}).assign(sure=other)))
    by_rating = [table["rating"], other, table["rating"] + other]
    distances = points[table["a"].str[1:].astype(int), table["b"].str[1:].astype(int)]
    found = [score("x.csv", **cure) for cure in cures(stop.value)]
    assert found == pytest.approx([spearmanr(-distances, each)[0] for each in by_rating])
    assert score("x.csv", ratings="side.csv:rating=3") == score("x.csv", ratings="side.csv", drop="sure") == expected
    assert score("x.csv:ratings=side.csv,rating=alike") == expected


def test_in_python_the_cure_is_a_line_that_names_the_columns(rated, score):
    ratings = rated[0].set_axis(["p", "q", "alike"], axis=1).assign(sure=np.arange(80) % 5)
    with pytest.raises(InputError) as stop:
        score("x.csv", ratings=ratings)
    exec(
        next(it for it in str(stop.value).splitlines() if "iloc" in it).strip(),
        scope := {"pandas": pd, "ratings": ratings},
    )
    assert score("x.csv", ratings=scope["ratings"]) == rated[1]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("rating=c", "Unknown column 'c'"),
        ("ratng=rating", "Did you mean 'rating'"),
        ("anchor=a", "Unknown role or option of --ratings"),
        ("left=a,right=a", "one column has two roles"),
        ("left=a,b", "left takes one column"),
        ("header=yes", "header is true or false"),
    ],
)
def test_wrong_words_are_refused(rated, score, words, said):
    with pytest.raises(InputError, match=said):
        score("x.csv", ratings=f"{saved(rated[0])}:{words}")


def test_a_rating_in_words_is_not_replaced_by_another_column(rated, score):
    table = rated[0].assign(rating=np.resize(["low", "high", "middling"], 80), other=np.arange(80) % 7)
    with pytest.raises(InputError, match="'rating' holds words"):
        score("x.csv", ratings=saved(table))


@pytest.mark.parametrize("names", [["rater1", "rater2"], ["ann", "bob", "cy"]])
def test_raters_are_averaged(folder, words, rng, names):
    left, right, ratings, _ = words
    raters = pd.DataFrame({name: (ratings + 0.3 * rng.normal(size=40)).round(1) for name in names})
    results = run_study(ratings=saved(raters.assign(a=left, b=right)), **EDITS)
    expected = spearmanr(list(map(Levenshtein.distance, left, right)), -raters.mean(axis=1))[0]
    assert results.answers["SIDE"].ranking[0].mean == pytest.approx(expected)
    assert f"each of the {len(names)} raters" in results.summary()


@pytest.mark.parametrize(
    "marks", [("left_{}", "right_{}"), ("ltable_{}", "rtable_{}"), ("{}_l", "{}_r"), ("{}.x", "{}.y")]
)
def test_a_side_may_have_several_columns_but_its_ids_are_not_measured(folder, score, words, rng, marks):
    *sides, ratings, expected = words
    table = {"_id": range(40), "gold": ratings}
    for mark, texts in zip(marks, sides, strict=True):
        table |= {mark.format("id"): rng.permutation(40)}
        table |= {mark.format(field): [it.split()[i] for it in texts] for i, field in enumerate(["name", "time"])}
    assert score(ratings=saved(table), **EDITS) == expected

    def by_name(a, b):
        return Levenshtein.distance(a["name"], b["name"])

    assert score(ratings="side.csv", measures=[by_name], kind="table") == expected


def test_two_pairs_of_texts_are_two_readings(folder, score, words, cures):
    left, right, ratings, expected = words
    with pytest.raises(InputError) as stop:
        score(ratings=saved({"w1": left, "w2": right, "tag1": right[::-1], "tag2": left, "score": ratings}), **EDITS)
    assert [score(**cure, **EDITS) == expected for cure in cures(stop.value)] == [True, False, False]


def test_dropped_columns_take_no_role(folder, score, words):
    left, right, ratings, expected = words
    file = saved({"who": [f"p{i}" for i in range(40)], "p": left, "q": right, "rating": ratings})
    assert score(ratings=file, drop="who", **EDITS) == score(ratings=f"{file}:drop=who", **EDITS) == expected
    with pytest.raises(InputError, match="Unknown column 'whom'"):
        score(ratings=file, drop="whom", **EDITS)


def test_stsb_has_longer_rows_and_no_other_file_may(folder, score, words):
    left, right, ratings, expected = words
    rows = [
        f"news\tsrc\t2020\t{i:04}\t{ratings[i]}\t{left[i]}\t{right[i]}" + "\tby a\tby b" * (i % 4 == 1)
        for i in range(40)
    ]
    Path("sts.csv").write_text("\n".join(rows))
    assert score(ratings="sts.csv", **EDITS) == expected
    Path("cut.csv").write_text("\n".join(f"{ratings[i]},{left[i]},{right[i]}" + ", too" * (i == 7) for i in range(40)))
    with pytest.raises(InputError, match="row 8: it has more cells"):
        score(ratings="cut.csv", **EDITS)


@pytest.fixture
def triplets(points, rng):
    """By noisy distances, with the share on which the true ones agree."""
    rows = np.array([rng.permutation(30)[:3] for _ in range(90)])
    a, b, c = np.where(
        (points[rows[:, 0], rows[:, 1]] < points[rows[:, 0], rows[:, 2]] + rng.normal(size=90))[:, None],
        rows,
        rows[:, [0, 2, 1]],
    ).T
    return np.char.add("r", np.c_[a, b, c].astype(str)), points[a, b] < points[a, c], points[a, b] < points[b, c]


@pytest.mark.parametrize(
    "header", ["anchor_id positive negative", "anchor closer further", "query positive hard_negative", "head winner x"]
)
def test_triplets_are_read_by_name_in_any_order(triplets, score, header):
    table = pd.DataFrame(triplets[0], columns=header.split()).assign(worker=7, comment="fine")
    assert score("x.csv", triplets=saved(table.iloc[:, [2, 4, 0, 3, 1]])) == pytest.approx(triplets[1].mean())


def test_triplets_are_read_by_position_only_without_a_header(triplets, score, cures):
    assert score("x.csv", triplets=saved(triplets[0], header=False)) == pytest.approx(triplets[1].mean())
    assert score("x.csv", triplets=saved(triplets[0], index=True)) == pytest.approx(triplets[1].mean())
    with pytest.raises(InputError) as stop:
        score("x.csv", triplets=saved(pd.DataFrame(triplets[0], columns=list("abc"))))
    assert len(cures(stop.value)) == 9


@pytest.mark.parametrize("choice", ["record", "place", "index", "column"])
def test_a_choice_among_the_records_that_were_shown(triplets, score, cures, rng, choice):
    rows, from_first, from_second = triplets
    for role, names, expected in [
        ("odd", ["image1", "image2", "image3"], np.mean([from_first, from_second])),
        ("closer", ["left", "right"], from_first.mean()),
    ]:
        order = np.array([rng.permutation(len(names)) for _ in rows])
        shown = rows if role == "odd" else rows[:, [2, 1]]
        table, place = pd.DataFrame(np.take_along_axis(shown, order, 1), columns=names), order.argmax(axis=1)
        table["answer"] = {
            "record": shown[:, -1],
            "place": place + 1,
            "index": place,
            "column": np.array(names)[place],
        }[choice]
        with pytest.raises(InputError) as stop:
            score("x.csv", triplets=saved(table if role == "odd" else table.assign(anchor=rows[:, 0])))
        assert cures(stop.value)[0] == {"triplets": f"side.csv:{role}=answer"}
        assert score("x.csv", **cures(stop.value)[0]) == pytest.approx(expected)


def test_the_odd_one_out_is_no_anchor(triplets, score):
    table = pd.DataFrame(triplets[0], columns=["item_1", "item_2", "odd_one_out"]).iloc[:, ::-1]
    assert score("x.csv", triplets=saved(table)) == pytest.approx(np.mean(triplets[1:]))


def test_a_header_over_texts_is_no_triplet_and_one_in_doubt_is_asked_about(folder, words, cures):
    left, right, *_ = words
    table = pd.DataFrame({"query": left, "hard_negative": right, "positive": [f"{it}s" for it in left]})
    found = run_study(triplets=saved(table), **EDITS)
    assert (found.answers["SIDE"].ranking[0].mean, "all its 40 rows" in found.datasets["SIDE"].notes[0]) == (1, True)
    with pytest.raises(InputError, match="could be a header or a row") as stop:
        run_study(triplets=saved(table.iloc[:, [0, 2, 1]], header=False), **EDITS)
    assert run_study(**cures(stop.value)[1], **EDITS).answers["SIDE"].ranking[0].mean == 1


@pytest.fixture
def people(folder, words):
    """Each of the first 20 has its twin 20 rows on. Gives those pairs, and then 10 that are none."""
    names = [f"{left} {right}" for left, right in zip(words[0][:20], words[1], strict=False)]
    saved({"id": [f"p{i}" for i in range(40)], "name": [*names, *(f"{it}s" for it in names)]}, "people.csv")
    return [f"p{i}" for i in [*range(20), *range(10)]], [f"p{i}" for i in [*range(20, 40), *range(1, 11)]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("clerical_match_score", [0.99, 0.05]),
        ("label", [1, 0]),
        ("gold", [1, -1]),
        ("is_match", ["Yes", "no"]),
        ("match", [True, False]),
    ],
)
def test_a_pair_that_is_marked_as_no_match_is_none(people, score, name, values):
    table = {"unique_id_l": people[0], "source_dataset_l": "t", "unique_id_r": people[1], "source_dataset_r": "t"}
    file = saved(table | {name: np.repeat(values, [20, 10]), "note": [f"seen {i}" for i in range(30)]})
    assert score("people.csv", matches=file, **EDITS) == 1


@pytest.mark.parametrize(
    ("name", "values"), [("score", [0.9, 0.2]), ("verdict", ["match", "non-match"]), ("ok", [1, 0])]
)
def test_a_column_that_may_say_which_pairs_match_is_asked_about(people, score, cures, name, values):
    with pytest.raises(InputError) as stop:
        score("people.csv", matches=saved({"a": people[0], "b": people[1], name: np.repeat(values, [20, 10])}), **EDITS)
    assert [score("people.csv", **cure, **EDITS) == 1 for cure in cures(stop.value)] == [True, False]


def test_grades_may_be_nested_json_and_one_may_be_empty(folder, score, words):
    saved({"id": [f"q{i}" for i in range(40)], "text": words[0]}, "q.csv")
    saved({"id": [f"d{i}" for i in range(40)], "text": words[1]}, "d.csv")
    grades = pd.DataFrame({"query": [f"q{i // 2}" for i in range(40)], "doc": [f"d{i}" for i in range(40)], "rel": 1})
    how = {"data": "q.csv", "against": "d.csv", **EDITS}
    nested = {query: dict.fromkeys(rows["doc"], 1) for query, rows in grades.groupby("query")}
    Path("grades.json").write_text(json.dumps(nested, indent=1))
    with_gap = saved(pd.concat([grades, grades[:1].assign(doc="d9", rel="")]), "gap.csv")
    assert score(relevance="grades.json", **how) == score(relevance=with_gap, **how) == score(relevance=grades, **how)


def test_grades_in_codes_are_read_or_asked_about_and_never_ignored(people, score):
    how = {"data": "people.csv", "against": "people.csv", **EDITS}
    table = pd.DataFrame({"query": people[0], "doc": people[1]})
    expected = score(relevance=table.assign(grade=np.repeat([2, 0], [20, 10])), **how)
    assert (
        score(relevance=saved(table.assign(level=np.repeat(["L2", "L0"], [20, 10])), header=False), **how) == expected
    )
    with pytest.raises(InputError, match=r"'esci' holds the grades.*With grade=none, every row is relevant"):
        score(relevance=saved(table.assign(esci=np.repeat(["E", "I"], [20, 10]))), **how)


def test_in_python_the_cure_keeps_a_distance_a_distance(rated, score):
    reference = rated[0].assign(km=9 - rated[0].pop("rating"), minutes=np.arange(80.5, 0.5, -1))
    with pytest.raises(InputError, match=r"set_axis\(\['left', 'right', 'distance'\]"):
        score("x.csv", reference=reference)


def test_one_file_may_be_read_in_two_ways_in_one_study(rated):
    file = saved(rated[0].assign(reverse=-rated[0]["rating"] - 5))
    answers = run_study(
        "x.csv", ratings=[f"{file}:rating=rating", f"{file}:rating=reverse"], measures="euclidean"
    ).answers
    assert [answers["SIDE-RATING"].ranking[0].mean, -answers["SIDE-REVERSE"].ranking[0].mean] == [rated[1]] * 2


def test_an_empty_column_of_grades_does_not_make_every_pair_a_match(people, score):
    with pytest.raises(InputError, match="'label' is empty"):
        score("people.csv", matches=saved({"a": people[0], "b": people[1], "label": ""}), **EDITS)


def test_two_marked_columns_that_only_describe_the_records_are_no_sure_sides(folder, score, words, cures):
    left, right, ratings, expected = words
    table = {
        "lang1": ["en", "de"] * 20,
        "lang2": ["fr", "en"] * 20,
        "phrase": left,
        "translation": right,
        "score": ratings,
    }
    with pytest.raises(InputError) as stop:
        score(ratings=saved(table), **EDITS)
    assert score(**cures(stop.value)[0], **EDITS) == expected


def test_an_edge_list_and_a_dict_need_no_words(rated, score):
    edges = rated[0].set_axis(["source", "target", "weight"], axis=1)
    assert score("x.csv", ratings=saved(edges)) == score("x.csv", ratings=edges.to_dict("list")) == rated[1]


@pytest.mark.parametrize(
    ("name", "values"), [("result", ["duplicate", ""]), ("confidence", [0.98, 0.03]), ("reviewer", [1, 0])]
)
def test_the_one_column_that_could_say_no_is_never_ignored(people, score, cures, name, values):
    with pytest.raises(InputError) as stop:
        score("people.csv", matches=saved({"a": people[0], "b": people[1], name: np.repeat(values, [20, 10])}), **EDITS)
    assert score("people.csv", **cures(stop.value)[0], **EDITS) == 1


def test_a_column_that_may_turn_triplets_round_is_asked_about(triplets, score, cures):
    table = pd.DataFrame(triplets[0], columns=["anchor", "positive", "negative"]).assign(correct=[1, 0] * 45)
    with pytest.raises(InputError, match="'correct' marks triplets") as stop:
        score("x.csv", triplets=saved(table))
    assert score("x.csv", **cures(stop.value)[0]) == pytest.approx(triplets[1].mean())
