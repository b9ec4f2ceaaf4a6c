from pathlib import Path

import pytest

from simlab import InputError, run_study
from simlab.data.side import table


def test_too_long_a_file_is_refused_before_it_is_parsed(folder, monkeypatch):
    monkeypatch.setattr(table, "read_path", pytest.fail)
    Path("ratings.csv").write_bytes(b"a,b,1\n" * 5_000_001)
    with pytest.raises(InputError, match="has 5,000,001 rows, and the most is 5,000,000"):
        run_study(ratings="ratings.csv", measures="levenshtein")
