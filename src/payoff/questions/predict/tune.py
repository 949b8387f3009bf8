from dataclasses import replace
from typing import Annotated, Unpack, cast

from payoff.options import Learning, Modelling, Names, Output, Reading, Roles, Source, names
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result


class TuneOptions(Roles, Modelling, Learning, Reading, Output, total=False):
    grid: Annotated[Names, "NAME=A,B,C", "The values to try for one of the learner's settings, such as depth=2,4,6."]
    select: Annotated[bool, "", "Try fewer columns, by forward selection, which is the default; --no-select keeps all."]


@question
def tune(table: Source, **options: Unpack[TuneOptions]) -> Result:
    """Search for a learner's best settings and columns, and measure the result on rows that chose nothing.

    It tunes boosting unless --model names another learner, draws the fitting graph, splits the error into bias
    and variance, and hands back the tuned model.

    Example: payoff tune customers.csv --target Churn --model boosting --grid depth=2,4,6 --out tuned
    """
    from payoff.learning.executors import local_executor
    from payoff.learning.problem import ProblemOptions, frame_problem, named_target
    from payoff.methods.deciding.pricing import priced_suspects
    from payoff.methods.training import finish_training
    from payoff.methods.tuning.nested import tune_nested
    from payoff.questions.predict.tune_presenting import present_tuning
    from payoff.tables.read import read_history_and_new

    with progress_bar() as progress, local_executor() as executor:
        progress("Reading", 0)
        history, _ = read_history_and_new(table, None, options)
        framing = cast(ProblemOptions, dict(options))
        framing.setdefault("model", "boosting")
        problem = frame_problem(history, named_target(history, cast(ProblemOptions, options)), framing)
        tuning = tune_nested(
            replace(problem, keeps_model="model" in options),
            names(options, "grid"),
            executor,
            stage(progress, 0.03, 0.95),
            selects=options.get("select", True),
        )
        cautions = priced_suspects(tuning.learned, None, executor)
        return present_tuning(tuning, finish_training(tuning.learned, executor), cautions)
