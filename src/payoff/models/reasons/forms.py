"""Share a raw score out among the user's columns, in the way that suits the predictor's form."""

from dataclasses import replace

import numpy as np

from payoff.arrays import Floats
from payoff.models.additive import Additive
from payoff.models.bayes import NaiveBayes
from payoff.models.branching import Trees
from payoff.models.linear import Linear, Network
from payoff.models.predictors import Blend, LevelRates, LogOdds, PairRates, PerClass, Predictor
from payoff.models.reasons.distances import share_kernel, share_neighbours
from payoff.models.reasons.paths import share_paths
from payoff.models.reasons.sampled import share_by_walks
from payoff.models.reasons.shares import Setting, Sharing, secant
from payoff.models.reasons.sums import share_evidence, share_network
from payoff.models.reasons.symmetric import share_symmetric
from payoff.models.stored_rows import Kernel, Neighbours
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
        case PairRates():
            return _share_pairs(predictor, setting)
        case SymmetricTrees():
            return share_symmetric(predictor, setting)
        case Additive():
            return _share_lines(predictor, setting)
        case LogOdds():
            return _share_log_odds(predictor, setting)
        case Trees():
            return share_paths(predictor, setting)
        case Linear():
            return share_network(Network((predictor,)), setting)
        case Network():
            return share_network(predictor, setting).centred(setting)
        case NaiveBayes():
            return share_evidence(predictor, setting).centred(setting)
        case Kernel():
            return share_kernel(predictor, setting).centred(setting)
        case Neighbours():
            return share_neighbours(predictor, setting)
    return share_by_walks(predictor, setting).centred(setting)


def _share_pairs(form: PairRates, setting: Setting) -> Sharing:
    """Each pair stands as a column of its own, whose share is then halved between its two."""
    columns = setting.columns + len(form.added)
    column_of = np.append(setting.column_of, np.arange(setting.columns, columns))
    inner = share_out(form.inner, Setting(column_of, columns, form.extended(setting.usual)))

    def add(features: Floats, weight: float, into: Floats) -> None:
        shares = weight * inner.shares(form.extended(features), columns)
        into += shares[:, : setting.columns]
        for place, pair in enumerate(form.added, setting.columns):
            for column in setting.column_of[[pair.features[0], pair.features[-1]]]:
                into[:, column] += shares[:, place] / 2

    return Sharing(inner.start, add)


def _share_log_odds(form: LogOdds, setting: Setting) -> Sharing:
    inner = share_out(form.inner, setting)

    def raw(votes: Floats) -> Floats:
        return form.of(votes[:, 0])[:, None] if len(inner.start) == 1 else form.of(votes)

    start = raw(inner.start[None])

    def add(features: Floats, weight: float, into: Floats) -> None:
        shares = inner.shares(features, setting.columns)
        moves = shares.sum(axis=1).T
        tangent = (raw(inner.start[None] + 1e-7) - start) / 1e-7
        into += weight * shares * secant(raw(inner.start + moves) - start, moves, tangent).T[:, None]

    return Sharing(start[0], add)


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
