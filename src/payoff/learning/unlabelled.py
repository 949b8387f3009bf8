"""Which columns describe a row, where there is no target."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from payoff import options as given
from payoff import words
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

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from payoff.models.text.vocabulary import Vocabulary


class Terms(NamedTuple):
    vocabulary: "Vocabulary"
    # Weighted, with a row for each text.
    matrix: "csr_array"


@dataclass(frozen=True)
class Unlabelled:
    table: Table
    roles: dict[str, Role]
    # The columns whose words are read.
    texts: dict[str, Terms] = field(default_factory=dict)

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


def describe_rows(table: Table, options: given.Describing, *, reads_text: bool = False) -> Unlabelled:
    """Any --target, --time, --group or --weight among the options is set aside too."""
    named = cast(given.Roles, options)
    roles, kept, fields = named_roles(table, named), named_columns(table, named, "keep"), table.fields()
    for each in fields:
        if each.name not in roles:
            roles[each.name] = (
                KEPT if each.name in kept else why_unfit(each, fields, reads_text=reads_text) or PREDICTOR
            )
    described = Unlabelled(table, {name: roles[name] for name in table.names})
    if not described.fields:
        if texts := [name for name, role in roles.items() if role.code == "free-text"]:
            raise InputError(
                f"{table.name} has only free text to go by ({words.listed(texts)}). "
                "Use cluster, similar with its default distance, or reduce --method svd, which read words."
            )
        raise InputError(
            f"no column of {table.name} tells its rows apart: each is constant, an identifier or left out. "
            "Add rows, or name a column with --keep."
        )
    return described
