"""What `decide --like` adds to a decision."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from payoff import words
from payoff.findings import Finding
from payoff.methods.deciding.decision import Decision
from payoff.methods.monitoring.retraining import Retraining
from payoff.methods.monitoring.succession import Succession, compare_with_old
from payoff.results.page import Section, Sheet
from payoff.results.result import MODEL, Result


def with_succession(result: Result, decision: Decision, retraining: Retraining, source: object) -> Result:
    if isinstance(source, str | PathLike) and (folder := Path(source).expanduser()).is_dir():
        # The old model may be the better one, so --out must not overwrite it.
        result = replace(result, inputs=[folder / MODEL])
    result = replace(result, findings=[*retraining.findings, *result.findings])
    if isinstance(compared := compare_with_old(retraining.old, decision), str):
        finding = Finding("not-checked", f"The old and new models were not compared: {compared}.")
        return replace(result, findings=[finding, *result.findings])
    loss = "squared_error" if decision.problem.is_number else "log_loss"
    pairs = {loss: compared.loss} | ({"profit_per_row": compared.profit_per_row} if compared.profit_per_row else {})
    records = [
        {"measure": name, "old": pair.old, "new": pair.new, **vars(pair.change), "rows": compared.rows}
        for name, pair in pairs.items()
    ]
    cells = [
        [name.replace("_", " ").capitalize(), words.rounded(pair.old), words.rounded(pair.new), str(pair.change)]
        for name, pair in pairs.items()
    ]
    sentence = f"Compared on {words.count(compared.rows, 'row')} that neither learned from. {compared.basis}"
    sheet = Sheet(_verdict(compared), sentence, ["Measure", "Old model", "New model", "Change"], cells)
    return replace(
        result,
        headline=f"{result.headline} {sheet.title}.",
        figures={**result.figures, **{f"{name}_change": pair.change for name, pair in pairs.items()}},
        tables={**result.tables, "old_and_new": records},
        findings=[Finding("old-and-new", sentence, routine=True), *result.findings],
        summary=[*result.summary, replace(sheet, title="", sentence="")],
        page=lambda: replace(page := result.page(), sections=[Section("Old and new", [sheet]), *page.sections]),
    )


def _verdict(compared: Succession) -> str:
    gains = {"predicts": compared.loss.change.negated()}
    if compared.profit_per_row:
        gains = {"pays": compared.profit_per_row.change} | gains
    for verb, gain in gains.items():
        if gain.is_clearly_positive:
            return f"The new model {verb} better than the old"
        if gain.negated().is_clearly_positive:
            return f"The old model {verb} better, so keep it"
    return "The new model is not clearly better or worse than the old"
