"""The account of a regression discontinuity: the jump, and how it varies with the bandwidth."""

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.causal.effects.discontinuity import Discontinuity
from payoff.methods.causal.effects.study import Study
from payoff.questions.cause.effect_presenting.account import Account, change, outcome_axis
from payoff.results.charts import Axis
from payoff.results.effect_charts import interval_chart, jump_chart
from payoff.results.page import Chart, Tile


def discontinuity_account(study: Study, found: Discontinuity) -> Account:
    running, cutoff, width = study.keys[0].name, f"{found.cutoff:.12g}", words.rounded(found.bandwidth)
    values = [each.value for each in found.by_bandwidth.values()]
    spread = f"Other bandwidths give {change(study, min(values))} to {change(study, max(values))}."
    bunching = "Rows bunch on one side" if found.crowding_p < 0.01 else "No clear bunching on either side"
    jumped = [name for finding in found.findings if finding.code == "other-jumps" for name in finding.columns]
    assumptions = {
        f"Nobody could steer {running} to one side of {cutoff}.": f"{bunching} (p = {found.crowding_p:.2g}).",
        "Nothing but the treatment changes at the cutoff.": (
            f"There is also a jump in {words.listed(jumped)}." if jumped else "No jump was found in other numbers."
        ),
        f"The outcome varies smoothly within the bandwidth of {width}.": spread,
    }
    figures = {"bandwidth": Estimate(found.bandwidth), "rows_near": Estimate(found.rows_near)}
    whom = f"for rows with {running} near {cutoff}"
    if found.first_stage and found.strength:
        figures |= {"first_stage": found.first_stage.estimate, "first_stage_f": Estimate(found.strength)}
        assumptions["The cutoff pushes nobody the other way."] = f"Treatment jumps by {found.first_stage.estimate}."
        whom += " whose treatment the cutoff changed"
    sides = {
        "Treated side" if side.is_treated else "Untreated side": side
        for side in sorted(found.sides, key=lambda side: not side.is_treated)
    }
    dots = {name: (side.places, side.means) for name, side in sides.items()}
    axes = Axis(running, zero=False), outcome_axis(study, study.target.column, zero=False)
    jump = jump_chart(dots, {name: side.line for name, side in sides.items()}, found.cutoff, *axes)
    widths = interval_chart(found.by_bandwidth, Axis("Bandwidth", zero=False), outcome_axis(study, "Effect"))
    return Account(
        method="Regression discontinuity",
        effect=found.effect,
        error=found.error,
        whom=whom,
        assumptions=assumptions,
        findings=found.findings,
        tiles=[Tile("Bandwidth", width, f"{words.count(found.rows_near, 'row')} within it")],
        blocks=[
            Chart("The jump at the cutoff", f"Dots are means. Lines are fitted within {width} of the cutoff.", jump),
            Chart("Narrower and wider bandwidths", spread, widths, wide=True),
        ],
        figures=figures,
        tables={
            "bandwidths": [
                {"bandwidth": each, "effect": effect.value, "low": effect.low, "high": effect.high}
                for each, effect in found.by_bandwidth.items()
            ]
        },
    )
