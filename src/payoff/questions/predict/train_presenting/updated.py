"""A continued model as a Result."""

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.updating import Update
from payoff.questions.predict.train_presenting.result import LABELS, NEXT_STEP, skill_tiles, written
from payoff.results.page import Page, Tile
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows


def present_update(update: Update, history: Table, new: Table | None) -> Result:
    # Rows that were just counted get the old model's predictions, which they did not help to make.
    model, table = (update.before, history) if new is None else (update.after, new)
    prepared = model.prepared(table)
    rows, inputs = Rows(model.predictions(prepared), table), [history] if new is None else [history, new]
    findings = [*update.findings, *model.encoder.surprises(prepared), *rows.findings()]
    findings += [finding for each in inputs for finding in each.all_findings()]
    counted = Tile("Rows counted", f"{update.total:,}", f"{update.added:,} new")
    return Result(
        headline=_headline(update),
        figures={**update.scores, "rows": Estimate(update.added), "total_rows": Estimate(update.total)},
        findings=list(dict.fromkeys(findings)),
        provenance={"inputs": [each.source for each in inputs], "target": model.outcome.column, "model": model.name},
        model=update.after,
        row_table=rows,
        next_step=NEXT_STEP,
        page=lambda: Page([counted, *skill_tiles(update.scores, update.baseline)]),
    )


def _headline(update: Update) -> str:
    added = (
        f"Added {words.count(update.added, 'row')} to the model of {update.after.outcome}, "
        f"which now counts {update.total:,}."
    )
    if not update.scores:
        return f"{added} The new rows are too few, or too alike in outcome, to measure it on."
    measure = "auc" if "auc" in update.scores else "accuracy"
    value, low, high = (written(measure, end or 0) for end in vars(update.scores[measure]).values())
    return (
        f"{added} Before it saw them, its {LABELS[measure] if measure == 'auc' else measure} on them was {value} "
        f"(95%: {low} to {high}), against {written(measure, update.baseline[measure].value)} with no model."
    )
