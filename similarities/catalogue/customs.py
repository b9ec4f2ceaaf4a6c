"""What each field expects of a study: its rivals, its number of neighbours and its split."""

from dataclasses import dataclass

from simlab.data.kinds.images import Images
from simlab.data.kinds.kind import Kind, Records, kind_of, lengths
from simlab.data.kinds.molecules import Molecules
from simlab.data.kinds.series import Series
from simlab.data.kinds.sets import Sets
from simlab.data.kinds.sparse import Sparse
from simlab.data.kinds.tables import Tables
from simlab.data.kinds.text import Text

SLOW_ON_TEXT = ("damerau", "compression")
FEW_TEXTS, FEW_CHARACTERS = 500, 50_000


@dataclass(frozen=True)
class Customs:
    standard: tuple[str, ...] = ()
    """The rivals that a user's measure meets. The first is the baseline."""
    defaults: tuple[str, ...] = ()
    """The measures of a study that names none, if not the standard ones."""
    shortlist: tuple[str, ...] = ()
    """What `auto` chooses among, if not the whole catalogue. The first stays unless another is clearly better."""
    k: int | None = None
    """The neighbours that vote, where the field has a custom."""
    keeps_split: bool = False
    """Whether a given split is by default used whole, and once."""
    plain: tuple[str, ...] = ("manhattan",)
    """Quick measures by which copies and order are noticed. The first that suits the records is taken."""
    when_tuned: tuple[str, ...] = ()
    """Further rivals in a study that tunes. Untuned, they would only repeat another."""

    def rivals(self, tuned: bool) -> tuple[str, ...]:
        return (*self.standard, *self.when_tuned) if tuned else self.standard

    def too_slow(self, records: Records) -> tuple[str, ...]:
        """The standard rivals that are left out for being slow on so much text."""
        if not isinstance(kind_of(records), Text):
            return ()
        if len(records) <= FEW_TEXTS and lengths(records).sum() <= FEW_CHARACTERS:
            return ()
        return tuple(name for name in self.standard if name in SLOW_ON_TEXT)


CUSTOMS: dict[type[Kind], Customs] = {
    Tables: Customs(
        standard=("gower", "euclidean", "manhattan", "cosine", "chebyshev", "canberra", "mahalanobis", "hvdm"),
        when_tuned=("minkowski",),
        defaults=("gower", "euclidean", "target-manhattan", "log-odds"),
    ),
    Images: Customs(
        standard=("euclidean", "manhattan", "cosine", "chebyshev", "correlation", "canberra"),
        defaults=("euclidean", "profiles", "aligned-profiles", "gradients"),
    ),
    Series: Customs(
        standard=("euclidean", "dtw", "ddtw", "wdtw", "msm", "twe", "sbd"),
        defaults=("euclidean", "dtw", "msm", "patterns"),
        shortlist=("whitened-patterns", "patterns", "euclidean", "dtw:window=0.1", "msm:window=0.25"),
        k=1,
        keeps_split=True,
        plain=("manhattan", "sbd"),
    ),
    Text: Customs(
        standard=(
            *("levenshtein", "normalised-levenshtein", "damerau", "indel", "jaro-winkler"),
            *("ngram-jaccard", "tfidf-words", "tfidf-chars", "compression"),
        ),
        defaults=("levenshtein", "ngram-jaccard", "tfidf-words", "tfidf-chars"),
        plain=("ngram-jaccard",),
    ),
    Molecules: Customs(standard=("morgan", "maccs"), plain=("morgan",)),
    Sets: Customs(standard=("jaccard", "dice", "overlap", "cosine"), plain=("jaccard",)),
    Sparse: Customs(standard=("euclidean", "manhattan", "cosine", "jaccard")),
}


def customs_of(kind: Kind) -> Customs:
    """A kind with no line of its own has the customs of the kind that it extends."""
    return next((CUSTOMS[base] for base in type(kind).__mro__ if base in CUSTOMS), Customs())
