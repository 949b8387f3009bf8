"""The errors and costs of forecasts, a period at a time."""

import numpy as np

from payoff.arrays import Floats


def smape_terms(actual: Floats, forecast: Floats) -> Floats:
    """The error as a percentage of the mean of the two sizes. Zero forecast as zero is no error."""
    sizes = np.abs(actual) + np.abs(forecast)
    return 200 * np.abs(actual - forecast) / np.where(sizes > 0, sizes, 1)


def stock_costs(demand: Floats, stock: Floats, under: float, over: float) -> Floats:
    return under * np.maximum(demand - stock, 0) + over * np.maximum(stock - demand, 0)
