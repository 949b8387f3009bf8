"""What differs between the engines: spelling, a few functions, and their documented limits."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass

from payoff.errors import InputError

# Well under the 1 GB that SQLite and PostgreSQL take: past this, planning alone takes minutes.
_USABLE_LENGTH = 20_000_000
_CONTROL = re.compile(r"([\x00-\x1f])")


@dataclass(frozen=True)
class Dialect:
    """In a template, {0} and {1} stand for the arguments."""

    title: str
    most_bytes: int = _USABLE_LENGTH
    most_columns: int = 10_000
    double: str = "DOUBLE"
    text: str = "VARCHAR"
    name_quote: str = '"'
    # In order, the replacements that make text safe between quotes.
    escapes: tuple[tuple[str, str], ...] = (("'", "''"),)
    character: str = "CHR({0})"
    code_point: str = "UNICODE({0})"
    greatest: str = "GREATEST({0}, {1})"
    least: str = "LEAST({0}, {1})"
    remainder: str = "MOD({0}, {1})"
    try_number: str = "TRY_CAST({0} AS DOUBLE)"
    # The number in cell {0}, given {1}, which was read from its text.
    exactly: str = "{1}"
    is_text: str = "TYPEOF({0}) = 'VARCHAR'"
    is_boolean: str = "TYPEOF({0}) = 'BOOLEAN'"
    # {0} where the condition holds, and otherwise 0.
    when: str = "{0}*({1})::INT"
    array: str = "[{0}]"
    # Counting from 0.
    element: str = "({0})[1+{1}]"
    # An array of constants. With none, they are packed into text of a fixed width.
    constants: str | None = "'[{0}]'::DOUBLE[]"
    # How `*` drops columns. With none, the scores are joined back to the numbered rows.
    without: str | None = "EXCLUDE"
    # Stops the planner from pasting a step's expressions into every place that uses them.
    fence: str = ""
    # Trees as rows of a list, for engines that are slow to plan or compile a thousand of them written out.
    lists_trees: bool = False
    # Whether the tests run on the engine itself.
    is_tested: bool = True

    def name(self, name: str) -> str:
        quote = self.name_quote
        if quote == "`":
            return quote + name.replace("\\", "\\\\").replace("`", "\\`").replace("\n", "\\n") + quote
        return quote + name.replace(quote, 2 * quote) + quote

    def table(self, typed: str, suffix: str = "") -> str:
        """Dots part a schema from its table, except between double quotes."""
        parts = next(csv.reader([typed], delimiter=".")) if typed.isprintable() else []
        if not parts or not all(parts):
            raise InputError(f'--table takes a name such as customers or sales.customers, not "{typed}".')
        return ".".join(map(self.name, [*parts[:-1], parts[-1] + suffix]))

    def literal(self, text: str) -> str:
        for old, new in self.escapes:
            text = text.replace(old, new)
        pieces = [piece for piece in _CONTROL.split(text) if piece] or [""]
        written = [self.character.format(ord(piece)) if _CONTROL.match(piece) else f"'{piece}'" for piece in pieces]
        return written[0] if len(written) == 1 else f"({' || '.join(written)})"

    def literals(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.literal, texts))


DIALECTS = {
    "sqlite": Dialect(
        "SQLite",
        most_columns=2000,
        double="REAL",
        text="TEXT",
        character="CHAR({0})",
        greatest="MAX({0}, {1})",
        least="MIN({0}, {1})",
        remainder="({0}) % {1}",
        # Beside a number, text counts as one only if all of it is.
        try_number="CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",
        # As text, a float keeps only 15 digits.
        exactly="CASE WHEN TYPEOF({0}) = 'real' AND ABS({0}) < 1e308 THEN {0} ELSE {1} END",
        is_text="TYPEOF({0}) = 'text'",
        is_boolean="TYPEOF({0}) = 'integer'",
        when="{0}*({1})",
        constants=None,
        without=None,
        fence=" LIMIT -1 OFFSET 0",
    ),
    "postgresql": Dialect(
        "PostgreSQL",
        most_columns=1600,
        double="FLOAT8",
        text="TEXT",
        code_point="ASCII({0})",
        try_number="CASE WHEN {0} ~ '^([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-2]?[0-9]?[0-9])?$' THEN {0}::FLOAT8 END",
        is_text="PG_TYPEOF({0}) IN ('text', 'varchar', 'bpchar')",
        is_boolean="PG_TYPEOF({0}) = 'boolean'::REGTYPE",
        array="ARRAY[{0}]",
        constants="'{{{0}}}'::FLOAT8[]",
        without=None,
        fence=" OFFSET 0",
        lists_trees=True,
    ),
    "duckdb": Dialect("DuckDB", try_number="TRY_CAST(REPLACE({0}, '_', '?') AS DOUBLE)", lists_trees=True),
    "bigquery": Dialect(
        "BigQuery",
        is_tested=False,
        most_bytes=1_024_000,
        double="FLOAT64",
        text="STRING",
        name_quote="`",
        escapes=(("\\", "\\\\"), ("'", "\\'")),
        try_number="SAFE_CAST({0} AS FLOAT64)",
        is_text="TYPEOF({0}) = 'STRING'",
        is_boolean="TYPEOF({0}) = 'BOOL'",
        when="IF({1},{0},0)",
        element="{0}[OFFSET({1})]",
        constants="[{0}]",
        without="EXCEPT",
    ),
    "snowflake": Dialect(
        "Snowflake",
        is_tested=False,
        most_bytes=1_000_000,
        escapes=(("\\", "\\\\"), ("'", "''")),
        is_text="TYPEOF(TO_VARIANT({0})) = 'VARCHAR'",
        is_boolean="TYPEOF(TO_VARIANT({0})) = 'BOOLEAN'",
        when="IFF({1},{0},0)",
        element="GET({0},{1})::DOUBLE",
        constants="[{0}]",
    ),
}
