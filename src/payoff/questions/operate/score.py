from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from payoff.errors import InputError
from payoff.options import Cluster, Limits, Output, Proving, Reading, Reasons, Source
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result

if TYPE_CHECKING:
    from payoff.methods.scoring.scores import Job, Tally
    from payoff.tables.spool import Format
    from payoff.tables.write import Rows


class ScoreOptions(Limits, Proving, Reasons, Cluster, Reading, Output, total=False):
    pass


@question
def score(model: Any, table: Source, **options: Unpack[ScoreOptions]) -> Result:
    """Apply a saved model and its policy to new rows.

    MODEL is a model.payoff file. Columns are matched by name, and rows keep their order. A --budget or
    --capacity replaces the limit that the model was made with, and holds over the whole table. A large
    CSV or Parquet file, or a folder of them, is scored in pieces, so it need not fit in memory.

    Example: payoff score model.payoff new.csv --rows scored.csv
    """
    from payoff.methods.scoring.scores import Job
    from payoff.models.file import as_any_model
    from payoff.models.holdout import read_holdout
    from payoff.models.limits import read_limits
    from payoff.models.patterns.pattern import PatternModel
    from payoff.models.reasons.wording import reasons_wanted
    from payoff.questions.operate.score_presenting import present_scores

    limits, reasons, loaded = read_limits(options), reasons_wanted(options), as_any_model(model)
    job = Job(loaded, limits, reasons, read_holdout(options.get("holdout")))
    result = present_scores(job, *_scored(job, table, options))
    next_step = "Next: check that these rows are like the history with `payoff monitor`."
    if isinstance(loaded, PatternModel):
        next_step = f"Next: when the rows have changed, run `payoff {loaded.command}` again."
    return replace(result, next_step=next_step, rows_saves="the scored rows")


def _scored(job: "Job", source: Source, options: ScoreOptions) -> "tuple[Rows, Tally, dict[str, Any]]":
    from threadpoolctl import threadpool_limits

    from payoff.learning.executors import executor_for
    from payoff.methods.scoring.scores import score_table
    from payoff.methods.scoring.streaming import score_pieces
    from payoff.models.batches import ROWS_AT_ONCE
    from payoff.models.patterns.pattern import PatternModel
    from payoff.tables import limits
    from payoff.tables.pieces import read_pieces, text_size
    from payoff.tables.read import read_table

    scheduler = options.get("scheduler")
    is_read_whole = isinstance(job.model, PatternModel) and not job.model.is_row_by_row
    if scheduler and is_read_whole:
        raise InputError("this model reads the rows together, so it cannot be spread over a cluster. Drop --scheduler.")
    is_large = text_size(source) > (0 if scheduler else limits.MOST_BYTES_WHOLE)
    pieces = read_pieces(source, options) if is_large and not is_read_whole else None
    if pieces is None:
        if scheduler:
            raise InputError(
                "--scheduler scores CSV or Parquet files that the workers can read. Save the table as one."
            )
        table = job.model.prepared(read_table(source, options))
        if len(table) <= ROWS_AT_ONCE or isinstance(job.model, PatternModel):
            return *score_table(job, table), dict(table.source)
        # The model takes every core, so its linear algebra must not take them again.
        with progress_bar() as progress, threadpool_limits(1, "blas"):
            progress("Scoring", 0)
            return *score_table(job, table), dict(table.source)

    wanted: dict[Format, Path | None] = {"csv": Path(options["out"]).expanduser()} if "out" in options else {}
    if (rows := options.get("rows")) is not None:
        is_csv = rows == "-" or Path(rows).suffix.lower() == ".csv"
        wanted["csv" if is_csv else "frame"] = None if rows == "-" else Path(rows).expanduser()
    near = next((path.absolute() for path in wanted.values() if path), None)
    with progress_bar() as progress, executor_for(scheduler) as executor:
        scored, tally, rows_read = score_pieces(job, pieces, executor, tuple(wanted), near, progress)
    return scored, tally, {**pieces.survey.source, "rows": rows_read}
