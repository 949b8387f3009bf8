from typing import Annotated, Unpack

from payoff.options import Learning, Limits, Money, Output, Reading, Roles, Source, seed_of
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result


class DecideOptions(Roles, Money, Limits, Learning, Reading, Output, total=False):
    apply: Annotated[Source, "NEW", "The table to decide on. By default, the rows with a blank target."]


@question
def decide(table: Source, **options: Unpack[DecideOptions]) -> Result:
    """Whom to act on, what it will earn, and whether to believe it.

    Learns from TABLE, a history with a known outcome, and acts on the rows whose expected value is positive,
    within any budget or capacity. With no new rows to decide, it reports a backtest on the history.

    Example: payoff decide customers.csv --target Churn --benefit "0.3 * 12 * MonthlyCharges" --cost 40
    """
    from payoff.learning.problem import frame_problem
    from payoff.learning.race import local_executor
    from payoff.methods.deciding.decision import make_decision
    from payoff.methods.deciding.terms import read_terms
    from payoff.questions.predict.presenting.decision import present_decision
    from payoff.tables.read import for_another_table, read_table

    with progress_bar() as progress, local_executor() as executor:
        progress("Reading", 0)
        history, new = read_table(table, options), None
        if "apply" in options:
            new = read_table(options["apply"], for_another_table(options), frame_name="the table to decide")
        terms = read_terms(options, history)
        progress("Checking the columns", 0.04)
        problem = frame_problem(history, options, seed_of(options), new, terms.columns(history))
        decision = make_decision(problem, terms, executor, stage(progress, 0.08, 0.97))
        return present_decision(decision, [history] if new is None else [history, new])
