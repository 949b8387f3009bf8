from typing import Annotated, TypedDict, Unpack, cast

from payoff.options import ByGroup, Learning, Limits, Money, Names, Output, Reading, Roles, Source
from payoff.questions.question import question
from payoff.results.result import Result

# Nothing is learned from the columns, so only some of the roles apply.
_ROLES = ("target", "positive", "after", "keep", "group", "weight", "base_rate")
_Roles = TypedDict("_Roles", {name: Roles.__annotations__[name] for name in _ROLES}, total=False)  # type: ignore[misc]


class EvaluateOptions(_Roles, Money, Limits, Learning, Reading, Output, ByGroup, total=False):
    score: Annotated[Names, "COL", "A column, an AMOUNT or a CONDITION; higher means likelier. Repeat it to compare."]
    cutoff: Annotated[Names, "N", "Act at or above this score. Give it once, or once for each --score."]


@question
def evaluate(table: Source, **options: Unpack[EvaluateOptions]) -> Result:
    """Judge scores from anywhere: ours, a vendor's, a rule of thumb.

    TABLE holds the outcome and the scores. Shows how well each ranks, what it earns, and which wins at each budget.

    Example: payoff evaluate scored.csv --target Churn --score vendor --score "tenure < 6" --benefit 200 --cost 40
    """
    from payoff.learning.roles import named_columns
    from payoff.methods.deciding.terms import DecisionOptions
    from payoff.methods.evaluating.trial import set_trial
    from payoff.questions.predict.evaluate_presenting.result import present_evaluation
    from payoff.tables.read import read_table

    scored, settings = read_table(table, options), cast(DecisionOptions, options)
    by = named_columns(scored, settings, "by")
    return present_evaluation(set_trial(scored, settings), scored, by)
