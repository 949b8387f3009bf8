"""Read the target: two classes, many, or a number, and which rows can be learned from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.tables.categories import category_key, category_keys, is_blank_mark
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

FEWEST_OF_A_CLASS = 10
MOST_CLASSES = 100
_YES = {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "sim", "wahr", "vrai"}
_NO = {"no", "n", "false", "f", "nein", "non", "não", "nee", "falsch", "faux"}
_NEAR_TIE = 0.45
_MOST_STRAYS = 0.02
# Whole numbers with no more values than this are grades or codes.
_MOST_GRADES = 10
_NUMBER_STRATA = 10


@dataclass(frozen=True)
class Target:
    column: str
    kind: Literal["two classes", "many classes", "number"]
    # A row's number, or its class's place in `labels`. NaN where it cannot be learned from.
    truth: Floats
    blank: Mask
    # With two classes, the negative and then the positive. A negative of "" stands for every other value.
    labels: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @cached_property
    def classes(self) -> Ints:
        """Each row's class or, for a number, its tenth. Only for a target whose every row is known."""
        if self.kind != "number":
            return self.truth.astype(int)
        edges = np.unique(np.quantile(self.truth, np.linspace(0, 1, _NUMBER_STRATA + 1)[1:-1], method="lower"))
        return np.searchsorted(edges, self.truth)

    def known(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.truth))

    def take(self, rows: Ints) -> "Target":
        return replace(self, truth=self.truth[rows], blank=self.blank[rows])

    def check_learnable(self) -> None:
        counts = np.bincount(self.take(self.known()).classes, minlength=len(self.labels))
        if self.kind == "two classes" and counts.min() < FEWEST_OF_A_CLASS:
            held = f"{words.count(counts[1], 'positive')} ({self.labels[1]}) and {words.count(counts[0], 'negative')}"
            raise InputError(
                f"{self.column} has {held}. Learning needs {FEWEST_OF_A_CLASS} of each: give a longer history."
            )
        if counts.sum() < 2 * FEWEST_OF_A_CLASS:
            raise InputError(
                f"{self.column} is known for {words.count(counts.sum(), 'row')}. "
                f"Learning needs {2 * FEWEST_OF_A_CLASS}: give a longer history."
            )


def read_target(
    table: Table, name: str, positive: object | None = None, *, as_number: bool = False, ask_at_a_tie: bool = True
) -> Target:
    """`positive` makes any target two classes. Without `ask_at_a_tie`, the rarer class is positive however close."""
    guessed, forced = table.typed(name), table.overrules.kinds.get(name)
    if as_number or (positive is None and guessed.kind == "number" and (forced or guessed.distinct > MOST_CLASSES)):
        return _number_target(table, name)

    field = table.typed_as(Column(name, "category"))
    labels, keys = field.levels.to_list(), category_keys(field.levels).to_list()
    counts = np.bincount(field.codes[table.sound_rows()], minlength=len(labels) + 1)[:-1]
    # "None", "-" and "+" can be answers; they are blanks only beside two other values.
    marks = is_blank_mark(field.levels).to_numpy()
    if np.count_nonzero(~marks) != 2:
        marks = marks & ~np.isin(keys, ["none", "-", "+"] if guessed.kind != "number" or len(keys) == 2 else [])
    counts[marks] = 0
    classes = _classes(counts)
    if len(classes) < 2:
        held = f"only one value: {labels[classes[0]]} ({counts[classes[0]]:,})" if len(classes) else "no values"
        raise InputError(f"{name} has {held}. Learning needs rows with each of two outcomes; check --target.")

    truth_of = np.full(len(labels) + 1, np.nan)
    if positive is not None or len(classes) == 2:
        if positive is not None:
            chosen = _named_class(name, positive, classes, keys, labels)
        else:
            chosen = _conventional_class(name, classes, keys, labels, counts, ask_at_a_tie)
        truth_of[classes] = classes == chosen
        negative = labels[classes[classes != chosen][0]] if len(classes) == 2 else ""
        target = _class_target(table, field, truth_of, marks, (negative, labels[chosen]))
        if negative:
            return target
        others = [labels[level] for level in classes if level != chosen]
        message = (
            f"Every other {name} counts as negative: {words.listed(others)}. "
            "If one of them means that the outcome is not yet known, name it with --missing."
        )
        return replace(target, findings=(Finding("pooled-classes", message, (name,)),))

    if not forced and _holds_quantities(table, name, len(classes)):
        return _number_target(table, name)
    if len(classes) > min(MOST_CLASSES, counts.sum() / 2):
        raise InputError(
            f"{name} has {len(classes):,} different values, too many to learn as classes. "
            "Check --target, or name the one value that matters with --positive."
        )
    order = sorted(classes, key=lambda level: (len(keys[level]) if keys[level].isdigit() else 0, keys[level]))
    ranks = {category_key(level): rank for rank, level in enumerate(guessed.column.order)}
    order.sort(key=lambda level: ranks.get(keys[level], 0))
    truth_of[order] = np.arange(len(order))
    return _class_target(table, field, truth_of, marks, tuple(labels[level] for level in order))


def _holds_quantities(table: Table, name: str, values: int) -> bool:
    if table.typed(name).kind not in ("number", "id") or name in table.overrules.orders:
        return False
    numbers = table.typed_as(Column(name, "number")).values
    return numbers.count() > table.typed(name).values.count() / 2 and (
        values > _MOST_GRADES or (numbers % 1 != 0).any()
    )


def _number_target(table: Table, name: str) -> Target:
    field = table.typed_as(Column(name, "number"))
    if field.distinct < 2:
        raise InputError(f"{name} does not hold two different numbers, so there is no amount to learn. Check --target.")
    sound = table.sound_rows()
    return Target(name, "number", np.where(sound, field.numbers(), np.nan), field.blanks() & sound)


def _class_target(table: Table, field: Field, truth_of: Floats, marks: Mask, labels: tuple[str, ...]) -> Target:
    truth, blank = truth_of[field.codes], np.append(marks, True)[field.codes]
    findings = []
    if len(strays := np.flatnonzero(np.isnan(truth) & ~blank)):
        values = words.listed([f'"{words.shortened(value)}"' for value in field.values.gather(strays).unique().sort()])
        message = (
            f"{field.name} has stray values ({values}) on {table.locate(strays)}. Those rows are not learned from."
        )
        findings.append(Finding("stray-target", message, (field.name,)))
    sound, kind = table.sound_rows(), "two classes" if len(labels) == 2 else "many classes"
    return Target(field.name, kind, np.where(sound, truth, np.nan), blank & sound, labels, tuple(findings))  # type: ignore[arg-type]


def _classes(counts: Ints) -> Ints:
    """The levels in use, commonest first, without the few strays that a two-valued column may have."""
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    rest = counts[order[2:]]
    if len(rest) and rest.sum() <= min(max(_MOST_STRAYS * counts.sum(), 3), counts[order[1]] / 3):
        return order[:2]
    return order


def _named_class(name: str, positive: object, classes: Ints, keys: list[str], labels: list[str]) -> int:
    wanted = category_key(positive)
    synonyms = next((group for group in ({*_YES, "1"}, {*_NO, "0"}) if wanted in group), set())
    for accepted in ({wanted}, synonyms):
        for level in classes:
            if keys[level].strip("'") in accepted or keys[level] in accepted:
                return int(level)
    hint = suggest(str(positive), [labels[level] for level in classes], "values")
    raise InputError(f'--positive "{positive}" is not a value of {name}. {hint}')


def _conventional_class(name: str, classes: Ints, keys: list[str], labels: list[str], counts: Ints, ask: bool) -> int:
    common, rare = map(int, classes)
    for one, other in ((common, rare), (rare, common)):
        key, other_key = keys[one].strip("'"), keys[other].strip("'")
        if (key in _YES and other_key in _NO) or key in ("yes", "true") or (key == "1" and other_key in ("0", "-1")):
            return one
    if ask and counts[rare] > _NEAR_TIE * counts[classes].sum():
        if called_positive := [level for level in (common, rare) if keys[level] in ("pos", "positive")]:
            return called_positive[0]
        raise InputError(
            f"{name} is {labels[common]} in {counts[common]:,} rows and {labels[rare]} in {counts[rare]:,}. "
            f"Which is the one to act on? Pass {words.flag('positive', labels[rare])} "
            f"or {words.flag('positive', labels[common])}."
        )
    return rare
