"""Options that are one of a few words, or a count."""

from collections.abc import Sequence
from typing import Any

from payoff import words
from payoff.errors import InputError, suggest


def one_of(options: Any, option: str, choices: Sequence[str], default: str) -> str:
    choice = str(options.get(option, default)).lower()
    if choice not in choices:
        raise InputError(f'there is no --{option} "{choice}". {suggest(choice, choices, "choices")}')
    return choice


def whole_number(options: Any, option: str, least: int, most: int) -> int | None:
    if option not in options:
        return None
    if not (typed := str(options[option])).isdecimal() or not least <= int(typed) <= most:
        raise InputError(f"{words.flag(option)} is a whole number from {least} to {most:,}, not {typed}.")
    return int(typed)
