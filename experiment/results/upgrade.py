"""Completing a results file of an earlier release with what it shows, and with nothing that it does not."""

from msgspec import structs

from simlab.data import DATASETS
from simlab.evaluation.cells import CellResult, cell_name, split_key
from simlab.evaluation.repeats import OVER_SAMPLES
from simlab.evaluation.score import score_sign, score_title
from simlab.experiment.results.conclusion import Answer, C, Standing, concluded, subject_of
from simlab.experiment.results.descriptions import defined_here
from simlab.experiment.results.findings import Findings, MeasureFacts
from simlab.experiment.results.overall import usual_baseline
from simlab.experiment.results.procedure import MeasureProcedure, Procedure, SearchRecord
from simlab.lib import count
from simlab.truths.classes import Classes
from simlab.truths.quantity import Quantity


def upgraded(old: Findings) -> Findings:
    if old.procedures:
        return old
    answers, datasets, procedures = {}, {}, {}
    for name, facts in old.datasets.items():
        truth = Classes if facts.classes else Quantity
        if answer := old.answers.get(name) if old.answers else _first_answer(old, name):
            title = f"{cell_name(answer.cell)} {score_title(answer.score)}"
            answers[name] = _concluded(structs.replace(answer, title=title), old.own, facts.baseline)
        datasets[name] = structs.replace(facts, truth=truth.name, task=truth.task(facts.label))
        procedures[name] = _procedure(old, name, answer)
    if overall := old.overall:
        baseline = usual_baseline(old, overall.means)
        overall = structs.replace(overall, title=f"mean {score_title(overall.score)}", baseline=baseline)
        overall = _concluded(structs.replace(overall, tests=len(overall.verdicts)), old.own, baseline)
    return structs.replace(old, answers=answers, datasets=datasets, procedures=procedures, overall=overall)


def _concluded(found: C, own: set[str], baseline: str) -> C:
    """With none of the user's, it is about the baseline, since the file has only the verdicts against that."""
    subject = subject_of(found.measures, own)
    subject = baseline if subject not in own and baseline in found.measures else subject
    return concluded(structs.replace(found, subject=subject), own)


def _first_answer(old: Findings, dataset: str) -> Answer | None:
    """The first release saved no answer, so one is made of its first finished cell."""
    cells = old.cells(dataset)
    for key, row in cells.items():
        if done := {name: cell for name, cell in row.items() if cell.metrics}:
            own = [each for each in old.challenges if each.cell == key]
            found = own or [each for each in old.comparisons if each.cell == key]
            score, first = next(iter(done.values())).main_metric, next(iter(cells))
            ranked = sorted(done, key=lambda name: (done[name].uninformative, -score_sign(score) * done[name].mean))
            instead = f"No measure has a score in {cell_name(first)}, so this rests on {cell_name(key)}."
            return Answer(
                score=score,
                ranking=[Standing(name, done[name].mean, done[name].uninformative) for name in ranked],
                verdicts=[each.as_verdict() for each in found],
                cautions=[] if key == first else [instead],
                cell=key,
            )
    return None


def _procedure(old: Findings, dataset: str, answer: Answer | None) -> Procedure:
    """Such a file does not show whether its split was given, what its grids were, or what each measure learned."""
    study, sizes, facts = old.study, old.study.sizes[dataset], old.datasets[dataset]
    row, by_record = old.results[answer.cell] if answer else {}, dataset in old.held_out
    repeats = max((len(it.values) for cell in row.values() for it in cell.metrics.values()), default=sizes.repeats)
    sample = f"{count(repeats, 'sample')} of {sizes.n_train:,} training and {sizes.n_test:,} test records"
    sample = {"whole": f"all {sizes.n_test:,} records, with none held out"}.get(study.sampling, sample)
    folds = f"{count(repeats, 'repeat')} of stratified {sizes.folds}-fold cross-validation"
    votes = answer and split_key(answer.cell)[1] == "KNN" and "knn" in study.algorithms and _reads_votes(answer.score)
    asked = {each.lower().partition(":")[0] for each in study.datasets}
    named = dataset.lower() in asked & DATASETS.keys() or asked == {"uci"}
    return Procedure(
        {name: _measure(old, name, each, row.get(name)) for name, each in facts.measures.items()},
        split=folds if sizes.folds > 1 and by_record else sample,
        grid_split=sample,
        judged=cell_name(answer.cell) if answer else "",
        ks=[sizes.k] if votes and not any("k" in cell.chosen for cell in row.values()) else [],
        ties=study.ties if facts.classes else "share",
        kept_together="Copies of a record, or records of one group," if sizes.grouped else "",
        units="held-out records" if by_record else OVER_SAMPLES,
        left_out={name: cell.reason for name, cell in row.items() if cell.reason and name not in facts.measures},
        bundled=dataset.lower() if named else "",
    )


def _reads_votes(score: str) -> bool:
    return score != "map" and not score.startswith("precision@")


def _measure(old: Findings, name: str, facts: MeasureFacts, cell: CellResult | None) -> MeasureProcedure:
    chosen = cell.chosen if cell else {}
    usual = {key: next(iter(values)) for key, values in chosen.items()}
    k = int(usual.pop("k")) if "k" in usual else None
    search = SearchRecord({key: [] for key in usual}, usual, k)
    if all(len(values) == 1 for values in chosen.values()):
        search = structs.replace(search, first=usual, first_k=k)
    spellings = {name.removesuffix(" (standardised)"), name.partition(":")[0], facts.source}
    return MeasureProcedure(
        scale=facts.scale,
        symmetrise=old.study.symmetrise if facts.own else None,
        similarity=facts.own and not spellings.isdisjoint(old.study.similarity),
        given=facts.given,
        learned="labels" if facts.uses_labels else "",
        search=search if chosen else None,
        citation=facts.citation,
        defined_here=defined_here(facts.source),
    )
