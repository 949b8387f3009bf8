"""Give every column a role, and say why."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from payoff import options as given
from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.entities import is_entity
from payoff.learning.leaks import find_leaks, is_outcome_amount
from payoff.learning.target import Target
from payoff.learning.text.prose import holds_names
from payoff.tables.column import Field
from payoff.tables.deriving import made_from
from payoff.tables.table import Table


@dataclass(frozen=True)
class Role:
    name: str
    why: str = ""
    # Not to be had when a row is decided.
    known_later: bool = False
    # The code of the finding that reports it, where we chose it.
    code: str | None = None
    is_vouched_for: bool = False


PREDICTOR, KEPT = Role("predictor"), Role("predictor", "named by --keep", is_vouched_for=True)
_NAMED = {
    "target": Role("target", "the outcome", known_later=True),
    "after": Role("ignored", "known only afterwards (--after)", known_later=True),
    "ignore": Role("ignored", "named by --ignore"),
    "weight": Role("weight", "named by --weight"),
    "time": Role("time", "named by --time"),
    "group": Role("group", "named by --group"),
    "id": Role("id", "named by --id"),
}
AS_OF, OUTCOME_KNOWN = "as_of", "outcome_known"
_AFTER_SNAPSHOT = Role("ignored", f"it comes from after {AS_OF}", known_later=True)
_MAY_ALSO_PREDICT = ("weight", "time", "group", "id")


def named_columns(table: Table, options: given.Roles, option: str) -> list[str]:
    return [table.resolve(name, f"--{option}") for name in given.names(options, option)]


def assign_roles(
    history: Table,
    target: Target,
    options: given.Roles,
    new: Table | None,
    amounts: Collection[str],
    *,
    reads_text: bool = False,
) -> dict[str, Role]:
    """`new` is the table to be decided, and `amounts` are the columns that the money names."""
    roles = named_roles(history, options)
    amounts = {*amounts, *(column.name for made in made_from(history, list(amounts)) for column in made.columns)}
    kept = named_columns(history, options, "keep")
    fields = history.fields()
    for field in fields:
        if field.name in roles and (roles[field.name].known_later or field.name not in amounts):
            continue
        if field.name in amounts and field.name not in kept and is_outcome_amount(field, target):
            why = f"it is blank or zero for nearly every row with one outcome of {target.column}"
            roles[field.name] = Role("ignored", why, known_later=True, code="leak")
        elif (role := _unknown_when_deciding(field, new)) or (
            field.name not in (*roles, *kept) and (role := why_unfit(field, fields, reads_text=reads_text))
        ):
            roles[field.name] = role

    def is_screened(name: str) -> bool:
        """An amount is read from the row even where it is no predictor."""
        role = roles.get(name)
        return role is None or role.code == "identifier" or (name in amounts and not role.known_later)

    screened = [field for field in fields if field.name not in kept and is_screened(field.name)]
    # A date is judged against the others, also against the one that --time names.
    context = [field for field in fields if field.name in kept or roles.get(field.name) is _NAMED["time"]]
    for name, why in find_leaks(screened, target, context).items():
        roles[name] = Role("ignored", why, known_later=True, code="leak")
    for derivation in history.derivations:
        later = [column.name for column in derivation.columns if roles.get(column.name, PREDICTOR).known_later]
        if later and derivation.name not in (target.column, *kept):
            why = f"it is made from {words.listed(later)}"
            roles[derivation.name] = Role("ignored", why, known_later=True, code="not-known")
    return {name: roles.get(name, KEPT if name in kept else PREDICTOR) for name in history.names}


def named_roles(table: Table, options: given.Roles) -> dict[str, Role]:
    kept = named_columns(table, options, "keep")
    named_by: dict[str, str] = {}
    for option in _NAMED:
        for name in named_columns(table, options, option):
            if name in kept and option not in _MAY_ALSO_PREDICT:
                raise InputError(f"{name} is named by both --keep and --{option}. Drop one of them.")
            if named_by.get(name) == "target":
                raise InputError(f"{name} is named by both --target and --{option}. Drop one of them.")
            if name not in kept:
                named_by.setdefault(name, option)
    implied = dict.fromkeys(snapshot_outcomes(table), _AFTER_SNAPSHOT)
    return {name: role for name, role in implied.items() if name not in kept} | {
        name: _NAMED[option] for name, option in named_by.items()
    }


def snapshot_outcomes(table: Table) -> list[str]:
    """In a table that `snapshot` made, the columns that come from after each row's date."""
    if not (table.find(AS_OF) and table.find(OUTCOME_KNOWN)):
        return []
    return [name for name in map(table.find, (OUTCOME_KNOWN, "came_back", "future_amount")) if name]


def _unknown_when_deciding(field: Field, new: Table | None) -> Role | None:
    if new is None or field.kind == "id" or not field.distinct:
        return None
    if new.find(field.name) is None:
        return Role("ignored", f"{new.name} lacks it", known_later=True, code="not-known")
    # A few rows may all be blank by chance in a column that often is.
    by_chance = (field.values.null_count() / len(field.values)) ** len(new) > 0.05
    if not new.typed_as(field.column).distinct and not by_chance:
        return Role("ignored", "it is blank in every row to be decided", known_later=True, code="not-known")
    return None


def why_unfit(field: Field, fields: list[Field], *, reads_text: bool = False) -> Role | None:
    if field.kind == "id":
        return Role("id", field.why, code="identifier")
    if field.kind == "text" and not reads_text:
        return Role("ignored", "it is free text", code="free-text")
    if field.kind == "text" and holds_names(field):
        return Role("ignored", f"to learn from its words, pass {words.flag('keep', field.name)}", code="names")
    if field.distinct + field.values.has_nulls() <= 1:
        return Role("ignored", "every row has the same value" if field.distinct else "it is empty", code="constant")
    if is_entity(field, fields):
        return Role("id", "other columns stay the same across the rows that share its value", code="identifier")
    return None


def role_findings(roles: dict[str, Role]) -> Iterator[Finding]:
    for name, role in roles.items():
        if role.code == "leak":
            message = (
                f"Left out {_called(name)}: {role.why}, so it was probably recorded afterwards. "
                f"If you do know it when you decide, pass {words.flag('keep', name)}."
            )
            yield Finding("leak", message, (name,))
    for code, lead in (
        ("not-known", "as not known when deciding"),
        ("identifier", "as identifying rows"),
        ("constant", "as constant"),
        ("names", "as names or addresses"),
        ("free-text", "as free text"),
    ):
        if names := [name for name, role in roles.items() if role.code == code]:
            reason = f" ({roles[names[0]].why})" if len(names) == 1 and code != "free-text" else ""
            message = f"Left out {words.listed([_called(name) for name in names], 12)} {lead}{reason}."
            yield Finding(code, message, tuple(names), routine=code != "not-known")


def _called(name: str) -> str:
    """A column with no heading is named by its place, which alone would read as a count."""
    return f"column {name}" if name.isdecimal() else name


def column_records(table: Table, roles: dict[str, Role]) -> list[dict[str, Any]]:
    return [
        {
            "name": field.name,
            "kind": "id" if roles[field.name].name == "id" else field.kind,
            "role": roles[field.name].name,
            "missing": field.values.null_count(),
            "distinct": field.distinct,
            "why": roles[field.name].why or field.why,
        }
        for field in table.fields()
    ]
