"""Time whole processes, with each peer in an environment of its own."""

import compileall
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import payoff

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
PAYOFF = Path(sys.executable).with_name("payoff")


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str


def timed(*command: object, repeats: int = 1) -> Timing:
    """The run with the median time, and its peak resident memory."""
    runs = sorted((_run([str(part) for part in command]) for _ in range(repeats)), key=lambda run: run.seconds)
    return runs[len(runs) // 2]


def _run(command: list[str]) -> Timing:
    # A child starts with its parent's peak memory on record, so a small process stands between.
    measure = (
        "import os, subprocess, sys, time; start = time.perf_counter(); child = subprocess.Popen(sys.argv[2:]);"
        "_, status, usage = os.wait4(child.pid, 0);"
        "open(sys.argv[1], 'w').write(f'{time.perf_counter() - start} {usage.ru_maxrss}'); sys.exit(status > 0)"
    )
    with tempfile.NamedTemporaryFile("r") as usage:
        done = subprocess.run([sys.executable, "-c", measure, usage.name, *command], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
        seconds, peak = map(float, usage.read().split())
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of the peer's environment, which pip installs and compiles on first use."""
    folder = WORK / "peers" / name
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *requirements], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def compile_payoff() -> None:
    """An installed package has its bytecode; a checkout may not."""
    compileall.compile_dir(Path(payoff.__file__).parent, quiet=1)


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return statistics.geometric_mean(one / other for one, other in zip(ours, theirs, strict=True))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], end: str = "\n") -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(end=end, flush=True)
