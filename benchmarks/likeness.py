"""`similar` against the published distances between whiskies."""

from pathlib import Path

from harness import print_table

import payoff

WHISKIES = [0.643, 0.647, 0.667, 0.667, 0.667]


def run(data: Path) -> None:
    flavours = ["color.*", "nose.*", "body.*", "pal.*", "fin.*"]
    found = payoff.similar(data / "scotch.csv", to="Bunnahabhain", distance="jaccard", column=flavours, top=5)
    rows = [
        [each["id"], f"{each['distance']:.3f}", known]
        for each, known in zip(found.tables["nearest"], WHISKIES, strict=True)
    ]
    print_table(["Nearest to Bunnahabhain", "Jaccard", "Known"], rows)
