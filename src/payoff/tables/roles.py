"""Which column of a log is the customer, the item, the basket or the time: as the user says, or by its name."""

from collections.abc import Collection, Mapping

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.identifiers import name_words
from payoff.tables.moments import holds_times
from payoff.tables.table import Table

_PEOPLE = ("customer", "user", "client", "account", "member", "patient", "visitor", "session")
_GOODS = ("item", "product", "article", "sku", "description", "stock", "movie", "title")
# By option, likeliest first.
_WORDS = {
    "id": (*_PEOPLE, "case", "id"),
    "user": _PEOPLE,
    "time": ("timestamp", "datetime", "date", "time", "day"),
    "item": (*_GOODS, "event", "action", "page", "activity"),
    "basket": ("basket", "transaction", "order", "invoice", "receipt", "bill", "ticket", "cart", "txn", "tid"),
    "source": ("source", "src", "from"),
    "destination": ("destination", "dest", "dst", "to", "target"),
}
_BESIDE = {"id", "no", "nr", "num", "number", "code", "name", "description", "type", "key"}


def named_like(names: list[str], role: str, likeliest: int | None = None) -> list[str]:
    """The columns with the role's likeliest word in their names, and at most a word such as id or name beside."""
    wordings = {name: set(name_words(name)) for name in names}
    # The end of a link may be from or to anything.
    is_end = role in ("source", "destination")
    for hint in _WORDS[role][:likeliest]:
        spellings = {hint + end for end in ("", "s", *_BESIDE)}
        if found := [
            name for name, said in wordings.items() if said & spellings and (is_end or said <= spellings | _BESIDE)
        ]:
            return found
    return []


def guess_column(table: Table, role: str, taken: Collection[str | None] = ()) -> str | None:
    """The one column that fits. Of product_id and product_name, the name reads better."""
    free = [name for name in table.names if name not in taken]
    found = named_like(free, role)
    if len(found) > 1 and role == "item":
        found = [name for name in found if name.lower().endswith(("name", "description"))]
    elif len(found) > 1 and role in ("id", "user"):
        # Two customers may share a name.
        found = [name for name in found if name.lower().endswith("id")]
    elif not found and role == "time":
        found = [name for name in free if holds_times(table, name)]
    return found[0] if len(found) == 1 else None


def find_columns(table: Table, named: Mapping[str, str | None]) -> tuple[dict[str, str], list[Finding]]:
    """The column for each option. One that is None is guessed, and left out where that fails."""
    columns = {role: table.resolve(name, f"--{role}") for role, name in named.items() if name is not None}
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{words.listed([f'--{role}' for role in columns])} name one column twice. Give each its own.")
    guessed = []
    for role in (role for role, name in named.items() if name is None):
        if guess := guess_column(table, role, columns.values()):
            columns[role] = guess
            guessed.append(words.flag(role, guess))
    note = Finding("columns", f"Read {table.name} with {' '.join(guessed)}.", routine=True)
    return columns, [note] if guessed else []
