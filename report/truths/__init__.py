"""The twin of each truth, which puts its cases into words. A truth may have none."""

TWINS = {
    "classes": "simlab.report.truths.labels:ClassCases",
    "quantity": "simlab.report.truths.labels:QuantityCases",
    "ratings": "simlab.report.truths.pairs:RatedPairs",
    "a reference": "simlab.report.truths.pairs:ReferencePairs",
    "triplets": "simlab.report.truths.pairs:TripletCases",
    "relevance": "simlab.report.truths.searches:Queries",
    "matches": "simlab.report.truths.searches:MatchedPairs",
    "answers": "simlab.report.truths.answers:AnsweredPairs",
    "nothing": "simlab.report.truths.unlabelled:Neighbourhoods",
}
