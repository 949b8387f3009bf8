"""How large a test should be."""

import numpy as np

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.causal.arms import obvious_control
from payoff.methods.causal.assigning.allotment import Allotment
from payoff.methods.causal.assigning.planning import Aim, best_test_size, expected_gain, rows_needed
from payoff.questions.cause.presenting import Scale, resting_on
from payoff.results.charts import Axis, line_chart
from payoff.results.page import Block, Chart, Page, Sheet, Tile
from payoff.results.result import Result


def present_plan(aim: Aim, allotment: Allotment) -> Result:
    control, arms = obvious_control(allotment.labels) or 0, len(allotment.labels)
    order = [control, *(place for place in range(arms) if place != control)]
    labels, shares, rate = [allotment.labels[place] for place in order], allotment.shares[order], aim.base_rate
    needed, scale = rows_needed(aim, shares), Scale(rate is not None)
    change = f"from {scale.level(rate)} to {scale.level(rate + aim.effect)}" if rate else f"of {scale.size(aim.effect)}"
    each = words.listed([f"{rows:,} in {label}" for rows, label in zip(needed, labels, strict=True)])
    headline = (
        f"Test {sum(needed):,} rows to show a change {change}. "
        f"With {each}, it will be found {words.percent(aim.power)} of the time."
    )
    figures = {"sample_size": Estimate(sum(needed)), "sample_per_arm": Estimate(max(needed))}
    tiles, findings = [Tile("To show the effect", f"{sum(needed):,}", "rows in all")], []
    assumptions = [
        f"Rows are randomised one by one, and each arm is compared once with {labels[0]}, two-sided, with a 5% chance "
        "of any false alarm. Randomising groups, or looking daily, takes more rows."
    ]
    effects = [aim.effect * times for times in (0.25, 0.5, 1, 2) if not rate or 0 < rate + aim.effect * times < 1]
    sizes = [{"effect": effect, "rows": sum(rows_needed(aim, shares, effect))} for effect in effects]
    cells = [[scale.change(size["effect"]), f"{size['rows']:,}"] for size in sizes]
    table = Sheet(
        "Other effects", "Half the effect takes about four times the rows.", [scale.heading("Effect"), "Rows"], cells
    )
    blocks: list[Block] = [table]

    if population := aim.population:
        best = best_test_size(aim, population, arms)
        gain = float(expected_gain(aim, population, arms, np.array(best)))
        unit = f"{'more' if aim.effect > 0 else 'fewer'} {'cases' if rate else 'units of the outcome'}"
        unit = "more profit" if aim.value else unit
        headline += (
            f" To earn most from {population:,.0f} rows, test {best * arms:,} ({best:,} an arm) and give the rest "
            f"whichever leads: that should bring {words.rounded(gain)} {unit} than choosing blind."
        )
        figures |= {"best_test_size": Estimate(best * arms), "expected_gain": Estimate(gain)}
        tiles.append(Tile("To earn most", f"{best * arms:,}", f"rows of {population:,.0f}"))
        assumptions.append(
            f"For the test that earns most, the arms are of equal size and cost, none is favoured beforehand, and two "
            f"of them differ with a standard deviation of {scale.size(aim.effect)}. It picks, and proves nothing."
        )
        grid = np.geomspace(1, population / arms, 80)
        curve = {"Gain": (grid * arms, expected_gain(aim, population, arms, grid))}
        chart = line_chart(curve, Axis("Rows in the test"), Axis("Expected gain"))
        blocks.insert(
            0, Chart("What a test earns", "A small test picks badly; a large one leaves few to gain.", chart, True)
        )
        if sum(needed) > population:
            message = f"Showing this effect takes more rows than the {population:,.0f} that there are."
            findings.append(Finding("too-few-rows", message))

    records = [
        {"arm": label, "share": share, "rows": n} for label, share, n in zip(labels, shares, needed, strict=True)
    ]
    step = "Next: draw the arms with `payoff assign PEOPLE.csv --id ID --name TEST --rows list.csv`."
    result = Result(headline, figures, {"arms": records, "sizes": sizes}, findings, summary=[table], next_step=step)
    return resting_on(result, assumptions, [], lambda: Page(tiles, blocks))
