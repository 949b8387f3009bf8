"""The verdict and the findings of a watch, in words."""

from collections.abc import Iterator
from dataclasses import replace

from payoff import words
from payoff.findings import Finding
from payoff.methods.monitoring.columns import ColumnCheck
from payoff.methods.monitoring.outcomes import FEWEST_OUTCOMES
from payoff.methods.monitoring.watch import Watch
from payoff.models.outcomes import ManyClasses, Quantity
from payoff.models.uplift import UpliftModel


def is_number(watch: Watch) -> bool:
    return (
        not watch.model.is_binary if isinstance(watch.model, UpliftModel) else isinstance(watch.model.outcome, Quantity)
    )


def written(watch: Watch, predicted: float) -> str:
    return words.rounded(predicted) if is_number(watch) else words.percent(predicted)


def headline(watch: Watch) -> str:
    rows, drifted = words.count(len(watch.table), "row"), watch.drifted
    if watch.missing:
        return f"{watch.table.name} lacks {words.listed(watch.missing)}, so the model cannot score it."
    if drifted:
        impact, most = drifted[0].impact, f" in {drifted[0].name} alone" if len(drifted) > 1 else ""
        money = impact and impact.at_stake
        stake = f", with {words.rounded(money * len(watch.table))} at stake{most} over {rows}" if money else ""
        lead = f"Drift in {words.listed([check.name for check in drifted], 3)}{stake}."
    elif watch.lately_drifted:
        names = words.listed([check.name for check in watch.lately_drifted], 3)
        lead = f"Drift in {names} in the latest period ({watch.periods[-1].label})."
    elif watch.score_drifted:
        why = f"perhaps as {words.listed(watch.later, 3)} moved on" if watch.later else ""
        lead = f"The scores have drifted, {why or 'though no single column accounts for it'}."
    else:
        lead = f"No drift that matters in the columns of {rows}."
    if watch.is_miscalibrated:
        return f"Retrain: the predictions no longer come true. {lead}"
    if watch.loses_money:
        return f"Acting lost money against the holdout. {lead}"
    return lead + (" The predictions still hold, so there is no need to retrain." if watch.calibration else "")


def next_step(watch: Watch) -> str:
    if watch.missing:
        return "Next: restore or rename what is missing in the export, and run this again."
    if isinstance(watch.model, UpliftModel):
        if watch.alarms:
            return "Next: check whether the export has changed. If the shift is real, run a new trial on such rows."
        return "Next: to see whether acting still pays, score with --holdout 10%, and read it with `payoff experiment`."
    if watch.is_miscalibrated:
        again = "`payoff decide TABLE --like MODEL`" if watch.model.policy else "`payoff train`"
        return f"Next: rule out a fault in the export and outcomes that are not yet in, then retrain with {again}."
    if watch.loses_money:
        return "Next: the action is what fails, so retraining will not help. `payoff uplift` finds whom it does move."
    if watch.alarms:
        later = "" if watch.calibration else " If it is real, run this again with outcomes to see whether to retrain."
        return f"Next: check whether the export has changed, in a unit, a code or a join.{later}"
    return f"Next: run this again on the next batch{'' if watch.calibration else ', or once new outcomes are in'}."


def drift_sentence(check: ColumnCheck, rows: int) -> str:
    sentence, impact = check.difference.sentence(check.name), check.impact
    if impact and impact.changed_actions is not None:
        sentence += f" That changes the action for {words.percent(impact.changed_actions)} of rows"
        if impact.profit_change is not None:
            way = "raises" if impact.profit_change > 0 else "lowers"
            sentence += f" and {way} the expected profit by {words.rounded(abs(impact.profit_change) * rows)}"
        if impact.misspent:
            sentence += f". If it is a fault in the data, those actions lose {words.rounded(impact.misspent * rows)}"
        sentence += "."
    return sentence


def findings(watch: Watch) -> Iterator[Finding]:
    if watch.missing:
        message = (
            f"{watch.table.name} lacks {words.listed(watch.missing)}, which the model needs. "
            "The figures here treat what is missing as blank."
        )
        yield Finding("missing-column", message, tuple(watch.missing))
    for check in watch.drifted:
        yield Finding("drift", drift_sentence(check, len(watch.table)), (check.name,))
    for check in watch.lately_drifted:
        latest = watch.periods[-1]
        yield Finding("drift", f"In the latest period, {drift_sentence(check, latest.rows)}", (check.name,))
    if watch.score_drifted:
        yield Finding("drift", watch.score.sentence("The score"))
    if later := watch.later:
        message = (
            f"The dates in {words.listed(later)} are later than the history's, as new rows' are. That is no alarm."
        )
        yield Finding("later-dates", message, tuple(later), routine=True)
    moved = (check for check in watch.columns if check.difference.gap.matters and not check.is_later)
    if harmless := [check.name for check in moved if not check.is_harmful]:
        message = f"{words.listed(harmless)} also moved, with too little effect on what the model does to matter."
        yield Finding("harmless-shift", message, tuple(harmless), routine=True)
    yield from _outcome_findings(watch)
    drifted = {check.name for check in watch.drifted}
    yield from (replace(finding, routine=drifted.isdisjoint(finding.columns)) for finding in watch.surprises)
    if watch.batch.size < watch.table.sound_rows().sum():
        message = f"Shares and scores come from a random {watch.batch.size:,} rows, and totals are scaled up from them."
        yield Finding("sampled", message, routine=True)


def _outcome_findings(watch: Watch) -> Iterator[Finding]:
    if isinstance(watch.model, UpliftModel):
        message = "The score is each row's predicted effect. Only a trial can tell whether the effects still hold."
        yield Finding("not-checked", message, routine=True)
        return
    outcome, calibration = watch.model.outcome, watch.calibration
    if watch.actions is None:
        message = f"There are no outcomes in {outcome.column}, so neither the predictions nor the profit were checked."
        yield Finding("not-checked", message, routine=True)
        return
    if watch.seen:
        message = f"The model learned from {watch.seen:,} of these rows, so their outcomes are no test of it."
        yield Finding("not-checked", message)
        if calibration is None and watch.proof is None:
            return
    if calibration is None and not watch.missing:
        message = (
            f"The predictions were not checked: that needs {FEWEST_OUTCOMES} rows that were left alone, "
            "and an outcome that can happen without the action."
        )
        yield Finding("not-checked", message)
    if calibration and (band := calibration.worst):
        subject = "the likeliest class" if isinstance(outcome, ManyClasses) else outcome
        message = (
            f"Among {words.count(band.rows, 'row')} that were left alone, the model predicted "
            f"{written(watch, band.predicted)} for {subject}, and it came to {written(watch, band.observed)}."
        )
        yield Finding("drift", message, (outcome.column,))
    if watch.batch.act is None:
        return
    if not watch.actions.recorded.any():
        message = "There is no act column, so every row is taken to have been left alone. If some were not, add it."
        yield Finding("assumption", message)
    yield _profit_finding(watch, has_holdout=bool(watch.actions.control.any()))


def _profit_finding(watch: Watch, *, has_holdout: bool) -> Finding:
    if (proof := watch.proof) is None:
        why = "with so few outcomes in the holdout" if has_holdout else "without a holdout"
        return Finding("no-holdout", f"Profit cannot be measured {why}. Next time, score with --holdout 10%.")
    is_rate = not is_number(watch)
    message = (
        f"Against {words.count(proof.control, 'row')} held out, acting on {proof.treated:,} changed "
        f"{watch.model.outcome} by {proof.effect.times(100 if is_rate else 1)} {'points' if is_rate else 'a row'}. "
    )
    if proof.profit:
        return Finding("holdout-profit", f"{message}After costs it earned {proof.profit}.")
    if proof.readings:
        gain, loss = proof.readings
        message += (
            f"At the model's --benefit for each, it earned {gain} if that outcome is a gain, or {loss} if a loss. "
        )
    message += "For one figure of profit, pass --value: what each outcome brings in or, with a minus sign, loses."
    return Finding("holdout-profit", message)
