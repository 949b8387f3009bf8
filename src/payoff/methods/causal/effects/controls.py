"""Which columns are allowed for, and the same as the columns of a regression."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.leaks import find_leaks
from payoff.learning.roles import role_findings, why_unfit
from payoff.learning.target import Target
from payoff.tables.column import Field
from payoff.tables.deriving import made_from
from payoff.tables.table import Table

_MOST_TERMS, _MOST_CELLS = 1000, 60_000_000


def choose_controls(
    rows: Table,
    target: Target,
    taken: Sequence[str],
    options: Mapping[str, Any],
    by_default: bool,
    findings: list[Finding],
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The controls, and those of them that look like leaks. Those stay in: a strong confounder looks the same."""
    named = {
        option: [rows.resolve(name, f"--{option}") for name in given.names(options, option)]
        for option in ("adjust", "ignore", "after", "id", "group")
    }
    barred = {*taken, *named["ignore"], *named["after"]}
    if clashes := [name for name in named["adjust"] if name in barred]:
        raise InputError(f"{clashes[0]} is named by --adjust and has another part too. Drop one of them.")
    if named["adjust"] or not by_default:
        return tuple(dict.fromkeys(named["adjust"])), ()

    # What the treatment or outcome was worked out from, or was worked out from them, is the same thing again.
    sources = {column.name for made in made_from(rows, taken) for column in made.columns}
    later = {*taken, *named["after"]}
    for made in rows.derivations:
        later |= {made.name} if later & {column.name for column in made.columns} else set()
    barred |= {*sources, *later, *named["id"], *named["group"]}
    fields = rows.fields()
    unfit = {field.name: role for field in fields if field.name not in barred and (role := why_unfit(field, fields))}
    findings += role_findings(unfit)
    chosen = [field for field in fields if field.name not in barred and field.name not in unfit]
    names = tuple(field.name for field in chosen)
    if names:
        message = (
            f"With no --adjust, all other columns were allowed for: {words.listed(names, 12)}. "
            "If the treatment could have changed one of them, name it with --after."
        )
        findings.append(Finding("adjusted-for-all", message, names))
    return names, tuple(find_leaks(chosen, target, [])) if chosen else ()


def filled(field: Field) -> Floats:
    """A number, with its mean for a blank."""
    return field.values.fill_null(strategy="mean").to_numpy()


def linear_terms(fields: Sequence[Field], rows: int) -> Floats:
    """A number as it is, with its blanks marked; a category as a column of 0 and 1 for each level but one."""
    widths = [1 if field.is_numeric else field.distinct for field in fields]
    if sum(widths) > (room := min(_MOST_TERMS, _MOST_CELLS // rows)):
        widest = fields[int(np.argmax(widths))]
        raise InputError(
            f"the controls come to {sum(widths):,} terms ({widest.name} has {widest.distinct:,} values), and "
            f"{room:,} is the limit for this many rows. Name fewer with --adjust, or leave some out with --ignore."
        )
    terms: list[Floats] = [np.empty((rows, 0))]
    for field in fields:
        if not field.is_numeric:
            terms.append(field.codes[:, None] == np.unique(field.codes)[1:])
        elif field.values.count():
            terms += [filled(field), *[field.blanks()] * field.values.has_nulls()]
    return np.column_stack(terms)
