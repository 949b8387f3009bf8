from dataclasses import replace
from typing import Annotated, Unpack

from payoff import words
from payoff.errors import InputError
from payoff.options import (
    Cluster,
    Learning,
    Modelling,
    Output,
    Place,
    Reading,
    Roles,
    Source,
    Trying,
    Wording,
    wording_of,
)
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result


class TrainOptions(Roles, Modelling, Wording, Trying, Learning, Cluster, Reading, Output, total=False):
    apply: Annotated[Source, "NEW", "The table to predict for. By default, the rows with a blank target."]
    update: Annotated[Place, "MODEL", "A naive Bayes model to continue, on this table's rows alone."]


@question
def train(table: Source, **options: Unpack[TrainOptions]) -> Result:
    """Learn to predict two classes, many classes or a number, and measure how well.

    By default it races a few learners and blends them. Repeat --model to compare learners on the same folds.

    Example: payoff train houses.csv --target SalePrice --model linear --model forest
    """
    if "update" in options:
        return _update(table, options)

    from payoff.learning.executors import executor_for
    from payoff.learning.learned import learn
    from payoff.learning.problem import frame_problem, named_target
    from payoff.methods.deciding.pricing import against_the_median, priced_suspects
    from payoff.methods.training import finish_training
    from payoff.questions.predict.presenting.learning import imputation_finding
    from payoff.questions.predict.train_presenting.result import present_training
    from payoff.tables.read import read_history_and_new

    with progress_bar() as progress, executor_for(options.get("scheduler")) as executor:
        progress("Reading", 0)
        history, new = read_history_and_new(table, options.get("apply"), options)
        problem = frame_problem(history, named_target(history, options), options, new, wording=wording_of(options))
        learned = learn(replace(problem, keeps_model="model" in options), executor, stage(progress, 0.05, 0.9))
        progress("Checking the model", 0.9)
        cautions = priced_suspects(learned, None, executor)
        if comparison := against_the_median(learned, executor):
            cautions.append(imputation_finding(comparison))
        training = finish_training(learned, executor)
        return present_training(training, [history] if new is None else [history, new], cautions)


def _update(table: Source, options: TrainOptions) -> Result:
    from payoff.methods.updating import update_model
    from payoff.models.file import as_model
    from payoff.questions.predict.train_presenting.updated import present_update
    from payoff.tables.read import read_history_and_new

    for option in (name for group in (Roles, Modelling, Wording, Trying) for name in group.__annotations__):
        if option in options and option not in ("target", "positive", "id", "weight", "model"):
            raise InputError(f"--update keeps the model's columns and settings. Drop {words.flag(option)}.")
    model = as_model(options["update"])
    history, new = read_history_and_new(table, options.get("apply"), options)
    return present_update(update_model(model, history, options), history, new)
