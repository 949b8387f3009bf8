"""What every result that learned a model says about it: its skill, its rivals, and the data behind it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.learning.encoding import preparation
from payoff.learning.learned import Learned
from payoff.learning.learners import rows_borne
from payoff.learning.race import Entry
from payoff.learning.roles import column_records
from payoff.learning.text.strongest import strongest_terms
from payoff.measures.intervals import Estimate
from payoff.methods.auditing.shift import population_shift
from payoff.methods.deciding.pricing import Comparison
from payoff.models.file import can_be_saved
from payoff.models.imputers import NeighbourImputer
from payoff.models.outcomes import ManyClasses
from payoff.models.predictors import forms_in
from payoff.models.stored_rows import Kernel, Neighbours
from payoff.questions.predict.presenting.drivers import driver_records
from payoff.results.page import Section, Sheet, sheet
from payoff.tables.table import Table

Record = Mapping[str, Any]
_MEASURES = {"log_loss": "Log loss", "auc": "AUC", "accuracy": "Accuracy", "rmse": "RMSE", "mae": "MAE"}


def skill_figures(learned: Learned) -> dict[str, Estimate]:
    problem = learned.problem
    if isinstance(problem.outcome, ManyClasses):
        return learned.scores()
    return learned.scores() | {"mean" if problem.is_number else "base_rate": Estimate(problem.mean)}


def learning_tables(learned: Learned) -> dict[str, Sequence[Record]]:
    problem = learned.problem
    prepared = preparation(learned.encoder, problem.impute)
    columns = [
        {**column, "prepared": prepared.get(column["name"], "")}
        for column in column_records(problem.table, problem.roles)
    ]
    terms = {"terms": strongest_terms(learned.model())} if learned.encoder.texts and learned.has_signal else {}
    return {"columns": columns, "models": model_records(learned), "drivers": driver_records(learned), **terms}


def learning_provenance(learned: Learned, inputs: Sequence[Table]) -> dict[str, Any]:
    problem = learned.problem
    return {
        "inputs": [table.source for table in inputs],
        "target": problem.target.column,
        "task": problem.target.kind,
        "positive": problem.target.labels[1] if problem.target.kind == "two classes" else None,
        "model": learned.chosen.name,
        "validation": problem.splits.description,
    }


def learning_findings(learned: Learned, inputs: Sequence[Table]) -> list[Finding]:
    problem, findings = learned.problem, []
    if not learned.has_signal:
        fallback = "" if problem.keeps_model else f", so every row gets the {learned.constant.name}"
        message = (
            f"The columns do not predict {problem.target.column} better than chance on rows held out{fallback}. "
            "More rows or other columns may change that."
        )
        findings.append(Finding("no-signal", message))
    if isinstance(learned.encoder.imputer, NeighbourImputer):
        message = (
            "To fill blanks from neighbours, the model file holds rows of the history. Take care where you send it."
        )
        findings.append(Finding("holds-rows", message))
    findings += [*_learner_findings(learned), *problem.findings]
    if problem.new is not None:
        findings += learned.encoder.surprises(problem.new)
        columns = [field.column for field in problem.predictors]
        findings += population_shift(
            problem.history, problem.new, columns, problem.seed, problem.sampling().weights
        ).findings
    return findings + list(dict.fromkeys(finding for table in inputs for finding in table.all_findings()))


def _learner_findings(learned: Learned) -> Iterator[Finding]:
    name = learned.chosen.name
    if any(isinstance(form, Neighbours | Kernel) for form in forms_in(learned.chosen.predictor)):
        message = f"The {name} model holds rows of the history, and so does its file. Take care where you send it."
        yield Finding("holds-rows", message)
    if not can_be_saved(learned.model()):
        message = (
            f"{name} is a Python object, which the plain-data model file cannot hold, so no model is saved. "
            "To get one, name only Payoff's own learners."
        )
        yield Finding("unsaved-model", message)
    size, width = learned.course.examples.features.shape
    for contestant in learned.problem.contestants:
        if (most := rows_borne(contestant, size, width)) < size:
            message = f"To finish in good time, {contestant.name} learned from at most {most:,} of the {size:,} rows."
            yield Finding("sampled-rows", message)


def imputation_finding(comparison: Comparison, profit_gained: Estimate | None = None) -> Finding:
    problem = comparison.ours.problem
    loss = "squared error" if problem.is_number else "log loss"
    money = "" if profit_gained is None else f", and the backtest's profit by {profit_gained}"
    message = (
        f"Filling blanks by {problem.impute} in place of the median changes the {loss} by "
        f"{comparison.loss_saved().negated()}{money}."
    )
    return Finding("imputation", message)


def model_records(learned: Learned) -> list[Record]:
    """Each contestant, its parts and the constant, with how much more each loses than the winner."""
    winner = next((entry for entry in learned.entries if entry.name == learned.chosen.name), learned.constant)
    least = learned.losses(winner)

    def record(entry: Entry, part_of: str | None = None, weight: float | None = None) -> Record:
        losses = learned.losses(entry)
        extra = learned.sampling.mean_interval(losses - least)
        if learned.problem.is_number:
            # A difference of squares, over the sum of the roots, is the difference of the roots.
            extra = extra.times(1 / (sum(learned.sampling.mean(each) ** 0.5 for each in (losses, least)) or 1))
        return {
            "name": entry.name,
            **{name: score.value for name, score in learned.scores(entry).items()},
            "difference": extra.value,
            "low": extra.low,
            "high": extra.high,
            "part_of": part_of,
            "weight": weight,
            "chosen": entry is winner,
        }

    records = []
    for entry in sorted(learned.entries, key=lambda entry: learned.sampling.mean(learned.losses(entry))):
        records += [record(entry), *(record(part, entry.name, weight) for part, weight in entry.parts)]
    if all(entry.name != learned.constant.name for entry in learned.entries):
        records.append(record(learned.constant))
    return records


def models_sheet(learned: Learned, models: Sequence[Record]) -> Sheet:
    def name(model: Record) -> str:
        if model["part_of"]:
            return f"· {model['name']}, weight {model['weight']:.2f}"
        return model["name"] + (" (used)" if model["chosen"] else "")

    def measure(key: str) -> Callable[[Record], str]:
        return lambda model: words.number(model[key], 4) if key in ("rmse", "mae") else f"{model[key]:.4f}"

    loss = "RMSE" if learned.problem.is_number else "log loss"
    columns = {
        "Model": name,
        **{label: measure(key) for key, label in _MEASURES.items() if key in models[0]},
        f"Extra {loss} (95%)": lambda model: (
            "" if model["chosen"] else Estimate(0, model["low"], model["high"]).span(2)
        ),
    }
    sentence = (
        f"Measured on the same rows by {learned.problem.splits.description}. "
        f"A model is clearly worse than the one used where its extra {loss} is above 0."
    )
    return sheet("", sentence, models, columns, highlight=[model["chosen"] for model in models].index(True))


def data_section(inputs: Sequence[Table], columns: Sequence[Record]) -> Section:
    sizes = [
        f"{table.name} has {words.count(len(table), 'row')} and {words.count(len(table.names), 'column')}"
        for table in inputs
    ]
    used = sum(column["role"] == "predictor" for column in columns)
    shown: dict[str, Callable[[Record], object]] = {
        "Column": lambda column: column["name"],
        "Role": lambda column: column["role"],
        "Read as": lambda column: column["kind"],
        "Why": lambda column: column["why"],
        "Prepared": lambda column: column.get("prepared"),
        "Blanks": lambda column: f"{column['missing']:,}",
        "Values": lambda column: f"{column['distinct']:,}",
    }
    ordered = sorted(columns, key=lambda column: column["role"] == "predictor")
    intro = f"{'; '.join(sizes)}. The model learned from {words.count(used, 'column')}."
    return Section("How the data was read", [sheet("", "", ordered, shown)], intro)
