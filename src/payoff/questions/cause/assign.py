from dataclasses import replace
from typing import Annotated, Unpack

from payoff.errors import InputError
from payoff.options import Learning, Names, Output, Reading, Source, names
from payoff.progress import progress_bar
from payoff.questions.cause.trial_options import Results
from payoff.questions.question import question
from payoff.results.result import Result
from payoff.words import flag

_FOR_PLANNING = ("effect", "base_rate", "deviation", "mean", "power", "population")
_FOR_A_TABLE = ("strata", "exact", "previous")
_FOR_HISTORY = ("target", "positive", "cost", "absent", "floor", "propensity", "group")


class AssignOptions(Results, Learning, Reading, Output, total=False):
    id: Annotated[str, "COL", "What to randomise: the person, or the store or household."]
    arm: Annotated[Names, "NAME=SHARE", "An arm and its share, such as control=10%. By default, two halves."]
    name: Annotated[str, "NAME", "The experiment's name. Another name gives an independent draw."]
    strata: Annotated[Names, "COL", "Show the split within each value of this column, and allow for it in reading."]
    exact: Annotated[bool, "", "Hold the shares to a row in each stratum. To lengthen the list, pass --previous."]
    previous: Annotated[Source, "FILE", "An earlier assignment. Everyone in it keeps their arm."]
    history: Annotated[Source, "FILE", "The arms and --target so far. Better arms then get larger shares."]
    floor: Annotated[float | str, "SHARE", "With --history, the least share of any arm. Usually 10%."]
    effect: Annotated[float | str, "N", "To plan: the effect worth finding, as a difference (0.01) or relative (10%)."]
    base_rate: Annotated[float | str, "P", "To plan for a yes-or-no outcome: today's rate."]
    deviation: Annotated[float | str, "N", "To plan for a number: its standard deviation between rows."]
    mean: Annotated[float | str, "N", "To plan for a number with a relative --effect: today's average."]
    power: Annotated[float | str, "P", "To plan: the chance of finding the effect. The default is 80%."]
    population: Annotated[int | str, "N", "To plan the test that earns most: all who could be reached."]


@question
def assign(table: Source = None, **options: Unpack[AssignOptions]) -> Result:
    """Put people in a trial's arms at random, or plan its size.

    Each row of TABLE gets an arm from a hash of its --id and the experiment's --name, so a rerun or a longer list
    moves nobody. With no TABLE, it says how many rows a test needs, or with --history, what the next shares are.

    Example: payoff assign customers.csv --id customer --name spring --arm control=20% --arm offer=80% --rows list.csv
    """
    from payoff.methods.causal.assigning.allotment import fixed_allotment
    from payoff.methods.causal.assigning.assignment import assign_rows, earlier_arms
    from payoff.questions.cause.assign_presenting.result import present_assignment
    from payoff.tables.read import for_another_table, read_table

    settings, is_plan = dict(options), table is None and "history" not in options
    for option in settings:
        if option in _FOR_PLANNING and not is_plan:
            raise InputError(f"{flag(option)} plans a test. Drop it, or give no table and no --history.")
        if option in _FOR_HISTORY and "history" not in options:
            raise InputError(f"{flag(option)} is about the results so far. Give them with --history, or drop it.")
        if option in _FOR_A_TABLE and table is None:
            raise InputError(f"{flag(option)} is for assigning rows. Give the table of those rows, or drop it.")
    if is_plan:
        from payoff.methods.causal.assigning.planning import read_aim
        from payoff.questions.cause.assign_presenting.plan import present_plan

        return present_plan(read_aim(settings), fixed_allotment(settings))

    with progress_bar() as progress:
        progress("Reading", 0)
        history, previous = (
            read_table(settings[option], for_another_table(options), frame_name=f"the {option} table")
            if option in settings
            else None
            for option in ("history", "previous")
        )
        if history is None:
            allotment = fixed_allotment(settings)
        else:
            from payoff.methods.causal.assigning.thompson import adaptive_allotment

            allotment = adaptive_allotment(history, settings)
        others = [each for each in (previous, history) if each is not None]
        if table is None:
            return present_assignment(allotment, None, others)
        rows, id_name = read_table(table, options), options.get("id")
        progress("Drawing the arms", 0.3)
        identified = [each for each in others if each is previous or each.find(id_name or "")]
        earlier = earlier_arms(identified, id_name, options.get("treatment", "arm"))
        name = str(options.get("name", "experiment")).strip() + (f"#{options['seed']}" if options.get("seed") else "")
        assignment = assign_rows(
            rows, id_name, name, allotment, names(options, "strata"), earlier, exact=options.get("exact", False)
        )
        return replace(present_assignment(allotment, assignment, [rows, *others]), rows_saves="the list")
