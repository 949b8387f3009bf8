"""From the globe to a flat page, keeping areas in proportion."""

from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.tables.formats.shapes import Rings, Shapes

# The longer side of a map, in the whole units that a page stores.
SIDE = 4000
_WIDEST_REGIONAL = 130
_CLOSE_UP = 5


@dataclass(frozen=True)
class Flat:
    """Within a square of SIDE, with y upward."""

    rings: Rings | None
    points: Floats
    is_close_up: bool = False


def flatten(shapes: Shapes | None, degrees: Floats, has_value: Mask | None = None) -> Flat:
    """`degrees` are points to plot. A small part of large shapes that holds all of the data is drawn alone."""
    if shapes is None:
        return Flat(None, _fitted(_projected(degrees)))
    is_in_degrees, rings = shapes.is_in_degrees, shapes.rings
    points = degrees if is_in_degrees or not len(degrees) else _in_system_of(shapes, degrees)
    focus = points if has_value is None else rings.only(has_value[rings.shape]).points
    is_close_up = False
    if len(focus) and _span(focus) * _CLOSE_UP < _span(rings.points):
        low, high = (reduce.reduceat(rings.points, rings.starts) for reduce in (np.minimum, np.maximum))
        is_near = ((high >= focus.min(0)) & (low <= focus.max(0))).all(1)
        if is_close_up := bool(is_near.any() and not is_near.all() and shapes.fields.height > 100):
            rings = rings.only(np.isin(rings.shape, rings.shape[is_near]))
    both = np.concatenate([rings.points, points])
    both = _fitted(_projected(both) if is_in_degrees else both)
    return Flat(replace(rings, points=both[: len(rings.points)]), both[len(rings.points) :], is_close_up)


def _span(points: Floats) -> float:
    return float(max(np.ptp(points[:, 0]), np.ptp(points[:, 1])))


def _fitted(points: Floats) -> Floats:
    corner = np.array([points[:, 0].min(), points[:, 1].min()])
    fitted: Floats = (points - corner) * (SIDE / (_span(points) or 1))
    return fitted


def _projected(degrees: Floats) -> Floats:
    east, north = degrees.T
    # Alaska, Fiji and Russia lie across the 180th meridian.
    if np.ptp(east) > 180 and np.ptp(east % 360) < min(np.ptp(east), 260):
        east = east % 360
    across, up = np.radians(east - (east.min() + east.max()) / 2), np.radians(north)
    if max(np.ptp(east), np.ptp(north)) > _WIDEST_REGIONAL:
        return equal_earth(across, up)
    return lambert_azimuthal(across, up, (up.min() + up.max()) / 2)


def lambert_azimuthal(across: Floats, up: Floats, middle: float) -> Floats:
    """Snyder (1987), on a unit sphere, in radians from the central meridian."""
    sine, cosine = np.sin(up), np.cos(up)
    toward = cosine * np.cos(across)
    scale = np.sqrt(2 / (1 + np.sin(middle) * sine + np.cos(middle) * toward))
    return np.column_stack([scale * cosine * np.sin(across), scale * (np.cos(middle) * sine - np.sin(middle) * toward)])


def equal_earth(across: Floats, up: Floats) -> Floats:
    """Šavrič, Patterson and Jenny (2018)."""
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    angle = np.arcsin(np.sqrt(3) / 2 * np.sin(up))
    return np.column_stack([2 / np.sqrt(3) * across * np.cos(angle) / height.deriv()(angle), height(angle)])


def _in_system_of(shapes: Shapes, degrees: Floats) -> Floats:
    cause = f"{shapes.name} is not in degrees"
    try:
        import pyproj
    except ImportError:
        raise InputError(f'{cause}. To place points on it, run: pip install ".[maps]". Or leave it out.') from None
    try:
        placing = pyproj.Transformer.from_crs("EPSG:4326", shapes.system, always_xy=True)
        return np.column_stack(placing.transform(degrees[:, 0], degrees[:, 1], errcheck=True))
    except pyproj.exceptions.ProjError:
        raise InputError(
            f"{cause}, and states no coordinate system that holds these points. Add its .prj file, or leave it out."
        ) from None
