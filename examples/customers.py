"""An oracle for customers.csv. It answers in your place, from the column that a real list would lack."""


def same(a, b):
    return a["person"] == b["person"]
