"""Giving a dataset the groups and the times that keep its splits honest, whether or not the user named them."""

from dataclasses import replace

import pandas as pd

from simlab.data.data import Data
from simlab.data.dependence import given_split, in_order
from simlab.data.dependence.copies import with_copies
from simlab.data.dependence.likeness import Signals
from simlab.data.dependence.subjects import FEWEST_GROUPS, with_subjects
from simlab.data.options import ReadOptions
from simlab.data.tidy.order import as_written
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count


def with_safe_split(data: Data, options: ReadOptions) -> Data:
    """What only distances can show is noticed later, in the plan."""
    if options.time_gap and (options.time or "none").lower() == "none":
        raise InputError("--time-gap goes with --time. Add --time row, or --time with a column.")
    if data.groups is not None and data.groups.max() + 1 < FEWEST_GROUPS:
        raise InputError(
            f"--group {data.grouped_by} makes {count(data.groups.max() + 1, 'group')}. A study needs {FEWEST_GROUPS}, "
            "to hold some out. Leave out --group, and read the answer as holding for these groups alone."
        )
    unmeasured, data = pd.DataFrame(data.unmeasured), replace(data, unmeasured=None)
    measured = data.records if isinstance(data.records, pd.DataFrame) and not options.shape else pd.DataFrame()
    table = pd.concat([unmeasured, measured], axis=1)
    kept = {name for each in (*options.numeric, *options.categorical) for name in matches(list(table.columns), each)}
    times, dated = in_order.time_columns(data, table, options)
    if not data.grouped_by and not options.independent:
        data = with_subjects(data, table.drop(columns=list(times), errors="ignore"), Signals.of(data), kept)
    if not options.labelled:
        return data
    data = replace(given_split.with_test_classes_checked(data), time_gap=options.time_gap)
    rows, backward = in_order.row_order(data, {name: times[name] for name in times if name in dated})
    whole = data  # A column that is found to give the time is then taken out.
    if str(options.time).lower() == in_order.ROW:
        data = replace(data, times=rows, timed_by=backward and "the rows, from the last to the first")
        data = (
            data.noted(f"The rows are newest first by {backward!r}, so the last is the earliest.") if backward else data
        )
    elif options.time is None and options.finds_time:
        if not options.independent:  # A subject's rows often stand together, which would look like time.
            data = replace(data, sequences={**in_order.counters(unmeasured), in_order.ROW: rows})
        data = in_order.with_time_column(data, times, dated, kept)
    if data.times is not None and data.moments is None:
        shown = pd.concat([unmeasured, pd.DataFrame(whole.shown) if len(measured) else measured], axis=1)
        if clocks := [name for name in (data.timed_by, *(each for each in times if each in dated)) if name in shown]:
            data = replace(data, moments=as_written(shown[clocks[0]]))
    data = with_copies(given_split.without_future(data))
    return data if options.independent else given_split.without_shared_groups(data)
