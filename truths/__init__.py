"""What measures are judged against. Each truth has a file here, and may have a twin in report/truths."""

# A truth that is named after a setting is chosen by giving that. Among the rest, a study's score decides: the last
# that takes it, or else the first.
TRUTHS = {
    "classes": "simlab.truths.classes:Classes",
    "quantity": "simlab.truths.quantity:Quantity",
    "ratings": "simlab.truths.ratings:Ratings",
    "triplets": "simlab.truths.triplets:Triplets",
    "reference": "simlab.truths.ratings:Reference",
    "relevance": "simlab.truths.relevance:Relevance",
    "matches": "simlab.truths.matches:Matches",
    "answers": "simlab.truths.answers:Answers",
    "unlabelled": "simlab.truths.unlabelled:Unlabelled",
}
