"""What `everywhere` times: a module for each area of commands, with its list of JOBS."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import PAYOFF


@dataclass(frozen=True)
class Call:
    """One piece of work, for Payoff and for the peer."""

    arguments: Sequence[object]
    # Keywords as Python takes them.
    options: Mapping[str, object]
    peer: Sequence[object]


@dataclass(frozen=True)
class Job:
    # The command, then any words that tell it from the command's other jobs.
    name: str
    peer: str
    unit: str
    small: int
    large: int
    # Writes input of a size into a folder.
    prepare: Callable[[int, Path], Call]

    @property
    def command(self) -> str:
        return self.name.split()[0]

    def command_line(self, call: Call) -> list[object]:
        words = [PAYOFF, self.command, *call.arguments]
        for keyword, value in call.options.items():
            flag = keyword.strip("_").replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                words.extend(f"--{flag}={each}" for each in (value if isinstance(value, list) else [value]))
        return words

    def python(self, call: Call) -> list[object]:
        arguments = [str(argument) for argument in call.arguments]
        options = {name: str(value) if isinstance(value, Path) else value for name, value in call.options.items()}
        return [sys.executable, "-c", f"import payoff; print(payoff.{self.command}(*{arguments!r}, **{options!r}))"]
