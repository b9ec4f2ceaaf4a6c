"""A measure on strings against two standard ones: which surname was meant, given how it was misheard?

python examples/texts.py
"""

import re

import numpy as np
from rapidfuzz.distance import Levenshtein

import simlab

SURNAMES = ["parker", "barker", "porter", "carter", "baker", "decker", "tucker", "becker"]


def consonants(a, b):
    """Vowels are heard badly, so they do not count."""
    return Levenshtein.distance(re.sub("[aeiouy]", "", a), re.sub("[aeiouy]", "", b))


rng = np.random.default_rng(0)
meant = SURNAMES * 20
heard = [re.sub("[aeiou]", lambda _: "".join(rng.choice([*"aeiouy"], rng.integers(1, 4))), name) for name in meant]
measures = [consonants, "levenshtein", "jaro-winkler"]  # Or "standard", for all the rivals.
results = simlab.run_study(heard, meant, measures=measures, repeats=2)
print(results)
