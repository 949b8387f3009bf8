"""A trial's verdict and assumptions, in sentences."""

import numpy as np

from payoff import words
from payoff.measures.contrasts import LEVEL, Contrast
from payoff.methods.causal.experiments.checks import p_text
from payoff.methods.causal.experiments.reading import Profit, Readout
from payoff.methods.causal.experiments.subgroups import Breakdown
from payoff.questions.cause.experiment_presenting.contrasts import relative_text
from payoff.questions.cause.presenting import Scale

_DOUBTS = {
    "sample-ratio": "The split between the arms looks wrong, so check it before you rely on this.",
    "uneven-missing": "Outcomes are missing unevenly, so check that before you rely on this.",
}


def leading_arm(readout: Readout) -> int:
    """Among the effects: the most profitable, or else the clear one that goes furthest."""
    if readout.profit:
        return max(enumerate(readout.profit.by_arm), key=lambda each: each[1].effect)[0]
    return max(enumerate(readout.effects), key=lambda each: (each[1].is_clear, abs(each[1].effect)))[0]


def headline(readout: Readout) -> str:
    control, *others = readout.trial.arms.names
    scale, name, lead = Scale(readout.trial.outcome.is_rate), readout.trial.outcome.name, leading_arm(readout)
    effect = readout.effects[lead]
    if effect.is_clear:
        relative = f" ({relative_text(effect.relative, span=False)})" if effect.relative else ""
        sentences = [
            f"{others[lead]} {'raises' if effect.effect > 0 else 'lowers'} {name} by {scale.size(effect.effect)}"
            f"{'' if scale.is_rate else ' a row'}{relative} against {control}.",
            f"The 95% interval is {scale.span(effect.estimate)} ({p_text(effect.p_value)}).",
        ]
    else:
        sentences = [f"No clear difference in {name} between {others[lead]} and {control}.", ruled_out(effect, scale)]
    if len(others) > 1:
        clear = [arm for arm, each in zip(others, readout.effects, strict=True) if each.is_clear and each is not effect]
        differ = f"{words.listed(clear)} clearly {'differs' if len(clear) == 1 else 'differ'} from {control}"
        sentences.append(f"{differ}{' too' if effect.is_clear else ''}." if clear else "No other arm clearly differs.")
    if readout.profit:
        sentences.insert(0 if readout.is_campaign else len(sentences), _money(readout.profit, readout.is_campaign))
    return " ".join([*sentences, *(_DOUBTS[note.code] for note in readout.findings if note.code in _DOUBTS)])


def ruled_out(effect: Contrast, scale: Scale) -> str:
    rise, fall = scale.size(effect.high), scale.size(effect.low)
    return f"The data rule out a rise of more than {rise} and a fall of more than {fall}."


def _money(profit: Profit, is_campaign: bool) -> str:
    total, subject = profit.total, "The campaign" if is_campaign else "The trial"
    among = f"on {words.count(profit.treated, 'treated row')}"
    if total.is_clearly_positive:
        return f"{subject} earned {total} {among}."
    if total.negated().is_clearly_positive:
        return f"{subject} lost {total.negated()} {among}."
    return f"Whether it paid is not yet clear: the profit is {total} {among}."


def subgroup_verdict(breakdown: Breakdown) -> str:
    if breakdown.p_value is None:
        return f"Whether the effect varies with {breakdown.column} was not tested."
    if breakdown.p_value < LEVEL:
        return f"The effect varies with {breakdown.column} ({p_text(breakdown.p_value)})."
    return f"The effect may well be the same whatever the {breakdown.column} ({p_text(breakdown.p_value)})."


def assumptions(readout: Readout) -> list[str]:
    trial, takings = readout.trial, readout.trial.takings
    groups, within = trial.design.groups, ""
    unit = f"{trial.group} group" if trial.group else "row"
    if groups is not None and trial.design.units().sum() > 1.5 * np.count_nonzero(np.bincount(groups)):
        unit, within = "row", f" outside its {trial.group} group"
    drawn = f"with the probability in {trial.propensity}" if trial.propensity else "with the same chances throughout"
    said = [f"Each {unit} got its arm at random, {drawn}, and did not affect any other{within}."]
    if readout.caution.progress is None:
        said.append("The test's size was fixed before anyone looked; if you look as it runs, use --sequential.")
    else:
        said.append("The intervals hold however often you look, if outcomes are final and --planned stays the same.")
    if (comparisons := readout.caution.comparisons) > 1:
        said.append(f"Intervals and p-values allow for {comparisons} comparisons with the control.")
    if readout.covariates:
        said.append(f"The treatment did not change {words.listed(readout.covariates)}, used to narrow the intervals.")
    if readout.breakdowns:
        count = words.count(sum(len(each.subgroups) for each in readout.breakdowns), "comparison")
        said.append(f"The subgroups were set before the treatment, and their intervals allow for {count}.")
    if any(note.code == "missing-outcome" for note in readout.findings):
        said.append("Rows with no outcome fared like the others in their arm.")
    if takings:
        named = dict(zip(trial.arms.labels, trial.arms.names, strict=True))
        costs = [f"{cost} in {named.get(arm, arm)}" for arm, cost in takings.costs.items() if cost != "0"]
        said.append(
            f"Each {'case' if trial.outcome.is_rate else 'unit'} of {trial.outcome.name} brings in {takings.value} "
            f"(a loss takes a minus sign), and a row costs {words.listed(costs) or 'nothing'}."
        )
    return said
