"""What a run noticed that the user should know."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    columns: tuple[str, ...] = ()
    # A routine finding records a step taken; the others may change what the user does.
    routine: bool = False
    # What the message was worded from, if it counts rows: see tables/summing.py.
    parts: tuple[object, ...] = field(default=(), repr=False, compare=False)
