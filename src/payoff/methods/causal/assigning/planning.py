"""How large a trial should be: to show an effect, or to earn the most."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.measures.contrasts import LEVEL
from payoff.tables.numbers import typed_number


@dataclass(frozen=True)
class Aim:
    effect: float
    # A row's standard deviation in the control.
    deviation: float
    base_rate: float | None
    power: float
    population: float | None
    value: float | None


def read_aim(options: dict[str, Any]) -> Aim:
    def number(option: str) -> float | None:
        return typed_number(options[option], "--" + option.replace("_", "-")) if option in options else None

    effect, rate, deviation, power = map(number, ("effect", "base_rate", "deviation", "power"))
    if effect is None or (rate is None) == (deviation is None):
        raise InputError(
            "to assign, give a table and --id. To plan, give the --effect worth finding, with either --base-rate for "
            "a yes-or-no outcome or --deviation for a number."
        )
    if rate is not None and not 0 < rate < 1:
        raise InputError(f"--base-rate is a share between 0 and 1, such as 0.05 or 5%, not {options['base_rate']}.")
    if "%" in str(options["effect"]):
        if (level := rate or number("mean")) is None:
            raise InputError("an --effect in percent is a share of today's average. Give that with --mean.")
        effect *= level
    if effect == 0 or (rate is not None and not 0 < rate + effect < 1):
        raise InputError("--effect must not be 0, nor take a rate past 0 or 1. Write a point as 0.01, a tenth as 10%.")
    deviation = math.sqrt(rate * (1 - rate)) if rate else deviation
    if deviation is None or not 1e-6 < abs(effect) / max(deviation, 1e-300) < 1e3:
        raise InputError("--effect is out of all proportion to the outcome's spread. Check it, and --deviation.")
    if power is not None and not 0.5 <= power < 1:
        raise InputError(f"--power is from 50% to under 100%, such as 0.8 or 80%, not {options['power']}.")
    if (population := number("population")) is not None and population < 100:
        raise InputError(f"--population is all who could be reached, and a test needs 100, not {population:g}.")
    return Aim(effect, deviation, rate, power or 0.8, population, number("value"))


def rows_needed(aim: Aim, shares: Floats, effect: float | None = None) -> list[int]:
    """For each arm, the control first, so that every comparison with the control has the power."""
    effect = aim.effect if effect is None else effect
    tail, control, other = LEVEL / 2 / (len(shares) - 1), shares[0], shares[1:]
    z, z_power = -special.ndtri(tail), special.ndtri(aim.power)
    if aim.base_rate is None:
        # Guenther's last term makes up for the variance being estimated.
        total = ((z + z_power) * aim.deviation / effect) ** 2 * (1 / control + 1 / other) + z**2 / 2 / (control + other)
    else:
        before, after = aim.base_rate, aim.base_rate + effect
        pooled = (control * before + other * after) / (control + other)
        if_none = np.sqrt(pooled * (1 - pooled) * (1 / control + 1 / other))
        if_real = np.sqrt(before * (1 - before) / control + after * (1 - after) / other)
        total = ((z * if_none + z_power * if_real) / effect) ** 2
    return [max(math.ceil(total.max() * share), 2) for share in shares]


def best_test_size(aim: Aim, population: float, arms: int) -> int:
    """The rows in each arm at which `expected_gain` peaks (Feit and Berman's "test and roll")."""
    noise = 2 * (aim.deviation / aim.effect) ** 2
    return max(round(math.sqrt(population * noise / (2 * arms) + (0.75 * noise) ** 2) - 0.75 * noise), 1)


def expected_gain(aim: Aim, population: float, arms: int, each: Floats) -> Floats:
    """Over choosing an arm blind, when the rest get the test's leader and arms typically differ by the effect."""
    prior, grid = aim.effect**2 / 2, np.linspace(0, 8, 801)
    best_of_normals = np.trapezoid(1 - special.ndtr(grid) ** arms - special.ndtr(-grid) ** arms, grid)
    gain = (population - arms * each) * best_of_normals * prior / np.sqrt(prior + aim.deviation**2 / each)
    return gain * abs(aim.value or 1)
