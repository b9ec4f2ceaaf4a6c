"""Refusing the settings that a study would not use. None is ever ignored."""

from collections.abc import Sequence
from pathlib import Path

from simlab.data.side.file import location_of
from simlab.data.source import Source
from simlab.evaluation import methods
from simlab.experiment.planning.study import PRESETS, RUNNING, SETTINGS, Study, flag
from simlab.lib import InputError, joined, listing
from simlab.similarities.build import Options
from simlab.similarities.spec import SETS, Spec
from simlab.truths import TRUTHS
from simlab.truths.truth import names, truth_named

EVERY_STUDY = names("datasets measures rivals scale symmetrise similarity seed") | {
    name for name, setting in SETTINGS.items() if setting.group == RUNNING and name != "published"
}
PARAMETERS = {"k": "k", "ties": "ties", "clusters": "n_clusters", "engine": "engine"}
EMBEDDING = {"components": "n_components", "neighbours": "n_neighbors"}
"""The settings that are a parameter of some algorithms, and of some transformations."""


def in_force(study: Study) -> list[str]:
    """The settings that the user gave, less switches that were left off, and less their preset's."""
    preset = PRESETS.get(study.preset or "", {})
    given = [name for name in study.given if name not in preset or getattr(study, name) != preset[name]]
    return [name for name in given if getattr(study, name) or getattr(Study, name)]


def require_taken(study: Study, sources: Sequence[Source]) -> None:
    """Each setting must apply to the truth of at least one dataset."""
    truths = {(source.truth, source.inline) for source in sources}
    taken = EVERY_STUDY.union(*(truth_named(name).settings_for(inline) | {name} for name, inline in truths))
    if not (odd := [name for name in in_force(study) if name not in taken]):
        return
    kinds = joined(sorted({_title(name) for name, _ in truths}), "or")
    refusal = f"{joined(list(map(flag, odd)))} {'do' if odd[1:] else 'does'} not apply to a study with {kinds}."
    if sources[0].inline and odd[0] in truth_named(sources[0].truth).settings:
        raise InputError(f"{refusal} {flag(odd[0])} reads a --dataset, and here the judgements hold the records.")
    takers = [name for name in TRUTHS if odd[0] in truth_named(name).settings]
    cure = "To leave a column out, use --drop." if odd == ["label"] else f"Leave {'them' if odd[1:] else 'it'} out."
    raise InputError(f"{refusal} {flag(odd[0])} goes with {joined(list(map(_title, takers)), 'or')}. {cure}")


def require_applicable(study: Study, sources: Sequence[Source]) -> None:
    """What would keep --apply from its work is found before the study."""
    if not study.apply:
        return
    if len(sources) > 1:
        raise InputError(
            f"--apply needs one dataset, and the study has {listing(it.name for it in sources)}. Name one."
        )
    if study.unlabelled and (len(study.measures) != 1 or Spec.of(study.measures[0]).base in SETS):
        raise InputError("With no truth, no measure is the best. For --apply, name just one in --measure.")
    if not (study.apply is True or Path(str(location_of(study.apply))).expanduser().exists()):
        raise InputError(f"There is no file or folder {study.apply} for --apply. Check its spelling.")


def require_askable(study: Study, sources: Sequence[Source]) -> None:
    if study.oracle and not (study.ask or study.audit):
        raise InputError("--oracle answers questions, and there are none. Add --ask 50 or --audit 100.")
    if (study.ask or study.audit) and len(sources) > 1:
        names = listing(it.name for it in sources)
        raise InputError(f"Questions are about one dataset, and the study has {names}. Name one in --dataset.")


def _title(truth: str) -> str:
    return flag(truth) if truth in SETTINGS else {"quantity": "a quantity"}.get(truth, truth)


def require_models(study: Study) -> None:
    """Each parameter that was given must be one of a model of the study. Tuning uses k-NN's itself."""
    models = [it.model for it in methods.algorithms(study.algorithms).values()]
    models += [it.model for it in methods.transformations(study.transforms).values() if it]
    for name in in_force(study):
        if not (parameter := (PARAMETERS | EMBEDDING).get(name)) or (name in ("k", "ties") and _tunes(study)):
            continue
        offered = {parameter: (mark := object())}
        if not any(value is mark for it in models for value in it.adapted(**offered).get_params().values()):
            which = "--transform" if name in EMBEDDING else "--algorithm"
            raise InputError(f"{flag(name)} applies to no model of this study. Add {which} all, or leave it out.")


def require_sampling(study: Study) -> None:
    """Only samples that are drawn at random can be repeated, and a whole dataset has no sizes to choose."""
    unused = {"first": ["repeats"], "whole": ["repeats", "n_train", "n_test"]}.get(study.sampling, [])
    if odd := [name for name in in_force(study) if name in unused and getattr(study, name) not in (1, "all")]:
        raise InputError(
            f"{flag(odd[0])} does not apply to --sampling {study.sampling}. Leave it out, or use --sampling random."
        )


def require_measures(study: Study, options: Sequence[Options]) -> None:
    """`options` are those that the study's measures took, on all its datasets."""
    if study.scale not in (None, "none") and not any(each.scale for each in options):
        raise InputError("--scale applies to no measure here, since none rescales numeric columns. Leave it out.")
    if study.symmetrise and not any(each.symmetrise for each in options):
        raise InputError("--symmetrise applies to no measure here, since all are symmetric. Leave it out.")


def _tunes(study: Study) -> bool:
    specs = list(map(Spec.of, (*study.measures, *study.rivals)))
    return study.tune or any(it.base == "auto" or any(len(each) > 1 for each in it.options.values()) for it in specs)
