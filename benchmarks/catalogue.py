"""Speed as a ratio to cdist's, for each measure that SciPy has, on 2,000 × 2,000 records of 50 numbers.

python benchmarks/catalogue.py [--one-core] [NAME ...]

--one-core gives simlab one thread, as cdist has, and counts processor time, which a busy machine disturbs less.
"""

import sys
import time
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import simlab
from simlab.similarities.engine.resources import Resources

NUMBERS = "euclidean sqeuclidean seuclidean cityblock chebyshev cosine correlation canberra braycurtis jensenshannon"
BINARY = "jaccard dice rogerstanimoto sokalsneath yule"


def races(rng):
    """For each measure: its name here, the two sets of records, and the call to SciPy."""
    numbers, bits = rng.random((2, 2000, 50)), rng.random((2, 2000, 50)) < 0.5
    options = {"seuclidean": {"V": numbers[1].var(axis=0, ddof=1)}}
    for name in NUMBERS.split():
        yield name, numbers, partial(cdist, *numbers, name, **options.get(name, {}))
    yield "minkowski:p=3", numbers, partial(cdist, *numbers, "minkowski", p=3)
    inverse = np.linalg.inv(np.cov(numbers[1].T))
    yield "mahalanobis:shrinkage=0", numbers, partial(cdist, *numbers, "mahalanobis", VI=inverse)
    yield "hamming", bits * 1.0, lambda: cdist(*bits, "hamming") * 50
    for name in BINARY.split():
        yield name, bits * 1.0, partial(cdist, *bits, name)


def timed(work, clock):
    """The shortest time of up to five runs, or of as many as start within two seconds, and the answer."""
    seconds = []
    while len(seconds) < 5 and sum(seconds) < 2:
        start = clock()
        answer = work()
        seconds.append(clock() - start)
    return min(seconds), answer


def main(only, clock):
    ratios = []
    for name, (a, b), peer in races(np.random.default_rng(0)):
        if only and name.partition(":")[0] not in only:
            continue
        simlab.distances(a[:40], b, name)  # It compiles on first use.
        (ours, answer), (theirs, expected) = timed(partial(simlab.distances, a, b, name), clock), timed(peer, clock)
        np.testing.assert_allclose(answer, expected, rtol=1e-7, atol=1e-12)
        ratios.append(theirs / ours)
        print(f"{name:24} {ours:6.3f} s   cdist {theirs:6.3f} s   {ratios[-1]:5.1f}×", flush=True)
    print(f"geometric mean {gmean(ratios):.1f}×, least {min(ratios):.1f}×")


if __name__ == "__main__":
    if "--one-core" in sys.argv:
        with Resources(threads=1).applied(), threadpool_limits(1):
            main(set(sys.argv[1:]) - {"--one-core"}, time.process_time)
    else:
        main(sys.argv[1:], time.perf_counter)
