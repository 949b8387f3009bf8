"""The smallest jobs and the largest, through the command line and through Python."""

import sys
from pathlib import Path

from harness import PAYOFF, WORK, print_table, timed
from worlds import wide_table


def wide_file(rows: int) -> Path:
    path = WORK / f"wide_{rows}.csv"
    if not path.exists():
        wide_table(rows).write_csv(path)
    return path


def run(data: Path) -> None:
    out, telco, thousand = WORK / "out", data / "telco_churn.csv", WORK / "thousand.csv"
    thousand.write_text("".join(telco.read_text().splitlines(keepends=True)[:1001]))
    money = ("--benefit", 100, "--cost", 20, "--out", out)
    call = "import payoff, sys; payoff.decide(sys.argv[1], target='y', benefit=100, cost=20).rows"
    jobs = {
        "`--help`": timed(PAYOFF, "--help", repeats=9),
        "`decide --help`": timed(PAYOFF, "decide", "--help", repeats=9),
        "`decide`, telco": timed(PAYOFF, "decide", telco, "--target", "Churn", *money, repeats=3),
        "`score`, 1,000 rows": timed(PAYOFF, "score", out, thousand, "--rows", WORK / "scored.csv", repeats=9),
        "`decide`, 100,000 by 30": timed(PAYOFF, "decide", wide_file(10**5), "--target", "y", *money),
        "the same from Python": timed(sys.executable, "-c", call, wide_file(10**5)),
        "`decide`, 1,000,000 by 30": timed(PAYOFF, "decide", wide_file(10**6), "--target", "y", *money),
        "`score`, 1,000,000 by 30": timed(PAYOFF, "score", out, wide_file(10**6), "--rows", WORK / "scored.csv"),
    }
    rows = [[name, f"{job.seconds:.2f}", f"{job.megabytes:,.0f}"] for name, job in jobs.items()]
    print_table(["Job", "Seconds", "Peak MB"], rows)
