"""A study's datasets, each with its own reading options."""

from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

from simlab.data.options import ReadOptions, parse_options
from simlab.data.source import Source
from simlab.evaluation.score import Score, get_score
from simlab.experiment.planning.matrices import covered, only_matrices, stored_matrices
from simlab.experiment.planning.study import SETTINGS, Study, checked
from simlab.lib import InputError, listing, unknown
from simlab.truths.truth import Truth, truth_for

OPTIONS = [each.name for each in fields(ReadOptions) if each.name in SETTINGS]


def asked_score(study: Study) -> Score | None:
    return get_score(study.score) if study.score else None


def truth_of(source: Source, study: Study) -> Truth:
    """A dataset, loaded, as what the study's measures are judged against."""
    truth = truth_for(score := asked_score(study))
    if score and not truth.takes(score):
        raise InputError(f"--score {score.name} is no score of labels. Give its truth, such as --ratings or --matches.")
    return truth(covered(source.load(), study))


def read_options(study: Study, several: bool = False) -> ReadOptions:
    columns = frozenset(
        filter(None, (study.label, study.group, study.time, *study.drop, *study.numeric, *study.categorical))
    )
    return ReadOptions(
        **{name: getattr(study, name) for name in OPTIONS},
        continuous=truth_for(asked_score(study)).continuous,
        ids=frozenset(id for each in stored_matrices(study) if not each.numbered for id in each.ids or ()),
        row_numbers=frozenset(id for each in stored_matrices(study) if each.numbered for id in each.ids or ()),
        features=not only_matrices(study),
        shared=columns if several else frozenset(),
    )


def sources_of(study: Study) -> list[Source]:
    sources = [source_of(location, own, study) for location, own in study.locations]
    if study.inline:
        options = replace(read_options(study), inline=True)
        sources = [Source(next(iter(study.ratings or study.triplets)), options)]
    sources = [each for source in sources for each in one_truth_each(source)]
    names = Counter(source.name for source in sources)
    if twins := [source.location for source in sources if names[source.name] > 1]:
        raise InputError(f"The datasets {listing(twins)} need different names. Rename a file.")
    return sources


def one_truth_each(source: Source) -> list[Source]:
    """Each file of ratings or triplets makes a dataset of its name. A folder in BEIR's layout is spelled out."""
    options, folder = source.options, Path(source.location).expanduser()
    if not source.contents and (corpus := next(folder.glob("corpus.jsonl*"), None)):
        queries = next(folder.glob("queries.jsonl*"), folder / "queries.jsonl")
        judged = next(folder.glob("qrels/test.tsv*"), folder / "qrels/test.tsv")
        options = replace(options, against=str(corpus), relevance=options.relevance or str(judged), drop=("metadata*",))
        return [Source(str(queries), options, title=source.name)]
    files = options.ratings or options.triplets
    if len(files) < 2:
        return [source]
    names = [Source(file).name for file in files]
    if len(set(names)) < len(names):
        names = [f"{Path(file).absolute().parent.name}-{name}" for file, name in zip(files, names, strict=True)]
    each = [replace(options, ratings=(it,)) if options.ratings else replace(options, triplets=(it,)) for it in files]
    return [replace(source, options=own, title=name) for own, name in zip(each, names, strict=True)]


def source_of(location: str, text: str, study: Study) -> Source:
    """The options in `text` are the dataset's own, and override the study's."""
    options = read_options(study, several=len(study.locations) > 1)
    own = {key.replace("-", "_"): values for key, values in parse_options(text).items()}
    for name, values in own.items():
        if name == "no_header":
            name, values = "header", [{"true": "false", "false": "true"}.get(each.lower(), each) for each in values]
        if name not in OPTIONS:
            raise unknown("reading option", name, OPTIONS)
        default = getattr(ReadOptions, name)
        value = values if isinstance(default, tuple) else ",".join(values)
        switch = {"true": True, "false": False}.get(str(value).lower(), value) if isinstance(default, bool) else value
        options = replace(options, **{name: checked(name, switch)}, shared=options.shared - set(values))  # type: ignore[arg-type]
    return Source(location, options)
