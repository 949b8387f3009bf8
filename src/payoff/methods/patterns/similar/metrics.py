"""From --distance to a metric over the table's rows, followed by any examples from outside it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.roles import PREDICTOR, Role
from payoff.learning.text.vocabulary import MOST_TERMS
from payoff.learning.unlabelled import Unlabelled
from payoff.measures.distances import Cosine, Edits, Jaccard, Metric, Minkowski
from payoff.methods.patterns.comparing import chosen_columns, scaled_space
from payoff.methods.patterns.similar.wording import worded
from payoff.methods.patterns.spaces import column_weights, space_findings
from payoff.methods.patterns.texts import terms_of
from payoff.models.encoder import Encoder, Lookup
from payoff.models.patterns.space import Space
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field
from payoff.tables.expressions import columns_in, parse
from payoff.tables.table import Table

DISTANCES = ("mixed", "euclidean", "manhattan", "minkowski", "cosine", "jaccard", "edit")
_WORDED = ("mixed", "euclidean", "cosine")
# No model is saved, and a rare word is the best sign that two texts are alike.
_EVERY_WORD = {"ngrams": 1, "stop_words": False, "min_texts": 1}
_USUAL_POWER, _HIGHEST_POWER = 3, 10
ABSENT = {"no", "false", "none", "0"}


def compared_columns(table: Table, distance: str, options: Any) -> Unlabelled:
    if "power" in options and distance != "minkowski":
        raise InputError("--power belongs to --distance minkowski. Add that, or drop it.")
    if "scale" in options and distance in ("jaccard", "edit"):
        raise InputError(f"--distance {distance} has no scale. Drop --scale.")
    if distance == "edit":
        return chosen_columns(table, {**options, "column": _spelt_columns(table, options)})
    described = _without_condition(chosen_columns(table, options, reads_text=distance in _WORDED), options)
    if distance != "jaccard":
        return described
    amount = Role("ignored", "it is never 0 or blank, so every row has it", code="not-a-set")
    amounts = [field.name for field in described.fields if field.is_numeric and field.values.fill_null(0).ne(0).all()]
    if len(amounts) == len(described.fields):
        raise InputError("--distance jaccard needs categories, or numbers that are 0 for absent. Choose another.")
    return replace(described, roles=described.roles | dict.fromkeys(amounts, amount))


def _without_condition(described: Unlabelled, options: Any) -> Unlabelled:
    """What chose the examples would make them look alike, and no other row can share it."""
    if "like" not in options:
        return described
    named = [described.table.resolve(name, "--like") for name in columns_in(parse(options["like"], "--like"))]
    chose = [name for name in named if described.roles[name] == PREDICTOR]
    rest = replace(
        described,
        roles=described.roles | dict.fromkeys(chose, Role("ignored", "it chose the examples", code="chose-examples")),
    )
    return rest if rest.fields else described


def _spelt_columns(table: Table, options: Any) -> Sequence[str]:
    if named := given.names(options, "column"):
        return named
    ignored = set(map(table.find, given.names(options, "ignore")))
    spelt = [field for field in table.fields() if not field.is_numeric and field.name not in ignored]
    if not spelt:
        raise InputError(f"--distance edit compares text, and {table.name} has none. Name a column with --column.")
    # Codes that only identify rows say nothing by their spelling. Names do.
    codes = [field.name for field in spelt if field.kind == "id" and field.values.str.contains(r"^\S*\d\S*$").all()]
    aside = {*codes, *map(table.find, given.names(options, "id"))}
    return [field.name for field in spelt if field.name not in aside] or [field.name for field in spelt]


def with_words(described: Unlabelled, outside: Table | None, distance: str, options: Any) -> Unlabelled:
    """The terms of each column of text, with rows for the examples from outside after the table's own."""
    tables = [described.table, *([outside] if outside else [])]
    texts = {
        field.name: terms_of(_stacked(tables, field.column).values, _EVERY_WORD | options, MOST_TERMS)
        for field in described.fields
        if field.kind == "text" and distance in _WORDED
    }
    return replace(described, texts=texts)


def read_metric(
    described: Unlabelled, outside: Table | None, distance: str, options: Any
) -> tuple[Metric, list[Finding]]:
    tables = [described.table, *([outside] if outside else [])]
    given_weights = column_weights(described, given.names(options, "weigh"))
    weights = {field.name: given_weights.get(field.name, 1.0) for field in described.fields}
    if distance == "edit":
        texts = {name: _stacked(tables, Column(name, "id")).values.fill_null("") for name in weights}
        tidy = {
            name: text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
            for name, text in texts.items()
        }
        return Edits([(tidy[name], weight) for name, weight in weights.items()]), []
    if distance == "jaccard":
        return _sets(described, tables, weights)
    power = _power(options) if distance == "minkowski" else 1 if distance == "manhattan" else 2
    space = scaled_space(described, options, "tamed" if distance == "mixed" else "standard", 2 / power)
    notes = [*space_findings(space), *(space.surprises(outside) if outside else ())]
    if distance == "cosine" and str(options.get("scale", "")).lower() == "none":
        space = Space(space.encoder, np.zeros_like(space.centre), space.scale)
    # So that two random rows are about 1 apart, however many columns there are.
    unit = np.sqrt(2 * sum(weights.values()) if distance == "mixed" else 1)
    scale = space.scale / unit
    coded, blocks, kept = [], [], list[int]()
    for block, span in space.encoder.spans():
        if isinstance(block, Lookup) and distance != "cosine":
            field = described.table.typed(block.column)
            apart = scale[span.start] * np.sqrt(2)
            # The space only approximates a category of many levels, and here it can be exact.
            if block.width < field.distinct + block.has_blanks:
                coded.append((_codes(tables, field)[0], apart**power))
                continue
            scale[span] = apart / 2 ** (1 / power)
        blocks.append(block)
        kept += range(span.start, span.stop)
    space = Space(Encoder(space.encoder.columns, tuple(blocks)), space.centre[kept], scale[kept])
    is_small = len(described.table) * len(kept) < 100_000
    dtype = np.float32 if distance == "mixed" and "scale" not in options and not is_small else np.float64
    parts = [space.points(table, dtype) if blocks else np.zeros((len(table), 1)) for table in tables]
    points = np.vstack(parts) if outside else parts[0]
    if described.texts:
        scales = {name: np.sqrt(weights[name]) / unit for name in described.texts}
        return worded(described, Minkowski(points, power, coded), scales, is_cosine=distance == "cosine"), notes
    return Cosine.of(points) if distance == "cosine" else Minkowski(points, power, coded), notes


def _power(options: Any) -> float:
    power = options.get("power", _USUAL_POWER)
    if not isinstance(power, int | float) or not 1 <= power <= _HIGHEST_POWER:
        raise InputError(f"--power is a number from 1 to {_HIGHEST_POWER}, not {power}.")
    return power


def _stacked(tables: list[Table], column: Column) -> Field:
    return Field(column, pl.concat([table.typed_as(column).values for table in tables]))


def _codes(tables: list[Table], field: Field) -> tuple[Ints, list[str]]:
    """Each row's place among the keys of the levels, with -1 for a blank."""
    whole = _stacked(tables, field.column if field.kind == "category" else Column(field.name, "category"))
    keys = Field(whole.column, category_keys(whole.levels))
    return np.append(keys.codes, -1)[whole.codes], keys.levels.to_list()


def _has_sizes(field: Field) -> bool:
    return bool(field.levels.ne(0).sum() > 1)


def _sets(described: Unlabelled, tables: list[Table], weights: dict[str, float]) -> tuple[Metric, list[Finding]]:
    flags, coded = {}, []
    for field in described.fields:
        if field.is_numeric:
            flags[field.name] = np.nan_to_num(_stacked(tables, field.column).numbers()) != 0
            continue
        codes, keys = _codes(tables, field)
        no = {keys[0]} if keys in (["n", "y"], ["f", "t"]) else ABSENT
        codes[np.isin(codes, [place for place, key in enumerate(keys) if key in no])] = -1
        coded.append((codes, weights[field.name]))
    matrix = np.column_stack([np.zeros((sum(map(len, tables)), 0), bool), *flags.values()])
    amounts = [name for name, role in described.roles.items() if role.code == "not-a-set"]
    message = f"Left out {words.listed(amounts)}: Jaccard asks what a row has, and a number that is never 0 cannot say."
    notes = [Finding("not-a-set", message, tuple(amounts))] if amounts else []
    if sized := [field.name for field in described.fields if field.is_numeric and _has_sizes(field)]:
        message = (
            f"Jaccard sees only whether a row has {words.listed(sized, joiner='or')}, and not how much. "
            "To count the amounts, drop --distance."
        )
        notes.append(Finding("not-a-set", message, tuple(sized)))
    return Jaccard(matrix, np.array([weights[name] for name in flags], float), coded), notes
