from typing import Annotated, Unpack, cast

from payoff.options import (
    ByGroup,
    Cluster,
    Learning,
    Limits,
    Modelling,
    Money,
    Output,
    Place,
    Proving,
    Reading,
    Reasons,
    Roles,
    Source,
    Trying,
    Wording,
    wording_of,
)
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result


class DecideOptions(
    Roles,
    Money,
    Limits,
    Proving,
    Modelling,
    Wording,
    Trying,
    Learning,
    Cluster,
    Reading,
    Output,
    ByGroup,
    Reasons,
    total=False,
):
    apply: Annotated[Source, "NEW", "The table to decide on. By default, the rows with a blank target."]
    like: Annotated[Place, "MODEL", "Retrain with this model's options, without the rows acted on, and compare."]


@question
def decide(table: Source, **options: Unpack[DecideOptions]) -> Result:
    """Whom to act on, what it will earn, and whether to believe it.

    Learns from TABLE, a history with a known outcome, and acts on the rows whose expected value is positive,
    within any budget or capacity. With no new rows to decide, it reports a backtest on the history.

    Example: payoff decide customers.csv --target Churn --benefit "0.3 * 12 * MonthlyCharges" --cost 40
    """
    from payoff.learning.executors import executor_for
    from payoff.learning.problem import frame_problem
    from payoff.learning.roles import named_columns
    from payoff.methods.deciding.decision import make_decision
    from payoff.methods.deciding.sampled import corrected, read_or_sample
    from payoff.methods.deciding.terms import decision_target, read_terms
    from payoff.methods.monitoring.recipes import remembered, stored_options
    from payoff.models.file import as_model
    from payoff.models.holdout import read_holdout
    from payoff.models.reasons.wording import reasons_wanted
    from payoff.questions.predict.decide_presenting.caveats import decision_caveats
    from payoff.questions.predict.decide_presenting.result import present_decision
    from payoff.questions.predict.decide_presenting.sampled import sample_findings

    with progress_bar() as progress, executor_for(options.get("scheduler")) as executor:
        progress("Reading", 0)
        old = as_model(options["like"]) if "like" in options else None
        given, stored = options, stored_options(old, options) if old else {}
        options = asked = cast(DecideOptions, {**stored, **given})
        reasons = reasons_wanted(options)
        history, new, sample = read_or_sample(table, options, executor)
        again = None
        if old:
            from payoff.methods.monitoring.retraining import prepare_retraining

            again = prepare_retraining(old, history, stored, given, has_new=new is not None)
            history, options = again.table, cast(DecideOptions, again.options)
        target = decision_target(history, options)
        options = corrected(options, sample, target.labels)
        terms, by = read_terms(options, history, target), named_columns(history, options, "by")
        share = read_holdout(options.get("holdout"))
        progress("Checking the columns", 0.04)
        problem = frame_problem(history, target, options, new, terms.columns(history), wording_of(options))
        decision = make_decision(problem, terms, executor, stage(progress, 0.08, 0.92), share)
        decision = remembered(decision, {**asked, **again.lists} if again else asked)
        progress("Checking what the result rests on", 0.92)
        caveats = [*decision_caveats(decision, executor), *sample_findings(decision, sample)]
        result = present_decision(decision, [history] if new is None else [history, new], caveats, reasons)
        if by:
            from payoff.questions.predict.decide_presenting.groups import with_groups

            result = with_groups(result, decision, by, executor)
        if again:
            from payoff.questions.predict.decide_presenting.succession import with_succession

            result = with_succession(result, decision, again, given["like"])
        return result
