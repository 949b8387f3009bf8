"""Naive Bayes, kept as counts so that more rows can be added to them."""

from typing import Literal

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.batches import in_batches, product

Family = Literal["mixed", "gaussian", "bernoulli", "multinomial", "complement"]
# For each unit of smoothing, the share of a feature's variance that is added to each class's.
VARIANCE_SHARE = 0.01


class NaiveBayes(msgspec.Struct, frozen=True, tag="naive_bayes"):
    """Each class (first axis) has a weight of rows, and the mean and variance of what is `observed` of each feature.

    The raw score is log odds for two classes, and else each class's log probability, up to a constant.
    """

    family: Family
    # The features that are only on or off. The others are Gaussian, or counts in the last two families.
    switches: np.ndarray
    # Above this a switch is on, and from this a count starts.
    origins: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    smoothing: float = 1

    def __post_init__(self) -> None:
        if not self.means.shape == self.variances.shape == (len(self.counts), len(self.origins)):
            raise ValueError("naive Bayes' counts differ in length")
        if self.smoothing <= 0 or self.counts.min() < 0 or self.variances.min() < 0:
            raise ValueError("naive Bayes has a negative count")

    @property
    def reads_counts(self) -> bool:
        return self.family in ("multinomial", "complement")

    def observed(self, features: Floats) -> Floats:
        if self.reads_counts:
            return np.maximum(features - self.origins, 0)
        observed = features.astype(float)
        observed[:, self.switches] = observed[:, self.switches] > self.origins[self.switches]
        return observed

    def terms(self) -> tuple[Floats, Floats, Floats, Floats]:
        """A feature's evidence for a class is `level + slope * x + curve * x**2`, with x observed less `centre`.

        Returns the centres, and the levels, slopes and curves by class and feature.
        """
        totals, nothing = self.counts[:, None] * self.means, np.zeros_like(self.means)
        if self.reads_counts:
            sign, seen = (1, totals) if self.family == "multinomial" else (-1, totals.sum(axis=0) - totals)
            seen = seen + self.smoothing
            return nothing[0], nothing, sign * np.log(seen / seen.sum(axis=1, keepdims=True)), nothing
        shares = self.counts / self.counts.sum()
        centres = shares @ self.means
        offsets = self.means - centres
        overall = shares @ (self.variances + offsets**2)
        variances = self.variances + VARIANCE_SHARE * self.smoothing * np.where(overall > 0, overall, 1)
        levels = -(np.log(2 * np.pi * variances) + offsets**2 / variances) / 2
        slopes, curves = offsets / variances, -0.5 / variances
        on = (totals[:, self.switches] + self.smoothing) / (self.counts[:, None] + 2 * self.smoothing)
        centres[self.switches], curves[:, self.switches] = 0, 0
        levels[:, self.switches], slopes[:, self.switches] = np.log1p(-on), np.log(on / (1 - on))
        return centres, levels, slopes, curves

    def log_priors(self) -> Floats:
        """The complement family has none."""
        return np.log(self.counts / self.counts.sum()) * (self.family != "complement")

    def predict(self, features: Floats) -> Floats:
        centres, levels, slopes, curves = self.terms()

        def evidence(batch: Floats) -> Floats:
            centred = self.observed(batch) - centres
            return product(centred, slopes.T) + product(centred**2, curves.T)

        raw = in_batches(evidence, features, len(self.counts)) + (levels.sum(axis=1) + self.log_priors())
        return raw[:, 1] - raw[:, 0] if len(self.counts) == 2 else raw - raw.max(axis=1, keepdims=True)

    def updated(self, features: Floats, classes: Floats, weights: Floats) -> "NaiveBayes":
        """With these rows counted too."""
        counts, means, variances = self.counts.copy(), self.means.copy(), self.variances.copy()
        for label in np.unique(classes).astype(int):
            own = classes == label
            observed, weight = self.observed(features[own]), weights[own]
            mean = np.average(observed, axis=0, weights=weight)
            variance = np.average((observed - mean) ** 2, axis=0, weights=weight)
            counts[label] += weight.sum()
            share, shift = weight.sum() / counts[label], mean - means[label]
            means[label] += share * shift
            variances[label] = (1 - share) * (variances[label] + share * shift**2) + share * variance
        return msgspec.structs.replace(self, counts=counts, means=means, variances=variances)
