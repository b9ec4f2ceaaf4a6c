"""Seals that simlab wrote still hold."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from simlab import load_results, run_study


@pytest.mark.parametrize("stored", sorted(Path(__file__).parent.glob("*/sealed")), ids=lambda it: it.parent.name)
def test_a_stored_seal_finds_its_records_in_another_order_and_counts_on(stored, folder):
    shutil.copytree(stored, "out")
    table = pd.read_csv(stored.with_suffix(".csv"))[::-1]
    then = load_results(stored.with_suffix(".json")).procedures["SEALED"].seal
    now = run_study(table, measures="gower", final=True).procedures["DATA"].seal
    assert (sorted(table.index[now.records]), len(now.records), now.final) == (then.records, 18, 2)
