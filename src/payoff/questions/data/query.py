from typing import Annotated, Unpack

from payoff.errors import InputError
from payoff.options import Output, Reading, Source
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class QueryOptions(Reading, Output, total=False):
    pivot: Annotated[
        bool,
        "",
        "Show a grouped query as a cross-table with totals. Its last column fills the cells, the one before runs "
        "across, and the rest run down.",
    ]


@question
def query(sql: str, *table: Source, **options: Unpack[QueryOptions]) -> Result:
    """Run SQL, with joins, over any tables that Payoff reads.

    Each TABLE is named by its file's stem, or by NAME=PATH. In Python, name frames with a dict; otherwise they
    are t1, t2 and so on. The SQL is DuckDB's, and can reach no other file.

    Example: payoff query "SELECT region, sum(total) FROM orders JOIN shops USING (shop) GROUP BY 1" orders.csv
    shops.csv
    """
    from payoff.methods.querying.catalog import name_sources, read_tables
    from payoff.methods.querying.engine import run_select, sealed_database
    from payoff.methods.querying.pivot import cross_table
    from payoff.questions.data.query_presenting import present_answer

    if not isinstance(sql, str):
        raise InputError('the SQL comes first, as text: query("SELECT * FROM t1", frame).')
    sources = name_sources(table)
    with progress_bar() as progress:
        progress("Reading the tables", 0.1)
        tables = read_tables(sources, options)
        progress("Running the query", 0.6)
        with sealed_database(tables, sql) as database:
            answer, pivoted = cross_table(database, sql) if options.get("pivot") else (run_select(database, sql), [])
    return present_answer(answer, pivoted, tables, sources.values())
