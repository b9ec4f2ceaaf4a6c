"""What the page's terms mean, and how each figure is read."""

import re
from dataclasses import dataclass

from simlab.evaluation import SCORES, score_entry
from simlab.evaluation.score import get_score
from simlab.experiment.results.findings import Findings

TERMS = {
    "measure": "A rule for how far apart two records are. A record is one item, such as a row or an image.",
    "k-NN": "k nearest neighbours: the k training records nearest to a held-out one vote on its label.",
    "voter": "One of the k training records nearest to a held-out record.",
    "held-out": "Test records: kept aside while a measure is fitted on the training records, then used to score it.",
    "baseline": "The standard measure for this kind of data, or the one that was chosen to compare with.",
    "inconclusive": "The data cannot tell the two apart. That does not show that they are equal.",
    "uses labels": "The measure learns from the classes of the training records, which the others never see.",
    "repeat": "The study done once more, with the records split afresh.",
    "sample": "One draw of training and test records.",
    "cell": "One algorithm after one transformation.",
    "transformation": "A step that turns the distances into coordinates before an algorithm runs.",
    "None": "No transformation: the algorithm works on the measure’s own distances.",
    "embedding": "A map of the records as points, placed so that their distances follow the measure.",
    "PCoA": "Principal coordinates analysis: the embedding that best keeps all the distances, near and far.",
    "Isomap": "An embedding that keeps the lengths of paths from neighbour to neighbour.",
    "Diffusion": "An embedding that puts records together if a random walk between neighbours soon joins them.",
    "NMDS": "Non-metric scaling: an embedding that keeps only the order of the distances.",
    "t-SNE": "An embedding that keeps each record’s near neighbours. Distances between its groups mean little.",
    "random projection": "An embedding that views the records along directions drawn at random.",
    "cluster": "A group of records that an algorithm finds from the distances alone, without seeing the classes.",
    "k-medoids": "Clustering that picks k central records, and puts every other with the nearest of them.",
    "k-means": "Clustering that puts each record with the nearest of k averages.",
    "binary partition": "Clustering that joins the nearest groups into a tree, and then cuts the tree.",
    "HDBSCAN": "Clustering that finds dense regions, and chooses their number itself.",
    "ARI": "Adjusted Rand index: how well clusters match the classes. It is 1 for a perfect match, and 0 by chance.",
    "V-measure": "Another match of clusters to classes, from 0 to 1. It is not corrected for chance.",
    "silhouette": "How well the clusters stand apart, from −1 to 1. It is in each measure’s own terms, so it cannot "
    "rank measures.",
    "degenerate": "Said of a clustering with one giant cluster, or with fewer clusters than were asked for.",
    "majority class": "The accuracy of always naming the commonest class.",
    "fold": "One of the equal parts into which the data is cut. Each is held out in turn.",
    "yours": "The measure that this study was run to test.",
    "rival": "A measure that is run for comparison.",
    "interval": "The range that holds the true value, with 95% confidence. If it holds 0, a gap could be luck.",
    "cross-validation": "The records are cut into folds, and each fold is scored with the others as training records.",
    "stratified": "Drawn so that each class keeps its share of the records.",
    "one-hot": "A column of categories is turned into one column of 0s and 1s for each category.",
    "standardised": "Each column is shifted and scaled to a mean of 0 and a standard deviation of 1.",
    "tuning": "Trying several settings on the training records, and keeping the best.",
    "last known label": "A guess for records in time: the label of the latest training record.",
    "threshold": "The greatest distance at which two records are called a match.",
    "entity": "One real thing, such as a person or a product. Records of the same entity match.",
    "precision": "The share of what was found that is right.",
    "recall": "The share of what should be found that was found.",
    "audit": "A check of a finished matcher, by answers about pairs that are drawn at random and never teach it.",
    "shortlist": "The few likeliest matches of each record, found by a quick search and then looked at closely.",
    "local scaling": "Each distance is divided by how far the two records are from their own nearest neighbours.",
    "query": "What is looked up, such as a question. The records that it is looked up among are the documents.",
    "BM25": "The standard score of search engines. It adds up the query’s words in a document, rare words most.",
    "TF-IDF": "A text as counts of its words, or of its runs of letters, with the rare ones weighted most.",
    "triplet": "One judgement of three records: that the first, the anchor, is more like the second than the third.",
    "Jaccard": "The share of what either of two records holds that only one of them holds.",
    "n-gram": "A run of n characters in a row.",
    "stemmed": "With the words’ endings cut off, so that “flows” and “flowing” count as one word.",
    "L1": "The sum of the differences, without their signs.",
    "L2": "The root of the sum of the squared differences: the length of a straight line.",
    "covariance": "How the columns vary together. If it is shrunk, it is drawn towards no link between them.",
    "logistic regression": "A weighted sum of the inputs, turned into a chance between 0 and 1.",
    "Mantel": "Mantel’s r is the correlation of a measure’s distances with the true ones. Its p is the chance of so "
    "high an r with the records shuffled, and a measure beats guessing if that is at most 0.05.",
    "PERMANOVA": "A test of whether the classes lie apart under one measure. R² is the share of the spread that they "
    "explain.",
    "Wilcoxon": "The signed-rank test, which asks whether one measure is ahead on more datasets, and by more, than "
    "luck explains. Its p is the chance of so clear a lead by luck, raised for the number of rivals (by Holm’s rule).",
}
DATASETS = {
    "mnist": "Scans of handwritten digits, labelled 0 to 9.",
    "mnist-full": "Scans of handwritten digits, labelled 0 to 9.",
    "adult": "People in the US census of 1994, labelled by whether they earn over $50,000 a year.",
    "penguins": "Body measurements of Antarctic penguins, labelled by species.",
    "gunpoint": "The track of an actor’s hand, labelled by whether it draws a gun or only points.",
}
EMBEDDING = (
    "Each point is a record, marked by its class, and each panel is one measure’s view of the same records. "
    "A measure that suits the data keeps the classes apart. The axes have no units."
)
CAPTIONS = {
    "embeddings": EMBEDDING,
    "projection": EMBEDDING,
    "clusters": "For each measure: the true classes as filled marks, the clusters that were found as hollow ones, "
    "and a count of one against the other. A good match has one dark square in each row and each column.",
    "confusion": "Rows are the true classes and columns are k-NN’s answers, so the diagonal counts the right ones. "
    "The darker a square, the larger its share of the row.",
    "estimates": "Each point is a held-out record. The nearer to the diagonal, the better its estimate.",
    "nearest": "One record, and those that each measure puts nearest to it.",
    "medoids": "The coloured line is the most central record of its class. Grey lines are other members.",
    "alignment": "A record lies above its nearest, and grey lines join the points that the measure matched. "
    "A line slants where the measure stretched time.",
    "pairs": "Each point is a record, marked by its class, on two columns at a time. The diagonal shows how each class "
    "spreads over one column. No measure is involved.",
    "weights": "The longer its bar, the more a column counts in that measure. It is the measure’s own weight "
    "or, if it has none, how far a training record moves when that column takes another record’s value.",
    "sensitivity": "Each point is the score at one value, with the other parameters at their best. A flat line means "
    "that the choice hardly matters. These scores chose the values, so they are a little too good.",
    "curse": "Contrast is how much farther the farthest record is than the nearest. Grey lines show it fading for "
    "random points as dimensions are added. Where a measure’s mark is above them, its neighbours stand out more.",
    "profiles": "A profile sums an image’s ink by column or by row. The grey area between two profiles is their "
    "distance, before and after their edges are lined up.",
    "circles": "Each outline holds the points at distance 1 from the centre, under one power p.",
    "ranks": "On each dataset the measures are ranked, 1 for the best, and each line meets the axis at a measure’s "
    "mean rank. A black bar joins measures that cannot be told apart. Yours are purple.",
    "rivals": "Each point is a dataset, with a rival’s score across and the measure’s own upwards. On the diagonal "
    "they tie. ▲ is a dataset that the measure wins, and ▼ one that it loses. The widest gaps are named.",
    "gaps": "Each square is one rival’s score minus the measure’s, on one dataset. Blue is in the rival’s favour, "
    "red is against it, and grey means that one of the two did not run.",
    "cost": "Each point is a measure, with one distance’s time across and its mean score upwards. Yours are purple. "
    "A measure is worth its cost if none to its left is as good.",
}


@dataclass
class Glossary:
    """Hands out each definition once, for the first text that uses its term."""

    left: dict[str, str]

    @classmethod
    def of(cls, results: Findings) -> "Glossary":
        names = dict.fromkeys(it.main_metric for row in results.results.values() for it in row.values() if it.metrics)
        names |= {each.second_score: None for each in results.procedures.values() if each.second_score}
        if results.overall:
            names[results.overall.score] = None
        scores = [get_score(name) for name in names if score_entry(name) in SCORES]
        return cls({score.title: score.meaning for score in scores if score.meaning} | TERMS)

    def new_in(self, html: str) -> dict[str, str]:
        """The terms that it uses, and then those that their definitions use."""
        text = re.sub(r"<(script|pre).*?</\1>|<[^>]*>", " ", html, flags=re.DOTALL)
        lower = text.lower()

        def used(term: str) -> bool:
            if term.lower().split()[0].removesuffix("y") not in lower:  # The pattern is slow to fail.
                return False
            pattern = re.sub("y$", "(y|ies)", re.escape(term).replace(r"\ ", "[ -]"))
            return bool(re.search(rf"(?<![\w-]){pattern}(s|ings?)?\b", text, 0 if term == "None" else re.IGNORECASE))

        found = {term: self.left.pop(term) for term in list(self.left) if used(term)}
        return found | self.new_in(" ".join(found.values())) if found else {}

    def copy(self) -> "Glossary":
        """For a part that may be read without those beside it."""
        return Glossary(dict(self.left))


def about_dataset(results: Findings, dataset: str) -> str:
    """What a bundled dataset holds."""
    return DATASETS.get(results.procedures[dataset].bundled, "")


def caption(results: Findings, kind: str, dataset: str | None) -> str:
    """Each truth that is not labels has a figure of its own, and says how to read it."""
    plot = results.details[dataset].plot if kind == "judgements" and dataset else None
    return plot.caption if plot else CAPTIONS[kind]
