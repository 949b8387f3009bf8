"""A watch as a Result."""

from dataclasses import asdict, replace
from typing import Any

from payoff.measures.intervals import Estimate
from payoff.methods.monitoring.columns import ColumnCheck, Impact
from payoff.methods.monitoring.watch import Watch
from payoff.questions.operate.monitor_presenting import page, wording
from payoff.results.result import Result


def present_watch(watch: Watch) -> Result:
    tables = {"columns": [_column_record(check, len(watch.table)) for check in watch.columns]}
    if watch.calibration:
        tables["calibration"] = [asdict(band) for band in watch.calibration.bands]
    if watch.periods:
        tables["trend"] = [vars(each) | {"drifted": [check.name for check in each.drifted]} for each in watch.periods]
    moved = [check for check in watch.columns if check.is_harmful or check.difference.gap.matters]
    sheets = [page.column_sheet(watch, moved[:10])] if moved else []
    sheets += [page.trend_sheet(watch)] if watch.periods else []
    return Result(
        headline=wording.headline(watch),
        figures=_figures(watch),
        tables=tables,
        findings=[*wording.findings(watch), *watch.table.all_findings()],
        provenance={"inputs": [watch.table.source]},
        summary=[replace(each, title="", sentence="") for each in sheets],
        next_step=wording.next_step(watch),
        page=lambda: page.watch_page(watch),
    )


def _figures(watch: Watch) -> dict[str, Estimate]:
    rows, batch = len(watch.table), watch.batch
    plain = {
        "rows": rows,
        "alarms": watch.alarms,
        "drifted_columns": len(watch.drifted),
        "score_psi": watch.score.stability_index,
        "targeted": None if batch.act is None else round(batch.act.mean() * rows),
        "expected_value": None if batch.profit_per_row is None else batch.profit_per_row * rows,
    }
    measured = {}
    if calibration := watch.calibration:
        whole, measured = calibration.whole, dict(calibration.skill)
        plain |= {"retrain": int(watch.is_miscalibrated), "predicted": whole.predicted, "observed": whole.observed}
    if proof := watch.proof:
        measured["effect"] = proof.effect
        if proof.profit:
            measured |= {"profit": proof.profit, "profit_per_row": proof.profit.times(1 / rows)}
        if proof.readings:
            measured["profit_if_gain"], measured["profit_if_loss"] = proof.readings
    return {name: Estimate(value) for name, value in plain.items() if value is not None} | measured


def _column_record(check: ColumnCheck, rows: int) -> dict[str, Any]:
    impact, difference = check.impact or Impact(0), check.difference
    money = {"at_stake": impact.at_stake, "profit_change": impact.profit_change, "misspent": impact.misspent}
    return {
        "name": check.name,
        "kind": check.field.kind,
        "status": page.status(check),
        "drift": check.is_harmful,
        **{name: None if each is None else each * rows for name, each in money.items()},
        "impact": impact.share,
        "changed_actions": impact.changed_actions,
        "where": difference.where,
        "history_share": difference.history_share,
        "share": difference.gap.second,
        "history_blanks": check.history_blanks,
        "blanks": check.field.blanks().mean(),
        "p_value": difference.gap.p_value,
        "psi": difference.stability_index,
    }
