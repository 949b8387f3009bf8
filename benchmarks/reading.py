"""Read and type a clean file beside a bare Polars read, and see that the cost grows in step with the rows."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import WORK, print_table, timed

SIZES = (100_000, 1_000_000, 10_000_000)
_BLOCK = 100_000
# Each prints the seconds of its work alone, so that start-up does not flatter the ratio.
_CLOCKED = "import sys, time; {}; start = time.perf_counter(); {}; print(time.perf_counter() - start)"
_OURS = _CLOCKED.format("from payoff.tables.read import read_table", "read_table(sys.argv[1], {}).fields()")
_BARE = _CLOCKED.format("import polars", "polars.read_csv(sys.argv[1])")


def write_clean_file(path: Path, rows: int) -> None:
    """An identifier, 20 numbers, 8 categories and an outcome."""
    random = np.random.default_rng(0)
    numbers = {f"x{place}": random.normal(0, 100, _BLOCK).round(2) for place in range(20)}
    levels = {
        f"c{size}": "level_" + pl.Series(random.integers(size, size=_BLOCK)).cast(pl.String)
        for size in (2, 4, 6, 10, 20, 40, 60, 2000)
    }
    block = pl.DataFrame({**numbers, **levels, "y": random.integers(2, size=_BLOCK)})
    with path.open("wb") as file:
        for start in range(0, rows, _BLOCK):
            block.head(rows - start).with_row_index("id", start).write_csv(file, include_header=not start)


def run(data: Path, sizes: tuple[int, ...] = SIZES) -> None:
    path, table = WORK / "reading.csv", []
    for rows in sizes:
        write_clean_file(path, rows)
        repeats = 3 if rows <= 1_000_000 else 1
        ours, bare = (timed(sys.executable, "-c", job, path, repeats=repeats) for job in (_OURS, _BARE))
        seconds, bare_seconds = float(ours.output), float(bare.output)
        table.append(
            [
                f"{rows:,}",
                f"{seconds:.2f} / {bare_seconds:.2f}",
                f"{seconds / bare_seconds:.1f}",
                f"{ours.seconds / bare.seconds:.1f}",
                f"{ours.megabytes:,.0f} / {bare.megabytes:,.0f}",
            ]
        )
        path.unlink()
    print_table(["Rows of 30 columns", "Seconds, Payoff / Polars", "Ratio", "Ratio, whole process", "Peak MB"], table)
