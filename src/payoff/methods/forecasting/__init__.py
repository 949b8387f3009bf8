"""Forecasts of series over time, with backtests, intervals, stock levels and arrival rates."""
