"""A tuned model as a Result: what a trained one says, and how it was found."""

from collections.abc import Sequence
from dataclasses import replace

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.training import Training
from payoff.methods.tuning.fitting import Curves
from payoff.methods.tuning.nested import Tuning
from payoff.methods.tuning.search import MOST_ROWS, Trial
from payoff.questions.predict.presenting.learning import Record, data_section
from payoff.questions.predict.train_presenting.result import present_training
from payoff.results.charts import Axis, line_chart
from payoff.results.page import Block, Chart, Page, Section, Sheet, sheet
from payoff.results.result import Result


def present_tuning(tuning: Tuning, training: Training, cautions: Sequence[Finding]) -> Result:
    learned, search = tuning.learned, tuning.search
    trained = present_training(training, [learned.problem.table], cautions)
    bias, variance = tuning.errors.values[tuning.errors.steps.index(tuning.errors.trial.step)]
    unselected = {"why": "left out by forward selection"}
    dropped = set(search.grid[0].columns) - set(search.best.columns)
    tables = {
        **trained.tables,
        "columns": [{**each, **(unselected if each["name"] in dropped else {})} for each in trained.tables["columns"]],
        "grid": [_record(tuning, trial) | {"chosen": trial is search.narrowed[0]} for trial in search.grid],
        "selection": [_record(tuning, trial) | {"chosen": trial is search.best} for trial in search.narrowed[::-1]],
        "folds": [_record(tuning, trial) for trial in tuning.by_fold],
        "fitting_graph": _points(_shown(tuning, tuning.fitting), ("training", "held_out")),
        "bias_variance": _points(tuning.errors, ("bias_and_noise", "variance")),
    }
    findings = list(trained.findings)
    if max(len(fold.train) for fold in learned.problem.splits.folds) > MOST_ROWS:
        message = f"The search learned from samples of {MOST_ROWS:,} rows. The tuned model learned from every row."
        findings.append(Finding("sampled-search", message, routine=True))
    result = replace(
        trained,
        headline=" ".join([*_headline(tuning), *(caution.message for caution in cautions)]),
        figures={
            **trained.figures,
            "loss_saved": tuning.loss_saved,
            "bias_and_noise": Estimate(float(bias)),
            "variance": Estimate(float(variance)),
        },
        tables=tables,
        findings=findings,
        provenance={**trained.provenance, "tuned": _record(tuning, search.best)},
        summary=[*trained.summary, _grid_sheet(tuning), _errors_in_words(tuning)],
    )
    return replace(result, page=lambda: _page(tuning, result, trained.page()))


def _loss_name(tuning: Tuning) -> str:
    return "RMSE" if tuning.learned.problem.is_number else "log loss"


def _loss(tuning: Tuning, trial: Trial) -> float:
    """A learner's loss for a number is half the squared error."""
    return (2 * trial.loss) ** 0.5 if tuning.learned.problem.is_number else trial.loss


def _shown(tuning: Tuning, losses: Curves) -> Curves:
    return replace(losses, values=(2 * losses.values) ** 0.5) if tuning.learned.problem.is_number else losses


def _record(tuning: Tuning, trial: Trial) -> dict[str, object]:
    learner = trial.candidate.learner
    return {
        "model": learner.name,
        "settings": trial.candidate.varied | ({} if trial.knob is None else {learner.knob: trial.knob}),
        "columns": list(trial.columns),
        "search_loss": _loss(tuning, trial),
    }


def _points(curves: Curves, names: tuple[str, str]) -> list[Record]:
    return [
        {
            "knob": curves.trial.candidate.learner.knob,
            "value": replace(curves.trial, step=step).knob,
            **dict(zip(names, values, strict=True)),
            "chosen": step == curves.trial.step,
        }
        for step, values in zip(curves.steps, curves.values.tolist(), strict=True)
    ]


def _settings(trial: Trial) -> str:
    knob = "" if trial.knob is None else f"{trial.candidate.learner.knob} {words.number(trial.knob)}"
    return ", ".join(filter(None, [trial.candidate.settings_in_words, knob]))


def _named(trial: Trial) -> str:
    return trial.candidate.learner.name + (f" ({_settings(trial)})" if _settings(trial) else "")


def _headline(tuning: Tuning) -> list[str]:
    learned, best, saved = tuning.learned, tuning.search.best, tuning.loss_saved
    measure = "rmse" if learned.problem.is_number else "log_loss"
    ours, untuned, constant = (learned.scores(entry)[measure] for entry in (*learned.entries, learned.constant))
    measured = (
        f"On rows that chose nothing, the tuned {_loss_name(tuning)} is {ours}, against "
        f"{words.rounded(untuned.value)} untuned and {words.rounded(constant.value)} for the {learned.constant.name}."
    )
    if not learned.has_signal:
        return [f"No setting predicts {learned.problem.outcome} clearly better than chance.", measured]
    verdict = "Tuning made no clear difference."
    if saved.is_clearly_positive:
        verdict = "Tuning clearly helped."
    elif saved.negated().is_clearly_positive:
        verdict = "Tuning did clearly worse here: use `payoff train`."
    offered = len(tuning.search.grid[0].columns)
    columns = "every column" if len(best.columns) == offered else f"{len(best.columns)} of {offered} columns"
    return [f"For {learned.problem.outcome}, the search chose {_named(best)} on {columns}.", measured, verdict]


def _errors_in_words(tuning: Tuning) -> str:
    errors = tuning.errors
    bias, variance = errors.values[errors.steps.index(errors.trial.step)]
    return (
        f"Variance is {words.percent(variance / (bias + variance or 1))} of the squared error, which more rows or a "
        "simpler model would cut. The rest is bias and noise, which only a richer model or better columns can."
    )


def _trials_sheet(tuning: Tuning, title: str, sentence: str, trials: Sequence[Trial], chosen: Trial | None) -> Sheet:
    columns = {
        "Model": _named,
        "Columns": lambda trial: len(trial.columns),
        f"Search {_loss_name(tuning)}": lambda trial: words.number(_loss(tuning, trial), 4),
    }
    highlight = next((place for place, trial in enumerate(trials) if trial is chosen), None)
    return sheet(title, sentence, trials, columns, highlight=highlight, wide=False)


def _grid_sheet(tuning: Tuning) -> Sheet:
    sentence = "Each setting at its best complexity. These figures did the choosing, so the best of them flatters."
    if any(trial.candidate.depth for trial in tuning.search.grid):
        sentence += " Deeper trees are tried only while they help."
    return _trials_sheet(tuning, "The grid", sentence, tuning.search.grid, tuning.search.narrowed[0])


def _chart(title: str, sentence: str, points: Sequence[Record], lines: dict[str, str], axis: str) -> list[Block]:
    knobs = [point["value"] for point in points]
    if len(points) < 2 or None in knobs:
        return []
    across = Axis(points[0]["knob"].capitalize(), zero=False, log=min(knobs) > 0 and max(knobs) > 20 * min(knobs))
    drawn = {label: (knobs, [point[key] for point in points]) for key, label in lines.items()}
    values, chosen = [value for _, ys in drawn.values() for value in ys], next(p for p in points if p["chosen"])
    marker = ([chosen["value"]] * 2, [min(values), max(values)])
    return [Chart(title, sentence, line_chart(drawn, across, Axis(axis, zero=False), reference=marker, dots=True))]


def _page(tuning: Tuning, result: Result, trained: Page) -> Page:
    search, loss = tuning.search, _loss_name(tuning)
    lead = [
        *_chart(
            "The fitting graph",
            "The gap between the lines is overfitting. The dashed line marks the complexity chosen.",
            result.tables["fitting_graph"],
            {"held_out": "Held out", "training": "Training"},
            loss[0].upper() + loss[1:],
        ),
        *_chart(
            "Bias and variance",
            f"{_errors_in_words(tuning)} From the last fold's choice, {_named(tuning.errors.trial)}, on half its rows.",
            result.tables["bias_variance"],
            {"bias_and_noise": "Bias and noise", "variance": "Variance"},
            "Squared error",
        ),
    ]
    steps = [_grid_sheet(tuning)]
    if search.order:
        sentence = f"Columns were added in this order: {words.listed(search.order, 16)}."
        steps.append(_trials_sheet(tuning, "Forward selection", sentence, search.narrowed[::-1], search.best))
    sentence = "The whole search was repeated without each fold's rows, which then measured what it chose."
    steps.append(_trials_sheet(tuning, "What each fold chose", sentence, tuning.by_fold, None))
    *middle, _ = trained.sections
    data = data_section([tuning.learned.problem.table], result.tables["columns"])
    sections = [Section("The search", steps), Section("How well it predicts", trained.lead), *middle, data]
    return replace(trained, lead=lead, sections=sections)
