"""Keeping some records out of every study, until they are scored once."""
