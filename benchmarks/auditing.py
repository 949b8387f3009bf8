"""`audit` beside ydata-profiling and skrub's TableReport, each from a CSV file to a page, as whole processes."""

import sys
from pathlib import Path

from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed
from sizes import wide_file

YDATA = ("ydata-profiling", "ydata-profiling", "setuptools<80")
SKRUB = ("skrub", "skrub", "polars", "pyarrow")


def compare(path: Path, target: str, mode: str) -> list[str]:
    out = WORK / "out"
    ours = timed(PAYOFF, "audit", path, "--out", out, repeats=3)
    targeted = timed(PAYOFF, "audit", path, "--target", target, "--out", out, repeats=3)
    profile = (peer_python(*YDATA), HERE / "peers/ydata_report.py", path, out / "peer.html")
    peers = [
        timed(*profile, mode),
        timed(peer_python(*SKRUB), HERE / "peers/skrub_report.py", path, out / "peer.html"),
    ]
    return [
        path.name,
        *(f"{job.seconds:.2f} s, {job.megabytes:,.0f} MB" for job in (ours, targeted)),
        *(f"{job.seconds:.1f} s (**{job.seconds / ours.seconds:.1f}x**), {job.megabytes:,.0f} MB" for job in peers),
    ]


def run(data: Path, *, in_full: bool = False) -> None:
    """ydata-profiling's minimal mode is its quickest. `in_full` takes its default, which needs many minutes."""
    mode = "default" if in_full else "minimal"
    rows = [compare(data / "telco_churn.csv", "Churn", mode), compare(wide_file(10**6), "y", mode)]
    print_table(["Table", "`audit`", "with `--target`", f"ydata-profiling, {mode}", "skrub"], rows)


if __name__ == "__main__":
    run(Path(sys.argv[1]), in_full=True)
