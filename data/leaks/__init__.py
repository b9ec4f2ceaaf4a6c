"""Columns that give the truth away. `giveaway.py` decides what is done about them."""
