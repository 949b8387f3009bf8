"""Trees in SQL: written out, listed within the query, or kept in a table of leaves beside it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.deploy.sql.steps import Steps, case, number, packed, total
from payoff.models.branching import Trees
from payoff.models.trees import SymmetricTrees


def moved(borders: Floats) -> list[str]:
    """Halfway between the 32-bit values on each side, so that no engine's reading of digits moves a row across."""
    below = borders.astype(np.float32)
    below = np.where(below > borders, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = (below.astype(float) + np.nextafter(below, np.float32(np.inf))) / 2
    return [f"{border:.10g}" for border in halfway]


def branching(trees: Trees, features: Sequence[str], values: Floats) -> str:
    borders, is_leaf, sizes = moved(trees.thresholds), trees.leaves(), np.ones(len(values), int)
    for node in np.flatnonzero(~is_leaf)[::-1]:
        sizes[node] = sizes[trees.children[node]].sum()

    def written(node: int) -> str:
        # Only the smaller side nests, so the depth is at most the logarithm of the leaves.
        branches = []
        while not is_leaf[node]:
            low, high = trees.children[node]
            sign, smaller, larger = ("<=", low, high) if sizes[low] < sizes[high] else (">", high, low)
            branches.append((f"{features[trees.split_features[node]]} {sign} {borders[node]}", written(smaller)))
            node = larger
        return case(branches, number(values[node]))

    return "(" + total(map(written, trees.roots), "\n  + ") + f") / {number(len(trees.roots))}"


class Boosters:
    """Sums of symmetric trees. Given a table's name, it gathers their splits and leaves for that table."""

    def __init__(self, steps: Steps, table: str = "") -> None:
        self.steps, self.table = steps, table
        self._parts: list[pl.DataFrame] = []

    def leaves(self) -> pl.DataFrame | None:
        return pl.concat(self._parts, how="diagonal") if self._parts else None

    def score(self, trees: SymmetricTrees, features: Sequence[str]) -> str:
        is_listed = self.table or self.steps.dialect.lists_trees
        summed = self._listed(trees, features) if is_listed else self._written_out(trees, features)
        return self.steps.real(f"{summed} + {number(trees.intercept)}")

    def _leaf(self, answers: Sequence[str]) -> str:
        return "+".join(self.steps.dialect.when.format(2**level, answer) for level, answer in enumerate(answers))

    def _written_out(self, trees: SymmetricTrees, features: Sequence[str]) -> str:
        splits = zip(trees.split_features, moved(trees.split_borders), strict=True)
        answers = [f"{features[feature]}>{border}" for feature, border in splits]
        terms = (
            self.steps.pick(leaves, self._leaf([answers[question] for question in asked]))
            for asked, leaves in zip(trees.questions, trees.leaves.tolist(), strict=True)
        )
        return total(terms, "\n  + ")

    def _listed(self, trees: SymmetricTrees, features: Sequence[str]) -> str:
        steps, dialect, levels = self.steps, self.steps.dialect, range(trees.questions.shape[1])
        used, places = np.unique(trees.split_features, return_inverse=True)
        row = steps.let(dialect.array.format(", ".join(features[feature] for feature in used)))
        borders = np.array(moved(trees.split_borders))
        splits = {f"payoff_feature_{level}": places[trees.questions[:, level]].tolist() for level in levels}
        splits |= {f"payoff_border_{level}": borders[trees.questions[:, level]].tolist() for level in levels}
        leaf = self._leaf([f"{dialect.element.format(row, f'payoff_feature_{n}')} > payoff_border_{n}" for n in levels])
        if self.table:
            text, width = packed(trees.leaves.ravel().tolist())
            part, length = len(self._parts), width * trees.leaves.shape[1]
            # The bars keep a loader from trimming the padding.
            leaves = [f"|{text[start : start + length]}|" for start in range(0, len(text), length)]
            self._parts.append(pl.DataFrame({"payoff_part": part, "payoff_leaves": leaves, **splits}))
            value = f"CAST(TRIM(SUBSTR(payoff_leaves, 2 + {width} * ({leaf}), {width})) AS {dialect.double})"
            return steps.let(f"SUM({case([(f'payoff_part = {part}', value)])})", over=self.table)
        name, rows = f"payoff_trees_{len(steps.tables)}", []
        for leaves_of_tree, *split in zip(trees.leaves.tolist(), *splits.values(), strict=True):
            cells = [f"'{cell}'::{dialect.double}" if isinstance(cell, str) else str(cell) for cell in split]
            rows.append(f"({', '.join(cells)}, {steps.constants(leaves_of_tree)})")
        listed = ",\n  ".join(rows)
        steps.tables.append(f"{name} ({', '.join(splits)}, payoff_leaves) AS MATERIALIZED (VALUES\n  {listed})")
        return f"(SELECT SUM({dialect.element.format('payoff_leaves', leaf)}) FROM {name})"
