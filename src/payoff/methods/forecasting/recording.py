"""How the rows were kept: as events or as readings, where each series ends, and what a missing row means."""

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.forecasting.calendar import DAY
from payoff.methods.forecasting.records import Records, Request


def counted_rows(records: Records, steps: Ints, request: Request, findings: list[Finding]) -> tuple[Mask, bool]:
    """The rows whose values count, and whether they are events rather than one reading a period."""
    seen = ~np.isnan(records.values)
    rows = pl.DataFrame({"series": records.series, "step": steps, "seen": seen})
    if records.identities is not None:
        return rows.with_columns(what=records.identities).select(_is_first()).to_series().to_numpy(), True
    repeats = seen & ~rows.select(_is_first()).to_series().to_numpy()
    is_log = request.target is None or repeats.sum() > seen.sum() / 10
    if request.target is None and not repeats.any() and len(np.unique(steps)) > np.ptp(steps) > 0:
        first, last = ends(records.series, steps)
        if len(steps) == (last - first + 1).sum():
            raise InputError("there is one row a period, so nothing to count. Name the amount with --target.")
    how = "averaged" if request.average else "added up"
    if is_log and request.target:
        other = "" if request.average else " For a price or a level, pass --average."
        message = f"Rows of the same period were {how}.{other} To forecast each store or product, pass --group."
        findings.append(Finding("event-log", message, routine=True))
    elif not is_log and repeats.any():
        copies = seen & ~rows.with_columns(value=records.values).select(_is_first()).to_series().to_numpy()
        fates = {"the same value counted once": copies.sum(), f"another value {how}": (repeats & ~copies).sum()}
        told = ", and ".join(f"{count:,} with {fate}" for fate, count in fates.items() if count)
        message = f"Some periods have more than one row: {told}."
        findings.append(Finding("repeated-period", message, (request.time,)))
        seen &= ~copies
    return seen, bool(is_log)


def _is_first() -> pl.Expr:
    return pl.struct(pl.all()).is_first_distinct()


def ends(series: Ints, steps: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest in each series."""
    steps_of = pl.DataFrame({"series": series, "step": steps}).group_by("series")
    both = steps_of.agg(first=pl.col("step").min(), last=pl.col("step").max()).sort("series")
    return both["first"].to_numpy().copy(), both["last"].to_numpy().copy()


def past_late_blanks(series: Ints, steps: Ints, last: Ints) -> Ints:
    """Among series whose rows run to the table's end, a blank where most have a value is a gap, not a period ahead."""
    to_the_end = ends(series, steps)[1] == steps.max()
    return np.where(to_the_end, np.maximum(last, np.quantile(last[to_the_end], 0.5, method="higher")), last)


def absent_means_zero(records: Records, seen: Mask, spans: Ints, is_log: bool, request: Request) -> bool:
    """Exports of sales often leave out the periods with none: then values come close to zero, but never reach it."""
    if request.gaps or request.average or is_log:
        return request.gaps == "zero" or not (request.gaps or request.average)
    least, most = ends(records.series[seen], records.values[seen])
    near_zero = least.min() > 0 and np.median((least == 1) | (least < most / 8)) > 0
    return bool(near_zero and len(seen) < 0.95 * spans.sum())


def check_one_frequency(series: Ints, steps: Ints) -> None:
    order = np.lexsort((steps, series))
    within = np.diff(series[order]) == 0
    owners, gaps = series[order][1:][within], np.diff(steps[order])[within]
    if len(gaps) and ((ends(owners, gaps)[0] > 2) & (np.unique(owners, return_counts=True)[1] > 7)).any():
        raise InputError(
            "some series are recorded less often than others. Forecast each kind apart with --where, "
            "or say what a missing period means with --gaps zero or --gaps unknown."
        )


def ends_early(moments: Ints) -> bool:
    """Whether a log was exported while its last day's events were still coming."""
    to_come = np.mean(moments % DAY > moments.max() % DAY)
    return bool(to_come > 0.25 and to_come * len(moments) / len(np.unique(moments // DAY)) > 5)
