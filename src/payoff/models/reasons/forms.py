"""Share a raw score out among the user's columns, in the way that suits the predictor's form."""

from dataclasses import replace

import numpy as np

from payoff.arrays import Floats
from payoff.models.additive import Additive
from payoff.models.predictors import Blend, LevelRates, PerClass, Predictor
from payoff.models.reasons.sampled import share_by_walks
from payoff.models.reasons.shares import Setting, Sharing
from payoff.models.reasons.symmetric import share_symmetric
from payoff.models.trees import SymmetricTrees


def share_out(predictor: Predictor, setting: Setting) -> Sharing:
    match predictor:
        case Blend():
            return _share_blend(predictor, setting)
        case PerClass():
            return _share_classes(predictor, setting)
        case LevelRates():
            inner = share_out(predictor.inner, replace(setting, usual=predictor.swapped(setting.usual)))
            return Sharing(inner.start, lambda rows, weight, into: inner.add(predictor.swapped(rows), weight, into))
        case SymmetricTrees():
            return share_symmetric(predictor, setting)
        case Additive():
            return _share_lines(predictor, setting)
    return share_by_walks(predictor, setting)


def _share_blend(blend: Blend, setting: Setting) -> Sharing:
    parts = [(share_out(part, setting), weight) for part, weight in zip(blend.parts, blend.weights, strict=True)]

    def add(features: Floats, weight: float, into: Floats) -> None:
        for part, own in parts:
            part.add(features, weight * own, into)

    return Sharing(np.ravel(blend.intercept) + sum(own * part.start for part, own in parts), add)


def _share_classes(classes: PerClass, setting: Setting) -> Sharing:
    parts = [share_out(part, setting) for part in classes.parts]

    def add(features: Floats, weight: float, into: Floats) -> None:
        for output, part in enumerate(parts):
            part.add(features, weight, into[output : output + 1])

    return Sharing(np.concatenate([part.start for part in parts]), add)


def _share_lines(additive: Additive, setting: Setting) -> Sharing:
    means = [line.mean(dtype=float) for line in additive.lines(setting.usual)]

    def add(features: Floats, weight: float, into: Floats) -> None:
        for feature, line, mean in zip(additive.features, additive.lines(features), means, strict=True):
            into[0, setting.column_of[feature]] += weight * (line - mean)

    return Sharing(np.array([additive.intercept + sum(means)]), add)
