"""A query as a chain of steps, in which each value is worked out once and carried only while it is needed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from payoff.deploy.sql.dialects import Dialect
from payoff.errors import InputError

ROW = "payoff_row"
SOURCE = "payoff_0"
# No name or literal holds a NUL, so users' text is never taken for a reference.
_REFERENCE = re.compile("\0([0-9]+)\0")
# Sums go in brackets of this many terms, far below any engine's limit on depth.
_GROUP = 24


def number(value: float) -> str:
    """With an exponent, which makes it a float and not a decimal or an integer."""
    written = repr(float(value)).removesuffix(".0")
    written += "" if "e" in written else "e0"
    return f"({written})" if written.startswith("-") else written


def total(terms: Iterable[str], gap: str = " + ") -> str:
    terms = list(terms) or ["0"]
    while len(terms) > _GROUP:
        terms = [f"({gap.join(terms[start : start + _GROUP])})" for start in range(0, len(terms), _GROUP)]
    return gap.join(terms)


def weighted(values: Iterable[str], weights: Iterable[float], start: float = 0) -> str:
    terms = (f"{number(weight)} * {value}" for value, weight in zip(values, weights, strict=True) if weight)
    return total([*terms, number(start)])


def case(branches: Iterable[tuple[str, object]], otherwise: object = "NULL", of: str = "") -> str:
    whens = "".join(f" WHEN {test} THEN {value}" for test, value in branches)
    return f"CASE{of and ' '}{of}{whens} ELSE {otherwise} END" if whens else str(otherwise)


def packed(values: Iterable[float]) -> tuple[str, int]:
    """The values as text of one width, and that width."""
    written = _short(values)
    width = max(map(len, written))
    return "".join(value.rjust(width) for value in written), width


def _short(values: Iterable[float]) -> list[str]:
    return [f"{value:.13g}" for value in values]


@dataclass(frozen=True)
class _Value:
    sql: str
    needs: frozenset[int]
    step: int
    # The table over whose rows it is a sum.
    over: str
    # The step after which it may be used.
    ready: int


class Steps:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.tables: list[str] = []
        self._values: list[_Value] = []
        self._known: dict[str, int] = {}

    def let(self, sql: str, over: str = "", wait: int = 0) -> str:
        """A reference to the expression's value, for use in later expressions."""
        if _REFERENCE.fullmatch(sql):
            return sql
        if sql not in self._known:
            needs = _references(sql)
            self._known[sql] = len(self._values)
            step = 1 + max((self._values[need].ready for need in needs), default=0)
            self._values.append(_Value(sql, needs, step, over, step + wait))
        return f"\0{self._known[sql]}\0"

    def real(self, sql: str) -> str:
        return self.let(sql if _REFERENCE.fullmatch(sql) else f"CAST({sql} AS {self.dialect.double})")

    def single(self, sql: str) -> str:
        """Rounded to 32 bits, as the encoder keeps it, by Veltkamp's split: not every engine has the type."""
        value, splitter = self.real(sql), number(2**29 + 1)
        return self.let(f"{value} * {splitter} - ({value} * {splitter} - {value})")

    def at_least(self, sql: str, low: float) -> str:
        return self.dialect.greatest.format(sql, number(low))

    def clipped(self, sql: str, low: float, high: float) -> str:
        """For a value that is never NULL, which the engines treat differently here."""
        return self.dialect.least.format(self.at_least(sql, low), number(high))

    def largest(self, values: Sequence[str]) -> str:
        if len(values) == 1:
            return self.real(values[0])
        return self.real(self.dialect.greatest.format(self.largest(values[::2]), self.largest(values[1::2])))

    def constants(self, values: Iterable[float]) -> str:
        return str(self.dialect.constants).format(",".join(_short(values)))

    def pick(self, values: Iterable[float], place: str) -> str:
        """The value at a place, counting from 0."""
        if self.dialect.constants:
            return self.dialect.element.format(self.constants(values), place)
        text, width = packed(values)
        return f"CAST(SUBSTR('{text}',1+{width}*({place}),{width}) AS REAL)"

    def query(self, table: str, outputs: Mapping[str, str]) -> str:
        """The table's own columns, then the outputs."""
        dialect, results = self.dialect, {name: self.let(sql) for name, sql in outputs.items()}
        wanted = _references("".join(results.values()))
        last = max(self._values[value].step for value in wanted)
        # The last step that hands each value on.
        until = dict.fromkeys(wanted, last)
        for place in reversed(range(len(self._values))):
            for need in self._values[place].needs if place in until else ():
                until[need] = max(until.get(need, 0), self._values[place].step - 1)

        kept = "" if dialect.without else "MATERIALIZED "
        numbered = f"{SOURCE} AS {kept}(SELECT *, ROW_NUMBER() OVER () AS {ROW} FROM {table})"
        steps = [*self.tables, numbered, *(self._step(step, until) for step in range(1, last + 1))]
        added = ", ".join(f"{value} AS {dialect.name(name)}" for name, value in results.items())
        if dialect.without:
            own, source = self._all_but([ROW, *map(_name, sorted(wanted))]), f"payoff_{last}"
        else:
            own, source = f"{SOURCE}.*", f"payoff_{last} JOIN {SOURCE} USING ({ROW})"
        sql = "WITH " + ",\n".join(steps) + f"\nSELECT {own}, {added}\nFROM {source}\nORDER BY {ROW}\n"
        return _REFERENCE.sub(lambda found: _name(int(found[1])), sql)

    def _step(self, step: int, until: Mapping[int, int]) -> str:
        dialect, before = self.dialect, f"payoff_{step - 1}"
        new = {place: self._values[place] for place in sorted(until) if self._values[place].step == step}
        earlier = [place for place in sorted(until) if self._values[place].step < step]
        carried = [_name(place) for place in earlier if until[place] >= step]
        if (width := 1 + len(carried) + len(new)) > dialect.most_columns:
            raise InputError(
                f"this model needs {width:,} columns at once, and {dialect.title} allows {dialect.most_columns:,}. "
                "Learn again from fewer columns with --ignore, export it with --sql duckdb, or use score."
            )
        spent = [_name(place) for place in earlier if until[place] == step - 1]
        own = f"{before}.{self._all_but(spent)}" if dialect.without else ", ".join([ROW, *carried])
        columns = ",\n  ".join([own, *(f"{value.sql} AS {_name(place)}" for place, value in new.items())])
        summed = next((f" CROSS JOIN {value.over} GROUP BY ALL" for value in new.values() if value.over), "")
        return f"payoff_{step} AS (SELECT {columns}\nFROM {before}{summed}{dialect.fence})"

    def _all_but(self, names: Sequence[str]) -> str:
        return f"* {self.dialect.without} ({', '.join(names)})" if names else "*"


def _references(sql: str) -> frozenset[int]:
    return frozenset(map(int, _REFERENCE.findall(sql)))


def _name(place: int) -> str:
    return f"_p{place}"
