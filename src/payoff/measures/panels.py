"""Difference in differences by imputation: fit group and period effects on untreated rows, and compare the rest."""

import numpy as np
from scipy import sparse

from payoff.arrays import Floats, Ints, Mask
from payoff.measures.regression import Coefficient

# Fewer treated groups than this say too little about their own noise.
FEWEST_TO_CLUSTER = 5


class FixedEffects:
    """Least squares on the rows that teach. Groups are solved out, so that their number costs nothing."""

    def __init__(self, groups: Ints, periods: Ints, controls: Floats, teach: Mask) -> None:
        scaled = (controls - controls.mean(axis=0)) / np.where(np.ptp(controls, axis=0) > 0, controls.std(axis=0), 1)
        self.groups, self.teach = groups, teach
        self.terms = sparse.hstack([_indicators(periods), sparse.csr_array(scaled)], format="csr")
        self.sizes = np.maximum(np.bincount(groups, teach), 1)
        taught = self.terms[teach]
        totals = _indicators(groups)[teach].T @ taught
        self.means = sparse.diags_array(1 / self.sizes) @ totals
        self.inverse = np.linalg.pinv((taught.T @ taught - totals.T @ self.means).toarray(), 1e-10, hermitian=True)

    def spread(self, values: Floats) -> Floats:
        """X (X'X)^-1 X' values, where X'X counts only the rows that teach."""
        totals = np.bincount(self.groups, values)
        slopes = self.inverse @ (self.terms.T @ values - self.means.T @ totals)
        return self.terms @ slopes + (totals / self.sizes - self.means @ slopes)[self.groups]

    def residuals(self, values: Floats) -> Floats:
        values = values - values.mean()
        return values - self.spread(values * self.teach)


class Panel:
    """`groups` and `periods` number from 0. Rows that are not `treated` say what would have happened anyway."""

    def __init__(self, outcome: Floats, treated: Mask, groups: Ints, periods: Ints, controls: Floats) -> None:
        self.groups, self.periods = groups, periods
        self.fit = FixedEffects(groups, periods, controls, ~treated)
        self.gaps = self.fit.residuals(outcome)
        # Otherwise a perfect fit's rounding errors would be tested against each other.
        self.gaps[np.abs(self.gaps) < 1e-10 * outcome.std()] = 0
        self.ever = np.bincount(groups, treated) > 0
        self.never = ~self.ever & (np.bincount(groups) > 0)

    def gap(self, asked: Mask) -> Coefficient:
        """The mean gap on these rows of treated groups. NaN where the untreated rows cannot fix it."""
        shares = asked / asked.sum()
        pulls = shares - self.fit.teach * self.fit.spread(shares)
        if max(np.abs(self.fit.terms.T @ pulls).max(), np.abs(np.bincount(self.groups, pulls)).max()) > 1e-6:
            return Coefficient(np.nan, np.nan, 1)
        value = float(shares @ self.gaps)
        of_group = np.bincount(self.groups, shares)
        scores = np.bincount(self.groups, pulls * self.gaps) - value * of_group
        measured, others = int(np.count_nonzero(of_group)), int(self.never.sum())
        # A group that makes up much of an average pulls it close, so its residual understates its noise.
        telling = self.ever & (of_group < 1 - 1e-9)
        theirs = np.sum(scores[telling] ** 2 / (1 - of_group[telling]))
        rest = np.sum(scores[self.never] ** 2) * others / max(others - 1, 1)
        if measured < FEWEST_TO_CLUSTER:
            borrowed = self._borrowed_variance(pulls, np.flatnonzero(of_group))
            return Coefficient(value, float(np.sqrt(np.maximum(theirs, borrowed) + rest)), max(others - 1, 1))
        doubt = theirs**2 / (1 / (of_group @ of_group) - 1) + rest**2 / max(others - 1, 1)
        return Coefficient(value, float(np.sqrt(theirs + rest)), (theirs + rest) ** 2 / doubt if doubt else 1)

    def _borrowed_variance(self, pulls: Floats, measured: Ints) -> float:
        """As Conley and Taber do: each treated group's before and after, tried on every group never treated."""
        variance, length = 0.0, self.periods.max() + 1
        cells = np.unique(self.groups.astype(np.int64) * length + self.periods, return_inverse=True)[1]
        parts = 1 / np.bincount(cells)[cells]
        for group in measured:
            pattern = np.bincount(self.periods, pulls * (self.groups == group), length)[self.periods] * parts
            # A group that misses some periods has its before and its after each scaled up to the whole.
            placebos = np.zeros(len(self.never))
            usable = self.never.copy()
            for side in (pattern.clip(min=0), pattern.clip(max=0)):
                present = np.bincount(self.groups, side)
                usable &= present != 0
                placebos += np.bincount(self.groups, side * self.gaps) * present[group] / np.where(present, present, 1)
            variance += placebos[usable].var(ddof=1) if usable.sum() > 1 else np.nan
        return variance


def two_way_slope(outcome: Floats, treated: Mask, groups: Ints, periods: Ints, controls: Floats) -> float:
    """The usual regression, which with staggered starts compares late starters against rows already treated."""
    rest = FixedEffects(groups, periods, controls, np.ones(len(outcome), bool)).residuals(1.0 * treated)
    return float(rest @ outcome / (rest @ rest))


def _indicators(codes: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
