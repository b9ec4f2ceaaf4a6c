"""From settings to a plan for each dataset: its sizes, samples, measures and cells."""
