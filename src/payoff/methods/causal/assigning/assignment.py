"""Give each row of a table its arm and the probability with which it got it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.causal.arms import read_arms, read_propensity
from payoff.methods.causal.assigning.allotment import Allotment
from payoff.methods.causal.assigning.drawing import arms_at, evened, positions
from payoff.methods.causal.levels import levels_of
from payoff.methods.causal.shares import recorded_propensity
from payoff.tables.categories import category_keys
from payoff.tables.labels import identifier_keys, read_identifiers
from payoff.tables.table import Table

_ROWS_IN_A_GROUP = 1.5


@dataclass(frozen=True)
class Assignment:
    table: Table
    id: str
    name: str
    strata: list[str]
    # Each row's stratum, in words.
    stratum: pl.Series
    is_exact: bool
    # Whether the identifier is that of a store or the like, with several rows to each.
    is_grouped: bool
    # The columns `arm` and `propensity`.
    added: pl.DataFrame
    findings: list[Finding]


def assign_rows(
    table: Table,
    id_name: str | None,
    name: str,
    allotment: Allotment,
    strata: Sequence[str],
    earlier: pl.DataFrame,
    *,
    exact: bool,
) -> Assignment:
    """`earlier` comes from `earlier_arms`: those people stay where they were."""
    if id_name is None:
        raise InputError("name the column that identifies each person, or each store or household, with --id.")
    id_name, strata = table.resolve(id_name, "--id"), [table.resolve(column, "--strata") for column in strata]
    keys = identifier_keys(read_identifiers(table, id_name))
    if not keys.count():
        raise InputError(f"{id_name} is blank in every row. Name the column that identifies each person with --id.")
    stratum_keys, stratum = _strata(table, strata)
    rows = pl.DataFrame({"key": keys, "stratum": stratum_keys})
    people = rows.drop_nulls("key")
    # Hashes that all differ show, more cheaply than the keys would, that nobody repeats.
    if people["key"].hash().n_unique() < len(people):
        people = people.group_by("key").agg(pl.col("stratum").min())
    new = people.join(earlier, on="key", how="anti", maintain_order="left") if len(earlier) else people
    places = positions(name, new["key"])
    if exact and len(new):
        places = evened(name, places, new["stratum"])
    # In alphabetical order, so that the order of the options moves nobody.
    order = np.argsort([label.lower() for label in allotment.labels])
    arm = order[arms_at(places, allotment.shares[order])]
    added = new.select("key", arm=pl.Series(allotment.labels).gather(arm), propensity=pl.Series(allotment.shares[arm]))
    if not added["key"].equals(keys):
        added = rows.join(pl.concat([earlier, added]), on="key", how="left", maintain_order="left")

    notes = []
    if len(blank := np.flatnonzero(keys.is_null().to_numpy())):
        message = f"There is no usable {id_name} on {table.locate(blank)}, so no arm was given there."
        notes.append(Finding("blank-id", message, (id_name,)))
    if len(people) < keys.count():
        message = (
            f"{keys.count():,} rows share {words.count(len(people), 'value')} of {id_name}, and those that share one "
            f"share an arm. Read the result with {words.flag('group', id_name)}."
        )
        notes.append(Finding("repeated-id", message, (id_name,), routine=True))
    if stayed := len(people) - len(new):
        message = f"{stayed:,} of {len(people):,} were assigned before, and keep their arm and propensity."
        notes.append(Finding("kept-arm", message, (id_name,), routine=bool(len(new))))
    is_grouped, added = keys.count() > _ROWS_IN_A_GROUP * len(people), added.select("arm", "propensity")
    return Assignment(table, id_name, name, list(strata), stratum, exact, is_grouped, added, notes)


def earlier_arms(tables: Sequence[Table], id_name: str | None, treatment: str) -> pl.DataFrame:
    """Each identifier's first arm and propensity in these earlier assignments."""
    parts = [pl.DataFrame(schema={"key": pl.String, "arm": pl.String, "propensity": pl.Float64})]
    for table in tables if id_name else ():
        arms = read_arms(table, table.find(f"payoff_{treatment}") or treatment, ask=False)
        column, rows = recorded_propensity(table, arms), np.flatnonzero(arms.of_row >= 0)
        chances = read_propensity(table, column, arms) if column else (arms.sizes() / len(rows))[arms.of_row]
        keys = identifier_keys(read_identifiers(table, str(id_name))).gather(rows)
        labels = pl.Series(arms.labels).gather(arms.of_row[rows])
        parts.append(pl.DataFrame({"key": keys, "arm": labels, "propensity": chances[rows]}))
    return pl.concat(parts).drop_nulls().unique("key", keep="first")


def _strata(table: Table, names: Sequence[str]) -> tuple[pl.Series, pl.Series]:
    """Each row's stratum as a key, which no change of spelling alters, and in words."""
    joined = shown = pl.repeat("", len(table), eager=True)
    for name in names:
        field = table.typed(name)
        labels, codes = levels_of(field) if field.is_numeric else (field.levels.to_list(), field.codes)
        joined = joined + "|" + category_keys(pl.Series([*labels, ""])).gather(codes)
        shown = shown + ", " + pl.Series([*labels, "(blank)"]).gather(codes)
    return joined, shown.str.strip_prefix(", ")
