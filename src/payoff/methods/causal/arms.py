"""The arms of a trial: who was in which, with what probability, at what cost, and whether they look alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.options import Amount
from payoff.tables.amounts import checked_amount
from payoff.tables.categories import category_key, category_keys
from payoff.tables.column import Column, Field
from payoff.tables.kinds import glance
from payoff.tables.table import Table

MOST_ARMS = 50
# Tried in turn, so that "control" wins over "none", and both over "A".
_CONTROL_NAMES = (
    r"(.*[\W_])?(control|ctrl|ctl|hold[\W_]?out|placebo|baseline|untreated|unexposed)([\W_].*)?",
    r"0|false|no|n|off|none|nothing|(no|not|without)[\W_].*",
    r"((arm|group|variant|version)[\W_]?)?(a|old|original|current|existing|default)([\W_]page)?",
)
_SYNONYMS = ({"0", "false", "no"}, {"1", "true", "yes"})
_MANY_ROWS, _FEW_SPELLINGS = 100_000, 6
_MOST_LEVELS = 20
_FEWEST_EXPECTED = 5


@dataclass(frozen=True)
class Arms:
    column: str
    # The control comes first.
    labels: tuple[str, ...]
    # Each row's place in `labels`; -1 where the arm is blank or the row is damaged.
    of_row: Ints
    findings: tuple[Finding, ...] = ()

    def sizes(self) -> Ints:
        return np.bincount(self.of_row + 1, minlength=len(self.labels) + 1)[1:]

    @property
    def names(self) -> list[str]:
        """The labels as they read in a sentence, where one such as 1 or true says nothing without its column."""
        is_bare = all(re.fullmatch(r".|[-\d.,]+|true|false|yes|no", label.lower()) for label in self.labels)
        return [f"{self.column} = {label}" if is_bare else label for label in self.labels]

    def take(self, rows: Ints) -> "Arms":
        return replace(self, of_row=self.of_row[rows])

    def place(self, label: object, option: str) -> int:
        """Which arm the user means, however it is spelt."""
        keys, wanted = category_keys(pl.Series(self.labels)).to_list(), category_key(label)
        for accepted in ({wanted}, *(group for group in _SYNONYMS if wanted in group)):
            if found := [place for place, key in enumerate(keys) if key in accepted]:
                return found[0]
        hint = suggest(str(label), self.labels, "values")
        raise InputError(f'{option} names "{label}", which is not a value of {self.column}. {hint}')


def read_arms(table: Table, treatment: str | None, control: object | None = None, *, ask: bool = True) -> Arms:
    """Where no control is named or obvious, refuse; or, without `ask`, take the first in order and say so."""
    if treatment is None:
        raise InputError("name the column that says which arm each row was in, with --treatment.")
    name = named_column(table, treatment, "--treatment")
    levels, codes = _levels_and_codes(table, name)
    count = len(levels)
    if count > MOST_ARMS:
        raise InputError(f"{name} has {count:,} different values, and at most {MOST_ARMS} can be compared. Group them.")
    codes = codes if table.damaged is None else np.where(table.damaged, count, codes)
    used = np.flatnonzero([(codes == code).any() for code in range(count)])
    found = Arms(name, tuple(levels.gather(used)), codes)
    if len(used) < 2:
        held = f"only one value, {found.labels[0]}" if len(used) else "no values"
        raise InputError(f"{name} has {held}. A comparison needs rows from two arms or more.")

    first = obvious_control(found.labels) if control is None else found.place(control, "--control")
    if first is None and ask:
        raise InputError(
            f"which value of {name} is the control: {words.listed(found.labels, joiner='or')}? "
            f"Name it, as in {words.flag('control', found.labels[0])}."
        )
    order = [first or 0, *(place for place in range(len(used)) if place != (first or 0))]
    labels = tuple(found.labels[place] for place in order)
    places = np.full(count + 1, -1)
    places[used[order]] = np.arange(len(order))
    message = f"{name} = {labels[0]} was taken as the control. To compare with another, pass --control."
    notes = (Finding("control-chosen", message, (name,), routine=first is not None),) if control is None else ()
    return Arms(name, labels, places[codes], notes)


def is_condition(table: Table, typed: str) -> bool:
    return table.find(typed) is None and bool(set(typed) & set("<=>"))


def named_column(table: Table, name: str, option: str) -> str:
    """`effect --treatment` takes a condition, so users try one in like places."""
    if is_condition(table, str(name)):
        derived = words.flag("derive", f"marked={name}")
        raise InputError(f"{option} takes a column here. Make one of the condition: {derived} {option} marked")
    return table.resolve(name, option)


def _levels_and_codes(table: Table, name: str) -> tuple[pl.Series, Ints]:
    """Where a glance shows every spelling, comparing with each is several times faster than hashing every cell."""
    column, cells = Column(name, "category"), table.stored.get_column(name).alias("cell")
    if table.origin is None and len(cells) > _MANY_ROWS:
        sample = glance(cells)
        firsts = sample.arg_unique()
        holds = [(cells == spelling).fill_null(False) for spelling in sample.gather(firsts[:_FEW_SPELLINGS])]
        if holds and sum(each.sum() for each in holds) == cells.count():
            field = replace(table, stored=sample.to_frame(name)).typed_as(column)
            codes = np.full(len(cells), len(field.levels), np.int8)
            for each, first in zip(holds, firsts, strict=True):
                codes += each.to_numpy() * np.int8(field.codes[first] - len(field.levels))
            return field.levels, codes
    field = table.typed_as(column)
    return field.levels, field.codes


def obvious_control(labels: Sequence[str]) -> int | None:
    keys = category_keys(pl.Series(labels))
    for pattern in _CONTROL_NAMES:
        if found := [place for place, key in enumerate(keys) if re.fullmatch(pattern, key)]:
            return found[0] if len(found) == 1 else None
    return None


def read_propensity(table: Table, name: str, arms: Arms) -> Floats:
    """Each row's probability of the arm that it got. It may be NaN only for a row with no arm."""
    field = table.typed_as(Column(table.resolve(name, "--propensity"), "number"))
    chances = field.numbers()
    if len(wrong := np.flatnonzero((arms.of_row >= 0) & ~((chances > 0) & (chances <= 1)))):
        raise InputError(
            f"{field.name} is blank, or not a probability above 0, on {table.locate(wrong)}. "
            "--propensity holds each row's probability of getting the arm that it got."
        )
    return chances


def holdout_columns(table: Table, arms: Arms) -> dict[str, str]:
    """Where the arms are those of --holdout, the list's `act` and `action`, which only repeat who was treated."""
    if arms.labels != ("control", "treated"):
        return {}
    found = {name: table.find(f"payoff_{name}") or table.find(name) for name in ("act", "action")}
    return {name: column for name, column in found.items() if column and found["act"]}


def read_costs(table: Table, arms: Arms, given: Sequence[Amount]) -> tuple[str, ...]:
    """Each arm's cost as a checked AMOUNT. One that names no arm is for all but the control; the rest are "0"."""
    costs: dict[int | None, str] = {}
    for setting in map(str, given):
        # An arm's label may hold "=", and so may an amount, inside brackets or quotes.
        known = [label for label in arms.labels if setting.startswith(label + "=")]
        named = re.match(r"[^=<>!(\[']+(?==)", setting)
        label = max(known, key=len) if known else named[0] if named else None
        place = None if label is None else arms.place(label, "--cost")
        if place in costs:
            whom = "every arm" if place is None else arms.labels[place]
            raise InputError(f"--cost is given twice for {whom}. Give it once, or for each arm as ARM=AMOUNT.")
        costs[place] = checked_amount(setting if label is None else setting[len(label) + 1 :], table, "--cost")
    return tuple(costs.get(place, costs.get(None, "0") if place else "0") for place in range(len(arms.labels)))


@dataclass(frozen=True)
class Balance:
    column: str
    # The widest gap between an arm and the rest, in standard deviations of the column's ranks or of one level.
    gap: float
    # Corrected for the number of columns, levels and arms.
    p_value: float


def unbalanced_columns(
    fields: Sequence[Field], arm: Ints, weights: Floats | None = None, *, level: float = 0.01
) -> list[Balance]:
    """The columns that differ between arms. A fair trial names any at all with probability under `level`."""
    return [found for found in balance(fields, arm, weights) if found.p_value < level]


def balance(fields: Sequence[Field], arm: Ints, weights: Floats | None = None) -> list[Balance]:
    """Every number, date and category, least balanced first. Rows whose arm is -1 are left out."""
    rows = np.flatnonzero(arm >= 0)
    arm, weights = arm[rows].astype(np.int64), np.ones(len(rows)) if weights is None else weights[rows]
    tested = [field for field in fields if field.kind in ("number", "date", "category") and field.distinct]
    found = []
    for field in tested:
        gap, p_value = _compare(_coarse_codes(field, rows), arm, weights, ordered=field.is_numeric)
        found.append(Balance(field.name, gap, min(p_value * len(tested), 1)))
    return sorted(found, key=lambda each: (each.p_value, -each.gap))


def _coarse_codes(field: Field, rows: Ints) -> Ints:
    """A number's bin, or one of the commonest levels. A blank is the last code."""
    if field.is_numeric:
        numbers = field.numbers()[rows]
        filled = numbers[~np.isnan(numbers)]
        edges = np.unique(np.quantile(filled, np.arange(1, 10) / 10, method="lower")) if len(filled) else filled
        # A value on an edge has its own bin, so that a rare 1 or a rare 0 stands apart.
        bins = np.searchsorted(edges, numbers) + np.searchsorted(edges, numbers, side="right")
        return np.where(np.isnan(numbers), _MOST_LEVELS, bins)
    codes = field.codes[rows]
    commonness = np.argsort(np.argsort(-np.bincount(codes, minlength=len(field.levels) + 1)[:-1], kind="stable"))
    return np.append(np.minimum(commonness, _MOST_LEVELS - 1), _MOST_LEVELS)[codes]


def _compare(codes: Ints, arm: Ints, weights: Floats, *, ordered: bool) -> tuple[float, float]:
    """Score tests of each arm against the rest, on each common level and on the ranks, with Bonferroni's bound."""
    width, arms = _MOST_LEVELS + 1, int(arm.max()) + 1
    mass, squares = (np.bincount(arm * width + codes, w, arms * width).reshape(arms, -1) for w in (weights, weights**2))
    mass, squares = mass[mass.any(axis=1)], squares[mass.any(axis=1)]
    if len(mass) < 2:
        return 0, 1
    shares = mass.sum(axis=0) / mass.sum()
    smallest = (mass.sum(axis=1) ** 2 / squares.sum(axis=1)).min()
    scores = np.eye(width)[np.minimum(shares, 1 - shares) * smallest >= _FEWEST_EXPECTED]
    if ordered and (1 - shares.max()) * smallest >= _FEWEST_EXPECTED:
        scores = np.vstack([scores, np.cumsum(shares) - shares / 2])
    if not len(scores):
        return 0, 1
    scores = (scores - (scores @ shares)[:, None]).T
    spread = shares @ scores**2
    gaps, variances = 0.0, 0.0
    for sign, part, part_squares in ((1, mass, squares), (-1, mass.sum(0) - mass, squares.sum(0) - squares)):
        total = part.sum(axis=1, keepdims=True)
        gaps += sign * part @ scores / total
        variances += np.maximum(part_squares @ scores**2, part_squares.sum(axis=1, keepdims=True) * spread) / total**2
    z = float(np.max(np.abs(gaps) / np.sqrt(variances)))
    tests = scores.shape[1] * (len(mass) if len(mass) > 2 else 1)
    return float(np.max(np.abs(gaps) / np.sqrt(spread))), math.erfc(z / math.sqrt(2)) * tests
