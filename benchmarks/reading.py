"""Loading a wide table, against pandas' read_csv in the same run, in CPU time: python benchmarks/reading.py"""

import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.source import Source


def main() -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 5000)).round(4)).add_prefix("gene").assign(label=["a", "b"] * 200)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "wide.csv"
        table.to_csv(path, index=False)
        peer, ours = (
            min(timeit.repeat(f, timer=time.process_time, number=1, repeat=2))
            for f in (lambda: pd.read_csv(path), Source(str(path)).load)
        )
        print(f"400 × 5,000, {path.stat().st_size / 1e6:.0f} MB: simlab {ours:.2f} s, read_csv {peer:.2f} s")
        print(f"{ours / peer:.1f} times read_csv")


if __name__ == "__main__":
    main()
