"""Records that are not independent, and the split that is safe for them. `safe_split.py` is the way in."""
