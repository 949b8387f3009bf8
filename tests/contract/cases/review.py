from pathlib import Path

ARGUMENTS = [Path(__file__).parents[2] / "fixtures/proposal.txt"]
