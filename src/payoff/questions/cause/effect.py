from typing import Annotated, Unpack

from payoff.options import Adjusting, Comparing, Learning, Names, Output, Reading, Source
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class EffectOptions(Comparing, Adjusting, Learning, Reading, Output, total=False):
    treatment: Annotated[str, "COL", "Who was treated: a column, or a CONDITION such as \"region = 'North'\"."]
    control: Annotated[str | int | bool, "VALUE", "The value of --treatment that means untreated."]
    adjust: Annotated[Names, "COL", "A column to allow for. By default all others, or none with --time or --running."]
    group: Annotated[str, "COL", "Which rows belong together. With --time, what was treated, such as the store."]
    time: Annotated[str, "COL", "The period. With --group, it asks for difference in differences."]
    start: Annotated[str | int, "PERIOD", "The first treated period, where --treatment only marks the groups."]
    instrument: Annotated[Names, "COL", "What shifted the treatment as if by chance, and did nothing else."]
    running: Annotated[str, "COL", "The number whose --cutoff decided who was treated."]
    cutoff: Annotated[float | str, "N", "The value of --running at which treatment begins or ends."]
    bandwidth: Annotated[float | str, "N", "How far from the cutoff rows count. Chosen from the data by default."]


@question
def effect(table: Source, **options: Unpack[EffectOptions]) -> Result:
    """Estimate what a treatment did where there was no trial, and say what that rests on.

    The options tell the design: --time and --group for difference in differences, --instrument for instrumental
    variables, --running and --cutoff for regression discontinuity. With none of them, treated rows are compared with
    untreated rows that are alike in the other columns.

    Example: payoff effect sales.csv --target revenue --treatment refitted --group store --time week --start 27
    """
    from payoff.methods.causal.effects.study import frame_study
    from payoff.questions.cause.effect_presenting.answer import present_effect

    with progress_bar() as progress:
        progress("Reading", 0)
        study = frame_study(table, dict(options))
        progress("Estimating the effect", 0.2)
        return present_effect(study)
