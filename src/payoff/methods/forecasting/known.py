"""The effects of columns that are known ahead, such as promotions and prices."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.seasons import Pattern


@dataclass(frozen=True)
class Effects:
    pattern: Pattern
    # Series by known columns: what one unit adds to the value or, where it `scales`, to its logarithm.
    slopes: Floats
    scales: Mask


def known_effects(values: Floats, known: list[Floats], season: int) -> Effects:
    """Regresses changes on changes, net of the season, so that neither a trend nor a weekday passes for an effect."""
    past, scales = values.shape[1], grids.never(values <= 0)
    target = np.where(scales[:, None], np.log(np.maximum(values, grids.TINY)), values)
    centred = np.stack([grid - grids.mean(grid[:, :past])[:, None] for grid in known], axis=2)
    usable = ~np.isnan(target) & ~np.isnan(centred[:, :past]).any(axis=2)
    changes = [_surprises(np.where(usable, grid[:, :past], np.nan), season) for grid in (target, *known)]
    moved, causes = changes[0], np.stack(changes[1:], axis=2)
    sizes = np.sqrt((causes**2).sum(axis=1))
    varies = sizes > 1e-9 * np.abs(np.nan_to_num(centred)).max(axis=1)
    causes = grids.ratio(causes, (sizes * varies)[:, None])
    inverse = np.linalg.inv(causes.swapaxes(1, 2) @ causes + 1e-3 * np.eye(len(known)))
    slopes = np.einsum("sij,stj,st->si", inverse, causes, moved, optimize=True)
    freedom = usable.sum(axis=1) - 1 - season - len(known)
    noise = grids.ratio(((moved - np.einsum("sti,si->st", causes, slopes)) ** 2).sum(axis=1), freedom, np.inf)
    # Neighbouring changes share a value, which adds up to half again to a slope's variance.
    doubt = 1.5 * noise[:, None] * np.einsum("sii->si", inverse)
    slopes = grids.ratio(slopes * np.maximum(1 - grids.ratio(doubt, slopes**2, 1), 0), sizes)
    effect = np.einsum("sti,si->st", np.nan_to_num(centred), slopes)
    factor = np.exp(np.clip(effect * scales[:, None], -2.3, 3))
    return Effects(Pattern(factor, effect * ~scales[:, None]), slopes, scales)


def _surprises(grid: Floats, season: int) -> Floats:
    changes = grids.by_position(np.diff(grid, axis=1, prepend=np.nan), season)
    return np.nan_to_num(changes - grids.mean(changes)[:, None]).reshape(len(grid), -1)
