"""Each effort on the eight tables, beside the peers that search for minutes. It takes over half an hour."""

from pathlib import Path

from contest import AUTOGLUON, compare, main_splits, payoff_tool, peer_tool


def run(data: Path) -> None:
    tools = {
        "quick": payoff_tool("--effort", "quick"),
        "normal": payoff_tool(repeats=3),
        "thorough": payoff_tool("--effort", "thorough"),
        "AutoGluon best": peer_tool(AUTOGLUON, "autogluon_fit.py", "log_loss", "best"),
        "FLAML": peer_tool(("flaml", "flaml[automl]"), "flaml_fit.py"),
        "PyCaret": peer_tool(("pycaret", "pycaret==3.3.2", "six"), "pycaret_fit.py"),
    }
    pairs = [("normal", peer) for peer in ("AutoGluon best", "FLAML", "PyCaret")]
    compare(tools, main_splits(data), [*pairs, ("thorough", "AutoGluon best"), ("quick", "normal")])
