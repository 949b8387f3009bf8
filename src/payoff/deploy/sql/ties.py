"""The draw that breaks ties at a cut-off, step for step as `models.prospects.tie_breaker` makes it."""

from collections.abc import Sequence

from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.steps import ROW, case, number, total
from payoff.models.prospects import GRID, LAST_CHARACTERS, PRIME, REACH, tie_keys


def draw(cells: Cells, tied: str, features: Sequence[str], identifier: str | None, seed: int) -> str:
    """A number in [0, 1) for the rows where `tied` holds."""
    steps, dialect = cells.steps, cells.dialect

    def residue(sql: str) -> str:
        return dialect.remainder.format(sql, PRIME)

    def code(name: str, back: int) -> str:
        character = dialect.code_point.format(f"SUBSTR({name}, LENGTH({name}) - {back}, 1)")
        return f"CAST({case([(f'LENGTH({name}) > {back}', character)], 0)} AS BIGINT)"

    if identifier is None:
        grid = (f"CAST(FLOOR({steps.clipped(value, -REACH, REACH)} * {GRID}) AS BIGINT)" for value in features)
        parts = [residue(f"{value} + {REACH * GRID}") for value in grid]
    else:
        name = cells.identifier(identifier)
        parts = [code(name, back) for back in range(LAST_CHARACTERS)]
    stride, offsets, weights = tie_keys(seed, len(parts))
    summed = total(residue(f"{part} * {weight}") for part, weight in zip(parts, weights, strict=True))
    key = steps.let(case([(tied, f"CAST({residue(summed)} AS BIGINT)")]))
    turn = steps.let(f"ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY {ROW})")
    mixed = residue(f"{key} + {turn} * {stride}")
    for offset in offsets:
        mixed = base = steps.let(residue(f"{mixed} + {offset}"))
        for _ in range(4):
            mixed = residue(f"{mixed} * {base}")
    return steps.real(f"CAST({mixed} AS {dialect.double}) / {number(2**31)}")
