"""Each form of predictor in SQL. A raw score is a list: one value, or one for each class."""

from collections.abc import Sequence

import numpy as np

from payoff.deploy.sql.steps import Steps, case, number, total, weighted
from payoff.deploy.sql.trees import Boosters, branching, moved
from payoff.errors import InputError
from payoff.models.additive import Additive
from payoff.models.bayes import NaiveBayes
from payoff.models.branching import Trees
from payoff.models.formulas import LARGEST, LARGEST_LOG, SMALLEST, Formula
from payoff.models.linear import Linear, Network
from payoff.models.pairs import Pair
from payoff.models.predictors import Blend, LevelRates, LogOdds, PairRates, PerClass, Predictor
from payoff.models.stored_rows import Kernel, Neighbours
from payoff.models.trees import SymmetricTrees


def raw_scores(boosters: Boosters, form: Predictor, features: Sequence[str]) -> list[str]:
    steps = boosters.steps
    match form:
        case SymmetricTrees():
            return [boosters.score(form, features)]
        case Trees():
            outputs = form.values.reshape(len(form.values), -1).T
            return [steps.real(branching(form, features, values)) for values in outputs]
        case Additive():
            return [_additive(steps, form, features)]
        case Linear():
            return _linear(steps, form, features)
        case Network():
            for layer in form.layers[:-1]:
                features = [steps.real(steps.at_least(unit, 0)) for unit in _linear(steps, layer, features)]
            return _linear(steps, form.layers[-1], features)
        case NaiveBayes():
            return _bayes(steps, form, features)
        case Blend():
            return _blend(steps, form, [raw_scores(boosters, part, features) for part in form.parts])
        case PerClass():
            return [score for part in form.parts for score in raw_scores(boosters, part, features)]
        case LevelRates():
            swapped = list(features)
            for feature, rates in zip(form.features, form.rates, strict=True):
                place = f"CAST({features[feature]} AS INTEGER)"
                swapped[feature] = steps.single(steps.pick(rates.astype(np.float32).tolist(), place))
            return raw_scores(boosters, form.inner, swapped)
        case PairRates():
            pairs = [_pair(steps, pair, features) for pair in form.pairs]
            formulas = [_formula(steps, formula, features) for formula in form.formulas]
            return raw_scores(boosters, form.inner, [*features, *pairs, *formulas])
        case LogOdds():
            return _log_odds(steps, form, raw_scores(boosters, form.inner, features))
    is_stored = isinstance(form, Neighbours | Kernel)
    raise InputError(
        f"this model {'compares each row with stored rows of the history' if is_stored else 'is a Python object'}, "
        "which SQL cannot hold. Learn again without --model, or apply it with score."
    )


def probability(steps: Steps, log_odds: str) -> str:
    return steps.real(f"1 / (1 + EXP(-{steps.clipped(log_odds, -30, 30)}))")


def _blend(steps: Steps, form: Blend, parts: list[list[str]]) -> list[str]:
    starts = np.broadcast_to(form.intercept, max([np.size(form.intercept), *map(len, parts)]))
    return [
        steps.real(weighted([part[output] for part in parts], form.weights, start))
        for output, start in enumerate(starts)
    ]


def _pair(steps: Steps, pair: Pair, features: Sequence[str]) -> str:
    questions = zip(pair.features, moved(pair.borders), pair.strides, strict=True)
    cell = total(case([(f"{features[feature]} > {border}", stride)], 0) for feature, border, stride in questions)
    place = steps.let(f"CAST({steps.clipped(cell, 0, len(pair.rates) - 1)} AS INTEGER)")
    return steps.single(steps.pick(pair.rates.astype(np.float32).tolist(), place))


def _formula(steps: Steps, formula: Formula, features: Sequence[str]) -> str:
    def amount(place: int, log_unit: float | None) -> str:
        value = features[place]
        if log_unit is not None:
            value = f"SINH({steps.clipped(value, -LARGEST_LOG, LARGEST_LOG)}) * {number(log_unit)}"
        return steps.real(steps.clipped(value, -LARGEST, LARGEST))

    one, other = map(amount, formula.features, formula.log_units)
    if formula.operation == "share":
        return steps.single(f"{one} / (ABS({one}) + ABS({other}) + {number(SMALLEST)})")
    sign = {"product": "*", "sum": "+", "difference": "-"}[formula.operation]
    return steps.single(f"{one} {sign} {other}")


def _linear(steps: Steps, form: Linear, features: Sequence[str]) -> list[str]:
    outputs = form.weights.T if form.weights.ndim > 1 else form.weights[None]
    starts = np.broadcast_to(form.intercept, len(outputs))
    return [steps.real(weighted(features, weights, start)) for weights, start in zip(outputs, starts, strict=True)]


def _additive(steps: Steps, form: Additive, features: Sequence[str]) -> str:
    lines = [number(form.intercept)]
    for feature, knots, heights in zip(form.features, form.knots.tolist(), form.heights.tolist(), strict=True):
        value = features[feature]
        pieces = [(f"{value} <= {number(knots[0])}", number(heights[0]))]
        for left, right, low, high in zip(knots, knots[1:], heights, heights[1:], strict=False):
            if right > left:
                line = f"{number(low)} + {number((high - low) / (right - left))} * ({value} - {number(left)})"
                pieces.append((f"{value} < {number(right)}", line))
        lines += [case(pieces, number(heights[-1]))] * any(heights)
    return steps.real(total(lines, "\n  + "))


def _bayes(steps: Steps, form: NaiveBayes, features: Sequence[str]) -> list[str]:
    centres, levels, slopes, curves = form.terms()
    observed = list(features)
    if form.reads_counts:
        observed = [
            steps.at_least(f"{x} - {number(origin)}", 0) for x, origin in zip(features, form.origins, strict=True)
        ]
    else:
        for switch in np.arange(len(features))[form.switches]:
            observed[switch] = case([(f"{features[switch]} > {number(form.origins[switch])}", 1)], 0)
    centred = [steps.real(f"{value} - {number(centre)}") for value, centre in zip(observed, centres, strict=True)]
    terms, starts = [*centred, *(f"{value} * {value}" for value in centred)], levels.sum(axis=1) + form.log_priors()
    scores = _linear(steps, Linear(np.hstack([slopes, curves]).T, tuple(starts)), terms)
    if len(scores) == 2:
        return [steps.real(f"{scores[1]} - {scores[0]}")]
    return [steps.real(f"{score} - {steps.largest(scores)}") for score in scores]


def _log_odds(steps: Steps, form: LogOdds, votes: list[str]) -> list[str]:
    shares, floors = [steps.real(steps.clipped(vote, 0, 1)) for vote in votes], list(map(number, form.floors))
    if len(shares) > 1:
        return [steps.real(f"LN({share} + {floor})") for share, floor in zip(shares, floors, strict=True)]
    return [steps.real(f"LN(({shares[0]} + {floors[1]}) / (1 - {shares[0]} + {floors[0]}))")]
