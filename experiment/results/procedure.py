"""What was really done on one dataset. The methods text, the captions and `best()` read this, and no setting.

A file from before these were saved gets one at loading, in which whatever that file does not show is left empty.
"""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from simlab.data.judgements import Derivation
from simlab.data.provenance import Provenance
from simlab.data.seal import Seal
from simlab.evaluation.repeats import OVER_SAMPLES
from simlab.evaluation.search import Tried


class FittedNumber(Struct, frozen=True):
    """One of a measure's numbers, as the user gave it and as it was fitted in each training set."""

    start: float
    values: list[float]


def shown_name(parameter: str) -> str:
    """What one of a measure's parameters is called. Plain k is always the number of neighbours."""
    return "its own k" if parameter == "k" else parameter


def with_k(params: Mapping[str, str], k: int | None) -> dict[str, str]:
    """A measure's values, and then the number of neighbours."""
    return {shown_name(name): value for name, value in params.items()} | ({"k": str(k)} if k else {})


class SearchRecord(Struct, frozen=True):
    """What was chosen for one measure within each training set of the answer's cell."""

    grid: dict[str, list[str]]
    """The values that each parameter could take. A measure that chose among others has "measure", with none."""
    usual: dict[str, str]
    """The combination that was chosen most often. A fitted number has its median or, without labels, its value when
    fitted on all the cases.
    """
    k: int | None = None
    """The k that most often went with it."""
    first: dict[str, str] = {}
    first_k: int | None = None
    """What was chosen on the first sample, which the figures show."""
    method: str = ""
    criterion: str = ""
    """How training records were held out, and what candidates were scored by."""
    candidates: list[Tried] = []
    """Their mean scores over the samples."""
    times: tuple[int, int] | None = None
    """In how many training sets `usual` and `k` were chosen, and out of how many."""
    fitted: dict[str, FittedNumber] = {}

    @property
    def tuned(self) -> dict[str, str]:
        """The usual choices, without the numbers that were fitted."""
        return {name: value for name, value in self.usual.items() if name not in self.fitted}

    @property
    def kept_starts(self) -> tuple[int, int]:
        """In how many training sets fitting kept the user's own values, and out of how many."""
        kept = [[value == each.start for value in each.values] for each in self.fitted.values()]
        return sum(map(all, zip(*kept, strict=True))), len(kept[0])

    @property
    def settings(self) -> int:
        """How many it chose among, k aside."""
        return max(1, len({tuple(each.params.items()) for each in self.candidates}))


class Definition(Struct, frozen=True, omit_defaults=True):
    """A measure as a paper states it. Its sentences have mathematics between dollar signs."""

    title: str
    formula: str = ""
    legend: str = ""
    """What the formula's symbols mean or, for a user's measure, its docstring."""
    notation: list[str] = []
    """Sentences on the symbols that it shares with other measures."""
    params: dict[str, str] = {}
    """Those that were fixed."""
    local: int = 0
    """The neighbours by which a search scaled it."""
    citation: str = ""
    defined_here: bool = False
    built_in: bool = False
    parts: list["Definition"] = []
    """The measures that it blends, or most often chose."""


class Inputs(Struct, frozen=True, omit_defaults=True):
    """What was done to a table's columns for one measure. It is empty for what the table does not hold."""

    numbers: str = ""
    """Their scale, or "tuned"."""
    one_hot: bool = False
    gaps: Literal["mean", "middle rank", "kept", ""] = ""
    """What became of missing numbers."""
    form: Literal["vector", "named", ""] = ""
    """How a user's function gets a record."""


class Columns(Struct, frozen=True, omit_defaults=True):
    """Those of a dataset's table."""

    numbers: int = 0
    categories: int = 0
    text: list[str] = []
    """Those that a record's text was taken, or joined, from."""
    ids: list[str] = []
    leaks: list[str] = []
    faults: dict[str, str] = {}
    """These three are among the unused. A fault is a word such as "constant"."""


class Groups(Struct, frozen=True):
    """Those that a column names, or molecules' scaffolds."""

    name: str
    count: int
    are_scaffolds: bool


class Judgements(Struct, frozen=True, omit_defaults=True):
    """What a truth without labels scored."""

    cases: int
    freedom: int
    allowance: float
    """The degrees of freedom of a gap's t, and the share by which its variance was raised."""
    doubled: bool = False
    """Whether it was doubled too, since a measure learned from the cases."""
    derivation: Derivation = Derivation()
    inline: bool = False
    queries: int = 0
    searched: int = 0
    """In a search: the records of the first set, and those of any second."""
    unanswerable: int = 0
    found_themselves: int = 0
    """For relevance: the queries with no relevant document, and those that the collection holds."""
    true_pairs: int = 0
    candidates: int = 0
    """For matches: the pairs that match, and the most records that one could be matched with."""


class Asking(Struct, frozen=True, kw_only=True):
    """The answers that a study had."""

    answers: dict[str, dict[str, int]]
    """How many there were, by their purpose and then by who gave them."""
    unsure: int
    contradictions: int
    disputed: int
    """The pairs on which the measures disagree."""
    is_audited: bool
    """Whether the scores are an audit's."""
    known: bytes
    """Packed: the two rows of each pair that has a yes or a no, and which it has."""


class MeasureProcedure(Struct, frozen=True):
    python: str = ""
    """An expression that gives it, with its usual choices."""
    scale: str | None = None
    symmetrise: str | None = None
    similarity: bool = False
    given: str = ""
    """What it got from a table, in words."""
    learned: Literal["nothing", "records", "labels", "elsewhere", ""] = ""
    """What it learned from. A matrix was computed elsewhere."""
    search: SearchRecord | None = None
    citation: str = ""
    cache_key: str | None = None
    defined_here: bool = False
    """Whether simlab first defined it. Its citation is then of the work that it builds on."""
    params: dict[str, str] = {}
    """Those of a user's measure that were fixed."""
    weights: dict[str, float] = {}
    """For `auto` in matching: those that it learned from all the entities, or all the answers that teach.

    For `learned`: the shares of its heaviest features.
    """
    definition: Definition | None = None
    inputs: Inputs | None = None
    stored: Literal["matrix", "embeddings", "run", ""] = ""
    """What it was given as, if it was computed elsewhere."""
    declaration: list[str] = []
    """For a function in a user's file: its signature and any grid, in Python."""
    checked_recall: float | None = None
    """Where a search took a shortlist: the share of an exact search's close pairs that it found on a sample."""
    untuned: str = ""
    use: str = ""
    """These two are Python that only the files of earlier releases hold."""


class Procedure(Struct, frozen=True):
    measures: dict[str, MeasureProcedure]
    split: str
    """The samples of the answer's cell, as the splitter tells them."""
    grid_split: str
    """Those of the other cells."""
    cell: str = ""
    score: str = ""
    title: str = ""
    """The answer's cell and score, and the two in words, as in "k-NN accuracy"."""
    second_score: str = ""
    """The one that was judged beside it, if any."""
    scored: int | None = None
    """The distinct records that were scored."""
    cautions: list[str] = []
    """What could make any answer on these records and samples misleading."""
    withheld: str = ""
    """Why they give no verdicts and no advice, if they do not, as the end of a sentence. Any others give the cure."""
    groups: list[int] = []
    """Each record's group, where near copies were found from the distances."""
    copies_by: str = ""
    """The title of the measure that showed them, if it has one."""
    ordered_by: str = ""
    """The column, or "row", by which the records were found to depend on their neighbours."""
    judged: str = ""
    """What the answer's score is a score of, as in "k-NN"."""
    ks: list[int] = []
    """If neighbours voted: their number, or those that it was chosen from."""
    ties: str = "share"
    kept_together: str = ""
    """The records that stayed on one side of each split."""
    fitted_on: str = ""
    units: str = ""
    """What the test's paired differences were over."""
    trained: bool = True
    """Whether any records trained, and so add to the uncertainty."""
    halvings: int = 0
    """The times that a small fixed training set was halved, to find how much a gap owes to it."""
    dropped: list[str] = []
    unused: list[str] = []
    """The records, and the columns, that were left out."""
    left_out: dict[str, str] = {}
    """Why each measure that could not run was left out."""
    bundled: str = ""
    """The dataset's name among those that come with simlab, if it is one."""
    shuffled: bool = False
    """Whether the records that train were drawn at random."""
    given_split: list[int] = []
    """The training and the test records, if the dataset's own split was used whole."""
    provenance: Provenance = Provenance()
    columns: Columns = Columns()
    grouping: Groups | None = None
    judgements: Judgements | None = None
    asking: Asking | None = None
    left_out_titles: dict[str, str] = {}
    """Those of the built-in measures that could not run."""
    seal: Seal | None = None
    versions: int = 0
    """If the folder holds studies of other versions of the user's measures on these records: all that were tried."""
    before_the_seal: int = 0
    """The versions that were tried on these records before any were sealed."""
    data: str = ""
    reading: dict[str, str] = {}
    from_table: bool = False
    has_test_set: bool = False
    estimator: str = ""
    """Only the files of earlier releases hold these five, from which their recipes were written."""

    @property
    def is_audited(self) -> bool:
        return bool(self.asking and self.asking.is_audited)

    @property
    def is_over_samples(self) -> bool:
        """Whether its tests paired whole samples, as for a clustering, and not records."""
        return self.units == OVER_SAMPLES

    def choices(self, measure: str) -> str:
        """What tuning most often chose for a measure, as in "p = 2, k = 5"."""
        if not (measure in self.measures and (search := self.measures[measure].search)):
            return ""
        chosen = with_k(search.tuned, search.k if len(self.ks) != 1 else None)
        return ", ".join(f"{key} = {value}" for key, value in chosen.items())

    def k_of(self, measure: str) -> int | None:
        """The number of neighbours that most often voted under a measure."""
        search = self.measures[measure].search
        return search.k if search and search.k else next(iter(self.ks), None)

    def first_k(self, measure: str) -> int | None:
        """The number of neighbours that voted on the first sample, if the file shows what was chosen there."""
        search = self.measures[measure].search
        if search and search.usual and not search.first:
            return None
        return search.first_k if search and (search.first_k or search.k) else next(iter(self.ks), None)
