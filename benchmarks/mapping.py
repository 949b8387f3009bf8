"""map beside geopandas: from a table and a shapefile to a saved map, as whole processes."""

import json
import struct
import sys
from pathlib import Path

import numpy as np
from harness import HERE, PAYOFF, WORK, compile_payoff, peer_python, print_table, timed

_POINTS_A_RING = 1000


def _simulated(folder: Path, across: int) -> tuple[Path, Path]:
    """A grid of regions with crinkled edges, and a value for each."""
    angles, count = np.linspace(0, -2 * np.pi, _POINTS_A_RING), across**2
    ring = (0.45 + 0.03 * np.sin(30 * angles))[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    ring[-1] = ring[0]
    records, index, at = [], [], 50
    for shape in range(count):
        points = (ring + divmod(shape, across)) * 20 / across + (0, 30)
        record = struct.pack("<I4d3I", 5, *points.min(0), *points.max(0), 1, len(points), 0) + points.tobytes()
        records.append(struct.pack(">II", shape + 1, len(record) // 2) + record)
        index.append(struct.pack(">II", at, len(record) // 2))
        at += 4 + len(record) // 2
    path = folder / f"grid{across}.shp"
    for suffix, body in ((".shp", b"".join(records)), (".shx", b"".join(index))):
        head = struct.pack(">I20xI", 9994, 50 + len(body) // 2) + struct.pack("<II4d32x", 1000, 5, -1, 29, 21, 51)
        path.with_suffix(suffix).write_bytes(head + body)
    head = struct.pack("<4BIHH20x11sc4xB15x", 3, 99, 1, 1, count, 65, 7, b"code", b"C", 6)
    path.with_suffix(".dbf").write_bytes(head + b"\r" + b"".join(b" %06d" % shape for shape in range(count)))
    path.with_suffix(".csv").write_text("code,sales\n" + "".join(f"{n},{n * 37 % 1000}\n" for n in range(count)))
    return path.with_suffix(".csv"), path


def run(data: Path, repeats: int = 3) -> None:
    compile_payoff()
    peer, folder = peer_python("geopandas", "geopandas", "matplotlib"), WORK / "mapping"
    folder.mkdir(parents=True, exist_ok=True)
    jobs = {
        "48 states": (data / "usjoin.csv", data / "us48.shp", "STATE_FIPS", "2009"),
        "3,136 simulated regions, 3.1 million points": (*_simulated(folder, 56), "code", "sales"),
    }
    rows = []
    for name, (table, shapes, key, column) in jobs.items():
        options = ("--id", key, "--column", column, "--json", "--out", folder / "ours")
        ours = timed(PAYOFF, "map", table, shapes, *options, repeats=repeats)
        script, picture = HERE / "peers/geopandas_map.py", folder / "theirs.svg"
        theirs = timed(peer, script, table, shapes, key, column, picture, repeats=repeats)
        total = sum(region["value"] for region in json.loads(ours.output)["tables"]["regions"])
        sizes = [file.stat().st_size / 2**20 for file in (folder / "ours/report.html", picture)]
        rows.append(
            [
                name,
                f"{ours.seconds:.2f} / {theirs.seconds:.2f} = {ours.seconds / theirs.seconds:.2f}",
                f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
                f"{sizes[0]:.1f} / {sizes[1]:.1f}",
                "yes" if total == float(theirs.output) else "no",
            ]
        )
    print_table(["Shapes", "Seconds, ours / geopandas", "Peak MB", "Page / SVG, MB", "Same total"], rows)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
