"""Difference in differences: how treated groups changed, against groups that were not treated at the time."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.panels import FEWEST_TO_CLUSTER, Panel, two_way_slope
from payoff.measures.regression import Coefficient
from payoff.methods.causal.effects.controls import linear_terms
from payoff.methods.causal.effects.periods import MOST_PERIODS, period_name
from payoff.methods.causal.effects.study import Study

_FEWEST_UNTREATED = 3
_MOST_STEPS = 18


@dataclass(frozen=True)
class Differences:
    effect: Coefficient
    # What a start halfway through the earlier periods appears to do. None where there is only one.
    earlier: Coefficient | None
    # The gap by periods since the start.
    steps: dict[int, Coefficient]
    # With staggered starts, what the usual regression gives.
    two_way: float | None
    treated_groups: int
    untreated_groups: int
    periods: list[str]
    # The places in `periods` at which treatment began, and each period's mean outcome in the two kinds of group.
    starts: list[int]
    treated_means: Floats
    untreated_means: Floats
    findings: list[Finding]


def differences(study: Study) -> Differences:
    (time,), group, groups = study.keys, study.group, study.groups
    assert group is not None and groups is not None
    if time.distinct > MOST_PERIODS:
        raise InputError(
            f"{time.name} has {time.distinct:,} values, and the limit is {MOST_PERIODS:,} periods. "
            "Give the week or month in its place."
        )
    periods, treated, findings = time.codes, study.treated, list[Finding]()
    start = np.full(groups.max() + 1, np.inf)
    np.minimum.at(start, groups[treated], periods[treated])
    since = periods - start[groups]
    kept = _comparable_rows(study, groups, periods, since, findings)
    outcome, controls = study.outcome[kept], linear_terms(study.control_fields(), len(kept))[kept]
    treated, groups, periods, since = treated[kept], groups[kept], periods[kept], since[kept]

    panel = Panel(outcome, treated, groups, periods, controls)
    effect = panel.gap(treated)
    if np.isnan(effect.error):
        raise InputError(
            f"the untreated rows cannot say what the treated would have done: too few values of {group.name} are "
            "seen both before and after the start, or a column in --adjust moves with the treatment. Check those."
        )
    ever = panel.ever[groups]
    steps = {
        int(step): panel.gap(ever & (since == step)) for step in np.unique(since[ever]) if abs(step) <= _MOST_STEPS
    }
    earlier = _pretend_start(outcome, groups, periods, controls, ~treated, ever)
    findings += _judge_earlier(effect, earlier, time.name)
    if (count := int(panel.ever.sum())) < FEWEST_TO_CLUSTER:
        message = (
            f"With {words.count(count, 'treated group')}, the usual clustered interval would be far too narrow. "
            f"This one comes from how much the {panel.never.sum():,} untreated groups moved over the same periods."
        )
        findings.append(Finding("few-treated-groups", message, (group.name,), routine=True))
    starts = np.unique(start[panel.ever.nonzero()]).astype(int).tolist()
    two_way = two_way_slope(outcome, treated, groups, periods, controls) if len(starts) > 1 else None
    names = [period_name(time, value) for value in time.levels]
    means = [_means(outcome[side], periods[side], len(names)) for side in (ever, ~ever)]
    return Differences(
        effect, earlier, steps, two_way, count, int(panel.never.sum()), names, starts, means[0], means[1], findings
    )


def _comparable_rows(study: Study, groups: Ints, periods: Ints, since: Floats, findings: list[Finding]) -> Mask:
    assert study.group is not None
    treated, time, group = study.treated, study.keys[0].name, study.group.name
    length = int(periods.max()) + 1
    cells = groups.astype(np.int64) * length + periods
    if len(mixed := np.flatnonzero(~treated & np.isin(cells, cells[treated]))):
        raise InputError(
            f"some rows are treated and others not within one {group} and {time} ({study.rows.locate(mixed[:1])}). "
            "Name with --group the thing that was treated as a whole."
        )
    has_before = np.bincount(groups, since < 0) > 0
    if not has_before[groups[treated]].any():
        raise InputError(
            f"no treated {group} is seen before its treatment. If --treatment only marks the treated groups, "
            f"say in which {time} it began with --start."
        )
    kept = np.ones(len(groups), bool)

    def leave_out(rows: Mask, why: str) -> None:
        if count := int((kept & rows).sum()):
            findings.append(Finding("unusable-rows", f"Left out {words.count(count, 'row')} {why}.", (group, time)))
        kept[rows] = False

    leave_out(~has_before[groups], f"of a {group} that was treated from its first {time}")
    leave_out(~treated & (since > 0), "from after a treatment ended, since its effect may linger")
    leave_out(np.bincount(np.unique(cells) // length)[groups] < 2, f"of a {group} seen in only one {time}")
    untreated = np.bincount(np.unique(cells[kept & ~treated]) % length, minlength=length)
    leave_out(untreated[periods] < _FEWEST_UNTREATED, f"from periods with under {_FEWEST_UNTREATED} untreated groups")
    if not (kept & treated).any():
        raise InputError(
            f"fewer than {_FEWEST_UNTREATED} values of {group} are untreated while others are treated, so the effect "
            f"cannot be told from chance or from the passing of time. Add untreated groups, or name a finer --group."
        )
    return kept


def _pretend_start(
    outcome: Floats, groups: Ints, periods: Ints, controls: Floats, untreated: Mask, ever: Mask
) -> Coefficient | None:
    first, last = np.full(groups.max() + 1, np.inf), np.zeros(groups.max() + 1)
    np.minimum.at(first, groups[untreated], periods[untreated])
    np.maximum.at(last, groups[untreated], periods[untreated])
    rows = untreated & (first < last)[groups]
    pretended = (ever & (2 * periods > first[groups] + last[groups]))[rows]
    if not pretended.any():
        return None
    found = Panel(outcome[rows], pretended, groups[rows], periods[rows], controls[rows]).gap(pretended)
    return None if np.isnan(found.error) else found


def _judge_earlier(effect: Coefficient, earlier: Coefficient | None, time: str) -> list[Finding]:
    if earlier is None:
        message = f"Earlier trends could not be checked: that needs more than one {time} before the start."
        return [Finding("trends-unchecked", message, (time,))]
    drift = f"a pretend start halfway through the earlier periods shows an effect of {earlier.estimate}"
    if earlier.p_value < 0.001 and abs(earlier.value) > abs(effect.value) / 4:
        raise InputError(
            f"the groups' trends were not parallel before the treatment: {drift}, beside {words.rounded(effect.value)} "
            "for the real one. Keep groups that moved alike with --where, or --adjust for what set them apart."
        )
    if earlier.p_value < 0.05:
        return [Finding("earlier-trends", f"The groups may have been drifting apart already: {drift}.", (time,))]
    return []


def _means(values: Floats, periods: Ints, length: int) -> Floats:
    counts = np.bincount(periods, minlength=length)
    return np.bincount(periods, values, length) / np.where(counts, counts, np.nan)
