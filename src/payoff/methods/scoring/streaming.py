"""Score a table piece by piece. A task only returns its piece's rows, so one that is run twice doubles nothing."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.executors import in_order, local_executor
from payoff.methods.scoring.allotting import allot
from payoff.methods.scoring.scores import Job, Tally, Verdict, added_up, score_table
from payoff.progress import Progress, silent, stage
from payoff.tables.pieces import Piece, Pieces
from payoff.tables.settled import Spellings, check_alike
from payoff.tables.spool import Format, Part, Parts, Spool, SpooledRows, as_part
from payoff.tables.summing import summed


@dataclass(frozen=True)
class _Order:
    job: Job
    formats: tuple[Format, ...]
    numbers: list[str]


@dataclass(frozen=True)
class _Done:
    # The file's name, its rows before any --where, and the spellings that the piece had to guess.
    file: str
    rows_read: int
    guessed: Spellings
    findings: tuple[Finding, ...]
    tally: Tally | None = None
    parts: tuple[Part, ...] = ()


def score_pieces(
    job: Job, pieces: Pieces, executor: Executor, formats: tuple[Format, ...], near: Path | None, progress: Progress
) -> tuple[SpooledRows, Tally, int]:
    """The rows, what is said of them, and how many were read. `formats` are made now, on the disk of `near`."""
    survey, made = pieces.survey, dict[Format, Parts]()
    allotment = allot(job, pieces, executor, near, stage(progress, 0, 0.5)) if job.limits else None

    def run(executor: Executor, formats: tuple[Format, ...], progress: Progress) -> list[_Done]:
        numbers = [field.name for field in survey.fields() if field.kind == "number"] if "frame" in formats else []
        tasks = zip(pieces, allotment.verdicts() if allotment else repeat(None), strict=False)
        parts, results = [Parts(Spool(near)) for _ in formats], []
        for done in in_order(executor, _scored, _Order(job, formats, numbers), tasks):
            for kept, part in zip(parts, done.parts, strict=False):
                kept.append(part)
            results.append(replace(done, parts=()))
            progress("Scoring", len(results) / len(pieces))
        made.update(zip(formats, parts, strict=True))
        return results

    def parts_in(form: Format) -> Parts:
        if form not in made:
            with local_executor() as here:
                run(here, (form,), silent)
        return made[form]

    results = run(executor, formats, stage(progress, 0.5 if allotment else 0, 1))
    for file in {done.file for done in results if done.guessed}:
        check_alike(file, (done.guessed for done in results if done.file == file))
    tallies, where = [done.tally for done in results if done.tally], pieces.files[0][0].form.where
    if not tallies:
        raise InputError(f'no row of {survey.name} meets --where "{where}". Check its values and spelling.')
    tally, rows_read = added_up(tallies), sum(done.rows_read for done in results)
    count = int(tally.totals["rows"])
    findings = [*tally.findings, *pieces.findings, *summed(note for done in results for note in done.findings)]
    if where is not None:
        message = f"Kept the {words.count(count, 'row')} of {rows_read:,} in {survey.name} where {where}."
        findings.append(Finding("where", message, routine=True))
    return SpooledRows(pl.DataFrame(), count=count, parts=parts_in), replace(tally, findings=findings), rows_read


def _scored(order: _Order, task: tuple[Piece, Verdict | None]) -> _Done:
    piece, verdict = task
    read = piece.read()
    done = _Done(piece.file.name, read.stored.height, read.guessed, read.findings)
    if not len(read):
        return done
    rows, tally = score_table(order.job, order.job.model.prepared(replace(read, findings=())), verdict)
    done = replace(done, guessed=dict(read.guessed), tally=tally.thinned())
    return replace(done, parts=tuple(as_part(rows, form, order.numbers) for form in order.formats))
