"""The figures and sections that describe how a classifier was learned."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from payoff import words
from payoff.findings import Finding
from payoff.learning.classify import Classifier
from payoff.learning.drivers import column_reliance
from payoff.learning.problem import Problem
from payoff.measures.bins import bin_field
from payoff.measures.curves import auc_interval, rank
from payoff.measures.intervals import Estimate
from payoff.measures.probabilities import log_losses
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Section, sheet
from payoff.tables.table import Table

Records = list[dict[str, Any]]
# Smaller bins are left off the page: their rates are noise, and may describe a person.
_FEWEST_ROWS_SHOWN = 10


def skill_figures(classifier: Classifier) -> dict[str, Estimate]:
    rows, problem = classifier.measured, classifier.problem
    truth, sampling = problem.truth[rows], problem.sampling(rows)
    probability = classifier.held_out_probability()[rows]
    return {
        "auc": auc_interval(truth, probability, sampling),
        "log_loss": sampling.mean_interval(log_losses(truth, probability)),
        "base_rate": Estimate(problem.outcome.base_rate),
        "lift": Estimate(float(rank(truth, probability, sampling.weights).lift_at(0.1))),
    }


def signal_findings(classifier: Classifier) -> list[Finding]:
    if classifier.has_signal:
        return []
    outcome = classifier.problem.outcome
    message = (
        f"The columns do not predict {outcome.column} better than chance on rows held out, so every row gets "
        f"the base rate, {words.percent(outcome.base_rate)}. More rows or other columns may change that."
    )
    return [Finding("no-signal", message)]


def model_records(classifier: Classifier) -> Records:
    rows, problem, race = classifier.measured, classifier.problem, classifier.race
    truth, sampling = problem.truth[rows], problem.sampling(rows)
    records = []
    for entry in (race.blend, *race.racers, race.constant):
        probability = classifier.held_out_probability(entry)[rows]
        records.append(
            {
                "name": entry.name,
                "log_loss": sampling.mean(log_losses(truth, probability)),
                "auc": rank(truth, probability, sampling.weights).auc(),
                "weight": entry.weight,
                "chosen": entry is classifier.chosen,
            }
        )
    return records


def driver_records(classifier: Classifier) -> Records:
    outcome, predictor = classifier.problem.outcome, classifier.chosen.predictor
    reliance = column_reliance(
        lambda features: outcome.probability(predictor.predict(features)),
        classifier.course.examples.features,
        classifier.encoder.sources(),
        classifier.problem.seed,
    )
    return [{"name": name, "reliance": move} for name, move in reliance.items() if move > 0]


def drivers_section(problem: Problem, drivers: Records) -> Section:
    leading = words.listed([driver["name"] for driver in drivers[:3]])
    bars = Bars(
        "The columns that move it most",
        f"The model leans most on {leading}. Each bar is how far a row's probability moves, in percentage "
        "points, when that column's value is swapped for another row's.",
        [
            Bar(driver["name"], driver["reliance"], words.number(100 * driver["reliance"], 2), highlight=place < 3)
            for place, driver in enumerate(drivers[:9])
        ],
        wide=True,
    )
    rates = [chart for driver in drivers[:6] if (chart := _rate_chart(problem, driver["name"]))]
    intro = "These are patterns in the history. They predict the outcome, and need not cause it."
    return Section("What drives the prediction", [bars, *rates], intro)


def _rate_chart(problem: Problem, name: str) -> Chart | None:
    field = problem.history.typed(name)
    bins = bin_field(field, 7, _FEWEST_ROWS_SHOWN)
    weights = problem.sampling(np.arange(len(problem.truth))).weights
    shown = np.flatnonzero(np.bincount(bins.places) >= _FEWEST_ROWS_SHOWN)
    rates = np.bincount(bins.places, weights * problem.truth)[shown] / np.bincount(bins.places, weights)[shown]
    if len(shown) < 2:
        return None
    order = np.arange(len(shown)) if field.is_numeric else np.argsort(-rates)
    labels, rates = [bins.labels[place] for place in shown[order]], rates[order]
    sentence = (
        f"The rate runs from {words.percent(rates.min())} ({words.shortened(labels[rates.argmin()])}) to "
        f"{words.percent(rates.max())} ({words.shortened(labels[rates.argmax()])}). The dashed line is the average."
    )
    axis = charts.share_axis(f"Share with {problem.outcome}")
    return Chart(name, sentence, charts.bar_chart(labels, rates, axis, reference=problem.outcome.base_rate))


def models_section(problem: Problem, models: Records) -> Section:
    columns = {
        "Model": lambda model: model["name"].capitalize() + (" (used)" if model["chosen"] else ""),
        "Log loss": lambda model: f"{model['log_loss']:.4f}",
        "AUC": lambda model: f"{model['auc']:.3f}",
        "Weight in the blend": lambda model: None if model["weight"] is None else f"{model['weight']:.2f}",
    }
    sentence = f"Measured by {problem.splits.description}. Lower log loss is better; an AUC of 0.5 is a coin's."
    chosen = next(place for place, model in enumerate(models) if model["chosen"])
    return Section("The models raced", [sheet("", sentence, models, columns, highlight=chosen)])


def data_section(inputs: Sequence[Table], columns: Records) -> Section:
    sizes = [
        f"{table.name} has {words.count(len(table), 'row')} and {words.count(len(table.names), 'column')}"
        for table in inputs
    ]
    used = sum(column["role"] == "predictor" for column in columns)
    shown = {
        "Column": lambda column: column["name"],
        "Role": lambda column: column["role"],
        "Read as": lambda column: column["kind"],
        "Why": lambda column: column["why"],
        "Blanks": lambda column: f"{column['missing']:,}",
        "Values": lambda column: f"{column['distinct']:,}",
    }
    ordered = sorted(columns, key=lambda column: column["role"] == "predictor")
    blocks: list[Block] = [sheet("", "", ordered, shown)]
    return Section(
        "How the data was read", blocks, f"{'; '.join(sizes)}. The model learned from {words.count(used, 'column')}."
    )
