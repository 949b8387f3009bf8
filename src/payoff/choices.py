"""Options that are one of a few words, or a count."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from payoff import words
from payoff.errors import InputError, suggest

_Choice = TypeVar("_Choice", bound=str)
_Default = TypeVar("_Default")


def one_of(
    options: Any, option: str, choices: Collection[_Choice], default: _Default, also: Mapping[str, str] | None = None
) -> _Choice | _Default:
    """The choice that was typed, in any case. `also` gives other names for the choices."""
    if not (typed := str(options.get(option, "")).strip().lower()):
        return default
    for choice in choices:
        if choice == (also or {}).get(typed, typed):
            return choice
    raise InputError(f'there is no {words.flag(option)} "{options[option]}". {suggest(typed, choices, "choices")}')


def whole_number(options: Any, option: str, least: int, most: int) -> int | None:
    if option not in options:
        return None
    if not (typed := str(options[option])).isdecimal() or not least <= int(typed) <= most:
        raise InputError(f"{words.flag(option)} is a whole number from {least} to {most:,}, not {typed}.")
    return int(typed)
