"""The charts that judge predictions of any kind, whoever made them."""

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.measures.curves import calibration, rank
from payoff.questions.predict.presenting import ranking
from payoff.results import charts
from payoff.results.page import Block, Chart, Sheet

_MOST_CLASSES_SHOWN = 15


def probability_charts(truth: Floats, probability: Floats, weights: Floats) -> list[Block]:
    """Gains and lift first."""
    ranked = rank(truth, probability, weights)
    return [*ranking_charts(ranked), ranking.calibration_chart(truth, probability, weights)]


def ranking_charts(ranked: ranking.Rankings) -> list[Block]:
    curves = (ranking.gains_chart, ranking.lift_chart, ranking.roc_chart, ranking.precision_chart)
    return [chart(ranked) for chart in curves]


def number_charts(truth: Floats, predicted: Floats, weights: Floats) -> list[Block]:
    """Rows are pooled by tenths of the prediction, so the page holds none of them."""
    stated, real, _ = calibration(truth, predicted, weights)
    ends = [min(stated.min(), real.min()), max(stated.max(), real.max())]
    across = charts.Axis("Predicted", zero=False)
    fit = Chart(
        "Predicted against real",
        f"The tenth of rows predicted highest averaged {words.rounded(real[-1])}, and the lowest "
        f"{words.rounded(real[0])}. On the dashed line predictions are right on average.",
        charts.line_chart(
            {"Model": (stated, real)}, across, charts.Axis("Real", zero=False), reference=(ends, ends), dots=True
        ),
    )
    errors = truth - predicted
    tenths = np.array_split(np.argsort(predicted), min(10, len(truth)))
    middles = [predicted[rows].mean() for rows in tenths]
    low, median, high = np.transpose([np.quantile(errors[rows], [0.1, 0.5, 0.9]) for rows in tenths])
    residuals = Chart(
        "Residuals",
        f"Eight errors in ten fall in a band {words.rounded(high[0] - low[0])} wide for the lowest predictions, and "
        f"{words.rounded(high[-1] - low[-1])} wide for the highest.",
        charts.line_chart(
            {"Median": (middles, median), "Top 10%": (middles, high), "Bottom 10%": (middles, low)},
            across,
            charts.Axis("Real less predicted"),
            reference=([middles[0], middles[-1]], [0, 0]),
        ),
    )
    return [fit, residuals]


def class_charts(truth: Floats, probability: Floats, weights: Floats, labels: tuple[str, ...]) -> list[Block]:
    real, likeliest, classes = truth.astype(int), probability.argmax(axis=1), len(labels)
    counts = np.bincount(real * classes + likeliest, weights, classes**2).reshape(classes, classes)
    shown = np.sort(np.argsort(-counts.sum(axis=1))[:_MOST_CLASSES_SHOWN])
    found = counts.diagonal() / np.maximum(counts.sum(axis=1), 1e-300)
    mistakes = counts - np.diag(counts.diagonal())
    one, other = np.unravel_index(mistakes.argmax(), mistakes.shape)
    commonest = f" The commonest mistake is to call {labels[one]} {labels[other]}." if mistakes.any() else ""
    matrix = Sheet(
        "Confusion matrix",
        f"Each row is a real class, and each column a predicted one.{commonest}",
        ["Real", *(labels[place] for place in shown), "Found"],
        [
            [labels[row], *(f"{counts[row, column]:,.0f}" for column in shown), words.percent(found[row])]
            for row in shown
        ],
    )
    return [matrix, ranking.calibration_chart(1.0 * (real == likeliest), probability.max(axis=1), weights)]
