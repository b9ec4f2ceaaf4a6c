"""A study's datasets, each with its truth and its own reading options."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.leaks.giveaway import leaks_among, words_to_keep
from simlab.data.options import InMemory, ReadOptions, parse_options
from simlab.data.seal import Seal
from simlab.data.side.file import location_of
from simlab.data.side.layouts import ROLES
from simlab.data.source import Source
from simlab.data.suites import beir_files
from simlab.data.tidy.depth import without_shallow_samples
from simlab.data.tidy.table import matches
from simlab.evaluation.score import Score, get_score
from simlab.experiment.planning.applicable import require_taken
from simlab.experiment.planning.matrices import covered, only_matrices, stored_matrices
from simlab.experiment.planning.measures import is_ecology, wants_text
from simlab.experiment.planning.study import SETTINGS, TRUTH, Study, checked
from simlab.lib import InputError, listing, unknown
from simlab.truths import TRUTHS
from simlab.truths.truth import Truth, truth_named

OPTIONS = [each.name for each in fields(ReadOptions) if each.name in SETTINGS]
OWN_OPTIONS = [*OPTIONS, *(name for name, setting in SETTINGS.items() if setting.group == TRUTH)]
"""The settings that one dataset can be given for itself."""


def asked_score(study: Study) -> Score | None:
    return get_score(study.score) if study.score else None


def truth_of(source: Source, study: Study) -> Truth:
    """A dataset, loaded, as what the study's measures are judged against."""
    truth = read_truth(source, study)
    found, told = truth.giveaways(), (*source.options.numeric, *source.options.categorical)
    kept = {name for each in told for name in matches(list(found), each)}
    if source.options.independent:  # The user has said that it does no harm.
        kept |= {name for name, each in found.items() if each.may_name_subjects}
    if not (leaks := leaks_among(found, kept, truth.given_away)):
        return truth
    said = f"Left out as a leak, since it recodes {truth.given_away}: {listing(map(repr, leaks))}."
    truth = read_truth(replace(source, options=replace(source.options, drop=(*source.options.drop, *leaks))), study)
    truth.data = replace(truth.data, leaks=tuple(leaks)).noted(f"{said} To keep it, add {words_to_keep(leaks, found)}.")
    return truth


def read_truth(source: Source, study: Study) -> Truth:
    """With any columns that give the truth away still in it."""

    def load(given: Source = source) -> Data:
        return without_shallow_samples(
            covered(given.load(), study, bool(given.hidden)), given.options, is_ecology(study)
        )

    truth = truth_named(source.truth).read(source, load)
    truth = truth.under(source.seal) if source.seal else truth
    for name in truth.own_settings:
        setattr(truth, name, getattr(study, name))
    truth.prepare(asked_score(study) if "score" in truth.settings else None, study.seed)
    return truth


def with_seal(source: Source, seal: Seal | None) -> Source:
    is_hidden = seal and not (seal.final or truth_named(source.truth).joins_records)
    return replace(source, seal=seal, hidden=seal.records if seal and is_hidden else ())


def truth_name(study: Study) -> str:
    """The truth whose setting was given, or else the one that takes the score."""
    given = [name for name in TRUTHS if name in SETTINGS and getattr(study, name)]
    if len(given) > 1:
        raise InputError(f"--{given[0]} and --{given[1]} are two truths. Give one, and run again for the other.")
    others, score = [name for name in TRUTHS if name not in SETTINGS], asked_score(study)
    return next(iter(given or [name for name in others[::-1] if score and truth_named(name).takes(score)]), others[0])


def read_options(study: Study, truth: type[Truth], several: bool = False) -> ReadOptions:
    """Those of the settings that a truth takes. With `several` datasets, a column that is named may be absent."""
    columns = study.label, study.group, study.time, *study.drop, *study.numeric, *study.categorical
    matrices = stored_matrices(study)
    return ReadOptions(
        **{name: getattr(study, name) for name in OPTIONS if name in truth.settings},
        finds_time=study.sampling == "random" and study.score != "ari",
        finds_groups="group" in truth.settings,
        labelled=truth.labelled,
        continuous=truth.continuous,
        ids=frozenset(id for each in matrices if not each.numbered for id in each.ids or ()),
        row_numbers=frozenset(id for each in matrices if each.numbered for id in each.ids or ()),
        as_text=wants_text(study) if truth.searches or study.inline else None,
        features=not only_matrices(study),
        shared=frozenset(filter(None, columns if several else ())),
    )


def sources_of(study: Study) -> list[Source]:
    if study.inline:
        sources = sources_at(str(location_of((study.ratings or study.triplets)[0])), study, inline=True)
    else:
        sources = [source for location, own in study.locations for source in with_own_options(location, own, study)]
    names = Counter(source.name for source in sources)
    if twins := [source.location for source in sources if names[source.name] > 1]:
        raise InputError(f"The datasets {listing(twins)} need different names. Rename a file.")
    return sources


def with_own_options(location: str, text: str, study: Study) -> list[Source]:
    """The options in `text` are the dataset's own, and override the study's."""
    own, named, given = {}, set(), parse_options(text)
    id_column, roles = ",".join(given.pop("id", ())), {role: given.pop(role) for role in ROLES if role in given}
    for key, values in given.items():
        if (name := key.replace("-", "_")) == "no_header":
            name, values = "header", [{"true": "false", "false": "true"}.get(each.lower(), each) for each in values]
        if name not in OWN_OPTIONS:
            raise unknown("reading option", name, ["id", *OWN_OPTIONS])
        default = getattr(Study, name)
        value = values if isinstance(default, tuple) else ",".join(values)
        switch = {"true": True, "false": False}.get(str(value).lower(), value) if isinstance(default, bool) else value
        own[name] = checked(name, switch)
        named.update(values)
    its_study = replace(study, **own, given=tuple(own))  # type: ignore[arg-type]
    sources = sources_at(location, its_study, several=len(study.locations) > 1)
    require_taken(its_study, sources)
    return [
        replace(
            it,
            options=replace(it.options, shared=it.options.shared - named, id=id_column or None),
            judgements=_with_roles(it, roles),
        )
        for it in sources
    ]


def _with_roles(source: Source, roles: dict[str, list[str]]) -> str | InMemory | None:
    """Roles among a dataset's own options are those of its file of judgements."""
    if not roles:
        return source.judgements
    if not isinstance(file := source.judgements, str):
        raise InputError(f"{listing(roles)} names a column of a file of judgements. Give one, such as --ratings FILE.")
    words = ",".join(f"{role}={','.join(names)}" for role, names in roles.items())
    return f"{file}{',' if location_of(file) != file else ':'}{words}"


def sources_at(
    location: str,
    study: Study,
    *,
    contents: Sequence[Contents] = (),
    title: str | None = None,
    several: bool = False,
    inline: bool = False,
) -> list[Source]:
    """Each file of ratings or triplets makes a dataset of its name. A folder in BEIR's layout is spelled out."""
    if not contents and (beir := beir_files(location)):
        title, (location, documents, grades) = title or Source(location).name, beir
        study = replace(study, against=study.against or documents, relevance=study.relevance or grades)
    name = truth_name(study)
    truth = truth_named(name)
    options, against = read_options(study, truth, several), study.against if truth.searches else None
    source = Source(location, options, contents, title, truth=name, against=against, inline=inline)
    given = getattr(study, name, None)
    files = [it for it in (given if isinstance(given, tuple) else [given]) if isinstance(it, str | InMemory)]
    if len(files) < 2:
        return [replace(source, judgements=next(iter(files), None))]
    paths = [str(location_of(file)) for file in files]
    names = [Source(path).name for path in paths]
    if len(set(paths)) < len(paths):  # One file is read in two ways.
        names = ["-".join([it, *re.findall(r"=([^,]+)", str(file))]) for file, it in zip(files, names, strict=True)]
    if len(set(names)) < len(names):
        names = [f"{Path(path).absolute().parent.name}-{it}" for path, it in zip(paths, names, strict=True)]
    return [replace(source, judgements=file, title=it) for file, it in zip(files, names, strict=True)]
