from typing import Annotated, Unpack, cast

from payoff.options import (
    Learning,
    Limits,
    Modelling,
    Money,
    Names,
    Output,
    Reading,
    Roles,
    Source,
    Wording,
    values,
    wording_of,
)
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result


class WorthOptions(Roles, Money, Limits, Modelling, Wording, Learning, Reading, Output, total=False):
    source: Annotated[Names, "NAME=COL,COL", "A group of columns to price. By default, each of the 8 main columns."]


@question
def worth(table: Source, **options: Unpack[WorthOptions]) -> Result:
    """What each source of data adds in money, the most to pay for it, and whether more rows would pay.

    Learns from TABLE with and without each source, and from fewer rows, and compares what the decisions earn on
    rows held out. With no money, it compares their error.

    Example: payoff worth loans.csv --target default --benefit 900 --cost 150 --source bureau=score,debts
    """
    from payoff.learning.executors import local_executor
    from payoff.learning.problem import frame_problem, named_target
    from payoff.methods.deciding.pricing import priced_suspects
    from payoff.methods.deciding.terms import DecisionOptions, decision_target, read_terms
    from payoff.methods.valuing.sources import named_sources
    from payoff.methods.valuing.valuation import value_data
    from payoff.questions.predict.worth_presenting.result import present_valuation
    from payoff.tables.read import read_table

    with progress_bar() as progress, local_executor() as executor:
        progress("Reading", 0)
        whole, asked = read_table(table, options), cast(DecisionOptions, options)
        has_money = options.keys() & {"benefit", "value", "cost", "tp", "fp", "fn", "tn"}
        target = decision_target(whole, asked) if has_money else named_target(whole, options, ask_at_a_tie=False)
        sources = named_sources(values(options, "source"), whole, target.column)
        # Rows with no outcome may well lack a source that is not yet bought, which must not rule it out.
        history, target = whole.take(target.known()), target.take(target.known())
        terms = read_terms(asked, history, target)
        problem = frame_problem(history, target, asked, None, terms.columns(history), wording_of(options))
        valuation = value_data(problem, terms, sources, executor, stage(progress, 0.03, 0.98))
        return present_valuation(valuation, whole, priced_suspects(valuation.learned, None, executor))
