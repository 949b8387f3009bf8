from dataclasses import replace
from pathlib import Path
from typing import Unpack

from payoff.options import Learning, Output, seed_of
from payoff.questions.predict.decide import decide
from payoff.questions.question import question
from payoff.results.result import Result

_HISTORY_ROWS, _CURRENT_ROWS = 8_000, 4_000


class DemoOptions(Learning, Output, total=False):
    pass


@question
def demo(**options: Unpack[DemoOptions]) -> Result:
    """See the main job done on a simulated table of customers.

    Saves the simulated tables beside the results, and prints the decide command that repeats the run.
    """
    from payoff.questions.predict.simulated import simulated_customers
    from payoff.tables.write import write_files

    customers = simulated_customers(_HISTORY_ROWS + _CURRENT_ROWS, seed_of(options))
    history, current = (customers.head(_HISTORY_ROWS), customers.tail(_CURRENT_ROWS).drop("churned", "exit_reason"))
    sources: list[object] = [history, current]
    if "out" in options:
        paths = [Path(options["out"]).expanduser() / f"simulated_{name}.csv" for name in ("customers", "current")]
        write_files({paths[0]: history.write_csv, paths[1]: current.write_csv})
        sources = [*paths]
    result = decide(
        sources[0],
        target="churned",
        benefit="0.3 * 12 * monthly_charge",
        cost=40,
        budget=30_000,
        action="Contact",
        apply=sources[1],
        seed=seed_of(options),
    )
    repeat = f"To repeat this run, or to adapt it to your own table:\n  {result.provenance['command']}"
    return replace(
        result,
        headline=f"{result.headline} These customers are simulated.",
        next_step=repeat if "out" in options else "Next: try decide on them.",
        out_saves="the simulated tables",
    )
