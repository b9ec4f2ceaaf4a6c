"""Distance measures, the kernels that compute them, and the spaces that they make."""

MEASURES = {
    "aligned-profiles": "simlab.similarities.for_mnist:AlignedProfiles",
    "profiles": "simlab.similarities.for_mnist:Profiles",
    "gradients": "simlab.similarities.gradients:Gradients",
    "target-manhattan": "simlab.similarities.for_adult:TargetManhattan",
    "log-odds": "simlab.similarities.log_odds:LogOdds",
    "gower": "simlab.similarities.standard:Gower",
    "euclidean": "simlab.similarities.standard:Euclidean",
    "manhattan": "simlab.similarities.standard:Manhattan",
    "chebyshev": "simlab.similarities.standard:Chebyshev",
    "minkowski": "simlab.similarities.standard:Minkowski",
    "l0": "simlab.similarities.standard:L0",
    "hamming": "simlab.similarities.standard:Hamming",
    "cosine": "simlab.similarities.standard:Cosine",
}
