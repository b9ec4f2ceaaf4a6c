"""What measures are judged against. Each truth has a file here, and may have a twin in report/truths."""

# A study's score decides its truth. Where two truths take a score, the later one does.
TRUTHS = {
    "classes": "simlab.truths.classes:Classes",
    "quantity": "simlab.truths.quantity:Quantity",
}
