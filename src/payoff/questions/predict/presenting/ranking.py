"""The charts that judge a ranking, each with a sentence on what it shows here."""

from collections.abc import Callable, Mapping

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.measures.curves import Ranking, calibration
from payoff.results import charts
from payoff.results.page import Chart

_SHARES = np.linspace(0, 1, 101)
_DIAGONAL = ([0.0, 1.0], [0.0, 1.0])
_TOP = charts.share_axis("Share of rows, likeliest first")


# One ranking, or several by name. The sentence under a chart speaks of the first.
Rankings = Ranking | Mapping[str, Ranking]


def _lines(rankings: Rankings, line: Callable[[Ranking], charts.Line]) -> dict[str, charts.Line]:
    named = {"Model": rankings} if isinstance(rankings, Ranking) else rankings
    return {name: line(ranking) for name, ranking in named.items()}


def _first(rankings: Rankings) -> tuple[str, Ranking]:
    return ("the model", rankings) if isinstance(rankings, Ranking) else next(iter(rankings.items()))


def gains_chart(rankings: Rankings) -> Chart:
    name, first = _first(rankings)
    return Chart(
        "Gains",
        f"The 20% of rows that {name} puts first hold {words.percent(float(first.recall_at(0.2)))} of the positives. "
        "Chance, the dashed line, would find 20%.",
        charts.line_chart(
            _lines(rankings, lambda each: (_SHARES, each.recall_at(_SHARES))),
            _TOP,
            charts.share_axis("Positives found"),
            reference=_DIAGONAL,
        ),
    )


def lift_chart(rankings: Rankings) -> Chart:
    (name, first), shares = _first(rankings), _SHARES[2:]
    lines = _lines(rankings, lambda each: (shares, each.lift_at(shares)))
    return Chart(
        "Lift",
        f"A row that {name} puts in the top 10% is {words.number(float(first.lift_at(0.1)), 2)} times as likely to "
        "be positive as one picked at random.",
        charts.line_chart(lines, _TOP, charts.Axis("Lift"), reference=([0, 1], [1, 1])),
    )


def roc_chart(rankings: Rankings) -> Chart:
    def curve(ranking: Ranking) -> charts.Line:
        return np.interp(_SHARES, ranking.targeted, ranking.false_alarm_rate), ranking.recall_at(_SHARES)

    name, first = _first(rankings)
    return Chart(
        "ROC",
        f"Given one positive and one negative, {name} puts the positive first {words.percent(first.auc())} "
        f"of the time (AUC {first.auc():.3f}). A coin manages 50%.",
        charts.line_chart(
            _lines(rankings, curve),
            charts.share_axis("Negatives flagged"),
            charts.share_axis("Positives found"),
            reference=_DIAGONAL,
        ),
    )


def precision_chart(rankings: Rankings) -> Chart:
    name, first = _first(rankings)
    shares, base_rate = np.geomspace(0.01, 1, 100), first.base_rate
    at_half = 0.5 * base_rate / np.interp(0.5, first.recall, first.targeted)
    return Chart(
        "Precision and recall",
        f"In a list by {name} long enough to find half the positives, {words.percent(at_half)} are positive, "
        f"against {words.percent(base_rate)} overall.",
        charts.line_chart(
            _lines(rankings, lambda each: (each.recall_at(shares), each.lift_at(shares) * base_rate)),
            charts.share_axis("Positives found (recall)"),
            charts.share_axis("Precision"),
            reference=([0, 1], [base_rate, base_rate]),
        ),
    )


def calibration_chart(truth: Floats, probability: Floats | Mapping[str, Floats], weights: Floats) -> Chart:
    named = probability if isinstance(probability, Mapping) else {"the model": probability}
    bins = {name: calibration(truth, stated, weights) for name, stated in named.items()}
    name, (predicted, observed, sizes) = next(iter(bins.items()))
    gap, top = np.average(np.abs(predicted - observed), weights=sizes), max(predicted.max(), observed.max())
    return Chart(
        "Calibration",
        f"The probabilities that {name} states miss the real rates by {words.number(round(100 * gap, 2), 2)} "
        "percentage points on average. On the dashed line they would match.",
        charts.line_chart(
            {name: each[:2] for name, each in bins.items()},
            charts.share_axis("Stated probability"),
            charts.share_axis("Real rate"),
            reference=([0, top], [0, top]),
            dots=True,
        ),
    )
