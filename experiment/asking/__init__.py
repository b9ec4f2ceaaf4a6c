"""Asking a person, or a function, whether two records are the same."""
