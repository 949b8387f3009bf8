"""Train a model that only predicts, and give every row a prediction that it did not help to make."""

from concurrent.futures import Executor
from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl

from payoff.learning.learned import Learned
from payoff.learning.spread import learn_spread
from payoff.measures.intervals import Estimate
from payoff.models.encoder import take_rows
from payoff.models.model import Model
from payoff.models.outcomes import Quantity
from payoff.tables.table import Table


@dataclass(frozen=True)
class Training:
    learned: Learned
    model: Model
    # The table predicted for, and a row of predictions for each of its rows.
    table: Table
    predictions: pl.DataFrame
    interval_figures: dict[str, Estimate]


def finish_training(learned: Learned, executor: Executor) -> Training:
    problem, model, measured = learned.problem, learned.model(), learned.measured
    features = take_rows(learned.course.examples.features, measured)
    held_out, figures = problem.outcome.columns(learned.held_out()[measured], features), {}
    if isinstance(problem.outcome, Quantity):
        spread, low, high = learn_spread(learned, executor)
        low, high = low[measured], high[measured]
        model = msgspec.structs.replace(model, outcome=msgspec.structs.replace(problem.outcome, spread=spread))
        held_out = held_out.with_columns(low=low, high=high)
        figures = {
            "coverage": learned.sampling.mean_interval(1.0 * ((low <= learned.truth) & (learned.truth <= high))).within(
                0, 1
            ),
            "interval_width": Estimate(learned.sampling.mean(high - low)),
        }
    if problem.new is not None:
        return Training(learned, model, problem.new, model.predictions(problem.new), figures)

    # Rows never learned from get the model's own predictions. Rows that only taught get none.
    unlearned = np.setdiff1d(np.arange(len(problem.table)), problem.known)
    parts = [
        held_out,
        *([model.predictions(problem.table.take(unlearned))] if len(unlearned) else []),
        held_out.clear(1),
    ]
    source = np.full(len(problem.table), len(measured) + len(unlearned))
    source[np.append(problem.known[measured], unlearned)] = np.arange(len(measured) + len(unlearned))
    return Training(learned, model, problem.table, pl.concat(parts)[source], figures)
