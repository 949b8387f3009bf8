"""Which columns a model leans on, and how the outcome varies with them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from payoff import words
from payoff.learning.drivers import column_reliance
from payoff.learning.learned import Learned
from payoff.learning.problem import Problem
from payoff.measures.bins import bin_field
from payoff.models.outcomes import ManyClasses
from payoff.questions.predict.presenting.terms import term_sheets
from payoff.results import charts
from payoff.results.page import Bar, Bars, Chart, Section

# Smaller bins are left off the page: their rates are noise, and may describe a person.
_FEWEST_ROWS_SHOWN = 10


def driver_records(learned: Learned) -> list[dict[str, Any]]:
    features, sources = learned.course.examples.features, learned.encoder.sources()
    reliance = column_reliance(learned.model().predict, features, sources, learned.problem.seed)
    return [{"name": name, "reliance": move} for name, move in reliance.items() if move > 0]


def drivers_sections(problem: Problem, tables: Mapping[str, Sequence[Mapping[str, Any]]]) -> list[Section]:
    if not (drivers := tables["drivers"]):
        return []
    moves, scale = ("prediction moves", 1) if problem.is_number else ("probability moves, in percentage points,", 100)
    bars = Bars(
        "The columns that move it most",
        f"The model leans most on {words.listed([driver['name'] for driver in drivers[:3]])}. Each bar is how far a "
        f"row's {moves} when that column's value is swapped for another row's.",
        [
            Bar(driver["name"], driver["reliance"], words.number(scale * driver["reliance"], 2), highlight=place < 3)
            for place, driver in enumerate(drivers[:9])
        ],
        wide=True,
    )
    shown = () if isinstance(problem.outcome, ManyClasses) else drivers[:6]
    rates = [chart for driver in shown if (chart := _outcome_chart(problem, driver["name"]))]
    intro = "These are patterns in the history. They predict the outcome, and need not cause it."
    return [Section("What drives the prediction", [bars, *term_sheets(tables.get("terms", ())), *rates], intro)]


def _outcome_chart(problem: Problem, name: str) -> Chart | None:
    field, weights = problem.history.typed(name), problem.sampling().weights
    if field.kind == "text":
        return None
    bins = bin_field(field, 7, _FEWEST_ROWS_SHOWN)
    shown = np.flatnonzero(np.bincount(bins.places) >= _FEWEST_ROWS_SHOWN)
    means = np.bincount(bins.places, weights * problem.truth)[shown] / np.bincount(bins.places, weights)[shown]
    if len(shown) < 2:
        return None
    order = np.arange(len(shown)) if field.is_numeric else np.argsort(-means)
    labels, means = [bins.labels[place] for place in shown[order]], means[order]
    noun, written = ("mean", words.rounded) if problem.is_number else ("rate", words.percent)
    low, high = (f"{written(means[at])} ({words.shortened(labels[at])})" for at in (means.argmin(), means.argmax()))
    axis = (
        charts.Axis(f"Mean {problem.outcome}")
        if problem.is_number
        else charts.share_axis(f"Share with {problem.outcome}")
    )
    return Chart(
        name,
        f"The {noun} runs from {low} to {high}. The dashed line is the average.",
        charts.bar_chart(labels, means, axis, reference=problem.mean),
    )
