"""The size of the report of a large search and of a long list of matches, and what each leaves out.

python benchmarks/pages.py [--out FOLDER]
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from search import mistyped, texts

import simlab


def queries():
    """Each of 10,000 holds a few words of the one document, among 50,000, that is relevant to it."""
    documents, rng = texts(50_000, 120, 0), np.random.default_rng(1)
    asked = [" ".join(rng.choice(each.split(), 8)) for each in documents[:10_000]]
    relevance = pd.DataFrame({"query": range(10_000), "document": range(10_000), "grade": 1})
    measures = ["bm25", "tfidf-words", "bm25:b=0"]
    return simlab.run_study(asked, against=documents, relevance=relevance, measures=measures, rivals="none")


def matches():
    return simlab.run_study(mistyped(100_000), matches="person", measures=["tfidf-chars", "tfidf-words"], rivals="none")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="where to keep the pages")
    with tempfile.TemporaryDirectory() as folder:
        out = parser.parse_args().out or Path(folder)
        for study in queries, matches:
            results, start = study(), time.perf_counter()
            page = results.report(out / study.__name__ / "report.html")
            seconds, saved = time.perf_counter() - start, results.save(page.parent)
            said = re.search(r'class="small left-out">(.*?)</p>', page.read_text("utf-8"), re.DOTALL)[1]
            sizes = f"a page of {page.stat().st_size / 1e6:.1f} MB, results of {saved.stat().st_size / 1e6:.1f} MB"
            print(f"{study.__name__}: {sizes}, {seconds:.0f} s to report.", *re.sub(r"<[^>]*>", "", said).split())
