"""Which of the shapes' fields holds the table's keys, and the region of each key."""

import re
import unicodedata
from dataclasses import dataclass

import polars as pl

from payoff import words
from payoff.errors import InputError, suggest
from payoff.tables.formats.shapes import Shapes
from payoff.tables.kinds import glance
from payoff.tables.table import Table

_WHOLE_NUMBER = re.compile(r"0*(\d+?)(\.0*)?")
_EXPONENT = re.compile(r"\d(\.\d+)?e\+\d\d")
# A field that matches this share as many keys as the best one could be the right one.
_CLOSE = 0.7


@dataclass(frozen=True)
class Match:
    field: str
    # Each shape's key. Shapes that share one are one region.
    shape_keys: list[str | None]
    # From the table's spelling to the shapes'.
    keys: dict[str, str]

    def first_shapes(self) -> dict[str, int]:
        first = {key: shape for shape, key in reversed(list(enumerate(self.shape_keys)))}
        return {typed: first[key] for typed, key in self.keys.items()}

    @property
    def counts_the_shapes(self) -> bool:
        """A running number matches any small codes, by chance."""
        found, size = {loosely(key or "") for key in self.shape_keys}, len(self.shape_keys)
        return any(found == set(map(str, range(start, start + size))) for start in (0, 1, 2))


def as_keys(cells: pl.Series) -> pl.Series:
    text = cells.alias("key").cast(pl.String).str.strip_chars().replace("", None)
    return text.str.strip_suffix(".0") if cells.dtype.is_float() else text


def loosely(key: str) -> str:
    """Without leading zeros, letter case, accents or extra spaces."""
    if not key.isascii():
        key = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", key)).replace("\u2019", "'")
    key = " ".join(key.casefold().split()).removeprefix("'")
    # R writes 100000 as 1e+05.
    if _EXPONENT.fullmatch(key):
        key = f"{float(key):.15g}"
    number = _WHOLE_NUMBER.fullmatch(key)
    return number[1] if number else key


def naming_regions(table: Table, shapes: Shapes) -> str | None:
    """The column of words that has the most of the shapes' own. Numbers would match by chance."""
    known = {loosely(key) for field in shapes.fields for key in as_keys(field).drop_nulls() if not key.isdigit()}
    labels = (field for field in table.fields() if field.kind in ("id", "category"))
    found = {field.name: len(known.intersection(map(loosely, glance(field.values)))) for field in labels}
    return max(found, key=found.__getitem__) if any(found.values()) else None


def key_field(shapes: Shapes, given: str) -> str:
    fields = shapes.fields.columns
    found = given if given in fields else next((each for each in fields if each.casefold() == given.casefold()), None)
    if found is None:
        raise InputError(f'no field "{given}" in {shapes.name} (named by --key). {suggest(given, fields, "fields")}')
    return found


def match_keys(column: str, keys: list[str], shapes: Shapes, given: str | None) -> Match:
    fields = shapes.fields.columns if given is None else [key_field(shapes, given)]
    loose = {key: loosely(key) for key in keys}
    matches = [_match(shapes.fields.get_column(field), loose) for field in fields]
    most = max((len(match.keys) for match in matches), default=0)
    if not most:
        held = [f"{match.field} ({next(filter(None, match.shape_keys), 'blank')})" for match in matches]
        raise InputError(
            f"no value of {column}, such as {words.listed(keys[:3], joiner='or') or 'a blank'}, is in {shapes.name}. "
            f"Name with --id a column like one of its fields: {words.listed(held, 12) or 'it has none'}."
        )
    return _likeliest(column, [match for match in matches if len(match.keys) >= _CLOSE * most], shapes.name)


def _match(cells: pl.Series, loose: dict[str, str]) -> Match:
    """An exact spelling comes first, and a loose one counts only if it fits one region."""
    shape_keys = as_keys(cells).to_list()
    exact, by_loose = set(shape_keys) - {None}, dict[str, str | None]()
    for key in exact:
        spelt = loosely(key)
        by_loose[spelt] = None if spelt in by_loose else key
    found = {key: key if key in exact else by_loose.get(spelt) for key, spelt in loose.items()}
    return Match(cells.name, shape_keys, {typed: key for typed, key in found.items() if key is not None})


def _likeliest(column: str, close: list[Match], shapes: str) -> Match:
    close.sort(key=lambda match: (-len(match.keys), -len(set(match.shape_keys))))
    best, ours = close[0], _letters(column)
    plausible = [match for match in close if len(match.keys) == len(best.keys) or not match.counts_the_shapes]
    same = [match for match in plausible if _letters(match.field) == ours]
    alike = [match for match in plausible if ours in _letters(match.field) or _letters(match.field) in ours]
    is_by_chance = best.counts_the_shapes and len(best.keys) < len(best.shape_keys)
    for named in (same, alike):
        # "state" or "id" is too common a name to vouch for a running number.
        if len(named) == 1 and not (named[0].counts_the_shapes and is_by_chance and named[0].field != column):
            return named[0]
    joined = best.first_shapes()
    rivals = [
        match.field
        for match in close[1:]
        if (is_by_chance or len(match.keys) == len(best.keys))
        and any(joined.get(key, shape) != shape for key, shape in match.first_shapes().items())
    ]
    if rivals:
        raise InputError(
            f"{column} could be {words.listed([best.field, *rivals], joiner='or')} in {shapes}, which give different "
            "maps. Name one with --key."
        )
    return best


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name
