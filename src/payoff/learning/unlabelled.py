"""Which columns describe a row, where there is no target."""

from dataclasses import dataclass
from typing import Any, cast

from payoff import options as given
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.roles import (
    KEPT,
    PREDICTOR,
    Role,
    column_records,
    named_columns,
    named_roles,
    role_findings,
    why_unfit,
)
from payoff.tables.column import Field
from payoff.tables.table import Table


@dataclass(frozen=True)
class Unlabelled:
    table: Table
    roles: dict[str, Role]

    @property
    def fields(self) -> list[Field]:
        """The columns to learn from."""
        return [self.table.typed(name) for name, role in self.roles.items() if role.name == "predictor"]

    @property
    def identifier(self) -> str | None:
        found = [name for name, role in self.roles.items() if role.name == "id"]
        return min(found, key=lambda name: self.roles[name].code is not None, default=None)

    def findings(self) -> list[Finding]:
        return [*role_findings(self.roles), *self.table.all_findings()]

    def column_records(self) -> list[dict[str, Any]]:
        return column_records(self.table, self.roles)


def describe_rows(table: Table, options: given.Describing) -> Unlabelled:
    """Any --target, --time, --group or --weight among the options is set aside too."""
    named = cast(given.Roles, options)
    roles, kept, fields = named_roles(table, named), named_columns(table, named, "keep"), table.fields()
    for field in fields:
        if field.name not in roles:
            roles[field.name] = KEPT if field.name in kept else why_unfit(field, fields) or PREDICTOR
    described = Unlabelled(table, {name: roles[name] for name in table.names})
    if not described.fields:
        raise InputError(
            f"no column of {table.name} tells its rows apart: each is constant, an identifier or left out. "
            "Add rows, or name a column with --keep."
        )
    return described
