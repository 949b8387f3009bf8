"""The leak screen. What is near certain is a leak; what merely carries most of the skill is a suspect."""

from payoff.learning.leaks.screen import find_leaks
from payoff.learning.leaks.single import is_outcome_amount
from payoff.learning.leaks.suspects import Suspect, suspects

__all__ = ["Suspect", "find_leaks", "is_outcome_amount", "suspects"]
