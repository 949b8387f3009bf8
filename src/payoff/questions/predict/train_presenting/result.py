"""A trained model as a Result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.training import Training
from payoff.models.file import can_be_saved
from payoff.models.outcomes import ManyClasses
from payoff.questions.predict.presenting import learning, quality
from payoff.questions.predict.presenting.drivers import drivers_sections
from payoff.results.page import Page, Section, Tile
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

NEXT_STEP = "Next: predict for new rows with `payoff score model.payoff NEW.csv`."
LABELS = {"auc": "AUC", "log_loss": "Log loss", "accuracy": "Accuracy", "rmse": "RMSE", "mae": "MAE"}


def present_training(training: Training, inputs: Sequence[Table], cautions: Sequence[Finding]) -> Result:
    learned = training.learned
    rows, tables = Rows(training.predictions, training.table), learning.learning_tables(learned)
    figures = learning.skill_figures(learned) | training.interval_figures
    priced = [finding.message for finding in cautions if finding.code == "suspected-leak"]
    is_saved = can_be_saved(training.model)
    result = Result(
        headline=" ".join([*_headline(training, figures), *priced]),
        figures=figures,
        tables=tables,
        findings=[*cautions, *learning.learning_findings(learned, inputs), *rows.findings()],
        provenance=learning.learning_provenance(learned, inputs),
        model=training.model if is_saved else None,
        row_table=rows,
        summary=[learning.models_sheet(learned, tables["models"])],
        next_step=NEXT_STEP if is_saved else "Next: pass apply= to predict for new rows.",
    )
    return replace(result, page=lambda: _page(training, result, inputs))


def written(measure: str, value: float) -> str:
    return words.percent(value) if measure == "accuracy" else words.number(value)


def _headline(training: Training, figures: dict[str, Estimate]) -> list[str]:
    learned = training.learned
    problem, constant = learned.problem, learned.scores(learned.constant)
    measure = next(name for name in ("rmse", "auc", "accuracy") if name in figures)
    value, low, high = (written(measure, end or 0) for end in vars(figures[measure]).values())
    baseline = {"rmse": "guessing the mean", "auc": "chance", "accuracy": "guessing the commonest class"}[measure]
    label = measure if measure == "accuracy" else LABELS[measure]
    unaided = constant[measure].value
    sentences = [
        f"Predicts {problem.outcome} with an {label} of {value}.",
        f"That is on rows held out (95%: {low} to {high}), against {written(measure, unaided)} for {baseline}.",
    ]
    if not learned.has_signal:
        sentences.append("It is not clearly better than chance.")
    elif len(learned.entries) > 1:
        sentences.append(f"The best of the {len(learned.entries)} models is {learned.chosen.name}.")
    if "coverage" in figures:
        sentences.append(f"Its 95% intervals held {words.percent(figures['coverage'].value)} of those rows.")
    return sentences


def skill_tiles(figures: Mapping[str, Estimate], constant: Mapping[str, Estimate]) -> list[Tile]:
    return [
        Tile(label, written(name, figures[name].value), f"{written(name, constant[name].value)} with no model")
        for name, label in LABELS.items()
        if name in figures
    ]


def _page(training: Training, result: Result, inputs: Sequence[Table]) -> Page:
    learned = training.learned
    problem, constant = learned.problem, learned.scores(learned.constant)
    tiles = skill_tiles(result.figures, constant)
    if "coverage" in result.figures:
        width = words.rounded(result.figures["interval_width"].value)
        tiles.append(
            Tile("Inside the 95% interval", words.percent(result.figures["coverage"].value), f"{width} wide on average")
        )
    judged = learned.truth, learned.held_out()[learned.measured], learned.sampling.weights
    if isinstance(problem.outcome, ManyClasses):
        lead = quality.class_charts(*judged, problem.outcome.labels)
    else:
        lead = (quality.number_charts if problem.is_number else quality.probability_charts)(*judged)
    sections = [
        Section("The models compared", [learning.models_sheet(learned, result.tables["models"])]),
        *drivers_sections(problem, result.tables),
        learning.data_section(inputs, result.tables["columns"]),
    ]
    return Page(tiles, lead, sections)
