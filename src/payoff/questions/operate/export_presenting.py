"""An exported query as a Result."""

from payoff import words
from payoff.deploy.sql.dialects import Dialect
from payoff.deploy.sql.query import LEAVES_SUFFIX, Query
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.models.limits import Cutoff
from payoff.models.model import Model
from payoff.models.uplift import UpliftModel
from payoff.results.page import Block, Listing, Page, Prose, Tile
from payoff.results.result import Result

QUERY, LEAVES = "model.sql", "leaves.csv"


def present_export(model: Model | UpliftModel, query: Query, dialect: Dialect, table: str) -> Result:
    documents = {QUERY: query.sql} | ({} if query.leaves is None else {LEAVES: query.leaves.write_csv()})
    reads = f"It reads {words.listed(query.reads, 40) or 'no column'}. They may be typed, or all text."
    subject = f"the effect on {model.outcome}" if isinstance(model, UpliftModel) else model.outcome
    tiles = [
        Tile("Database", dialect.title),
        Tile("Columns read", str(len(query.reads))),
        Tile("Length", f"{words.rounded(query.size / 1000)} kB"),
    ]
    keep = f"CREATE TABLE scored AS\n-- the contents of {QUERY}"
    blocks: list[Block] = [
        Prose("What the table must hold", [reads]),
        Listing("Using it", f"{QUERY} is one SELECT, which changes nothing.", [("To keep the scores", keep)]),
    ]
    return Result(
        headline=f"One {dialect.title} query scores {table}. It applies the model of {subject}, "
        f"and adds {words.listed(query.adds)} to each row.",
        figures={"bytes": Estimate(query.size), "columns_read": Estimate(len(query.reads))},
        tables={"columns": [{"name": name} for name in query.reads]},
        findings=_findings(model, query, dialect, table),
        provenance={"seed": model.seed},
        summary=[reads],
        next_step="Next: run it in your database, and watch each month's rows with `payoff monitor`.",
        documents=documents,
        page=lambda: Page(tiles, blocks),
    )


def _findings(model: Model | UpliftModel, query: Query, dialect: Dialect, table: str) -> list[Finding]:
    findings = []
    if query.leaves is not None:
        message = (
            f"The trees are too long for one query. First load {LEAVES}, with its header, as the table "
            f"{dialect.table(table, LEAVES_SUFFIX)}: payoff_leaves is text, borders are floats, the rest integers."
        )
        findings.append(Finding("table-of-leaves", message))
    if not dialect.is_tested:
        message = f"Queries for {dialect.title} are checked by a parser only. Compare some rows with `payoff score`."
        findings.append(Finding("parsed-only", message))
    cutoff = model.rule.cutoff if isinstance(model, UpliftModel) else model.policy and model.policy.cutoff
    if cutoff not in (None, Cutoff()):
        message = (
            "The query applies the cut-off that the budget or capacity implied, row by row. "
            "A larger or riskier table gets more actions; `payoff score` with a limit holds it over the whole."
        )
        findings.append(Finding("stored-cutoff", message, routine=True))
    return findings
