"""Fill an HTML template, escaping every value."""

import re
from pathlib import Path

import minijinja

_COMMAND = re.compile(r"`(payoff [^`]*)`")


def render(template: Path, **values: object) -> str:
    environment = minijinja.Environment(
        loader=lambda name: (template.parent / name).read_text(encoding="utf-8"),
        filters={"kind": lambda value: type(value).__name__, "around_commands": _COMMAND.split},
        undefined_behavior="strict",
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.render_template(template.name, **values)


def as_markup(path: Path) -> str:
    """One of our own files, such as a script, to be put in a page as it is."""
    return minijinja.safe(path.read_text(encoding="utf-8"))
