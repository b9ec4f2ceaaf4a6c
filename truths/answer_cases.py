"""The cases of answers: every pair that has one, and then the pairs that a measure is least sure of."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from simlab.data.answers.replies import AUDIT, NO, OPEN, YES, Replies
from simlab.data.pairs import pair_rows
from simlab.evaluation.cases import Cases, Outcomes
from simlab.truths.design import Evaluated


def answer_cases(
    replies: Replies,
    contradictions: Sequence[pd.DataFrame],
    found: Mapping[str, Evaluated],
    is_audited: bool,
    within: bool,
) -> Cases:
    """A measure can be wrong only on the audited pairs that any matches or, with no audit, on those that teach."""
    doubtful = pd.concat([pd.Series(each.kept["doubtful"]) for each in found.values()]).sort_index(kind="stable")
    pairs = pd.unique(np.concatenate([replies.filled["pair"], doubtful]).astype(np.int64))
    said, taught = replies.said.reindex(pairs, fill_value=OPEN).to_numpy(), replies.teaching.known.pairs
    audits = np.isin(pairs, replies.of(AUDIT).answered)
    matched = np.concatenate([each.kept["pairs"] for each in found.values()])
    is_scored = np.isin(said, (YES, NO)) & (audits & np.isin(pairs, matched) if is_audited else np.isin(pairs, taught))
    numbered = {pair: number for number, rows in enumerate(contradictions, 1) for pair in rows["pair"]}
    contradiction = pd.Series(numbered, dtype=int).reindex(pairs, fill_value=0).to_numpy()

    def outcomes(it: Evaluated) -> Outcomes:
        matches = np.where(
            np.isin(pairs, taught), np.isin(pairs, taught[it.kept["held out"]]), np.isin(pairs, it.kept["pairs"])
        )
        is_wrong = is_scored & (matches != (said == YES))
        return Outcomes(
            error=is_wrong.astype(np.float32),
            severity=np.zeros(len(pairs), np.float32),
            values={"matches": 1.0 * matches, "joins": 1.0 * np.isin(pairs, it.kept["joined"])},
        )

    truth = {"said": said, "audits": audits, "contradiction": contradiction, "within": np.full(len(pairs), within)}
    return Cases.of(pair_rows(pairs), truth, {name: outcomes(each) for name, each in found.items()})
