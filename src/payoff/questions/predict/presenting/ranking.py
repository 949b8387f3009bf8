"""The charts that judge a ranking, each with a sentence on what it shows here."""

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.measures.curves import Ranking, calibration
from payoff.results import charts
from payoff.results.page import Chart

_SHARES = np.linspace(0, 1, 101)
_DIAGONAL = ([0.0, 1.0], [0.0, 1.0])
_TOP = charts.share_axis("Share of rows, likeliest first")


def gains_chart(ranking: Ranking) -> Chart:
    return Chart(
        "Gains",
        f"The likeliest 20% of rows hold {words.percent(float(ranking.recall_at(0.2)))} of the positives. "
        "Chance, the dashed line, would find 20%.",
        charts.line_chart(
            {"Model": (_SHARES, ranking.recall_at(_SHARES))},
            _TOP,
            charts.share_axis("Positives found"),
            reference=_DIAGONAL,
        ),
    )


def lift_chart(ranking: Ranking) -> Chart:
    shares = _SHARES[2:]
    return Chart(
        "Lift",
        f"A row in the top 10% is {words.number(float(ranking.lift_at(0.1)), 2)} times as likely to be positive "
        "as one picked at random.",
        charts.line_chart(
            {"Model": (shares, ranking.lift_at(shares))}, _TOP, charts.Axis("Lift"), reference=([0, 1], [1, 1])
        ),
    )


def roc_chart(ranking: Ranking) -> Chart:
    curve = (np.interp(_SHARES, ranking.targeted, ranking.false_alarm_rate), ranking.recall_at(_SHARES))
    return Chart(
        "ROC",
        f"Given one positive and one negative, the model puts the positive first {words.percent(ranking.auc())} "
        f"of the time (AUC {ranking.auc():.3f}). A coin manages 50%.",
        charts.line_chart(
            {"Model": curve},
            charts.share_axis("Negatives flagged"),
            charts.share_axis("Positives found"),
            reference=_DIAGONAL,
        ),
    )


def precision_chart(ranking: Ranking) -> Chart:
    shares, base_rate = np.geomspace(0.01, 1, 100), ranking.base_rate
    at_half = 0.5 * base_rate / np.interp(0.5, ranking.recall, ranking.targeted)
    return Chart(
        "Precision and recall",
        f"In a list long enough to find half the positives, {words.percent(at_half)} are positive, "
        f"against {words.percent(base_rate)} overall.",
        charts.line_chart(
            {"Model": (ranking.recall_at(shares), ranking.lift_at(shares) * base_rate)},
            charts.share_axis("Positives found (recall)"),
            charts.share_axis("Precision"),
            reference=([0, 1], [base_rate, base_rate]),
        ),
    )


def calibration_chart(truth: Floats, probability: Floats, weights: Floats) -> Chart:
    predicted, observed, sizes = calibration(truth, probability, weights)
    gap, top = np.average(np.abs(predicted - observed), weights=sizes), max(predicted.max(), observed.max())
    return Chart(
        "Calibration",
        f"The stated probabilities miss the real rates by {words.number(round(100 * gap, 2), 2)} percentage "
        "points on average. On the dashed line they would match.",
        charts.line_chart(
            {"Model": (predicted, observed)},
            charts.share_axis("Stated probability"),
            charts.share_axis("Real rate"),
            reference=([0, top], [0, top]),
            dots=True,
        ),
    )
