"""The groups of columns to price: those that --source names, or else the main columns one by one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.drivers import column_reliance
from payoff.learning.learned import Learned
from payoff.learning.problem import Problem
from payoff.tables.table import Table

MOST_UNNAMED, MOST_NAMED = 8, 30


@dataclass(frozen=True)
class DataSource:
    name: str
    columns: tuple[str, ...]

    def reach(self, table: Table) -> frozenset[str]:
        """Its columns, and those that could not be derived without them."""
        reached = set(self.columns)
        for derivation in table.derivations:
            if any(column.name in reached for column in derivation.columns):
                reached.add(derivation.name)
        return frozenset(reached)


def named_sources(settings: Sequence[object], table: Table, target: str) -> list[DataSource]:
    if len(settings) > MOST_NAMED:
        raise InputError(f"{len(settings)} sources are named, and the limit is {MOST_NAMED}. Group some together.")
    sources: dict[str, DataSource] = {}
    for setting in settings:
        source = _read_source(setting, table)
        if source.name in sources:
            raise InputError(f'two sources are called "{source.name}". List its columns in one --source, with commas.')
        if target in source.columns:
            raise InputError(f"{target} is the outcome, so it cannot be bought. Drop it from --source {source.name}.")
        sources[source.name] = source
    return list(sources.values())


def _read_source(setting: object, table: Table) -> DataSource:
    if not isinstance(setting, str):
        raise InputError(f'--source takes text, as in "bureau=score,debts", not a {type(setting).__name__}.')
    name, has_name, listed = setting.partition("=")
    if not has_name or table.find(setting):
        name = listed = setting
    parts, columns = listed.split(","), []
    while parts:
        # A column's own name may hold commas, so the longest run that names one wins.
        size = next((size for size in range(len(parts), 1, -1) if table.find(",".join(parts[:size]))), 1)
        if column := ",".join(parts[:size]).strip():
            columns.append(table.resolve(column, "--source"))
        parts = parts[size:]
    if not (name.strip() and columns):
        raise InputError(f'--source takes NAME=COL,COL, as in "bureau=score,debts", not "{setting}".')
    return DataSource(name.strip(), tuple(dict.fromkeys(columns)))


def main_columns(learned: Learned, amounts: Sequence[str]) -> tuple[list[DataSource], list[Finding]]:
    """The columns that the money reads, then those that the model leans on most."""
    problem, features = learned.problem, learned.course.examples.features
    leaned_on = column_reliance(learned.best.predictor.predict, features, learned.encoder.sources(), problem.seed)
    names = list(dict.fromkeys([*amounts, *leaned_on]))
    if not names:
        raise InputError(f"{problem.table.name} has no column to predict from, so none to price. Add one, or --keep.")
    sources, rest = [DataSource(name, (name,)) for name in names[:MOST_UNNAMED]], names[MOST_UNNAMED:]
    message = (
        f"Priced the {MOST_UNNAMED} main columns of {len(names):,}. To price {words.listed(rest, 4, joiner='or')}, "
        "name them with --source."
    )
    return sources, [Finding("unpriced-columns", message, tuple(rest), routine=True)] if rest else []


def source_findings(sources: Sequence[DataSource], problem: Problem, amounts: Collection[str]) -> Iterator[Finding]:
    for place, source in enumerate(sources):
        for column in source.columns:
            role = problem.roles[column]
            if role.name != "predictor" and column not in amounts:
                message = f"{column} counts for nothing in {source.name}: it is not a predictor ({role.why})."
                yield Finding("unused-source-column", message, (column,))
        if read := sorted(source.reach(problem.table) & set(amounts)):
            message = (
                f"The money names {words.listed(read)}, so the worth of {source.name} includes knowing each row's "
                "amount. Without it, rows are chosen on an estimate, and the real amounts are counted."
            )
            yield Finding("source-holds-amount", message, tuple(read), routine=True)
        for other in sources[:place]:
            if shared := [column for column in source.columns if column in other.columns]:
                message = (
                    f"{other.name} and {source.name} both hold {words.listed(shared)}, and each gets the credit. "
                    "Pay for it once."
                )
                yield Finding("shared-columns", message, tuple(shared))
