"""`baskets` beside mlxtend's FP-growth, and `sequences` beside PrefixSpan, as whole processes."""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, Timing, compile_payoff, peer_python, print_table, timed

PEERS = ("mlxtend", "mlxtend", "prefixspan")
COLUMNS = ["Payoff", "Peer", "Times faster", "Share of its memory"]


def beside(ours: Timing, peer: Timing) -> list[str]:
    costs = [f"{job.seconds:.2f} s, {job.megabytes:,.0f} MB" for job in (ours, peer)]
    return [*costs, f"**{peer.seconds / ours.seconds:.1f}x**", f"{ours.megabytes / peer.megabytes:.0%}"]


def compare_baskets(path: Path, support: float) -> list[object]:
    """mlxtend gets a sparse frame, on which it is quicker and smaller than on its default."""
    ours = timed(PAYOFF, "baskets", path, "--support", support, "--confidence", 0.25, "--json", repeats=5)
    peer = timed(peer_python(*PEERS), HERE / "peers/mlxtend_rules.py", path, support, 0.25, "sparse")
    counts = [json.loads(ours.output)["figures"][name]["value"] for name in ("itemsets", "rules")]
    both = (f"{count:,} ({int(theirs):,})" for count, theirs in zip(counts, peer.output.split(), strict=True))
    return [path.name, support, *both, *beside(ours, peer)]


def compare_sequences(events: int) -> list[object]:
    """Twenty events a customer, of 500 items. No two share a time, since the peer cannot take that."""
    rng, path = np.random.default_rng(0), WORK / f"events-{events}.csv"
    popularity = 1 / np.arange(3, 503)
    item = rng.choice(500, events, p=popularity / popularity.sum())
    time = 1_700_000_000 + rng.permutation(events)
    WORK.mkdir(exist_ok=True)
    pl.DataFrame({"customer": rng.integers(events // 20, size=events), "time": time, "item": item}).write_csv(path)
    ours = timed(PAYOFF, "sequences", path, "--support", 0.01, "--confidence", 0, "--json", repeats=3)
    peer = timed(peer_python(*PEERS), HERE / "peers/prefixspan_patterns.py", path, 0.01)
    found = json.loads(ours.output)["figures"]["patterns"]["value"]
    return [f"{events:,}", f"{found:,} ({int(peer.output):,})", *beside(ours, peer)]


def run(data: Path) -> None:
    compile_payoff()
    rows = [compare_baskets(data / "groceries.csv", 0.006), compare_baskets(data / "fimi_retail.dat", 0.001)]
    print_table(["Baskets", "Support", "Itemsets (mlxtend's)", "Rules (mlxtend's)", *COLUMNS], rows)
    print_table(
        ["Events", "Patterns (PrefixSpan's)", *COLUMNS], [compare_sequences(size) for size in (30_000, 500_000)]
    )


if __name__ == "__main__":
    run(Path(sys.argv[1]))
