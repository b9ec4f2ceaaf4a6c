"""What --apply does: the best measure's work on a file, or on the dataset, written beside the results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.api.best import best
from simlab.api.fitted import USUAL_K, FittedMeasure
from simlab.api.fitted_search import FittedSearch, trec_run
from simlab.data.as_written import as_written, beside, defused
from simlab.data.contents import Contents
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin, Restored
from simlab.experiment.results.storage import free_stamp, write_file
from simlab.experiment.running.cache import Cache
from simlab.experiment.running.tasks import keeping
from simlab.experiment.running.workers import on_cluster
from simlab.lib import InputError, count, log
from simlab.similarities.finder import DEPTH

MOST_IN_RUN = 5_000_000
"""The lines of a TREC run. Very many queries each get fewer than the usual results."""


def write_applied(findings: Findings, origin: Origin, study: Study, saved: Path | None = None) -> list[Path]:
    """The files take the timestamp of the `saved` results."""
    with keeping(Cache(Path(study.out) / "cache") if study.cache else None, ""):
        fitted, found = best(findings, origin, None, None)
        files = _files(fitted, found, study)
    stamp = free_stamp(Path(study.out), "applied", saved)
    return [write_file(Path(study.out) / f"applied_{stamp}.{kind}", text.encode()) for kind, text in files.items()]


def _files(fitted: FittedMeasure, found: Restored, study: Study) -> dict[str, str]:
    def done(job: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        return on_cluster(job, study.scheduler) if study.scheduler else job()

    source, contents, new = (found.source, None, None) if study.apply is True else fitted._opened(study.apply)
    if not fitted._adds_columns:
        log.info(f"Finding each record's nearest by {fitted.name}.")
    if isinstance(fitted, FittedSearch) and not fitted._adds_columns:
        depth = int(np.clip(MOST_IN_RUN // len(new or fitted._dataset), USUAL_K, DEPTH))
        return _results(done(partial(fitted._searched, new, depth)), fitted.name)
    added = done(partial(fitted._added, new))
    if not fitted._adds_columns:
        return {"csv": _text(defused(added))}
    contents = contents or source.read()[0]
    if new or isinstance(fitted, FittedSearch):
        ids = (new or fitted._dataset).ids
    else:
        ids, added = _with_unlabelled(fitted, found, contents, added)
    _tell(fitted, added, is_new=bool(new))
    if (own := as_written(source, contents, ids)) is None:
        own = defused(pd.DataFrame({"id": ids}))
    elif not own.index.equals(pd.RangeIndex(len(own))):  # A DataFrame's index holds its ids.
        own = own.reset_index(allow_duplicates=True)
    return {"csv": _text(beside(own, defused(added)))}


def _with_unlabelled(
    fitted: FittedMeasure, found: Restored, contents: Contents, added: pd.DataFrame
) -> tuple[pd.Index, pd.DataFrame]:
    """The ids of all the dataset's rows, and their predictions. The rows that the study left out count as new."""
    log.info("A record with a label is predicted from the others. For how good that is, go by the study's score.")
    data = found.truth.data
    if not isinstance(table := contents.records, pd.DataFrame) or (data.schemas and data.schemas[0].time_column):
        return fitted.ids, added
    added = added.set_axis(pd.Index(contents.places).get_indexer(pd.Index(data.ids[data.pools[0]])))
    if len(others := np.setdiff1d(np.arange(len(table)), added.index)):
        rows = Contents(table.take(others), separator=contents.separator, column=contents.column)
        try:
            added = pd.concat([added, fitted._added(fitted._reader().typed(found.source, rows, [])).set_axis(others)])
        except InputError as error:
            log.warning(f"The {count(len(others), 'record')} that the study left out get no prediction. {error}")
    ids = pd.Index(contents.places if contents.names is None else contents.names)
    return ids, added.astype(object).reindex(range(len(table)))


def _results(found: pd.DataFrame, name: str) -> dict[str, str]:
    files = {"csv": _text(defused(found[found["rank"] <= USUAL_K]))}
    try:
        return files | {"trec": trec_run(found, name)}
    except InputError as error:
        log.warning(f"There is no TREC run. {error}")
        return files


def _tell(fitted: FittedMeasure, added: pd.DataFrame, is_new: bool) -> None:
    records = count(len(added), "record")
    if "match" in added:
        log.info(f"By {fitted.name}, {added['match'].count():,} of the {records} have a match.")
    elif "keep" in added:
        among = " They were matched among themselves, and not to the dataset." if is_new else ""
        log.info(f"By {fitted.name}, {added['keep'].sum():,} of the {records} are to be kept.{among}")
        log.info("The file has every row. For the clean list, take those whose keep is True.")
    else:
        log.info(f"Predicted {count(added['predicted'].count(), 'record')} with {fitted.name}.")


def _text(table: pd.DataFrame) -> str:
    """With these ends of lines, any line break within a cell is quoted."""
    return table.to_csv(index=False, lineterminator="\r\n")
