"""forecast: error, coverage and time on the official hold-out of the M3 series, beside statsforecast's AutoETS."""

import tempfile
from pathlib import Path

import polars as pl
from harness import HERE, PAYOFF, peer_python, print_table, timed

from payoff.measures.forecasts import smape_terms

# The horizon and season of each kind of series. The peer is told the season; Payoff finds it.
KINDS = {"YEARLY": (6, 1), "QUARTERLY": (8, 4), "MONTHLY": (18, 12), "OTHER": (8, 1)}


def run(data: Path, one_in: int = 1, with_peer: bool = True) -> None:
    every = pl.read_csv(data / "ts_m3.csv.gz", schema_overrides={"value": pl.Float64})
    every = every.filter(pl.col("series").rank("dense") % one_in == 0)
    held_out = every.filter(pl.col("split") != "train")
    with tempfile.TemporaryDirectory() as name:
        folder, seconds, jobs = Path(name), 0.0, []
        for kind, (horizon, season) in KINDS.items():
            history = folder / f"{kind}.csv"
            every.filter(period=kind, split="train").select("series", "t", "value").write_csv(history)
            options = "--target", "value", "--time", "t", "--group", "series", "--horizon", horizon
            seconds += timed(PAYOFF, "forecast", history, *options, "--rows", folder / f"ours-{kind}.csv").seconds
            jobs += [history, horizon, season, folder / f"theirs-{kind}.csv"]
        rows = [["Payoff, four commands with backtests", *_scores(folder / "ours-*.csv", held_out), f"{seconds:.1f}"]]
        if with_peer:
            theirs = timed(peer_python("statsforecast", "statsforecast"), HERE / "peers/statsforecast_ets.py", *jobs)
            rows.append(["AutoETS, one process", *_scores(folder / "theirs-*.csv", held_out), f"{theirs.seconds:.1f}"])
    print_table(["Method", "sMAPE", *map(str.capitalize, KINDS), "95% intervals cover", "Seconds"], rows)


def _scores(files: Path, held_out: pl.DataFrame) -> list[str]:
    both = held_out.join(pl.read_csv(files, infer_schema_length=None), on=["series", "t"])
    assert both.height == held_out.height
    both = both.with_columns(
        error=smape_terms(both["value"].to_numpy(), both["forecast"].to_numpy()),
        held=pl.col("value").is_between("low", "high"),
    )
    parts = [both, *(both.filter(period=kind) for kind in KINDS)]
    by_kind = ", ".join(f"{part['held'].mean():.0%}" for part in parts[1:])
    return [*(f"{part['error'].mean():.2f}" for part in parts), f"{both['held'].mean():.1%} ({by_kind})"]
