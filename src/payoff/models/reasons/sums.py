"""Shares for forms made of weighted sums: linear models, networks and naive Bayes."""

import numpy as np

from payoff.arrays import Floats
from payoff.models.bayes import NaiveBayes
from payoff.models.linear import Network
from payoff.models.reasons.shares import Setting, Sharing, in_pieces, secant


def share_network(network: Network, setting: Setting) -> Sharing:
    """DeepLIFT's rescale rule from the mean row: each unit passes its change back in proportion to its inputs'."""
    origin = setting.usual.mean(axis=0, dtype=float, keepdims=True)
    *hidden, last = network.layers

    def share(features: Floats) -> Floats:
        signal, slopes = np.vstack([origin, features]), []
        for layer in hidden:
            sums = layer.predict(signal)
            signal = np.maximum(sums, 0)
            slopes.append(secant(signal[1:] - signal[0], sums[1:] - sums[0], sums[0] > 0))
        shares, moved = [], features - origin
        for passed in last.weights.reshape(len(last.weights), -1).T:
            for layer, slope in zip(hidden[::-1], slopes[::-1], strict=True):
                passed = (passed * slope) @ layer.weights.T
            shares.append(setting.by_column(passed * moved))
        return np.array(shares)

    return in_pieces(network.predict(origin), share, max(len(layer.weights) for layer in network.layers))


def evidence(bayes: NaiveBayes, features: Floats) -> Floats:
    """[class, row, feature]: the log likelihood of what is observed."""
    centres, levels, slopes, curves = bayes.terms()
    centred = bayes.observed(features) - centres
    return levels[:, None] + centred * (slopes[:, None] + centred * curves[:, None])


def share_evidence(bayes: NaiveBayes, setting: Setting) -> Sharing:
    def against_first(by_class: Floats) -> Floats:
        return by_class[1:] - by_class[0] if len(by_class) == 2 else by_class - by_class.mean(axis=0)

    def share(features: Floats) -> Floats:
        return np.array([setting.by_column(each) for each in against_first(evidence(bayes, features))])

    return in_pieces(against_first(bayes.log_priors()), share, bayes.means.size)
