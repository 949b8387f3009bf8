"""The answer to "do these groups really differ?"."""

from collections.abc import Sequence

from payoff.measures.contrasts import LEVEL
from payoff.measures.intervals import Estimate
from payoff.methods.causal.experiments.checks import ALARM, p_text
from payoff.methods.causal.experiments.groups import Comparison
from payoff.questions.cause.experiment_presenting.contrasts import contrast_record, p_cell
from payoff.questions.cause.presenting import Scale, resting_on
from payoff.results.charts import Axis
from payoff.results.forest_plot import forest_plot
from payoff.results.page import Chart, Page, Sheet
from payoff.results.result import Result
from payoff.tables.table import Table

_NEXT_STEP = "Next: these groups were not drawn by lot, so ask what causes a gap with `payoff effect`."


def present_groups(comparison: Comparison, tables: Sequence[Table]) -> Result:
    trial, means = comparison.trial, comparison.means
    labels, column, name, scale = trial.arms.labels, trial.arms.column, trial.outcome.name, Scale(trial.outcome.is_rate)
    order = sorted(range(len(labels)), key=lambda place: -means[place].value)
    most, least = (f"{scale.level(means[place].value)} for {labels[place]}" for place in (order[0], order[-1]))
    observed = f"It runs from {least} to {most} ({p_text(comparison.p_value)})."
    if comparison.p_value < LEVEL:
        verdict = "really differs" if comparison.p_value < ALARM else "seems to differ"
        headline = f"{name} {verdict} by {column}. {observed}"
    else:
        widest = scale.size(max(max(-gap.low, gap.high) for gap in comparison.gaps))
        headline = (
            f"No clear difference in {name} by {column}. {observed} "
            f"The data rule out any group being more than {widest} from {labels[0]}."
        )

    gaps = [
        ["", "", ""],
        *([scale.change(g.effect), scale.span(g.estimate), p_cell(g.p_value)] for g in comparison.gaps),
    ]
    table = Sheet(
        "The groups",
        f"Gaps are from {labels[0]}.",
        [column, "Rows", "Rate" if scale.is_rate else "Mean", scale.heading("Gap"), "95%", "p"],
        [[labels[at], f"{comparison.rows[at]:,}", scale.level(means[at].value), *gaps[at]] for at in order],
    )
    records = {
        "groups": [
            {"group": label, "rows": rows, "mean": mean.value, "low": mean.low, "high": mean.high}
            for label, rows, mean in zip(labels, comparison.rows, means, strict=True)
        ],
        "effects": [{"arm": arm, **contrast_record(gap)} for arm, gap in zip(labels[1:], comparison.gaps, strict=True)],
    }
    assumptions = [
        f"Nobody assigned these groups at random, so a difference does not show that {column} causes it.",
        f"Each {trial.group + ' group' if trial.group else 'row'} is independent of the others.",
        f"{column} was chosen before looking at the data. The gaps' intervals allow for the number of groups.",
    ]

    def page() -> Page:
        axis = Axis(name, "~%" if scale.is_rate else ",~r", zero=False)
        chart = forest_plot([labels[at] for at in order], [means[at] for at in order], axis, zero=False)
        return Page(lead=[Chart(f"{name} by {column}", "Each group with its own 95% interval.", chart, True), table])

    figures = {"p_value": Estimate(comparison.p_value), "rows": Estimate(sum(comparison.rows))}
    return resting_on(
        Result(headline, figures, records, comparison.findings, summary=[table], next_step=_NEXT_STEP),
        assumptions,
        tables,
        page,
    )
