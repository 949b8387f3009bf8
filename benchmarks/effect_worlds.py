"""Simulated tables where nobody ran a trial. Each world gives its table, its options and the true effect."""

from functools import partial

import numpy as np
import polars as pl

from payoff.chance import random_stream


def confounded(seed, rows=1500, size=1.0, tilt=0.0, binary=False):
    """Who is treated, and the outcome, both bend with the same columns. `tilt` below 0 makes treatment rare."""
    chance = random_stream(seed, "confounded")
    a, b, c = chance.normal(size=(3, rows))
    shop = chance.choice(["north", "south", "web"], rows)
    treated = chance.random(rows) < 1 / (1 + np.exp(-(tilt + 0.8 * a + 0.5 * (abs(b) - 0.8) + 0.5 * (shop == "web"))))
    base, gain = a + 0.5 * b**2 + 0.5 * a * c + (shop == "web"), size * (1 + 0.5 * a)
    outcome = base + gain * treated + chance.normal(size=rows)
    if binary:
        without, with_it = (1 / (1 + np.exp(1 - raw)) for raw in (base, base + gain))
        outcome, gain = 1 * (chance.random(rows) < np.where(treated, with_it, without)), with_it - without
    table = pl.DataFrame({"a": a, "b": b, "c": c, "shop": shop, "offer": 1 * treated, "y": outcome})
    return table, {"target": "y", "treatment": "offer"}, gain[treated].mean()


def disguised(seed, rows=1000):
    """Kang and Schafer's (2007) world, where the table shows only bent mixtures of the true causes."""
    chance = random_stream(seed, "disguised")
    a, b, c, d = chance.normal(size=(4, rows))
    treated = chance.random(rows) < 1 / (1 + np.exp(a - 0.5 * b + 0.25 * c + 0.1 * d))
    outcome = 210 + 27.4 * a + 13.7 * (b + c + d) + 10 * treated + chance.normal(size=rows)
    shown = {"p": np.exp(a / 2), "q": b / (1 + np.exp(a)) + 10, "r": (a * c / 25 + 0.6) ** 3, "s": (b + d + 20) ** 2}
    return pl.DataFrame({**shown, "offer": 1 * treated, "y": outcome}), {"target": "y", "treatment": "offer"}, 10.0


def crowded(seed, rows=600, columns=20):
    """Many columns, each of which sways the treatment and the outcome a little."""
    chance = random_stream(seed, "crowded")
    values = chance.normal(size=(columns, rows))
    sway = 1 / np.arange(1, columns + 1) @ values
    treated = chance.random(rows) < 1 / (1 + np.exp(0.5 - 0.8 * sway))
    outcome = sway + np.sin(2 * values[0]) + treated + chance.normal(size=rows)
    table = pl.DataFrame(
        {f"x{place}": each for place, each in enumerate(values)} | {"offer": 1 * treated, "y": outcome}
    )
    return table, {"target": "y", "treatment": "offer"}, 1.0


def panel(seed, starts=(5,) * 12, groups=30, periods=10, growth=0.0, drift=0.0):
    """Noise wanders within a group. The effect grows by `growth` a period, and the treated drift by `drift`."""
    chance = random_stream(seed, "panel")
    start = np.append(starts, np.full(groups - len(starts), 10 * periods))[:, None]
    week, ever = np.arange(periods), start < periods
    gain = (week >= start) * (1 + growth * (week - start))
    noise = chance.normal(size=(groups, periods)).cumsum(axis=1) * 0.2 + chance.normal(size=(groups, periods)) * 0.3
    outcome = chance.normal(size=(groups, 1)) + 2 * ever + np.sin(week) + drift * ever * week + gain + noise
    table = pl.DataFrame(
        {
            "store": np.repeat([f"store {place}" for place in range(groups)], periods),
            "week": np.tile(week, groups),
            "refit": 1 * (week >= start).ravel(),
            "y": outcome.ravel(),
        }
    )
    return table, {"target": "y", "treatment": "refit", "group": "store", "time": "week"}, gain[week >= start].mean()


def nudged(seed, rows=1000, pull=0.6):
    chance = random_stream(seed, "nudged")
    hidden, age, noise = chance.normal(size=(3, rows))
    letter = 1 * (chance.random(rows) < 0.5 + 0.2 * np.tanh(age))
    visits = pull * letter + hidden + 0.5 * age + 0.5 * chance.normal(size=rows)
    outcome = 2 * visits - 2 * hidden + age + noise * (1 + letter)
    table = pl.DataFrame({"letter": letter, "age": age, "visits": visits, "y": outcome})
    return table, {"target": "y", "treatment": "visits", "instrument": "letter"}, 2.0


def cut_off(seed, rows=2000, obeyed=1.0):
    chance = random_stream(seed, "cut off")
    place = 2 * chance.beta(2, 3, rows) - 1
    treated = np.where(chance.random(rows) < obeyed, place < 0, chance.random(rows) < 0.3)
    outcome = place + np.where(place < 0, 1.5, -2) * place**2 + 0.5 * treated + 0.3 * chance.normal(size=rows)
    table = pl.DataFrame({"score": 600 + 100 * place, "aid": 1 * treated, "y": outcome})
    return table, {"target": "y", "treatment": "aid", "running": "score", "cutoff": 600}, 0.5


ADJUSTED = {
    "Adjustment": confounded,
    "Adjustment, no effect, few treated": partial(confounded, size=0, tilt=-2.5),
    "Adjustment, yes or no": partial(confounded, binary=True),
    "Adjustment, many weak causes": crowded,
    "Adjustment, causes in disguise": disguised,
}
DESIGNED = {
    "Differences, one start": panel,
    "Differences, one treated group": partial(panel, starts=(5,)),
    "Differences, three treated groups": partial(panel, starts=(3, 5, 7)),
    "Differences, staggered, growing": partial(panel, starts=(2, 3, 4, 5, 6, 7) * 4, growth=0.3),
    "Differences, all treated in the end": partial(panel, starts=(2, 4, 6, 8, 9) * 6),
    "Instrument": nudged,
    "Discontinuity, sharp": cut_off,
    "Discontinuity, fuzzy": partial(cut_off, obeyed=0.7),
}
