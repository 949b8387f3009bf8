"""The account of a difference in differences: the groups' paths, and their trends before the start."""

import numpy as np

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.measures.panels import FEWEST_TO_CLUSTER
from payoff.methods.causal.effects.differences import Differences
from payoff.methods.causal.effects.study import Study
from payoff.questions.cause.effect_presenting.account import Account, change, outcome_axis, with_interval
from payoff.results.charts import Axis
from payoff.results.effect_charts import interval_chart, period_chart
from payoff.results.page import Chart, Tile


def differences_account(study: Study, found: Differences) -> Account:
    starts, earlier = [found.periods[start] for start in found.starts], found.earlier
    began = f"in {starts[0]}" if len(starts) == 1 else f"between {starts[0]} and {starts[-1]}"
    trends = "There is too little from before the start to check."
    figures = {"treated_groups": Estimate(found.treated_groups), "untreated_groups": Estimate(found.untreated_groups)}
    tiles = [Tile("Treated groups", f"{found.treated_groups:,}", f"against {found.untreated_groups:,} untreated")]
    if earlier:
        verdict = "a sign that they did not" if earlier.p_value < 0.05 else "within chance"
        trends = f"A pretend start in the earlier periods shows {with_interval(study, earlier.estimate)}, {verdict}."
        figures |= {"earlier_trend": earlier.estimate, "earlier_trend_p": Estimate(earlier.p_value)}
        tiles.append(Tile("At a pretend, earlier start", change(study, earlier.value), "should be near 0"))
    assumptions = {
        "Without the treatment, the groups would have moved in parallel.": trends,
        f"Nothing else changed for the treated alone {began}, nobody acted ahead of it, and it spared the others.": (
            "Only you can know this."
        ),
    }
    if found.treated_groups < FEWEST_TO_CLUSTER:
        assumptions["A treated group is no noisier than an untreated one."] = "Too few were treated to check."
    steps: dict[float, Estimate] = {step: gap.estimate for step, gap in found.steps.items() if not np.isnan(gap.error)}
    lines = {"Treated groups": found.treated_means, "Untreated groups": found.untreated_means}
    paths = period_chart(found.periods, lines, starts, outcome_axis(study, study.target.column, zero=False))
    gaps = interval_chart(steps, Axis("Periods since the start", zero=False), outcome_axis(study, "Gap"), [-0.5])
    return Account(
        method="Difference in differences",
        effect=found.effect.estimate,
        error=found.effect.error,
        whom=f"on average for the {words.count(found.treated_groups, 'treated group')} after the start",
        assumptions=assumptions,
        findings=found.findings,
        tiles=tiles,
        blocks=[
            Chart("Before and after", f"The mean in each {study.keys[0].name}. Treatment began {began}.", paths),
            Chart("The gap, period by period", f"Before the start it should stay near 0. {trends}", gaps, wide=True),
        ],
        figures=figures,
        tables={
            "periods": [
                {"since_start": step, "effect": gap.value, "low": gap.low, "high": gap.high}
                for step, gap in steps.items()
            ]
        },
        others={} if found.two_way is None else {"Two-way regression (biased by staggering)": Estimate(found.two_way)},
    )
