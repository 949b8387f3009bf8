"""What is said of a decision that was learned from a sample."""

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Sampling
from payoff.measures.probabilities import base_rate_weights
from payoff.measures.scorecard import scorecard
from payoff.methods.deciding.decision import Decision
from payoff.methods.deciding.sampled import Sample
from payoff.tables.categories import category_keys
from payoff.tables.column import Column


def sample_findings(decision: Decision, sample: Sample | None) -> list[Finding]:
    if sample is None:
        return []
    problem = decision.problem
    message = (
        f"{problem.table.name} has {words.count(sample.rows, 'row')}, too many to hold, so the model learned from a "
        f"random sample of {len(problem.history):,}. "
    )
    if len({rate for rate in sample.rates.values() if rate}) > 1 and problem.is_oversampled:
        rate = words.percent(problem.mean)
        message += f"It favours the rare outcome, and every figure is corrected to the true rate of {rate}. "
    message += _measured_outside(decision, sample)
    if decision.is_backtest:
        message += " The list holds the sample alone: `payoff score` applies the saved model to every row."
    return [Finding("sampled", message)]


def _measured_outside(decision: Decision, sample: Sample) -> str:
    problem, table = decision.problem, sample.outside
    repeats = any(finding.code == "repeated-entity" for finding in problem.findings)
    if problem.time is not None or sample.has_groups or repeats:
        return f"Rows outside it are related to those inside, so only {problem.splits.description} measures it."
    target = problem.target
    if problem.is_number:
        truth = table.typed_as(Column(target.column, "number")).numbers()
    else:
        keys = category_keys(table.typed_as(Column(target.column, "category")).values).to_numpy()
        negative, positive = category_keys(pl.Series(target.labels))
        truth = np.where(keys == positive, 1.0, np.where((keys == negative) | (not negative), 0.0, np.nan))
    features = decision.model.encoder.encode(table)
    if problem.groups is not None:
        # A copy of a row that taught the model would flatter it.
        taught, theirs = (pl.DataFrame(each).hash_rows() for each in (decision.learned.saved_features, features))
        truth = np.where(theirs.is_in(taught.implode()).to_numpy(), np.nan, truth)
    rows = np.flatnonzero(~np.isnan(truth) & table.sound_rows() & (sample.outside_weights > 0))
    truth, weights = truth[rows], sample.outside_weights[rows]
    if not len(rows) or np.ptp(truth) == 0:
        return "The rows drawn outside it had one outcome only, so it is measured by its folds alone."
    predicted = decision.model.predict(features)[rows]
    if problem.is_oversampled and sample.is_biased:
        weights = base_rate_weights(truth, weights, problem.mean)
    sampling, is_number = Sampling(weights / weights.mean()), problem.is_number
    ours = scorecard(truth, predicted, sampling, is_number=is_number)
    constant = scorecard(truth, np.full(len(rows), problem.mean), sampling, is_number=is_number)
    loss, said = ("rmse", "error (RMSE)") if is_number else ("log_loss", "log loss")
    mean = words.number if is_number else words.percent
    return (
        f"On {words.count(len(rows), 'row')} outside the sample, its {said} is {words.number(ours[loss].value)}, "
        f"against {words.number(constant[loss].value)} with no model"
        + ("" if is_number else f", and its AUC {words.number(ours['auc'].value)}")
        + f"; it predicts {mean(sampling.mean(predicted))} on average, and the truth is {mean(sampling.mean(truth))}."
    )
