"""Tables, figures and the HTML report. Nothing here fits a model."""

FIGURES = {
    "embeddings": "PCoA, Isomap and the study's other transformations",
    "projection": "a random projection; needs a Euclidean measure",
    "clusters": "true classes beside clusters, and their counts; needs a clustering algorithm",
    "confusion": "k-NN's confusion matrices; needs k-NN with no transformation",
    "estimates": "estimated against true values; needs a quantity",
    "judgements": "each measure against ratings, triplets, relevance or matches; with no truth, its embedding",
    "nearest": "the records nearest to --record, under each measure",
    "medoids": "each class's most central record; needs series",
    "alignment": "the points that a measure matched; needs an elastic one",
    "pairs": "the most telling numeric columns, two by two; needs a table",
    "weights": "how much each column counts; needs a table, and a measure that uses labels",
    "sensitivity": "the score against each tuned parameter and k; needs tuning",
    "curse": "contrast against dimensions, with the study's measures marked",
    "profiles": "the profile method at work; needs images",
    "circles": "the unit circles of L^p",
    "ranks": "the critical-difference diagram; needs several datasets",
    "rivals": "your measure, or the best, against each main rival; needs several datasets",
    "gaps": "a heat map of every rival's gap to it; needs several datasets",
    "cost": "mean score against the time of one distance; needs several datasets",
}
