"""Scores, the statistics that compare them, and the diagnostics that explain them."""
