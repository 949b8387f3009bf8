"""Read a two-class target: which value is positive, and which rows can be learned from."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.tables.categories import category_key, category_keys, is_blank_mark
from payoff.tables.column import Column
from payoff.tables.table import Table

FEWEST_OF_A_CLASS = 10
_YES = {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "sim", "wahr", "vrai"}
_NO = {"no", "n", "false", "f", "nein", "non", "não", "nee", "falsch", "faux"}
_NEAR_TIE = 0.45
_MOST_STRAYS = 0.02


@dataclass(frozen=True)
class Target:
    column: str
    positive: str
    negative: str | None
    # For every row of the table: 1, 0, or NaN where it cannot be learned from.
    truth: Floats
    blank: Mask
    findings: tuple[Finding, ...]


def read_target(table: Table, name: str, positive: object | None) -> Target:
    field = table.typed_as(Column(name, "category"))
    labels, keys = field.levels.to_list(), category_keys(field.levels).to_list()
    counts = np.bincount(field.codes[table.sound_rows()], minlength=len(labels) + 1)[:-1]
    # "None", "-" and "+" can be answers; they are blanks only beside two other values.
    marks = is_blank_mark(field.levels).to_numpy() & ~np.isin(keys, ["none", "-", "+"] if len(keys) <= 2 else [])
    counts[marks] = 0
    classes = _classes(counts)
    tally = words.listed([f"{labels[level]} ({counts[level]:,})" for level in classes])
    if len(classes) < 2:
        held = f"only one value: {tally}" if len(classes) else "no values"
        raise InputError(f"{name} has {held}. Learning needs rows with each of two outcomes; check --target.")

    if positive is not None:
        chosen = _named_class(name, positive, classes, keys, labels)
    elif len(classes) == 2:
        chosen = _conventional_class(name, classes, keys, labels, counts)
    else:
        raise InputError(
            f"{name} has {len(classes):,} values, not two: {tally}. Name the one to act on with --positive."
        )
    positives, negatives = counts[chosen], counts[classes].sum() - counts[chosen]
    if min(positives, negatives) < FEWEST_OF_A_CLASS:
        raise InputError(
            f"{name} has {words.count(positives, 'positive')} ({labels[chosen]}) and "
            f"{words.count(negatives, 'negative')}. Learning needs {FEWEST_OF_A_CLASS} of each: give a longer history."
        )

    truth_of = np.full(len(labels) + 1, np.nan)
    truth_of[classes] = 0
    truth_of[chosen] = 1
    truth, blank = truth_of[field.codes], np.append(marks, True)[field.codes]
    findings = []
    if len(strays := np.flatnonzero(np.isnan(truth) & ~blank)):
        values = words.listed([f'"{words.shortened(value)}"' for value in field.values.gather(strays).unique().sort()])
        message = f"{name} has stray values ({values}) on {table.locate(strays)}. Those rows are not learned from."
        findings.append(Finding("stray-target", message, (name,)))
    truth[~table.sound_rows()] = np.nan
    negative = labels[classes[classes != chosen][0]] if len(classes) == 2 else None
    return Target(name, labels[chosen], negative, truth, blank & table.sound_rows(), tuple(findings))


def _classes(counts: Ints) -> Ints:
    """The levels in use, commonest first, without the few strays that a two-valued column may have."""
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    rest = counts[order[2:]]
    if len(rest) and rest.sum() <= max(_MOST_STRAYS * counts.sum(), 3) and rest[0] <= counts[order[1]] / 4:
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


def _conventional_class(name: str, classes: Ints, keys: list[str], labels: list[str], counts: Ints) -> int:
    common, rare = map(int, classes)
    for one, other in ((common, rare), (rare, common)):
        key, other_key = keys[one].strip("'"), keys[other].strip("'")
        if (key in _YES and other_key in _NO) or key in ("yes", "true") or (key == "1" and other_key in ("0", "-1")):
            return one
    if counts[rare] > _NEAR_TIE * counts[classes].sum():
        raise InputError(
            f"{name} is {labels[common]} in {counts[common]:,} rows and {labels[rare]} in {counts[rare]:,}. "
            f"Which is the one to act on? Pass {words.flag('positive', labels[rare])} "
            f"or {words.flag('positive', labels[common])}."
        )
    return rare
