"""Choose how many components to keep, fit them, and test them on other rows and against chance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.choices import one_of
from payoff.errors import InputError
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.comparing import scaled_space
from payoff.methods.patterns.reducing.factoring import EXACT_UP_TO, fit_axes, leading_axes, left_over, variances
from payoff.methods.patterns.spaces import column_weights
from payoff.models.encoder import Block, Encoder, Lookup
from payoff.models.patterns.components import ComponentModel, Method, component_scores
from payoff.models.patterns.space import Space
from payoff.options import names, seed_of
from payoff.progress import Progress
from payoff.tables.deriving import made_from

if TYPE_CHECKING:
    from payoff.methods.patterns.reducing.worded import WordedPoints

_METHODS = ("pca", "svd", "nmf")
_MOST_CHOSEN, _MOST_FACTORS, _MOST_OF_WIDE = 20, 50, 300
_SAMPLE_ROWS, _SAMPLE_CELLS, _FEWEST_TO_TEST = 10_000, 5_000_000, 20


@dataclass(frozen=True)
class Trial:
    """Components learned from four fifths of a sample, and measured on the rest."""

    held_out: float
    # The same, after each column is shuffled by itself.
    by_chance: float
    # The share of the sum of squares along each leading axis, and the most that a shuffle gave.
    spectrum: Floats
    shuffled_spectrum: Floats
    above_chance: int


@dataclass(frozen=True)
class Reduction:
    described: Unlabelled
    model: ComponentModel
    scores: Floats
    # Shares of the variance: of the whole by component, and of each column by all the components.
    shares: Floats
    kept: dict[str, float]
    trial: Trial | None


def reduce_columns(described: Unlabelled, options: Any, progress: Progress) -> Reduction:
    method, seed = cast(Method, one_of(options, "method", _METHODS, "pca")), seed_of(options)
    is_sparse = method != "pca" and _is_sparse(described)
    space = scaled_space(described, options, "none" if is_sparse else "tamed")
    space = space if method == "pca" else _from_zero(space, described, method, is_sparse)
    worded, random = _worded(described, space, options), random_stream(seed, "reduce")
    points = worded.matrix() if worded else space.points(described.table)
    if (variance := float(variances(points).sum())) <= (1e-9 if worded else 0):
        raise InputError(f"the rows of {described.table.name} do not differ in these columns. Use other columns.")
    size = _SAMPLE_ROWS if worded else min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // points.shape[1], 2000))
    sample = points[random.permutation(len(described.table))[:size]]
    progress("Comparing with chance", 0.3)
    k = _asked_for(options.get("k"), points, variance, method)
    trial = _trial(sample, space, method, k, random) if sample.shape[0] >= _FEWEST_TO_TEST else None
    progress("Finding the components", 0.6)
    axes = fit_axes(sample if method == "nmf" else points, k or max(trial.above_chance if trial else 0, 2), method)
    scores = component_scores(points, axes, method)
    sources, spread, lost = np.array((worded or space).sources()), variances(sample), left_over(sample, axes, method)
    shares = scores.var(axis=0) / variance
    if method == "nmf":
        # Factors overlap, so what they hold together is split by their sizes.
        shares *= _held(lost, spread) / (shares.sum() or 1)
    kept = {name: _held(lost[sources == name], spread[sources == name]) for name in dict.fromkeys(sources.tolist())}
    if worded:
        space, axes = worded.narrowed(axes)
        scores = component_scores(space.points(described.table), axes, method)
    derivations = made_from(described.table, list(kept))
    model = ComponentModel(
        space=space, method=method, axes=axes, blank_is_zero=is_sparse, derivations=derivations, seed=seed
    )
    return Reduction(described, model, scores, shares, kept, trial)


def _worded(described: Unlabelled, space: Space, options: Any) -> "WordedPoints | None":
    if not described.texts:
        return None
    from payoff.methods.patterns.reducing.worded import WordedPoints

    return WordedPoints.of(described, space, column_weights(described, names(options, "weigh")))


def _held(lost: Floats, spread: Floats) -> float:
    return float(np.clip(1 - lost.sum() / spread.sum(), 0, 1)) if spread.sum() else 0.0


def _is_sparse(described: Unlabelled) -> bool:
    """Counts or ratings in one unit: no column is an amount that every row has, and most cells are 0 or blank."""
    empty = [np.mean(np.nan_to_num(field.numbers()) == 0) for field in described.fields if field.is_numeric]
    return bool(empty) and bool(np.mean(empty) >= 0.5) and min(empty) > 0


def _from_zero(space: Space, described: Unlabelled, method: Method, is_sparse: bool) -> Space:
    """The space without its centring, so that a zero stays a zero."""
    blocks: list[Block] = []
    centres, scales = [], [np.zeros(0)]
    for block, span in space.encoder.spans():
        scale, lowest = space.scale[span], 0.0
        if isinstance(block, Lookup):
            scale = scale * ((block.values >= 0).all(axis=0) | (method == "svd"))
        else:
            field = described.table.typed(block.column)
            if is_sparse and field.kind == "number":
                block, scale = msgspec.structs.replace(block, fill=0.0, marks_blanks=False), scale[:1]
            features = np.empty((len(field.values), block.width))
            block.encode({field.name: field}, features)
            lowest = features[:, 0].min() if field.kind == "date" else min(features.min(), 0) * (method == "nmf")
        blocks.append(block)
        centres += [lowest, *[0] * (block.width - 1)]
        scales.append(scale)
    return Space(Encoder(space.encoder.columns, tuple(blocks)), np.array(centres, float), np.concatenate(scales))


def _asked_for(asked: object, points: Floats, variance: float, method: Method) -> int | None:
    """--k as a count. A share is the fewest components that hold it."""
    if asked is None:
        return None
    most = min(*points.shape, _MOST_FACTORS if method == "nmf" else EXACT_UP_TO)
    most = min(most, _MOST_OF_WIDE) if min(points.shape) > EXACT_UP_TO else most
    try:
        number = float(str(asked).removesuffix("%"))
    except ValueError:
        number = np.nan
    if (is_percent := str(asked).endswith("%")) or number < 1:
        share = number / 100 if is_percent else number
        if 0 < share <= 1 and method != "nmf":
            held = np.cumsum(component_scores(points, leading_axes(points, most)[0], method).var(axis=0)) / variance
            if held[-1] < share - 1e-6:
                raise InputError(f"{most} components, the limit, hold only {held[-1]:.0%}. Ask for less with --k.")
            return int(np.searchsorted(held, share - 1e-6)) + 1
    elif number.is_integer() and number <= most:
        return int(number)
    alternative = "" if method == "nmf" else ", or a share such as 90%"
    raise InputError(f"--k is a whole number from 1 to {most} for this table{alternative}, not {asked}.")


def _trial(sample: Any, space: Space, method: Method, k: int | None, random: np.random.Generator) -> Trial:
    rows, is_dense = sample.shape[0], isinstance(sample, np.ndarray)
    cut = rows * 4 // 5

    def shuffled() -> Any:
        parts = [sample[:, span][random.permutation(rows)] for _, span in space.encoder.spans()]
        if is_dense:
            return np.hstack(parts)
        from payoff.methods.patterns.reducing.worded import with_shuffled_terms

        return with_shuffled_terms(parts, sample[:, len(space.scale) :], random)

    def learning_part(points: Floats) -> Floats:
        return points[:cut] - points[:cut].mean(axis=0) if method == "pca" else points[:cut]

    def spectrum(points: Floats) -> Floats:
        part = learning_part(points)
        squares = leading_axes(part, _MOST_CHOSEN)[1] / ((part.astype(float) ** 2).sum() / cut or 1)
        return np.pad(squares, (0, _MOST_CHOSEN - len(squares)))

    def held_out(points: Floats) -> float:
        axes = fit_axes(learning_part(points), k or max(above, 2), method)
        return _held(left_over(points[cut:], axes, method), variances(points[cut:]))

    real = spectrum(sample)
    shuffles = int(np.clip(3e6 // sample.size, 1, 19)) if is_dense else 1
    chance = np.max([spectrum(shuffled()) for _ in range(shuffles)], axis=0)
    # Horn's parallel analysis. Few shuffles understate chance, so they get a margin of three standard errors.
    stands_out = real > chance * (1 + 1e-6 + (3 * np.sqrt(2 / cut) if shuffles < 19 else 0))
    # Without centring, the first axis is the average row, which a shuffle keeps.
    stands_out[0] |= method != "pca" and stands_out[1]
    above = int(np.cumprod(stands_out).sum())
    shown = np.count_nonzero(real)
    return Trial(held_out(sample), held_out(shuffled()), real[:shown], chance[:shown], above)
