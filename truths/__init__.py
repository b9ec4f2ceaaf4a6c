"""What measures are judged against. Each truth has a file here, and may have a twin in report/truths."""

# A study's score decides its truth. Where two truths take a score, the later one does.
TRUTHS = {
    "classes": "simlab.truths.classes:Classes",
    "quantity": "simlab.truths.quantity:Quantity",
}
# Truths that are not labels, by the option that gives each.
JUDGED = {
    "ratings": "simlab.truths.pairs:Ratings",
    "triplets": "simlab.truths.pairs:Triplets",
    "reference": "simlab.truths.pairs:Reference",
    "relevance": "simlab.truths.relevance:Relevance",
    "matches": "simlab.truths.matches:Matches",
}
