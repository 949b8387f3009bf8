from typing import Annotated, Unpack, cast

from payoff import words
from payoff.errors import InputError
from payoff.options import Learning, Output, Reading, Source, seed_of
from payoff.progress import progress_bar, stage
from payoff.questions.question import question, rows_file
from payoff.results.result import Result

_MOST_SUGGESTIONS = 100
# The other reading options describe the layout or the columns of the table of links.
_SPELLINGS = ("encoding", "decimal", "day_first", "missing")


class LinksOptions(Learning, Reading, Output, total=False):
    source: Annotated[str, "COL", "One end of each link. Not needed in a table of two columns."]
    destination: Annotated[str, "COL", "The other end."]
    top: Annotated[int, "N", "How many links to suggest for each node. The default is 10."]
    nodes: Annotated[Source, "FILE", "A table with a row a node. Add neighbour columns to it, and suggest no links."]
    target: Annotated[str, "COL", "With --nodes: the outcome to describe among each node's neighbours."]
    positive: Annotated[str | int | bool, "VALUE", "The outcome to act on. By default yes, true, 1 or the rarer."]
    id: Annotated[str, "COL", "With --nodes: the column that names the node. By default, the one that names most."]


@question
def links(table: Source, **options: Unpack[LinksOptions]) -> Result:
    """Find the likely missing links in a network, or describe each node's neighbours for decide.

    TABLE has a row for each link, such as a friendship or a call. Pairs that share neighbours are scored by common
    neighbours, Jaccard, Adamic-Adar and a learned mix, and each method is judged on links that were hidden from it.

    Example: payoff links calls.csv --source caller --destination called --rows suggestions.csv
    """
    from threadpoolctl import threadpool_limits

    from payoff.choices import whole_number
    from payoff.methods.patterns.links.judging import judge
    from payoff.methods.patterns.links.neighbour_columns import add_neighbour_columns
    from payoff.methods.patterns.links.network import read_network
    from payoff.methods.patterns.links.suggesting import suggest
    from payoff.questions.discover.links_presenting.neighbours import present_columns
    from payoff.questions.discover.links_presenting.suggestions import present_suggestions
    from payoff.tables.read import read_table

    _check(options)
    seed, top = seed_of(options), whole_number(options, "top", 1, _MOST_SUGGESTIONS) or 10
    # Threads only slow down many short products.
    with progress_bar() as progress, threadpool_limits(1, "blas"):
        network = read_network(table, options.get("source"), options.get("destination"), options)
        if "nodes" in options:
            spellings = cast(Reading, {name: value for name, value in options.items() if name in _SPELLINGS})
            nodes = read_table(options["nodes"], spellings, frame_name="the table of nodes")
            roles = options["target"], options.get("id"), options.get("positive")
            return present_columns(network, add_neighbour_columns(network, nodes, *roles, seed), rows_file(options))
        progress("Judging on hidden links", 0.1)
        verdict = judge(network.graph, top, seed)
        suggestions = suggest(network.graph, verdict.scorer, top, stage(progress, 0.3, 1))
    return present_suggestions(network, verdict, suggestions, top)


def _check(options: LinksOptions) -> None:
    if "nodes" not in options:
        for name in sorted(options.keys() & {"target", "positive", "id"}):
            raise InputError(
                f"{words.flag(name)} is about a table of nodes. Give one with --nodes FILE, "
                "or name the ends of a link with --source and --destination."
            )
    elif "target" not in options:
        raise InputError("--nodes needs the outcome to describe among the neighbours. Name it with --target.")
    elif "top" in options:
        raise InputError("--top counts suggested links, and with --nodes there are none. Drop one of them.")
