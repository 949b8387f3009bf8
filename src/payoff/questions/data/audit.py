from typing import Annotated, Unpack

from payoff.options import Learning, Output, Reading, Roles, Source, seed_of
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class AuditOptions(Roles, Learning, Reading, Output, total=False):
    against: Annotated[Source, "OTHER", "The population that the history will be used on: name what differs."]


@question
def audit(table: Source, **options: Unpack[AuditOptions]) -> Result:
    """What a newcomer to a table needs to know, worst first.

    Describes every column, and finds duplicate rows, codes that stand for blanks, and columns that say the same
    thing. With --target it ranks the columns and screens them for leaks. It changes and removes nothing.

    Example: payoff audit customers.csv --target Churn --against prospects.csv --out audit
    """
    from threadpoolctl import threadpool_limits

    from payoff.methods.auditing.examination import examine
    from payoff.questions.data.audit_presenting.result import present_audit
    from payoff.tables.deriving import derive_again
    from payoff.tables.read import for_another_table, read_table

    # The matrices are small, and idle BLAS threads would spin on the cores that the columns need.
    with progress_bar() as progress, threadpool_limits(1, "blas"):
        progress("Reading", 0)
        history, other = read_table(table, options), None
        if "against" in options:
            other = read_table(options["against"], for_another_table(options), frame_name="the other table")
            other = derive_again(other, history.derivations)
        progress("Checking the columns", 0.3)
        return present_audit(examine(history, options, other, seed_of(options)))
