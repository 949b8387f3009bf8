from typing import Annotated, Unpack, cast

from payoff.choices import whole_number
from payoff.errors import InputError
from payoff.options import Learning, Money, Output, Reading, Roles, Source
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result

_USUAL_RULES, _MOST_RULES = 12, 50


class SegmentOptions(Roles, Money, Learning, Reading, Output, total=False):
    max_rules: Annotated[int, "N", "The most rules, from 2 to 50. The default is 12; validation may choose fewer."]


@question
def segment(table: Source, **options: Unpack[SegmentOptions]) -> Result:
    """A few if-then rules that tell the outcome apart, drawn as a tree and written as SQL.

    Each rule's rate is measured on rows that took no part in finding it. With money, it says which segments pay,
    and what the rules give up against the full model.

    Example: payoff segment customers.csv --target Churn --benefit "0.3 * 12 * MonthlyCharges" --cost 40
    """
    from payoff.learning.executors import local_executor
    from payoff.learning.leaks import suspects
    from payoff.learning.problem import frame_problem, named_target
    from payoff.methods.deciding.decision import make_decision
    from payoff.methods.deciding.terms import DecisionOptions, decision_target, read_terms
    from payoff.methods.segmenting.money import price_segments
    from payoff.methods.segmenting.segments import HELD_OUT, find_segments, with_one_hold_out
    from payoff.questions.predict.segment_presenting.result import present_segments
    from payoff.tables.read import read_history_and_new

    most_rules = whole_number(options, "max_rules", 2, _MOST_RULES) or _USUAL_RULES
    framing = cast(DecisionOptions, options if "time" in options else {**options, "validation": HELD_OUT})
    money = [name for name in Money.__annotations__ if name in options]

    with progress_bar() as progress, local_executor() as executor:
        progress("Reading", 0)
        history, _ = read_history_and_new(table, None, options)
        target = decision_target(history, framing) if money else named_target(history, options)
        terms = read_terms(framing, history, target) if money else None
        if terms and not terms.stakes.has_returns:
            raise InputError(f"--{money[0]} needs the stakes. Add --benefit and --cost, or drop it.")
        problem = frame_problem(history, target, framing, None, terms.columns(history) if terms else ())
        problem = with_one_hold_out(problem)
        progress("Growing the tree", 0.1)
        segments, returns = find_segments(problem, most_rules), None
        if terms:
            returns = price_segments(segments, make_decision(problem, terms, executor, stage(progress, 0.3, 0.95)))
        names = [field.name for field in problem.predictors]
        cautions = [
            suspect.finding()
            for suspect in (suspects(problem.history, names, problem.target) if segments.has_signal else ())
            if not all(problem.roles[column].is_vouched_for for column in suspect.columns)
        ]
        return present_segments(segments, returns, cautions)
