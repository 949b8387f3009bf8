"""The account of an adjustment for other columns: overlap, balance and hidden causes."""

from dataclasses import asdict

import numpy as np

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.causal.effects.adjustment import Adjustment
from payoff.methods.causal.effects.study import Study
from payoff.questions.cause.effect_presenting.account import Account, outcome_axis
from payoff.results.charts import Axis, line_chart, share_axis
from payoff.results.effect_charts import dot_chart, overlap_chart
from payoff.results.page import Chart, Tile

_MOST_SHOWN = 15


def adjustment_account(study: Study, found: Adjustment) -> Account:
    count, share = int((study.treated & found.compared).sum()), words.percent(found.robustness)
    hidden = f"A hidden cause that explained {share} of what is left of both treatment and outcome could erase it"
    if found.interval_robustness:
        hidden += f", and {words.percent(found.interval_robustness)} could leave it unclear"
    overlap = (
        f"{count:,} of {study.treated.sum():,} do, and the untreated, weighted to match, "
        f"count as {words.count(found.effective_untreated, 'row')}."
    )
    return Account(
        method="Doubly robust, on the treated",
        effect=found.effect,
        error=found.error,
        whom=f"on average for the {words.count(count, 'treated row')}",
        assumptions={
            f"Nothing but {words.listed(study.controls, 12)} drove both the treatment and the outcome.": (
                f"No data can show this. {hidden}."
            ),
            "Treated rows have untreated rows like them.": overlap,
            "Those columns were fixed before the treatment, and treating one row changes no other.": (
                "Only you can know this."
            ),
        },
        findings=found.findings,
        tiles=[
            Tile("Hidden cause to erase it", share, "of treatment and outcome explained"),
            Tile("Treated rows", f"{count:,}", f"against the weight of {found.effective_untreated:,.0f} untreated"),
        ],
        blocks=[_balance(found), _overlap(study, found), _sensitivity(study, found, hidden)],
        figures={
            "effect_on_treated": found.effect,
            **({"effect_on_all": found.on_all} if found.on_all else {}),
            "robustness": Estimate(found.robustness),
            "interval_robustness": Estimate(found.interval_robustness),
            "treated": Estimate(count),
            "effective_untreated": Estimate(found.effective_untreated),
        },
        tables={"balance": [asdict(gap) for gap in found.balance]},
        others={"Doubly robust, had all rows been treated": found.on_all} if found.on_all else {},
    )


def _balance(found: Adjustment) -> Chart:
    shown = sorted(found.balance, key=lambda gap: -max(abs(gap.before), abs(gap.after)))[:_MOST_SHOWN]
    series = {"After weighting": [gap.after for gap in shown], "Before": [gap.before for gap in shown]}
    after, before = (words.number(max(map(abs, gaps)), 2) for gaps in series.values())
    axis = Axis("Treated less untreated, in standard deviations")
    sentence = f"The widest gap is {before} standard deviations before weighting, and {after} after."
    return Chart("Balance", sentence, dot_chart([gap.label for gap in shown], series, axis, [-0.1, 0.1]))


def _overlap(study: Study, found: Adjustment) -> Chart:
    edges = np.linspace(0, min(1.0, 1.05 * found.propensity.max()), 21)
    sides = {"Treated": study.treated, "Untreated": ~study.treated}
    counts = {name: np.histogram(found.propensity[side], edges)[0] for name, side in sides.items()}
    spec = overlap_chart(edges.tolist(), counts, share_axis("Chance of being treated"))
    return Chart("Overlap", "Wherever there are treated rows, there must be untreated ones to compare with.", spec)


def _sensitivity(study: Study, found: Adjustment, sentence: str) -> Chart:
    shares = np.linspace(0, min(max(2 * found.robustness, 0.05), (1 + found.robustness) / 2.001), 40)
    worst = found.effect.value - np.sign(found.effect.value) * found.sensitivity.bias(shares)
    axes = share_axis("Share that the hidden cause explains"), outcome_axis(study, "Effect, at worst")
    spec = line_chart({"Effect": (shares, worst)}, *axes, reference=([0, shares[-1]], [0, 0]))
    return Chart("How strong a hidden cause would overturn it", sentence + ".", spec)
