"""The rows of a file of answers, as pairs of the dataset's records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

from simlab.data.answers.known import Known
from simlab.data.pairs import entities_of, pair_numbers, pair_rows
from simlab.data.side import asked

NO, YES, UNSURE, OPEN = range(4)
"""An open row is a question that waits for its answer. Where a pair has several answers, the least counts."""
TEACH, AUDIT, GIVEN = asked.TEACH, asked.AUDIT, ""
"""Why a pair was asked about. One that is given is the user's own choice, and teaches too."""
PERSON, FUNCTION, SPREADSHEET = "person", "function", "spreadsheet"
"""Who answered. simlab does not know who fills in a spreadsheet."""


class Reply(NamedTuple):
    pair: int
    said: int
    purpose: str
    by: str
    line: int


@dataclass(frozen=True, eq=False)
class Replies:
    rows: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(np.empty((0, 5), np.int64), columns=Reply._fields))
    """With the columns of a Reply, in the order in which they were given."""

    def with_reply(self, reply: Reply) -> "Replies":
        """It takes the place of any other on its line."""
        others, row = self.rows[self.rows["line"] != reply.line], pd.DataFrame([reply])
        return Replies(pd.concat([others, row], ignore_index=True) if len(others) else row)

    def of(self, *purposes: str) -> "Replies":
        return Replies(self.rows[self.rows["purpose"].isin(purposes)])

    @cached_property
    def teaching(self) -> "Replies":
        return self.of(TEACH, GIVEN)

    @property
    def filled(self) -> pd.DataFrame:
        """The rows that have an answer."""
        return self.rows[self.rows["said"] != OPEN]

    @cached_property
    def said(self) -> pd.Series:
        """By pair, for those that have been answered."""
        return self.filled.groupby("pair")["said"].min()

    @property
    def answered(self) -> np.ndarray:
        return self.said.index.to_numpy(np.int64)

    @property
    def waiting(self) -> "Replies":
        """The open rows of the pairs that have no answer."""
        return Replies(self.rows[~self.rows["pair"].isin(self.answered)].drop_duplicates("pair"))

    @cached_property
    def known(self) -> Known:
        sure = self.said[self.said != UNSURE]
        return Known(sure.index.to_numpy(np.int64), (sure == YES).to_numpy())

    def contradictions(self) -> Iterator[pd.DataFrame]:
        """Each is the rows of a no, and then of the shortest chain of yeses that joins its two records."""
        yeses, noes = (self.rows[self.rows["said"] == each].drop_duplicates("pair") for each in (YES, NO))
        same, apart = pair_rows(yeses["pair"].to_numpy()), pair_rows(noes["pair"].to_numpy())
        n = 1 + int(max(same.max(initial=0), apart.max(initial=0)))
        entities, graph = entities_of(n, *same.T), coo_array((np.ones(len(same)), same.T), (n, n)).tocsr()
        for place in np.flatnonzero(np.equal(*entities[apart.T])).tolist():
            before, chain = breadth_first_order(graph, apart[place, 1], directed=False)[1], [apart[place, 0]]
            while chain[-1] != apart[place, 1]:
                chain.append(before[chain[-1]])
            links = pair_numbers(np.array(chain[:-1]), np.array(chain[1:]))
            yield pd.concat([noes.iloc[[place]], yeses.set_index("pair", drop=False).loc[links]], ignore_index=True)
