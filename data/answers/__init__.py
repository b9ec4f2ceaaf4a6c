"""Answers to whether two records are the same, and the file that keeps them."""
