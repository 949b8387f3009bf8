"""Match a list of who was in which arm with a later file of what happened."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.causal.arms import Arms
from payoff.methods.causal.experiments.outcome import Outcome, read_outcome
from payoff.tables.column import looked_up
from payoff.tables.labels import identifier_keys, read_identifiers
from payoff.tables.table import Table


@dataclass(frozen=True)
class Later:
    """A file of outcomes, with each row's place in the list, or -1."""

    table: Table
    outcome: Outcome
    listed_row: Ints
    listed: int

    def totals(self, values: Floats) -> Floats:
        """For each row of the list; NaN where it has no value here."""
        usable = (self.listed_row >= 0) & ~np.isnan(values)
        rows = self.listed_row[usable]
        found = np.bincount(rows, minlength=self.listed) > 0
        return np.where(found, np.bincount(rows, values[usable], self.listed), np.nan)


def join_outcomes(
    table: Table, arms: Arms, results: Table, id_name: str | None, target: str | None, positive: object | None
) -> tuple[Arms, Outcome, Later]:
    """The arms with each person once, and each one's outcome."""
    if id_name is None:
        raise InputError("--outcomes is matched to the list by an identifier. Name that column with --id.")
    listed, seen = read_identifiers(table, id_name), read_identifiers(results, id_name)
    arms = _each_once(table, arms, listed)
    listed_row, notes = _match(listed, seen, arms, results.name)
    outcome = _what_happened(results, results.resolve(id_name), target, positive)

    matched = np.flatnonzero(listed_row >= 0)
    people, firsts = np.unique(listed_row[matched], return_index=True)
    if repeats := len(matched) - len(people):
        copies = len(matched) - results.cells[matched].n_unique()
        if copies == repeats and outcome.records_zeros:
            listed_row[np.delete(matched, firsts)] = -1
            done = "They are exact copies, so each counts once."
        elif outcome.is_rate:
            done = f"A person counts once if any of their rows has {outcome.name}."
        else:
            done = f"Each person's {outcome.name} is added up."
            done += f" Exact copies ({copies:,}) are too: remove them if they are not real." if copies else ""
        message = f"{results.name} has {words.count(repeats, 'further row')} about people already in it. {done}"
        notes.append(Finding("repeated-id", message, (id_name,)))
    later = Later(results, outcome, listed_row, len(table))
    totals = later.totals(outcome.values)
    totals = np.minimum(totals, 1) if outcome.is_rate else totals
    return arms, replace(outcome, values=totals, findings=(*outcome.findings, *notes)), later


def _what_happened(results: Table, id_name: str, target: str | None, positive: object | None) -> Outcome:
    others = [name for name in results.names if name != id_name]
    if target is None and not others:
        return Outcome(f"a row in {results.name}", np.ones(len(results)), True)
    return read_outcome(results, target or (others[0] if len(others) == 1 else None), positive)


def _each_once(table: Table, arms: Arms, listed: pl.Series) -> Arms:
    arm, notes = arms.of_row.copy(), []
    if len(blank := np.flatnonzero(listed.is_null().to_numpy() & (arm >= 0))):
        notes.append(Finding("blank-id", f"Left out {table.locate(blank)} of {table.name}, with no identifier."))
        arm[blank] = -1
    rows = np.flatnonzero(arm >= 0)
    chosen = listed.gather(rows)
    if len(repeated := rows[chosen.is_duplicated().to_numpy()]):
        people = pl.DataFrame({"id": listed.gather(repeated), "arm": arm[repeated]})
        count = people["id"].n_unique()
        if people.n_unique() > count:
            # Dropping only those in two arms would take more of the repeated people from the smaller arm.
            arm[repeated] = -1
            done = "Some are in more than one arm, so all of them are left out."
        else:
            arm[rows[~chosen.is_first_distinct().to_numpy()]] = -1
            done = "Each counts, and is paid for, once."
        if not (arm >= 0).any():
            raise InputError(f"every identifier in {table.name} is repeated, some in several arms. Check --id.")
        message = f"{table.name} repeats {words.count(count, 'identifier')} ({table.locate(repeated)}). {done}"
        notes.append(Finding("repeated-id", message))
    return replace(arms, of_row=arm, findings=(*arms.findings, *notes))


def _match(listed: pl.Series, seen: pl.Series, arms: Arms, file: str) -> tuple[Ints, list[Finding]]:
    """By exact spelling; failing that, whatever the case or leading zeros, unless the list itself tells those apart."""
    places = np.where(arms.of_row >= 0, np.arange(len(listed)), -1)
    people = pl.DataFrame({"id": listed, "row": places}).drop_nulls().group_by("id").agg(pl.col("row").max())
    found, keys, notes = looked_up(seen, people["id"], people["row"]), identifier_keys(people["id"]), []
    alike, seen_keys = keys.is_duplicated(), identifier_keys(seen)
    if len(doubtful := seen.filter(found.is_null() & seen_keys.is_in(keys.filter(alike).implode()))):
        raise InputError(f'"{doubtful[0]}" in {file} could be several people in the list. Spell them as the list does.')
    if alike.any():
        message = f"{alike.sum():,} listed identifiers differ only in case or leading zeros. Each counts as a person."
        notes.append(Finding("similar-id", message))
    loose = looked_up(seen_keys, keys.filter(~alike), people["row"].filter(~alike))
    if respelt := int((found.is_null() & (loose >= 0)).sum()):
        message = f"{words.count(respelt, 'row')} of {file} matched the list apart from case, leading zeros or a .0."
        notes.append(Finding("respelt-id", message, routine=True))
    found = found.fill_null(loose)
    rows = found.fill_null(-1).to_numpy().copy()
    if not (rows >= 0).any():
        examples = " against ".join(f'"{ids.drop_nulls().first()!s}"' for ids in (seen, listed))
        raise InputError(f"no identifier in {file} is in an arm of the list ({examples}). Check --id and its spelling.")
    if strangers := found.null_count():
        message = (
            f"{strangers:,} of the {len(seen):,} rows of {file} are about nobody in the list, and were not used. "
            "If they should be, spell their identifiers as the list does."
        )
        notes.append(Finding("unlisted-id", message))
    return rows, notes
