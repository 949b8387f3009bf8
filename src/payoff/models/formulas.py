"""Arithmetic on two numeric columns, as one more feature."""

from typing import Literal

import msgspec
import numpy as np

from payoff.arrays import Floats

Operation = Literal["share", "product", "sum", "difference"]

# Amounts are held within these sizes, so that no engine's arithmetic overflows or underflows.
LARGEST, SMALLEST = 1e18, 1e-18
LARGEST_LOG = 80


class Formula(msgspec.Struct, frozen=True):
    """The operation on two features, in their columns' own units."""

    operation: Operation
    features: tuple[int, int]
    # For a feature that the encoder made a logarithm, its unit.
    log_units: tuple[float | None, float | None]

    def values(self, features: Floats) -> Floats:
        one, other = (
            amounts(features[:, place], unit) for place, unit in zip(self.features, self.log_units, strict=True)
        )
        return worked_out(self.operation, one, other).astype(np.float32)


def amounts(feature: Floats, log_unit: float | None) -> Floats:
    values = feature.astype(float)
    if log_unit is not None:
        values = np.sinh(values.clip(-LARGEST_LOG, LARGEST_LOG)) * log_unit
    return values.clip(-LARGEST, LARGEST)


def worked_out(operation: Operation, one: Floats, other: Floats) -> Floats:
    match operation:
        case "share":
            # It orders rows as their ratio does, and takes a 0.
            return one / (np.abs(one) + np.abs(other) + SMALLEST)
        case "product":
            return one * other
        case "sum":
            return one + other
        case "difference":
            return one - other
