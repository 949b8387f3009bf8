"""Ward's tree, which joins at each step the two clusters that add least to the squared error."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.patterns.clusters import Regions


@dataclass(frozen=True)
class Hierarchy:
    rows: Floats
    # SciPy's linkage matrix: two nodes, their distance and their rows, for each join.
    joins: Floats

    def cut(self, k: int) -> Regions:
        from scipy.cluster.hierarchy import fcluster

        return Regions(self.rows, fcluster(self.joins, k, "maxclust").astype(np.intp) - 1)

    def top(self, labels: Ints, leaves: int) -> tuple[Floats, Floats, Ints, Ints]:
        """The last joins as brackets: their x and y, then each leaf's rows and commonest label, left to right."""
        from scipy.cluster.hierarchy import dendrogram, to_tree

        drawn = dendrogram(self.joins, leaves, "lastp", no_plot=True)
        nodes = to_tree(self.joins, rd=True)[1]
        members = [labels[nodes[leaf].pre_order()] for leaf in drawn["leaves"]]
        commonest = np.array([np.bincount(own).argmax() for own in members])
        # SciPy puts the leaves at 5, 15, 25 and so on.
        across = (np.array(drawn["icoord"]) - 5) / 10
        return across, np.array(drawn["dcoord"]), np.array([len(own) for own in members]), commonest


def ward(rows: Floats) -> Hierarchy:
    from scipy.cluster.hierarchy import linkage

    return Hierarchy(rows, linkage(rows, "ward"))
