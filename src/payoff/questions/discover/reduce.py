from typing import Annotated, Unpack

from payoff.options import Describing, Learning, Output, Reading, Source, Wording, names
from payoff.progress import progress_bar
from payoff.questions.discover.similar import Comparing
from payoff.questions.question import question
from payoff.results.result import Result


class ReduceOptions(Comparing, Describing, Wording, Learning, Reading, Output, total=False):
    k: Annotated[
        int | str, "N", "How many components, or the variance to hold, such as 90%. By default, those above chance."
    ]
    method: Annotated[str, "NAME", "pca (the default), svd for text or mostly zeros, or nmf for additive parts."]
    label: Annotated[str, "COL", "Colour the map by this column, which takes no part in the components."]


@question
def reduce(table: Source, **options: Unpack[ReduceOptions]) -> Result:
    """Sum up many columns in a few components, say what each stands for, and draw a map of the rows.

    What the components hold is measured again on rows that took no part, and beside shuffled columns.

    Example: payoff reduce customers.csv --k 3 --label Churn --out components
    """
    from threadpoolctl import threadpool_limits

    from payoff.methods.patterns.comparing import chosen_columns
    from payoff.methods.patterns.reducing.reduction import reduce_columns
    from payoff.methods.patterns.texts import with_terms
    from payoff.questions.discover.reduce_presenting import present_reduction
    from payoff.tables.read import read_table

    # Threads only slow down many small products.
    with progress_bar() as progress, threadpool_limits(1, "blas"):
        progress("Reading", 0)
        whole = read_table(table, options)
        label = whole.resolve(options["label"], "--label") if "label" in options else None
        ignored = [*names(options, "ignore"), *([label] if label else [])]
        is_svd = str(options.get("method")).lower() == "svd"
        described = chosen_columns(whole, {**options, "ignore": ignored}, reads_text=is_svd)
        described = with_terms(described, options) if is_svd else described
        return present_reduction(reduce_columns(described, options, progress), label)
