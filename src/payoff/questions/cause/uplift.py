from typing import Annotated, Unpack

from payoff.options import Learning, Limits, Names, Output, Proving, Reading, Roles, Source
from payoff.progress import progress_bar
from payoff.questions.cause.trial_options import Trial
from payoff.questions.question import question
from payoff.results.result import Result


class UpliftOptions(Trial, Roles, Limits, Proving, Learning, Reading, Output, total=False):
    adjust: Annotated[Names, "COL", "Where the arms were not drawn at random: a column that swayed who got which."]
    apply: Annotated[Source, "NEW", "The table to decide on. By default, the rows with a blank target, or the trial."]
    action: Annotated[str, "VERB", 'Words the output, as in "Mail 412 of 1,000".']


@question
def uplift(table: Source, **options: Unpack[UpliftOptions]) -> Result:
    """Whom a treatment changes, which one to give each row, and what that will earn.

    Learns each row's effect from TABLE, a randomised trial, and picks the treatment with the best value times
    effect less cost, or none, within any budget or capacity.

    Example: payoff uplift trial.csv --target bought --treatment offer --control none --value 40 --cost 1.5
    """
    from payoff.learning.executors import local_executor
    from payoff.methods.causal.uplift.campaign import plan_campaign
    from payoff.questions.cause.uplift_presenting.result import present_campaign
    from payoff.tables.read import read_history_and_new

    with progress_bar() as progress, local_executor() as executor:
        progress("Reading", 0)
        history, new = read_history_and_new(table, options.get("apply"), options)
        campaign = plan_campaign(history, new, options, executor, progress)
        return present_campaign(campaign, [history] if new is None else [history, new])
