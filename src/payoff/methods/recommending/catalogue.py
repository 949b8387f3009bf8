"""The items, with the titles and descriptions that --items gives them."""

from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.models.patterns.histories import Sparse
from payoff.models.patterns.products import NONE
from payoff.tables.column import Column, Field
from payoff.tables.identifiers import is_named_as_code, name_words
from payoff.tables.labels import naming_most, places_among, read_labels
from payoff.tables.table import Table

_TITLE_WORDS = ("title", "name", "description", "label")
_BANDS = 5


@dataclass(frozen=True)
class Catalogue:
    # Those with events, then those without.
    items: pl.Series
    titles: pl.Series | None = None
    # Items by terms, each row of length 1.
    content: Sparse | None = None
    findings: tuple[Finding, ...] = ()


def read_catalogue(taken: Field, table: Table | None) -> Catalogue:
    if table is None:
        return Catalogue(taken.levels)
    key = _key(taken, table)
    listed = key.levels
    items = pl.concat([taken.levels, listed.filter(places_among(listed, taken.levels, taken.column) == NONE)])
    row = places_among(items, key.values, taken.column)
    fields = [table.typed(name) for name in table.names if name != key.name]
    title, titles, findings = _title(fields), None, []
    if title:
        titles = _spread(table.typed_as(Column(title.name, "text")).values, row).fill_null(items)
    if unlisted := int((row == NONE).sum()):
        message = f"{table.name} lacks {words.count(unlisted, 'item')} of the events, so they have no title or content."
        findings.append(Finding("unlisted-items", message, (key.name,)))
    if twins := key.values.count() - len(listed):
        message = f"{words.count(twins, 'row')} of {table.name} repeated an item. Its first row was used."
        findings.append(Finding("repeated-items", message, (key.name,)))
    parts = [_terms(field, row) for field in fields if field is title or field.kind != "id"]
    content = _unit_rows(hstack(parts, format="csr")) if any(part.nnz for part in parts) else None
    return Catalogue(items, titles, content, (*findings, *table.all_findings()))


def _key(taken: Field, table: Table) -> Field:
    """The column of the same name or, failing that, the one that holds most of the items."""
    names = [found] if (found := table.find(taken.name)) else table.names
    (name, *_), matched = naming_most(table, names, taken.levels, taken.column)
    if matched <= (0 if found else len(taken.levels) / 2):
        raise InputError(
            f"no column of {table.name} holds the values of {taken.name}, such as {taken.levels[0]}. "
            f"Give --items a table with a {taken.name} column that does."
        )
    return read_labels(table, msgspec.structs.replace(taken.column, name=name))


def _title(fields: list[Field]) -> Field | None:
    texts = [
        field
        for field in fields
        if not field.is_numeric and not is_named_as_code(field.name) and field.distinct > 0.8 * field.values.count()
    ]
    named = (field for word in _TITLE_WORDS for field in texts if word in name_words(field.name))
    return next(named, texts[0] if texts else None)


def _spread(values: pl.Series, row: Ints) -> pl.Series:
    return values.gather(pl.Series(row).replace(NONE, None))


def _terms(field: Field, row: Ints) -> Sparse:
    """A column's words, or its band of numbers, weighted by their rarity."""
    cells = _spread(field.values, row)
    if field.is_numeric:
        cells = (cells.rank("min") * _BANDS // (cells.count() + 1)).cast(pl.String)
    terms = pl.DataFrame({"term": cells.str.to_lowercase().str.extract_all(r"\w[\w-]*").list.unique()})
    terms = terms.with_row_index("item").explode("term").drop_nulls().filter(pl.len().over("term") > 1)
    term = terms["term"].rank("dense").to_numpy().astype(np.int64) - 1
    counts = np.bincount(term)
    rarity = np.log(len(row) / counts[term]).astype(np.float32)
    return _unit_rows(csr_array((rarity, (terms["item"].to_numpy(), term)), shape=(len(row), len(counts))))


def _unit_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    matrix.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(matrix.indptr))
    return matrix
