"""From the globe to a flat page, keeping areas in proportion."""

from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.tables.formats.shapes import Rings, Shapes

# The longer side of a map, in the whole units that a page stores.
SIDE = 4000
_WIDEST_REGIONAL = 130
_CLOSE_UP, _MANY_SHAPES = 5, 100
_BLOCK = 2**15


@dataclass(frozen=True)
class Flat:
    """Within a square of SIDE, with y upward."""

    rings: Rings | None
    points: Floats
    is_close_up: bool = False


def flatten(shapes: Shapes | None, degrees: Floats, has_value: Mask | None = None) -> Flat:
    """`degrees` are points to plot. A small part of large shapes that holds all of the data is drawn alone."""
    if shapes is None:
        points = degrees.copy()
        _project(points)
        _fit(points)
        return Flat(None, points)
    is_in_degrees, rings = shapes.is_in_degrees, shapes.rings
    points = in_system_of(shapes, degrees)
    if shapes.fields.height > _MANY_SHAPES:
        rings = _around(rings, points, has_value)
    both = np.concatenate([rings.points, points])
    if is_in_degrees:
        _project(both)
    _fit(both)
    return Flat(replace(rings, points=both[: len(rings.points)]), both[len(rings.points) :], rings is not shapes.rings)


def _around(rings: Rings, points: Floats, has_value: Mask | None) -> Rings:
    low, high = (reduce.reduceat(rings.points, rings.starts) for reduce in (np.minimum, np.maximum))
    focus = points if has_value is None else np.concatenate([low[has_value[rings.shape]], high[has_value[rings.shape]]])
    if not len(focus) or _span(focus) * _CLOSE_UP > _span(np.concatenate([low, high])):
        return rings
    is_near = ((high >= focus.min(0)) & (low <= focus.max(0))).all(1)
    return rings.only(np.isin(rings.shape, rings.shape[is_near])) if is_near.any() else rings


def _span(points: Floats) -> float:
    return float(max(np.ptp(points[:, 0]), np.ptp(points[:, 1])))


def _fit(points: Floats) -> None:
    points -= (points[:, 0].min(), points[:, 1].min())
    points *= SIDE / (_span(points) or 1)


def _project(points: Floats) -> None:
    """In place and by blocks, since a detailed file has millions of points."""
    east, north = points.T
    # Alaska, Fiji and Russia lie across the 180th meridian.
    if np.ptp(east) > 180 and np.ptp(east % 360) < min(np.ptp(east), 260):
        east %= 360
    east -= (east.min() + east.max()) / 2
    is_wide, middle = _span(points) > _WIDEST_REGIONAL, np.radians(north.min() + north.max()) / 2
    for block in np.array_split(points, len(points) // _BLOCK + 1):
        across, up = np.radians(block).T
        block[:] = equal_earth(across, up) if is_wide else lambert_azimuthal(across, up, middle)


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


def in_system_of(shapes: Shapes, degrees: Floats) -> Floats:
    if not len(degrees) or shapes.is_in_degrees:
        return degrees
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
