"""Carrying out a plan: tasks, the workers that do them, and the cache."""
