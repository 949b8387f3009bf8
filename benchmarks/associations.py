"""`baskets` beside mlxtend's FP-growth on real baskets, as whole processes."""

import json
from pathlib import Path

from harness import HERE, PAYOFF, Timing, compile_payoff, peer_python, print_table, timed

PEERS = ("mlxtend", "mlxtend", "prefixspan")
COLUMNS = ["Payoff", "Peer", "Times faster", "Share of its memory"]


def beside(ours: Timing, peer: Timing) -> list[str]:
    costs = [f"{job.seconds:.2f} s, {job.megabytes:,.0f} MB" for job in (ours, peer)]
    return [*costs, f"**{peer.seconds / ours.seconds:.1f}x**", f"{ours.megabytes / peer.megabytes:.0%}"]


def compare_baskets(path: Path, support: float) -> list[object]:
    ours = timed(PAYOFF, "baskets", path, "--support", support, "--confidence", 0.25, "--json", repeats=5)
    peer = timed(peer_python(*PEERS), HERE / "peers/mlxtend_rules.py", path, support, 0.25)
    counts = [json.loads(ours.output)["figures"][name]["value"] for name in ("itemsets", "rules")]
    both = (f"{count:,} ({int(theirs):,})" for count, theirs in zip(counts, peer.output.split(), strict=True))
    return [path.name, support, *both, *beside(ours, peer)]


def run(data: Path) -> None:
    compile_payoff()
    rows = [compare_baskets(data / "groceries.csv", 0.006), compare_baskets(data / "fimi_retail.dat", 0.001)]
    print_table(["Baskets", "Support", "Itemsets (mlxtend's)", "Rules (mlxtend's)", *COLUMNS], rows)
