"""Read a column in SQL as `tables` reads it, whether the database holds it typed or as text."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase, digits

import polars as pl

from payoff.deploy.sql.dates import read_days
from payoff.deploy.sql.steps import SOURCE, Steps, case
from payoff.tables.categories import BLANK_IN_TEXT, category_keys
from payoff.tables.column import Column

_SPACES = "\t\n\r\u00a0"
# Signs that a category's key spells another way. Each is replaced only where that could make a known level.
_SIGNS = "\u2019\u2013\u00b4\u00b5²³ªº¼½¾™№…℃İ\ufb01\ufb02"
_WIDE_FORMS = "".join(map(chr, [0x3000, *range(0xFF01, 0xFF5F)]))
# SQLite's parser takes only so many calls inside one another.
_REPLACED_AT_ONCE = 12
# A column takes several values while it is read, so a wide table is read in turns.
_READ_AT_ONCE, _STEPS_TO_READ = 150, 6
_AROUND_NUMBERS = " +-()%$€£¥₹₩₽₺₪₫₱₦฿¢"
_CURRENCIES = ("usd ", "eur ", "gbp ", "chf ", "jpy ", "cad ", "aud ", "inr ")
_TRUTHS = ({"true", "yes", "t", "y", "1"}, {"false", "no", "f", "n", "0"})


def keys_of(texts: Sequence[str]) -> list[str]:
    return category_keys(pl.Series(texts, dtype=pl.String)).to_list()


class Cells:
    def __init__(self, steps: Steps) -> None:
        self.steps, self.dialect = steps, steps.dialect
        # The values of the derived columns, by name.
        self.derived: dict[str, str] = {}
        self.read: dict[str, str] = {}

    def value(self, column: Column) -> str:
        """A number, a rank or days since 1970. NULL for a blank."""
        if column.name in self.derived:
            return self.derived[column.name]
        if column.order:
            levels = keys_of(column.order)
            ranks = [(self.dialect.literal(level), rank) for rank, level in enumerate(levels, 1)]
            return self.steps.real(case(ranks, of=self.key(column, levels)))
        text = self.steps.let(f"LOWER(TRIM({self._replaced(self._text(column.name), dict.fromkeys(_SPACES, ' '))}))")
        value = read_days(self.steps, text, column) if column.kind == "date" else self._number(text, column)
        if not column.missing:
            return value
        return self.steps.real(case([(self._is_one_of(self._key(column, ()), keys_of(column.missing)), "NULL")], value))

    def key(self, column: Column, levels: Sequence[str]) -> str:
        """The cell's category key, as far as is needed to tell these levels. NULL for a blank."""
        key = self._key(column, levels)
        blanks = [*(() if column.order else BLANK_IN_TEXT), *keys_of(column.missing)]
        return self.steps.let(case([(self._is_one_of(key, blanks), "NULL")], key)) if blanks else key

    def identifier(self, name: str) -> str:
        text = self.steps.let(f"TRIM({self._text(name)}, {self.dialect.literal(' ' + _SPACES)})")
        blanks = dict.fromkeys([*BLANK_IN_TEXT, *map(str.upper, BLANK_IN_TEXT)])
        return self.steps.let(case([(f"NOT {self._is_one_of(text, list(blanks))}", text)], "''"))

    def _cell(self, name: str) -> str:
        if name not in self.read:
            # Unqualified, a column that is missing would be text to SQLite.
            cell = f"{SOURCE}.{self.dialect.name(name.replace(chr(0), ''))}"
            self.read[name] = self.steps.let(cell, wait=len(self.read) // _READ_AT_ONCE * _STEPS_TO_READ)
        return self.read[name]

    def _text(self, name: str) -> str:
        return f"CAST({self.derived.get(name) or self._cell(name)} AS {self.dialect.text})"

    def _is_one_of(self, text: str, choices: Sequence[str]) -> str:
        return f"{text} IN ({self.dialect.literals(choices)})"

    def _replaced(self, text: str, changes: dict[str, str]) -> str:
        for count, change in enumerate(changes.items(), 1):
            text = f"REPLACE({text}, {self.dialect.literals(change)})"
            text = text if count % _REPLACED_AT_ONCE else self.steps.let(text)
        return text

    def _key(self, column: Column, levels: Sequence[str]) -> str:
        text, known = self._text(column.name), [*levels, *keys_of(column.missing)]
        yes, no = (truths.intersection(levels) for truths in _TRUTHS)
        if len(yes) == len(no) == 1 and column.name not in self.derived:
            # A loader may have turned Yes and No into a boolean.
            meant = [("'true'", *yes), ("'1'", *yes), ("'false'", *no), ("'0'", *no)]
            spelt = case([(stored, f"'{level}'") for stored, level in meant], text, of=text)
            text = case([(self.dialect.is_boolean.format(self._cell(column.name)), spelt)], text)
        text = self.steps.let(self._replaced(text, dict.fromkeys(_SPACES, " ") | _respellings(known)))
        if any(" " in level for level in known):
            text = f"REPLACE(REPLACE(REPLACE({text}, '    ', ' '), '   ', ' '), '  ', ' ')"
            text = f"REPLACE({text}, '  ', ' ')"
        key = self.steps.let(f"LOWER(TRIM({text}))")
        return self._as_whole_number(key) if any(re.fullmatch("-?[0-9]+", level) for level in known) else key

    def _as_whole_number(self, key: str) -> str:
        """7 for 07 and 7.0."""
        ends = [
            (f"REPLACE({key}, ',', '.') LIKE '%{end}'", f"SUBSTR({key}, 1, LENGTH({key}) - {len(end)})")
            for end in (".0", ".00")
        ]
        whole = self.steps.let(case(ends, key))
        branches = [
            (f"{whole} IN ('', '-')", key),
            (f"LTRIM({whole}, '{digits}') = ''", f"COALESCE(NULLIF(LTRIM({whole}, '0'), ''), '0')"),
            (f"RTRIM({whole}, '{digits}') = '-'", whole),
        ]
        return self.steps.let(case(branches, key))

    def _number(self, text: str, column: Column) -> str:
        steps, dialect = self.steps, self.dialect
        text = steps.let(self._replaced(text, {"\u2212": "-", "\u2013": "-", "\u2019": "'"}))
        letters = dialect.literal(ascii_lowercase + "°/")
        bare = [
            (
                f"{self._is_one_of(f'SUBSTR({text}, 1, 4)', _CURRENCIES)} OR {text} LIKE '%$_%'",
                f"LTRIM({text}, {letters})",
            ),
            (f"RTRIM({text}, {letters}) LIKE '% '", f"RTRIM({text}, {letters})"),
        ]
        body = steps.let(f"TRIM({case(bare, text)}, '{_AROUND_NUMBERS}')")
        grouped = {" ": "", "'": ""}
        if column.decimal == ",":
            # A column of a numeric type is written with a point, whatever the history had.
            is_text = steps.let(dialect.is_text.format(self._cell(column.name)))
            is_local = f"{is_text} AND ({body} LIKE '%,%' OR {body} LIKE '%.___' AND {body} NOT LIKE '0.%')"
            spelt = [(is_local, self._replaced(body, grouped | {".": "", ",": "."}))]
            plain = steps.let(case(spelt, self._replaced(body, grouped)))
        else:
            has_groups = f"LTRIM({body}, '{digits}') <> '' AND {body} NOT LIKE '%.%,%' AND ({_ends_a_group(body)})"
            plain = steps.let(case([(has_groups, self._replaced(body, grouped | {",": ""}))], body))
        scaled = case([(f"RTRIM({text}, '%)-') <> RTRIM({text}, ')-')", f"{plain} || 'e-2'")], plain)
        size = steps.let(dialect.try_number.format(steps.let(scaled)))
        is_negative = f"{text} LIKE '%(%' OR REPLACE({text}, 'e-', '') LIKE '%-%'"
        value = case([(f"{size} < 1e308", case([(is_negative, f"-{size}")], size))])
        return steps.real(dialect.exactly.format(self._cell(column.name), value))


def _ends_a_group(body: str) -> str:
    """Whether the whole part ends with a mark and three digits."""
    marked = f"(REPLACE(REPLACE({body}, ' ', ','), SUBSTR(LTRIM({body}, '{digits}'), 1, 1), ',') || '.')"
    return f"LTRIM({body}, '{digits}') NOT LIKE '.%' AND {marked} LIKE '%,___.%'"


def _respellings(levels: Sequence[str]) -> dict[str, str]:
    """Not every engine normalises Unicode, or knows the case of letters beyond ASCII."""
    known = "\n".join(levels)
    letters = sorted(letter for letter in set(known) if not letter.isascii())
    capitals = [letter.upper() for letter in letters if len(letter.upper()) == 1]
    apart = [unicodedata.normalize("NFD", letter) for letter in (*letters, *capitals) if letter < "\u1100"]
    others = [*apart, *capitals, *_SIGNS, *(_WIDE_FORMS if max(letters, default="") > "\u3000" else "")]
    keys = [key or " " for key in keys_of(others)]
    return {other: key for other, key in zip(others, keys, strict=True) if other != key and key in known}
