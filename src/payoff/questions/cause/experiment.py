from typing import Annotated, Unpack

from payoff.options import Adjusting, Learning, Names, Output, Reading, Source
from payoff.progress import progress_bar
from payoff.questions.cause.trial_options import Results
from payoff.questions.question import question
from payoff.results.result import Result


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
    from payoff.methods.causal.experiments.groups import compare_groups
    from payoff.methods.causal.experiments.reading import read_experiment
    from payoff.questions.cause.experiment_presenting.groups import present_groups
    from payoff.questions.cause.experiment_presenting.result import present_readout
    from payoff.tables.read import for_another_table, read_table

    with progress_bar() as progress:
        progress("Reading", 0)
        rows, later = read_table(table, options), options.get("outcomes")
        results = None if later is None else read_table(later, for_another_table(options), frame_name="the outcomes")
        tables = [rows] if results is None else [rows, results]
        progress("Comparing", 0.6)
        if "treatment" not in options:
            return present_groups(compare_groups(rows, results, dict(options)), tables)
        return present_readout(read_experiment(rows, results, dict(options)), tables)
