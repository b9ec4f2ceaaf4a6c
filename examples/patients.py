"""A plain function on a mixed table.

python run.py --dataset examples/patients.csv --label outcome --measure examples/patients.py:distance
"""


def distance(a, b):
    """Ten years count as much as 20 mmHg, or as a change of smoking habit. The job does not count."""
    years = abs(a["age"] - b["age"]) / 10
    pressure = abs(a["pressure"] - b["pressure"]) / 20
    habit = 0.0 if a["smoker"] == b["smoker"] else 1.0
    return years + pressure + habit
