"""The twin of each truth: how the page shows where one measure does better than another. A truth may have none."""

TWINS = dict.fromkeys(["classes", "quantity"], "simlab.report.truths.labels:Disagreements")
