"""What a run noticed that the user should know."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    columns: tuple[str, ...] = ()
    # A routine finding records a step taken; the others may change what the user does.
    routine: bool = False
