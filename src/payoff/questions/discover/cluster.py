from typing import Annotated, Unpack

from payoff.options import Describing, Learning, Names, Output, Reading, Source, Wording
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class ClusterOptions(Describing, Wording, Learning, Reading, Output, total=False):
    k: Annotated[int, "N", "How many clusters to make, up to 100. By default, as many as there are real groups."]
    method: Annotated[str, "NAME", "kmeans (the default), hierarchical, or dbscan for groups of any shape."]
    weigh: Annotated[Names, "COL=N", "Count a column N times as much as the others."]
    radius: Annotated[float, "N", "For dbscan: how near a neighbour is, in standard deviations. Chosen by default."]
    min_rows: Annotated[int, "N", "For dbscan: how many rows within the radius make a row dense. Chosen by default."]


@question
def cluster(table: Source, **options: Unpack[ClusterOptions]) -> Result:
    """Groups of like rows, each with a name, a profile, a short rule and a typical member.

    It chooses how many unless told, shows how well they hold under resampling, and says so when there are
    no real groups. The saved model places new rows with `score`.

    Example: payoff cluster customers.csv --id customerID --out segments
    """
    from threadpoolctl import threadpool_limits

    from payoff.learning.unlabelled import describe_rows
    from payoff.methods.patterns.clustering.clustering import find_clusters
    from payoff.methods.patterns.clustering.request import read_request
    from payoff.methods.patterns.texts import with_terms
    from payoff.questions.discover.cluster_presenting.result import present_clusters
    from payoff.tables.read import read_table

    request = read_request(options)
    # Threads only slow down thousands of small matrix products.
    with progress_bar() as progress, threadpool_limits(1, "blas"):
        progress("Reading", 0)
        described = with_terms(describe_rows(read_table(table, options), options, reads_text=True), options)
        return present_clusters(find_clusters(described, request, progress))
