"""Shares for trees of any shape: each split on a row's path is credited with the change in value that it makes."""

import numpy as np

from payoff.arrays import Floats
from payoff.models.branching import Trees
from payoff.models.reasons.shares import Setting, Sharing, in_pieces


def share_paths(trees: Trees, setting: Setting) -> Sharing:
    splits, parents = np.flatnonzero(~trees.leaves()), np.arange(len(trees.values))
    parents[trees.children[splits]] = splits[:, None]
    values = trees.values.reshape(len(parents), -1).astype(float)
    changes = np.ascontiguousarray((values - values[parents]).T) / len(trees.roots)
    asked, has_parent = setting.column_of[trees.split_features[parents]], parents != np.arange(len(parents))

    def share(features: Floats) -> Floats:
        count = len(features)
        nodes, rows = trees.reached(features).ravel(), np.tile(np.arange(count), len(trees.roots))
        totals = np.zeros((len(changes), setting.columns * count))
        while len(below := np.flatnonzero(has_parent.take(nodes))):
            nodes, rows = nodes.take(below), rows.take(below)
            cells = asked.take(nodes) * count + rows
            for total, change in zip(totals, changes, strict=True):
                total += np.bincount(cells, change.take(nodes), len(total))
            nodes = parents.take(nodes)
        return totals.reshape(len(changes), setting.columns, count)

    return in_pieces(values[trees.roots].mean(axis=0), share, 4 * len(trees.roots) + setting.columns)
