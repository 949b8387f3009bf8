"""Fit the space in which every column counts the same, whatever its kind or unit."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.levels import commonest, level_counts
from payoff.models.encoder import Block, Encoder, Lookup, Numeric
from payoff.models.patterns.space import Space
from payoff.models.patterns.word_axes import WordAxes
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field

_MOST_CELLS, _NARROWEST, _WIDEST = 60_000_000, 12, 60
_FEWEST_ROWS = 3
_LONG_TAIL, _TAME = 1.0, 0.3


def fit_space(
    described: Unlabelled,
    weights: Mapping[str, float] | None = None,
    *,
    scaled: bool = True,
    logs: bool = True,
    untamed: Collection[str] = (),
    texts: Sequence[WordAxes] = (),
) -> Space:
    """Each column's dimensions are centred, and their variances add up to its weight, which is 1 unless given.

    A long right tail is first put on a logarithmic scale. A blank number sits at the median, and one standard
    deviation to the side; a blank category is one more level. Without `scaled`, numbers keep their own units,
    two levels are 1 apart, and a weight multiplies squared differences. Of the columns whose words are read, only
    those in `texts` are placed.
    """
    table = described.table
    # A kept identifier, or text whose words are not read, is compared as a category.
    fields = [
        field if field.is_numeric or field.kind == "category" else table.typed_as(Column(field.name, "category"))
        for field in described.fields
        if field.name not in described.texts
    ]
    categories = sum(not field.is_numeric for field in fields)
    widest = int(np.clip(_MOST_CELLS / len(table) / max(categories, 1), _NARROWEST, _WIDEST))
    blocks: list[Block] = []
    centres, scales = [np.zeros(0)], [np.zeros(0)]
    for field in fields:
        block, centre, scale, variance = (
            _number(field, scaled and logs and field.name not in untamed)
            if field.is_numeric
            else _category(field, widest)
        )
        weight = (weights or {}).get(field.name, 1.0)
        blocks.append(block)
        centres.append(centre)
        scales.append(scale * np.sqrt(weight / (variance if scaled and variance > 0 else 1)))
    for text in texts:
        features = text.projected(described.texts[text.column].matrix)
        centres.append(features.mean(axis=0))
        weight = (weights or {}).get(text.column, 1.0)
        scales.append(np.full(text.width, np.sqrt(weight / max(features.var(axis=0).sum(), 1e-6))))
    encoder = Encoder(tuple(field.column for field in fields), tuple(blocks))
    return Space(encoder, np.concatenate(centres), np.concatenate(scales), tuple(texts))


def column_weights(described: Unlabelled, given: tuple[str, ...]) -> dict[str, float]:
    """The values of `--weigh COL=N`."""
    weights, used = {}, {field.name for field in described.fields}
    for each in given:
        name, _, number = each.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = np.nan
        if not name or not 0 < weight <= 1e6:
            raise InputError(
                f'--weigh takes a column and a number above 0, up to a million, such as "income=2", not "{each}". '
                "To leave a column out, use --ignore."
            )
        if (name := described.table.resolve(name, "--weigh")) not in used:
            raise InputError(f"--weigh names {name}, which is left out. Drop it, or add {words.flag('keep', name)}.")
        weights[name] = weight
    return weights


def logged_columns(space: Space) -> list[str]:
    return [block.column for block in space.encoder.blocks if isinstance(block, Numeric) and block.log_unit]


def space_findings(space: Space) -> list[Finding]:
    names = logged_columns(space)
    message = f"Put {words.listed(names, 12)} on a logarithmic scale, so that a few large values do not decide all."
    return [Finding("long-tail", message, tuple(names), routine=True)] if names else []


def _number(field: Field, logs: bool) -> tuple[Block, Floats, Floats, float]:
    values = Numeric(field.name).measure({field.name: field})
    known = ~np.isnan(values)
    present = values[known] if known.any() else np.zeros(1)
    log_unit = _log_unit(present) if logs and field.kind == "number" and field.distinct >= 10 else None
    block = Numeric(field.name, float(np.median(present)), not known.all(), log_unit=log_unit)
    features = np.empty((len(values), block.width), order="F")
    block.encode({field.name: field}, features)
    varies = present.min() < present.max()
    scale = np.array([1.0, features[known, 0].std() if varies else 1.0])[: block.width]
    variances = features.var(axis=0) * np.array([varies, True])[: block.width]
    return block, features.mean(axis=0), scale, float(variances @ scale**2)


def _log_unit(values: Floats) -> float | None:
    """The mildest logarithm that removes a long right tail."""
    if _skew(values) <= _LONG_TAIL:
        return None
    sample = np.sort(values)[np.linspace(0, len(values) - 1, min(len(values), 5000)).astype(int)]
    # A small unit would split values on both sides of zero into two heaps.
    shares = (0.9,) if (sample < 0).mean() > 0.02 else (0.9, 0.75, 0.5, 0.25, 0.1, 0.02)
    units = np.maximum(np.quantile(np.abs(sample[sample != 0]), shares), 1e-100)
    return float(next((unit for unit in units if _skew(np.arcsinh(sample / unit)) < _TAME), units[-1]))


def _skew(values: Floats) -> float:
    centred = values - values.mean()
    squares = centred * centred
    return float((squares * centred).mean() / (squares.mean() ** 1.5 or 1))


def _category(field: Field, widest: int) -> tuple[Block, Floats, Floats, float]:
    keys = category_keys(field.levels).to_numpy()
    # By key, so that the dimensions do not depend on how a level happens to be spelt.
    order = np.argsort(keys)
    counts = level_counts(field)[np.append(order, len(keys))]
    keys, has_blanks = keys[order], bool(counts[-1])
    if len(keys) <= widest:
        values, counts = np.eye(len(counts) + 1)[:, np.flatnonzero(counts)], np.append(counts, 0)
    else:
        # Rare levels stay out of the model: they may name people.
        common = counts[:-1] >= _FEWEST_ROWS
        keys, counts = keys[common], np.append(counts[:-1][common], [counts[-1], counts[:-1][~common].sum()])
        values = _crowded(counts, widest)
    shares = counts / counts.sum()
    centre = shares @ values
    # What was never seen is an average row.
    values[counts == 0] = centre
    block = Lookup(field.name, tuple(keys), values.astype(np.float32), has_blanks)
    return block, centre, np.full(len(centre), 0.5**0.5), float(shares @ ((values - centre) ** 2).sum(axis=1)) / 2


def _crowded(counts: Floats, width: int) -> Floats:
    """The commonest levels get a dimension each. The rest get random directions, which are all about as far apart."""
    ranked = commonest(counts)
    if len(ranked) <= width:
        return (np.arange(len(counts))[:, None] == ranked).astype(float)
    own, values = width // 2, np.zeros((len(counts), width))
    values[ranked[:own], np.arange(own)] = 1
    directions = random_stream(0, "levels").normal(size=(len(ranked) - own, width - own))
    values[ranked[own:], own:] = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return values
