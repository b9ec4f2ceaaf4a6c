"""Files of grades and of matches, whose ids are numbers like the grades."""

import pandas as pd
import pytest

import simlab

TREES = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan"]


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
    results = simlab.run_study(queries, against=documents, relevance=str(file), measures="bm25", rivals="none")
    (answer,) = results.answers.values()
    assert (answer.ranking[0].mean, answer.scored) == (1, 8)
