"""A function of two vectors, which suits any table, with values for tuning to choose from.

python run.py --dataset uci:wine --measure examples/capped.py:capped --scale standard
"""

import numpy as np


def capped(a, b, cap=2.0):
    """Manhattan distance in which each encoded column contributes at most `cap`."""
    return np.minimum(np.abs(a - b), cap).sum()


capped.param_grid = {"cap": [1.0, 2.0, 4.0]}
capped.title = "capped Manhattan distance"
capped.formula = r"\sum_i \min(|a_i - b_i|, \mathit{cap})"
