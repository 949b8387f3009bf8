"""What happened to each row, and what a row with no outcome means."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.target import read_target
from payoff.methods.causal.arms import Arms
from payoff.tables.categories import category_key
from payoff.tables.column import Column
from payoff.tables.kinds import glance
from payoff.tables.numbers import plain_numbers
from payoff.tables.table import Table

_FEW_ABSENT = 0.1
_USUAL_ZEROS = 0.05
_MOST_GRADES = 10
# An arm with no outcome at all, where this many were due, was probably left out of the file.
_DUE = 7


@dataclass(frozen=True)
class Outcome:
    # As it reads in a sentence: "spend", or "left = Yes".
    name: str
    # NaN where it is not known.
    values: Floats
    is_rate: bool
    findings: tuple[Finding, ...] = ()

    @property
    def records_zeros(self) -> bool:
        """Whether those who did nothing have rows of their own, as they do not in a file of orders."""
        return bool(np.count_nonzero(self.values == 0) >= _USUAL_ZEROS * np.count_nonzero(~np.isnan(self.values)))


def read_outcome(table: Table, target: str | None, positive: object | None) -> Outcome:
    if target is None:
        raise InputError("name the outcome to compare with --target.")
    name = table.resolve(target, "--target")
    cells = table.stored.get_column(name)
    if cells.dtype == pl.Boolean and positive is None and table.origin is None:
        return Outcome(name, cells.cast(pl.Float64).to_numpy(), True)
    # Guessing a column's kind counts its distinct values, which plain numbers can do without.
    is_plain = cells.dtype.is_numeric() or plain_numbers(glance(cells).cast(pl.String)) is not None
    if positive is None and (is_plain or table.typed(name).kind == "number"):
        values = table.typed_as(Column(name, "number")).numbers()
        values = values if table.damaged is None else np.where(table.damaged, np.nan, values)
        return Outcome(name, values, bool(((values == 0) | (values == 1) | np.isnan(values)).all()))

    field = table.typed_as(Column(name, "category"))
    if len(field.levels) == 1:
        key = category_key(only := field.levels[0])
        counts = key not in ("no", "n", "false") if positive is None else key == category_key(positive)
        return Outcome(f"{name} = {only}" if counts else name, np.where(field.blanks(), np.nan, float(counts)), True)
    read = read_target(table, name, positive)
    if read.kind == "many classes":
        raise InputError(f"{name} holds {words.listed(read.labels)}. Name the value to count with --positive.")
    is_plain_yes = not read.labels or category_key(read.labels[1]) in ("true", "1")
    return Outcome(name if is_plain_yes else f"{name} = {read.labels[1]}", read.truth, bool(read.labels), read.findings)


def settle_absent(outcome: Outcome, arms: Arms, absent: str | None, elsewhere: str | None) -> Outcome:
    """Count rows with no outcome as 0, or leave them unknown. `elsewhere` names a separate file of outcomes."""
    lacking = np.isnan(outcome.values) & (arms.of_row >= 0)
    if not lacking.any():
        return outcome
    counts, sizes = np.bincount(arms.of_row[lacking], minlength=len(arms.labels)), arms.sizes()
    if counts.sum() == sizes.sum():
        raise InputError(f"no row with an arm has a value of {outcome.name}. Check --target.")
    where = f"no {outcome.name}" + (f" in {elsewhere}" if elsewhere else "")
    told = f"{counts.sum():,} of {sizes.sum():,} rows have {where}"
    chosen = absent or _evident_meaning(outcome, counts.sum() / sizes.sum(), elsewhere is not None)
    if chosen is None:
        raise InputError(f"{told}. If nothing happened to them, pass --absent zero; if it is not known, --absent skip.")
    missed = (counts == sizes) & (sizes * (1 - counts.sum() / sizes.sum()) >= _DUE)
    if absent is None and missed.any():
        raise InputError(
            f"every row of {arms.labels[int(missed.argmax())]} has {where}. Give outcomes for every arm or, if "
            "nothing really happened to any of them, pass --absent zero."
        )
    by_arm = words.listed(
        [f"{words.percent(n / max(of, 1))} of {arm}" for n, of, arm in zip(counts, sizes, arms.names, strict=True)]
    )
    if chosen == "zero":
        why = "" if absent else " The file lists only those to whom something happened; if not, pass --absent skip."
        note = Finding("absent-as-zero", f"{told}, and count as 0.{why}", routine=bool(absent))
        return replace(outcome, values=np.where(lacking, 0, outcome.values), findings=(*outcome.findings, note))
    message = (
        f"{told} ({by_arm}), and are left out of the comparison. That is fair only if being missing has nothing to "
        "do with the arm. If nothing happened to them, pass --absent zero."
    )
    return replace(outcome, findings=(*outcome.findings, Finding("missing-outcome", message)))


def _evident_meaning(outcome: Outcome, share_absent: float, is_elsewhere: bool) -> str | None:
    known = outcome.values[~np.isnan(outcome.values)]
    if outcome.is_rate and known.all():
        return "zero"
    if outcome.records_zeros or share_absent <= _FEW_ABSENT:
        return "skip"
    # A few grades, none of them 0, may be a survey that the others did not answer.
    return "zero" if is_elsewhere and known.all() and len(np.unique(known)) not in range(2, _MOST_GRADES + 1) else None
