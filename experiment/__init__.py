"""From settings to a results file."""
