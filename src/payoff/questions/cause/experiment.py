from typing import Annotated, Unpack

from payoff.options import Adjusting, Comparing, Learning, Names, Output, Reading, Source
from payoff.questions.cause.trial_options import Trial
from payoff.questions.question import question
from payoff.results.result import Result


class Results(Trial, Comparing, total=False):
    """What happened in the trial."""

    absent: Annotated[str, "HOW", 'A row with no outcome counts as "zero", or is left out with "skip".']
    group: Annotated[str, "COL", "What was randomised, if not rows: the store or the household."]


class ExperimentOptions(Results, Adjusting, Learning, Reading, Output, total=False):
    outcomes: Annotated[Source, "FILE", "A later file that holds the outcome, matched to the table by --id."]
    share: Annotated[Names, "ARM=SHARE", "An arm's intended share, to check the split against, such as control=10%."]
    covariate: Annotated[Names, "COL", "Something known before the treatment, which narrows the intervals."]
    by: Annotated[Names, "COL", "Show the effect in each subgroup. With no --treatment, compare these groups."]
    sequential: Annotated[bool, "", "Give intervals that stay valid however often you look."]
    planned: Annotated[int | str, "N", "The rows at which --sequential is narrowest; 10,000 by default. Fix it first."]


@question
def experiment(table: Source, **options: Unpack[ExperimentOptions]) -> Result:
    """Read an A/B test: each arm's effect, and what it earned.

    TABLE has a row for each person, with the arm and the outcome; or with the arm alone, where --outcomes names a
    later file of what happened. With --by and no --treatment, it says whether those groups really differ.

    Example: payoff experiment emails.csv --target spend --treatment offer --control none --value 0.3 --cost 0.05
    """
    from payoff.tables.read import for_another_table, read_table

    rows, later = read_table(table, options), options.get("outcomes")
    results = None if later is None else read_table(later, for_another_table(options), frame_name="the outcomes")
    tables = [rows] if results is None else [rows, results]
    if "treatment" not in options:
        from payoff.methods.causal.experiments.groups import compare_groups
        from payoff.questions.cause.experiment_presenting.groups import present_groups

        return present_groups(compare_groups(rows, results, dict(options)), tables)

    from payoff.methods.causal.experiments.reading import read_experiment
    from payoff.questions.cause.experiment_presenting.result import present_readout

    return present_readout(read_experiment(rows, results, dict(options)), tables)
