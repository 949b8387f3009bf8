"""The page of a watch."""

from collections.abc import Callable, Sequence

from payoff import words
from payoff.methods.monitoring.columns import ColumnCheck
from payoff.methods.monitoring.gaps import Difference
from payoff.methods.monitoring.outcomes import Calibration
from payoff.methods.monitoring.trend import Period
from payoff.methods.monitoring.watch import Watch
from payoff.questions.operate.monitor_presenting.wording import drift_sentence, is_number, written
from payoff.results import charts
from payoff.results.distributions import share_bars
from payoff.results.page import Bar, Bars, Block, Chart, Page, Section, Sheet, Tile, sheet

_MOST_CHARTS = 6


def status(check: ColumnCheck) -> str:
    if check.is_harmful:
        return "missing" if check.is_missing else "drift"
    return "later" if check.is_later else "harmless" if check.difference.gap.matters else "steady"


def column_sheet(watch: Watch, checks: Sequence[ColumnCheck]) -> Sheet:
    columns: dict[str, Callable[[ColumnCheck], object]] = {
        "Column": lambda check: check.name,
        "Status": status,
        "Widest gap": lambda check: check.difference.where,
        "History": lambda check: words.percent(check.difference.history_share),
        "Now": lambda check: words.percent(check.difference.gap.second),
    }
    if watch.batch.verdicts.values is not None:
        columns["At stake"] = lambda check: check.impact and words.rounded(_at_stake(watch, check))
    return sheet("Every column", "A steady column differs by chance, or by too little to matter.", checks, columns)


def trend_sheet(watch: Watch) -> Sheet:
    columns: dict[str, Callable[[Period], object]] = {
        "Period": lambda period: period.label,
        "Rows": lambda period: f"{period.rows:,}",
        "Score": lambda period: written(watch, period.predicted),
    }
    if watch.batch.act is not None:
        columns["Chosen"] = lambda period: words.percent(period.acted or 0)
    if watch.batch.verdicts.values is not None:
        columns["Worth a row"] = lambda period: words.rounded(period.profit_per_row or 0)
    if watch.actions is not None:
        columns["Came (predicted)"] = lambda period: (
            None
            if period.observed is None
            else f"{written(watch, period.observed)} ({written(watch, period.expected or 0)})"
        )
    columns["Drift"] = lambda period: words.listed([check.name for check in period.drifted], 3)
    return sheet("Period by period", "Outcomes are those of the rows left alone.", watch.periods, columns)


def watch_page(watch: Watch) -> Page:
    priced = [check for check in watch.columns if check.is_harmful and _at_stake(watch, check)][:10]
    lead: list[Block] = []
    if priced:
        bars = [Bar(check.name, money := _at_stake(watch, check), words.rounded(money)) for check in priced]
        lead.append(Bars("Money at stake", "How much rides on each column's shift, over the whole table.", bars))
    if watch.calibration:
        lead.append(_calibration_chart(watch, watch.calibration))
    steady = "The scores are spread much as they were in the history."
    lead.append(
        _shares_chart("Scores", watch.score.sentence("The score") if watch.score.gap.matters else steady, watch.score)
    )
    moved = [
        _shares_chart(check.name, drift_sentence(check, len(watch.table)), check.difference)
        for check in watch.drifted[:_MOST_CHARTS]
    ]
    sections = [Section("What has drifted", moved)] if moved else []
    if watch.periods:
        labels, scores = [each.label for each in watch.periods], [each.predicted for each in watch.periods]
        sentence = f"From {written(watch, scores[0])} in the first period to {written(watch, scores[-1])} in the last."
        chart = Chart("Average score", sentence, charts.bar_chart(labels, scores, _axis(watch, "Score")), wide=True)
        sections.append(Section("The trend", [chart, trend_sheet(watch)]))
    return Page(_tiles(watch), lead, [*sections, Section("The columns", [column_sheet(watch, watch.columns)])])


def _at_stake(watch: Watch, check: ColumnCheck) -> float:
    return ((check.impact and check.impact.at_stake) or 0) * len(watch.table)


def _tiles(watch: Watch) -> list[Tile]:
    rows, harmful = len(watch.table), sum(check.is_harmful for check in watch.columns)
    tiles = [Tile("Rows", f"{rows:,}"), Tile("Columns adrift", f"{harmful} of {len(watch.columns)}")]
    if watch.proof and (profit := watch.proof.profit):
        tiles.append(Tile("Measured profit", words.rounded(profit.value), f"95%: {profit.span()}"))
    elif (per_row := watch.batch.profit_per_row) is not None:
        tiles.append(Tile("Expected profit", words.rounded(per_row * rows), "by the model's own predictions"))
    if watch.calibration is None:
        return [*tiles, Tile("Retrain?", "Not known", "it takes new outcomes to tell")]
    judged = f"from {words.count(watch.calibration.whole.rows, 'outcome')}"
    return [*tiles, Tile("Retrain?", "Yes" if watch.is_miscalibrated else "No", judged)]


def _axis(watch: Watch, title: str) -> charts.Axis:
    return charts.Axis(title) if is_number(watch) else charts.share_axis(title)


def _shares_chart(title: str, sentence: str, difference: Difference) -> Chart:
    series = dict(zip(("History", "Now"), difference.shares, strict=True))
    return Chart(title, sentence, share_bars(difference.labels, series, charts.share_axis("Rows"), stacked=False))


def _calibration_chart(watch: Watch, calibration: Calibration) -> Chart:
    said, seen = [band.predicted for band in calibration.bands], [band.observed for band in calibration.bands]
    axes, whole = (_axis(watch, "Predicted"), _axis(watch, "What came")), calibration.whole
    sentence = (
        f"On the rows left alone, {written(watch, whole.predicted)} was predicted and "
        f"{written(watch, whole.observed)} came. True predictions lie on the dashes."
    )
    spec = charts.line_chart({"Outcome": (said, seen)}, *axes, reference=(said, said), dots=True)
    return Chart("Do the predictions come true?", sentence, spec)
