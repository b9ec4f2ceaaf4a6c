"""The measures that a study runs on one dataset: which they are, what each is called, and whether it can run."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from simlab.data.data import Data
from simlab.data.kinds.kind import Records
from simlab.evaluation.search import Tuning
from simlab.experiment.planning.applicable import require_measures
from simlab.experiment.planning.matrices import checked_matrix
from simlab.experiment.planning.naming import TWIN, built, by_name, name_of
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, listing, unknown
from simlab.similarities import MEASURES
from simlab.similarities.build import Options
from simlab.similarities.catalogue.communities import ECOLOGY
from simlab.similarities.encoding import deviation, observed
from simlab.similarities.lookup import get_measure, grid_of, suited
from simlab.similarities.measure import Measure
from simlab.similarities.spec import SETS, Spec, with_options
from simlab.similarities.user.check import EndsProcess, Probed, probe
from simlab.similarities.user.fingerprint import code_in_memory, option_digests, source_digest
from simlab.similarities.user.function import Function
from simlab.similarities.user.load import surroundings
from simlab.similarities.user.matrix import Matrix
from simlab.similarities.user.run import Run
from simlab.similarities.user.surroundings import opened_files, watching_files
from simlab.similarities.user.wrapper import unwrapped
from simlab.truths.truth import Truth


@dataclass(frozen=True, eq=False)
class NamedMeasure:
    """A measure in a study."""

    name: str
    spec: Spec
    options: Options
    estimator: Measure
    fingerprint: str | None
    """What its code is known by. Without one it is never cached."""
    probed: Probed | None = None
    """Set for a user's code or matrix."""
    data: Data | None = None
    """Set if it was computed elsewhere: the dataset as it sees it. To a matrix, a record is the number of its row."""
    tuning: Tuning | None = None
    own: bool = False
    """Whether it is one that the user asks about, and not a rival."""
    shown: bool = True
    """False for a standardised twin where no rival standardises."""
    surroundings: str = ""
    """A hash of what else its distances depend on, such as files and the environment."""
    cautions: tuple[str, ...] = ()

    @cached_property
    def version(self) -> str:
        """A hash of its code and its options. Unlike its fingerprint, it is the same on any sample."""
        spec, inner = self.spec, unwrapped(self.estimator)
        code: object = spec.text
        if isinstance(inner, Matrix | Run):
            code = inner.stored.digest
        elif spec.origin == "file" and spec.path:
            code = source_digest(spec.path, spec.base), spec.base, spec.option_text
        elif spec.origin == "object":
            body = inner.function if isinstance(inner, Function) else type(inner)
            code = code_in_memory(body), with_options(spec.name, inner.get_params())
        return hashlib.sha256(repr((code, self.options, self.estimator.grid_to_tune)).encode()).hexdigest()[:16]

    def learns(self, data: Data) -> bool:
        """Whether its distances depend on the records that it is fitted on."""
        return bool(self.estimator.uses_labels or self.estimator._learns(data.records))

    @property
    def grid(self) -> Mapping[str, Sequence[object]]:
        """What is chosen among for it."""
        return self.tuning.grid if self.tuning else self.estimator.grid_to_tune

    @cached_property
    def cache_key(self) -> str | None:
        """A hash of all about it that its results depend on."""
        identity = repr((self.fingerprint, self.options, self.tuning, self.grid, self.surroundings))
        return self.fingerprint and hashlib.sha256(identity.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class LeftOut:
    """A measure or a standard rival that does not suit a dataset, or failed the check on it."""

    name: str
    status: Literal["skipped", "failed"]
    reason: str
    refusal: str = ""
    """For a user's code: what ends the study if it runs on no dataset."""


def choose_measures(
    study: Study, truth: Truth, fitting: np.ndarray, among_others: bool = False
) -> tuple[list[NamedMeasure], list[LeftOut], str]:
    """The measures that run, those that cannot, and the baseline's name. Users' are checked on the `fitting` rows."""
    data, baseline = truth.data, study.baseline and Spec.of(study.baseline)
    asked, rivals = _spelled_out(study, truth)
    if baseline and not name_of(baseline, by_name([*asked, *rivals])):
        if baseline.origin == "builtin" and baseline.base not in MEASURES:
            raise unknown("baseline", str(study.baseline), dict.fromkeys([*by_name([*asked, *rivals]), *MEASURES]))
        (rivals if study.rivals else asked).insert(0, baseline)
    chosen, left_out, named = [], [], by_name([*asked, *rivals])
    similarities = _similarities(study, named)
    for name, spec in named.items():
        measure, is_users = built(spec), spec.origin != "builtin"
        if reason := _unsuited(measure, truth) or _too_slow(spec, measure, study, truth):
            refusal = f"{name} cannot run on {data.name}. {reason}" if is_users else ""
            left_out.append(LeftOut(name, "skipped", reason, refusal))
            continue
        grid = grid_of(measure, data.records) if study.tune else measure.grid_to_tune
        if "measure" in grid and isinstance(unwrapped(measure), Function):
            raise InputError(
                f"{name} has a list for its argument 'measure', which is auto's word. Rename that argument."
            )
        options = _options(spec, measure, study, data.records, name in similarities)
        own = spec in asked and (is_users or bool(study.rivals))
        try:
            chosen.append(replace(checked_measure(name, spec, options, truth, fitting), own=own))
        except InputError as error:
            lacking = None if isinstance(error, EndsProcess) else _lacking(measure, data)
            left_out.append(LeftOut(name, "skipped" if lacking else "failed", lacking or str(error), str(error)))
            continue
        if own and not study.scale and _needs_twin(chosen[-1], data, among_others):
            with suppress(InputError):  # It may need the values as they are: positive, say.
                twin = checked_measure(name + TWIN, spec, replace(options, scale="standard"), truth, fitting)
                chosen.append(replace(twin, own=True))
    twins_matter = any(each.estimator._rescales_columns(data.records) for each in chosen if not each.own)
    chosen = [replace(each, shown=twins_matter or each.name in named) for each in chosen]
    running = {each.name: named[each.name] for each in chosen if each.name in named}
    wanted = [name_of(Spec.of(each), running) for each in (baseline, *truth.customs.standard[:1]) if each]
    first_rivals = [name for name in running if running[name] in rivals]
    return chosen, left_out, next(filter(None, [*wanted, *first_rivals, *running]), "")


def named_measures(study: Study, records: Records) -> list[Measure]:
    """The measures that were asked for, built as a study builds them, for use outside one."""
    named = by_name(list(map(Spec.of, study.measures)))
    similarities = _similarities(study, named)
    options = [_options(spec, built(spec), study, records, name in similarities) for name, spec in named.items()]
    require_measures(study, options)
    return list(map(built, named.values(), options))


def wants_text(study: Study) -> bool | None:
    """True if a measure that was named takes only text, and False if none takes text. Otherwise they leave it open."""
    specs = [Spec.of(each) for each in (*study.measures, *study.rivals)]
    kinds = [set(unwrapped(built(it)).kinds) for it in specs if it.origin != "builtin" or it.base not in SETS]
    if any("text" in each and "tables" not in each for each in kinds):
        return True
    return False if kinds and all("text" not in each for each in kinds) else None


def is_ecology(study: Study) -> bool:
    """Whether a measure was named that is hardly used on anything but the amounts of taxa."""
    specs = [Spec.of(each) for each in (*study.measures, *study.rivals)]
    return any(it.origin == "builtin" and it.base in ("ecology", "bray-curtis", "aitchison") for it in specs)


def _options(spec: Spec, measure: Measure, study: Study, records: Records, is_similarity: bool) -> Options:
    """Those of the study's that would change this measure."""
    return Options(
        scale=study.scale if study.scale and measure._takes_scale(records) else None,
        symmetrise=study.symmetrise if spec.origin not in ("builtin", "run") or not measure._is_symmetric else None,
        similarity=is_similarity,
    )


def checked_measure(
    name: str, spec: Spec, options: Options, truth: Truth, fitting: np.ndarray, slow: bool | None = None
) -> NamedMeasure:
    """A user's is tried on the `fitting` rows."""
    measure, data = built(spec, options), truth.data
    if spec.origin == "builtin":
        fingerprint = f"{spec.text} {options.scale}" if options.scale else spec.text
        return NamedMeasure(name, spec, options, measure, fingerprint, surroundings=truth.files_digest(measure))
    if isinstance(measure, Run):
        cautions = truth.checked_run(measure.stored)
        return NamedMeasure(name, spec, options, measure, measure.stored.digest, cautions=cautions, data=data)
    if spec.origin == "matrix":
        probed, seen, fingerprint = checked_matrix(name, measure, data, truth.needs_symmetry)
        return NamedMeasure(name, spec, options, probed.measure, fingerprint, probed, seen, cautions=probed.cautions)
    with watching_files() as opened:
        probed = probe(name, measure, data, fitting, truth.needs_symmetry, slow)
    if spec.path is None:
        return NamedMeasure(name, spec, options, probed.measure, None, probed, cautions=probed.cautions)
    code = source_digest(spec.path, spec.base), spec.base.partition("[")[0], spec.option_text, options.symmetrise
    identity = repr(code) + "".join(option_digests(spec.path, spec.option_text))
    # Its answers stand in for what its source cannot show, such as the version of a library.
    fingerprint = hashlib.sha256(identity.encode() + probed.distances.tobytes()).hexdigest()
    beyond = surroundings(spec.path, spec.base, spec.option_text) + opened_files(opened)
    return NamedMeasure(
        name, spec, options, probed.measure, fingerprint, probed, surroundings=beyond, cautions=probed.cautions
    )


def _unsuited(measure: Measure, truth: Truth) -> str | None:
    return truth.unsuited(measure) or measure.unsuited(truth.data.records)


def _too_slow(spec: Spec, measure: Measure, study: Study, truth: Truth) -> str | None:
    """A standard rival that is slow on these records runs only when it is named."""
    typed = [each.lower() for each in (*study.measures, *study.rivals, study.baseline) if isinstance(each, str)]
    if spec.origin != "builtin" or spec.alias or str(spec.text).lower() in typed:
        return None
    cure = "To run it anyway, name it in --rivals beside standard."
    if spec.text in truth.customs.too_slow(truth.data.records) and "all" not in typed:
        return f"It is slow on so much text. {cure}"
    return f"It is slow on so many pairs. {cure}" if truth.too_slow(measure) else None


def _spelled_out(study: Study, truth: Truth) -> tuple[list[Spec], list[Spec]]:
    """The measures that were asked for and the rivals that are added, with words such as `standard` spelled out."""
    records, customs = truth.data.records, truth.customs

    def suitable(names: Iterable[str]) -> list[str]:
        return [name for name in names if not _unsuited(get_measure(name), truth)]

    asked, rivals = (list(map(Spec.of, each)) for each in (study.measures, study.rivals))
    if not (asked or rivals):
        asked = list(map(Spec.of, suitable(customs.defaults)))
    origins = {each.origin for each in asked}
    if not rivals and "builtin" not in origins and origins != {"matrix"}:
        rivals = [Spec.of("standard")]
    taken = {each.text.lower() for each in (*asked, *rivals) if each.text and not each.alias}

    def members(spec: Spec) -> list[Spec]:
        if spec.origin != "builtin" or spec.base not in SETS:
            return [spec]
        if spec.base == "all":
            names = suitable(suited(records, study.tune))
        elif spec.base == "ecology":
            names = list(ECOLOGY)
        else:
            names = [] if spec.base == "none" else list(customs.rivals(study.tune))
        names = [name for name in names if name not in taken]
        taken.update(names)
        return list(map(Spec.of, names))

    given_twice = {each.text for each in asked if each.text and not each.alias}
    rivals = [each for each in rivals if each.alias or each.text not in given_twice]
    return [it for spec in asked for it in members(spec)], [it for spec in rivals for it in members(spec)]


def _similarities(study: Study, named: dict[str, Spec]) -> set[str]:
    """A user's measure may be named as it is shown, without its options, or as it was typed."""
    own = {name: spec for name, spec in named.items() if spec.origin != "builtin"}
    spellings = {name: {name, spec.name, spec.name.partition(":")[0], spec.text} for name, spec in own.items()}
    if odd := sorted(set(study.similarity).difference(*spellings.values())):
        raise InputError(
            f"--similarity names your own measures, {listing(own) or 'of which there are none'}, not {odd[0]!r}."
        )
    return {name for name in own if not spellings[name].isdisjoint(study.similarity)}


def _lacking(measure: Measure, data: Data) -> str | None:
    """Why a function does not suit a table, if it reads a column by name that the table lacks."""
    if not (isinstance(measure, Function) and data.kind.has_columns):
        return None
    columns = set(map(str, data.kind.columns(data.records)))
    absent = [name for name in measure.fields_read(data.records) if name not in columns]
    if absent and absent[0] in (*data.unused, data.grouped_by, data.timed_by):
        cure = "To keep it, name it in --numeric or --categorical, and in neither --drop, --group nor --time."
        return f"It reads the column {absent[0]!r}, which is not measured on {data.name}. {cure}"
    return f"It reads the column {absent[0]!r}, which {data.name} lacks." if absent else None


def _needs_twin(measure: NamedMeasure, data: Data, among_others: bool) -> bool:
    """Whether a function of vectors in raw units would meet rivals that standardise, on columns of unlike spread."""
    function = unwrapped(measure.estimator)
    if not (isinstance(function, Function) and function.named is False):
        return False
    columns = data.kind.columns(data.records).values()
    spreads = [0.5 if values.dtype == object else deviation(observed(values)) for values in columns]
    spreads = [spread for spread in spreads if spread > 0]
    has_numbers = any(values.dtype != object for values in columns)
    # Across datasets it is always entered, so that it has a score on each.
    return among_others or (has_numbers and max(spreads, default=0) > 2 * min(spreads, default=0))
