"""Faults in a predictor that only some rows would meet, so that trying one row cannot find them."""

from collections.abc import Mapping

import numpy as np

from payoff.models.additive import Additive
from payoff.models.branching import Trees
from payoff.models.linear import Linear, Network
from payoff.models.predictors import Blend, LevelRates, LogOdds, PairRates, PerClass, Predictor
from payoff.models.stored_rows import Kernel, Neighbours
from payoff.models.trees import SymmetricTrees

# A leaf's number is one byte.
_DEEPEST = 8


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def require_places(places: np.ndarray, size: int, noun: str, dimensions: int = 1) -> None:
    """NumPy would read a negative place from the end, in silence."""
    fits = places.dtype.kind in "iu" and places.ndim == dimensions and ((places >= 0) & (places < size)).all()
    require(fits, f"it names a {noun} that it lacks")


def check_form(form: Predictor, width: int, codes: Mapping[int, int]) -> None:
    """`width` counts the features. `codes` has those that hold a level's number, each with how many there are."""
    match form:
        case SymmetricTrees():
            _check_symmetric(form, width)
        case Additive():
            _check_additive(form, width)
        case Trees():
            require_places(form.split_features, width, "feature")
            require_places(form.roots, len(form.values), "node")
            require_places(form.children, len(form.values), "node", 2)
            require((form.covers >= 0).all() and form.covers[form.roots].all(), "a tree has no weight")
        case Linear():
            outputs = form.weights.shape[1:]
            require(form.weights.shape[:1] == (width,) and np.shape(form.intercept) in ((), outputs), "weights misfit")
        case Network():
            for layer in form.layers:
                check_form(layer, width, {})
                width = layer.weights.shape[-1]
        case Neighbours() | Kernel():
            fits = form.rows.shape[1:] == form.scaling.scales.shape == (width,) and len(form.weights) == len(form.rows)
            require(fits, "the stored rows do not fit the features")
        case Blend() | PerClass():
            require(isinstance(form, PerClass) or len(form.weights) == len(form.parts), "a part has no weight")
            for part in form.parts:
                check_form(part, width, codes)
        case LogOdds():
            check_form(form.inner, width, codes)
        case LevelRates():
            for feature, rates in zip(form.features, form.rates, strict=True):
                require(rates.ndim == 1 and len(rates) >= codes.get(feature, np.inf), "a level has no rate")
            check_form(form.inner, width, {at: size for at, size in codes.items() if at not in form.features})
        case PairRates():
            for pair in form.pairs:
                require_places(pair.features, width, "feature")
                require_places(pair.strides, len(pair.rates), "cell")
                fits = pair.features.shape == pair.borders.shape == pair.strides.shape and pair.rates.ndim == 1
                require(fits and len(pair.features), "a pair's cells do not fit its features")
            for formula in form.formulas:
                require_places(np.array(formula.features), width, "feature")
                require(all(unit is None or unit > 0 for unit in formula.log_units), "a logarithm has no unit")
            check_form(form.inner, width + len(form.added), codes)
        case _:
            require(form.origins.shape == (width,) and form.counts.ndim == 1, "the counts do not fit the features")
            require_places(form.switches, width, "feature")


def _check_symmetric(trees: SymmetricTrees, width: int) -> None:
    require_places(trees.split_features, width, "feature")
    require_places(trees.questions, len(trees.split_features), "question", 2)
    count, depth = trees.questions.shape
    require(trees.split_borders.shape == trees.split_features.shape, "a question has no border")
    require(depth <= _DEEPEST and trees.leaves.shape == trees.covers.shape == (count, 2**depth), "a tree lacks leaves")
    require((trees.covers >= 0).all() and trees.covers.any(axis=1).all(), "a tree has no weight")


def _check_additive(lines: Additive, width: int) -> None:
    require_places(lines.features, width, "feature")
    require(len(lines.knots) == len(lines.features) and lines.knots.shape == lines.heights.shape, "a line lacks knots")
    if len(lines.features):
        require(lines.knots.dtype.kind == lines.heights.dtype.kind == "f", "a line's knots are not floats")
        gaps = np.diff(lines.knots, axis=1)
        require((gaps >= 0).all() and gaps.any(axis=1).all(), "a line's knots are out of order")
        require(np.isfinite(np.diff(lines.heights, axis=1)[gaps > 0] / gaps[gaps > 0]).all(), "a line is vertical")
