"""The error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches

from payoff.words import listed


class InputError(ValueError):
    """The user's data or options cannot be used. The message names the cause and the remedy."""


def suggest(wanted: str, choices: Iterable[str], noun: str) -> str:
    """A sentence that offers the closest choice, or lists the choices when none is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(wanted.casefold(), by_folded, n=1)
    if close:
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"The {noun} are {listed(list(by_folded.values()), most=25)}."
