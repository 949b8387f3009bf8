"""Write reference.md from the questions' own signatures. Run by `make reference`."""

import inspect
from pathlib import Path
from typing import get_args

from payoff.cli.app import QUESTIONS
from payoff.cli.signatures import usage
from payoff.options import GROUPS
from payoff.questions.question import option_group
from payoff.words import flag, listed

PATH = Path(__file__).with_name("reference.md")
INTRO = """# Reference

`make reference` writes this page. Each command `payoff NAME` is the function `payoff.NAME`, and `--base-rate` is
`base_rate=`. An option that takes several values is repeated on the command line, and is a list in Python. Every
command takes `--json`."""


def option_table(options: dict[str, object]) -> str:
    rows = ["| Option | Meaning |", "| --- | --- |"]
    for name, declared in options.items():
        _, metavar, description = get_args(declared)
        rows.append(f"| `{f'{flag(name)} {metavar}'.strip()}` | {description} |")
    return "\n".join(rows)


def reference() -> str:
    parts, takers = [INTRO], {group: [] for group in GROUPS}
    for name, question in QUESTIONS.items():
        options = dict(option_group(question).__annotations__)
        shared = [group for group in GROUPS if group.__annotations__.items() <= options.items()]
        for group in shared:
            takers[group].append(f"[`{name}`](#{name})")
            options = {option: declared for option, declared in options.items() if option not in group.__annotations__}
        description, _, example = inspect.getdoc(question).partition("\n\nExample: ")
        calls = [usage(name, question).removeprefix("Usage: "), *([" ".join(example.split())] if example else [])]
        parts += [f"## `{name}`", description, "```\n" + "\n".join(calls) + "\n```"]
        parts += [option_table(options)] if options else []
        parts.append("Shared options: " + ", ".join(f"[{g.__name__}](#{g.__name__.lower()})" for g in shared) + ".")
    parts.append("## Shared options")
    for group in GROUPS:
        about = f"{group.__doc__}, for {listed(takers[group], most=len(QUESTIONS))}."
        parts += [f"### {group.__name__}", about, option_table(group.__annotations__)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
