"""Every command beside its usual peer, on a small and a large input, and then on ten times the large one."""

import importlib
import pkgutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import jobs
from harness import Timing, print_table, timed


def all_jobs() -> list[jobs.Job]:
    areas = (importlib.import_module(f"jobs.{area.name}") for area in pkgutil.iter_modules(jobs.__path__))
    return [job for area in areas for job in area.JOBS]


def measure(job: jobs.Job, size: int, repeats: int = 1, *, alone: bool = False) -> list[Timing]:
    """The command line, then Python and the peer."""
    with tempfile.TemporaryDirectory() as folder:
        call = job.prepare(size, Path(folder))
        commands = [job.command_line(call), *([] if alone else [job.python(call), call.peer])]
        return [timed(*command, repeats=repeats) for command in commands]


def _beside_peer(size: int, timings: Sequence[Timing]) -> list[str]:
    ours, python, peer = timings
    speeds = f"**{peer.seconds / ours.seconds:.1f}**, {peer.seconds / python.seconds:.1f}"
    return [f"{size:,}", f"{ours.seconds:.2f}", speeds]


def row(job: jobs.Job) -> list[str]:
    small, large = measure(job, job.small), measure(job, job.large)
    (tenfold,), ours, peer = measure(job, 10 * job.large, alone=True), large[0], large[-1]
    return [
        *(f"`{job.name}`", job.peer, job.unit, *_beside_peer(job.small, small), *_beside_peer(job.large, large)),
        f"{ours.megabytes:,.0f} / {peer.megabytes:,.0f}",
        f"{tenfold.seconds / ours.seconds:.1f}, {tenfold.megabytes / ours.megabytes:.1f}",
    ]


def run(data: Path) -> None:
    sizes = [heading for size in ("Small", "Large") for heading in (size, "Seconds", "Times as fast")]
    print_table(["Job", "Peer", "Input", *sizes, "Peak MB, ours / its", "Tenfold: time, memory"], [], end="")
    for job in all_jobs():
        print("| " + " | ".join(row(job)) + " |", flush=True)
