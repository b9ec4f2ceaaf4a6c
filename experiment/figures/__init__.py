"""What the figures of records need beyond a results file."""
