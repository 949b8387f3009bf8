"""Fit and score eight tables beside AutoGluon's default."""

from pathlib import Path

from contest import AUTOGLUON, compare, from_python, main_splits, payoff_tool, peer_tool


def run(data: Path) -> None:
    tools = {
        "Payoff": payoff_tool(repeats=3),
        "from Python": from_python,
        "AutoGluon": peer_tool(AUTOGLUON, "autogluon_fit.py"),
    }
    compare(tools, main_splits(data), [("Payoff", "AutoGluon"), ("from Python", "AutoGluon")])
