"""The tables of an evaluation, for the terminal and the page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from payoff import words
from payoff.measures.probabilities import log_losses
from payoff.methods.evaluating.contest import NO_SCORE, Blind, CostCurves, deciles
from payoff.methods.evaluating.judged import Judged
from payoff.methods.evaluating.trial import Trial
from payoff.questions.predict.evaluate_presenting.wording import error_of_the_mean
from payoff.results.page import Sheet, sheet

Record = Mapping[str, Any]
Shown = dict[str, tuple[str, Callable[[float], str]]]
_FIXED, _WHOLE = "{:.3f}".format, "{:,.0f}".format
_MEASURES: Shown = {
    "profit": ("Profit", words.rounded),
    "payoff_per_row": ("Payoff a row", words.number),
    "auc": ("AUC", _FIXED),
    "average_precision": ("Average precision", _FIXED),
    "lift": ("Lift in the top 10%", "{:.2f}".format),
    "log_loss": ("Log loss", _FIXED),
    "brier": ("Brier score", _FIXED),
    "rmse": ("RMSE", words.number),
    "mae": ("MAE", words.number),
    "r2": ("R squared", _FIXED),
    "bias": ("Mean overshoot", words.number),
    "targeted": ("Rows selected", _WHOLE),
    "accuracy": ("Accuracy", words.percent),
    "precision": ("Precision", words.percent),
    "recall": ("Recall (sensitivity)", words.percent),
    "specificity": ("Specificity", words.percent),
    "f1": ("F1", _FIXED),
}
_DECILES: Shown = {
    "decile": ("Decile", _WHOLE),
    "rows": ("Rows", _WHOLE),
    "lowest": ("Lowest score", words.number),
    "mean_score": ("Mean score", words.number),
    "mean": ("Real mean", words.number),
    "positives": ("Positives", _WHOLE),
    "rate": ("Rate", words.percent),
    "lift": ("Lift", "{:.2f}".format),
    "cumulative_recall": ("Found so far", words.percent),
    "cumulative_profit": ("Profit so far", words.rounded),
}


def scores_sheet(judged: Sequence[Judged], blind: Sequence[Blind]) -> Sheet:
    figures = [{name: figure.value for name, figure in (each.measures | each.outcomes).items()} for each in judged]
    columns = [*figures, _with_no_score(judged[0].trial, blind)]
    rows = [
        [label, *(show(column[name]) if name in column else "" for column in columns)]
        for name, (label, show) in _MEASURES.items()
        if any(name in column for column in figures)
    ]
    header = ["", *(words.shortened(each.name, 24) for each in judged), "No score"]
    lists = "; ".join(f"by {each.name}, {each.policy}" for each in judged if each.outcomes)
    return Sheet("The measures", f"Rows are selected {lists}." if lists else "", header, rows)


def _with_no_score(trial: Trial, blind: Sequence[Blind]) -> dict[str, float]:
    """Guessing the mean, or the commoner class; and the best way to choose blind."""
    truth, sampling, mean = trial.ledger.truth, trial.ledger.sampling, trial.mean
    money = {"profit": max(each.earnings.value for each in blind)} if blind else {}
    if trial.is_number:
        return money | {"rmse": error_of_the_mean(trial), "mae": sampling.mean(np.abs(truth - mean)), "r2": 0}
    losses = {"log_loss": sampling.mean(log_losses(truth, np.full(len(truth), mean))), "brier": mean * (1 - mean)}
    ranks = {"auc": 0.5, "average_precision": mean, "lift": 1}
    return money | losses | ranks | {"accuracy": max(mean, 1 - mean), "precision": mean}


def decile_sheet(judged: Judged) -> Sheet:
    records = deciles(judged)
    shown = {name: each for name, each in _DECILES.items() if name in records[0]}
    rows = [[show(record[name]) for name, (_, show) in shown.items()] for record in records]
    return Sheet(f"Deciles of {judged.name}", "Highest scores first.", [label for label, _ in shown.values()], rows)


def budgets_sheet(trial: Trial, records: Sequence[Record]) -> Sheet:
    names, has_cost = list(records[0]["totals"]), "cost" in trial.terms.stakes.amounts
    rows = [
        [
            words.percent(record["share"]),
            *map(_WHOLE, [record["rows"], *[record["spend"]] * has_cost]),
            *map(words.rounded, [*record["totals"].values(), record["at_random"]]),
            words.shortened(record["winner"], 24) if record["clear"] else "too close to call",
        ]
        for record in records
    ]
    what = "profit" if trial.has_money else f"total {trial.target.column}" if trial.is_number else "positives found"
    scores = [words.shortened(name, 24) for name in names]
    header = ["Top", "Rows", *["Spend"] * has_cost, *scores, "At random", "Winner"]
    sentence = f"The {what} in a list of each length. A winner is named where its lead is clear at 95%."
    return Sheet("At each budget", sentence, header, rows)


def ranges_sheet(costs: CostCurves, has_money: bool) -> Sheet:
    def span(name: str) -> Callable[[Record], str]:
        return lambda run: " to ".join(dict.fromkeys(words.percent(run[f"{name}_{end}"]) for end in ("from", "to")))

    stakes = f"your break-even of {words.percent(costs.stated)}" if has_money else "both mistakes costing the same"
    sentence = (
        "The break-even is the cost over the benefit. Each row holds for those break-evens at today's base rate of "
        f"{words.percent(costs.base_rate)}, or for those base rates with {stakes}. "
        "Costs far from these were not tried, and a narrow range may be luck."
    )
    columns: dict[str, Callable[[Record], object]] = {
        "Best": lambda run: "Act on all or none" if run["winner"] == NO_SCORE else run["winner"],
        "Break-even": span("break_even"),
        "Base rate": span("base_rate"),
    }
    return sheet("Over costs and base rates", sentence, costs.ranges(), columns, wide=False)
