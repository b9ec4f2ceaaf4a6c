"""The seal that a study is under: one that its folder holds for the same records, or else one that it asks for."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import structs

from simlab.data.seal import Seal
from simlab.data.sealing.cells import LABEL, WHOLE, Cells
from simlab.data.sealing.file import SealFile, seals_in
from simlab.data.sealing.recognition import Recognised, recognised
from simlab.data.sealing.sides import NEW, OPEN, SEALED, dealt, known_sides, unscored
from simlab.data.source import Source
from simlab.experiment.planning.datasets import asked_score, read_truth
from simlab.experiment.planning.noticing import notice
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, count, joined
from simlab.truths.truth import Truth

FEWEST = 10
"""The records on each side of a new seal."""
AFRESH = "To start afresh, use another --out."


@dataclass(frozen=True)
class Sealing:
    seal: Seal
    path: Path
    file: SealFile
    """With the final studies that came before this one."""
    note: str

    def content(self, has_scores: bool) -> bytes:
        """What its file is to hold. A final study counts from when it has a score to show."""
        finals = self.seal.final if self.seal.final and has_scores else self.file.finals
        return structs.replace(self.file, finals=finals).encoded()


def sealing_of(study: Study, source: Source) -> Sealing | None:
    stored = list(seals_in(Path(study.out)))
    if not (stored or study.seal or study.final):
        return None
    truth = read_truth(source, study)
    cells = Cells.of(source, truth.data)
    holding = [(path, file, found) for path, file in stored if (found := recognised(cells, file.cells))]
    if holding[1:]:
        seals = joined([str(path) for path, *_ in holding])
        raise InputError(f"{source.name} holds records of several seals: {seals}. Study each dataset alone. {AFRESH}")
    if holding:
        return _under(study, source, truth, cells, *holding[0])
    namesakes = [path for path, file in stored if _is_namesake(file, source, cells)]
    if namesakes and not (study.seal and source.contents):
        raise InputError(
            f"{namesakes[0]} seals records of {source.name}, and they are not to be found in it. If it has only "
            "been edited, restore it, and keep its rows in order. If it is other data, use another --out."
        )
    if not study.seal:
        if study.final:
            raise InputError(
                f"--final scores sealed records, and {study.out} has no seal on {source.name}. Add --seal 0.2."
            )
        return None
    file = SealFile(dataset=source.name, share=study.seal, signature=truth.signature, has_ids=cells.has_ids, columns={})
    return _under(study, source, truth, cells, None, file, Recognised(np.full(len(cells), -1), by_ids=True))


def _is_namesake(file: SealFile, source: Source, cells: Cells) -> bool:
    """Data in memory has no name of its own, and so goes by those of its columns, or by the sizes of its classes."""
    named = [name for name in file.columns if name not in (WHOLE, LABEL) and not name.isdigit()]
    has_its_columns = 2 * sum(name in cells.columns for name in named) > len(named)
    labels = [sorted(each.columns.get(LABEL, ())) for each in (cells, file.cells)]
    return file.dataset == source.name and bool(has_its_columns or not source.contents or labels[0] == labels[1] != [])


def _under(
    study: Study, source: Source, truth: Truth, cells: Cells, path: Path | None, file: SealFile, found: Recognised
) -> Sealing:
    """With no `path`, the seal is new."""
    _require_usable(study, truth, path, file)
    sides = known_sides(found, file.by_record) if path else np.full(len(cells), NEW)
    if truth.labelled and not truth.data.test_start and (study.final or (sides == NEW).any()):
        truth = type(truth)(notice(truth.data, [], source.options.independent).data)
    data, units = truth.data, truth.sealed_together
    times = None if data.test_start else data.times
    sides = dealt(sides, units, times, cells.names, file.share)
    idle = unscored(sides, units, times)
    seal = Seal(
        name=path.name if path else _file_name(file, cells, sides),
        share=file.share,
        records=data.numbers[sides != OPEN].tolist(),
        unscored=data.numbers[idle].tolist(),
        final=(file.finals + 1) * study.final,
        is_spent=bool(file.finals or study.final),
        signature=file.signature,
    )
    if not path:
        _require_both_sides(study, truth, seal)
    elif "seal" in truth.settings and 2 * (idle & (sides == SEALED)).sum() > (sides == SEALED).sum():
        raise InputError(
            f"{path} was made with other groups, times or judgements, and most of its sealed records are now tied to "
            f"open ones. Give the --group and --time that it was made with. {AFRESH}"
        )
    if seal.final:
        seal = structs.replace(seal, open_signature=truth.under(structs.replace(seal, final=0)).signature)
    path = path or Path(study.out) / seal.name
    return Sealing(seal, path, file.updated(cells, sides, found.places), _note(seal, path, truth, times is not None))


def _require_usable(study: Study, truth: Truth, path: Path | None, file: SealFile) -> None:
    if study.seal and study.seal != file.share:
        raise InputError(f"{path} has sealed {file.share:g} of these records already. Leave out --seal. {AFRESH}")
    if truth.searches and "seal" not in truth.settings:
        raise InputError(f"{path} seals some of these records, and {truth.name} need them all. Use another --out.")
    if study.apply is True and not (study.final or file.finals):
        raise InputError(
            "--apply on the dataset would show the sealed records. Run --final first, or give --apply a FILE."
        )
    if study.sampling != "random" and (study.seal or study.final):
        raise InputError(f"A seal makes its own split. Leave out --sampling {study.sampling}.")


def _require_both_sides(study: Study, truth: Truth, seal: Seal) -> None:
    """A new seal that could never be scored is refused now."""
    said, left = f"--seal {seal.share:g} would seal {count(seal.scored, 'record')}", len(truth.data) - len(seal.records)
    if min(seal.scored, left) < FEWEST:
        raise InputError(f"{said} and leave {left:,}. Each side needs {FEWEST}, in whole groups. Choose another share.")
    try:
        truth.under(structs.replace(seal, final=1)).prepare(asked_score(study), study.seed)
    except InputError as error:
        raise InputError(f"{said}, among which there is too little to score. Choose a larger share.") from error


def _file_name(file: SealFile, cells: Cells, sides: np.ndarray) -> str:
    """Two datasets of one name differ in their open records."""
    mark = hashlib.sha256(cells.columns[sides == OPEN].to_numpy().tobytes()).hexdigest()[:8]
    return f"seal_{re.sub(r'[^A-Za-z0-9-]+', '_', file.dataset)[:40]}_{mark}.json"


def _note(seal: Seal, path: Path, truth: Truth, in_time: bool) -> str:
    which = "the latest " if in_time else ""
    where = " of the test set" if truth.labelled and truth.data.test_start else ""
    idle = (
        f" {len(seal.unscored):,} of them may be, or be tied to, open records, and are never scored."
        if seal.unscored
        else ""
    )
    return f"{path} seals {which}{count(len(seal.records), 'record')}{where}.{idle}"
