"""A word cloud whose words stay text: they can be selected and searched for, and run no code."""

import unicodedata
from collections.abc import Iterator, Mapping

import numpy as np

from payoff.results.charts import PALETTE, Spec, points

_WIDTH, _HEIGHT = 520, 330
_SMALLEST, _LARGEST = 12, 46
_STEPS, _TURNS = 4000, 45
_LINE, _GAP, _FULLEST = 1.15, 5, 0.55
# Arial, and the fonts that stand in for it, have the same widths everywhere.
_FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"


def word_cloud(weights: Mapping[str, float]) -> Spec:
    """Heaviest first, each word takes the first free place on a spiral from the centre. One that finds none is left."""
    along = np.linspace(0, 1, _STEPS)
    turned = 2 * np.pi * _TURNS * along
    half = np.array([_WIDTH, _HEIGHT]) / 2
    spiral = 1.2 * half * along[:, None] * np.column_stack([np.cos(turned), np.sin(turned)])
    placed, boxes = list[tuple[object, ...]](), list[tuple[np.ndarray, np.ndarray]]()
    for word, ems, size in _sized(weights):
        reach = np.array([ems * size + _GAP, _LINE * size]) / 2
        free = spiral[(np.abs(spiral) + reach <= half).all(axis=1)]
        for centre, other in boxes:
            free = free[(np.abs(free - centre) >= reach + other).any(axis=1)]
        if len(free):
            boxes.append((free[0], reach))
            placed.append((word, *(free[0] + half), size, PALETTE[len(placed) % 4]))
    channels = {"x": "quantitative", "y": "quantitative", "size": "quantitative", "color": "nominal"}
    return {
        "width": _WIDTH,
        "height": _HEIGHT,
        "autosize": {"type": "none"},
        "padding": 0,
        "data": {"values": points(**dict(zip(["word", *channels], zip(*placed, strict=True), strict=True)))},
        "mark": {"type": "text", "baseline": "middle", "font": _FONT},
        "encoding": {
            "text": {"field": "word"},
            **{name: {"field": name, "type": kind, "scale": None} for name, kind in channels.items()},
        },
    }


def _sized(weights: Mapping[str, float]) -> Iterator[tuple[str, float, float]]:
    """Each word, its width in ems and its size. The largest shrink until all could fit."""
    ranked = sorted(weights, key=lambda word: -weights[word])
    ems, above = np.array([(sum(map(_width, word)), weights[word] - weights[ranked[-1]]) for word in ranked]).T
    rises = (above / above[0]) ** 0.7 if above[0] else np.full(len(ranked), 0.3)
    for largest in range(_LARGEST, _SMALLEST, -1):
        sizes = np.minimum(_SMALLEST + (largest - _SMALLEST) * rises, 0.9 * _WIDTH / ems)
        if (ems * sizes + _GAP) @ sizes * _LINE < _FULLEST * _WIDTH * _HEIGHT:
            break
    return zip(ranked, ems, sizes, strict=True)


def _width(letter: str) -> float:
    """In ems, and never much too small."""
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 0.9 if letter.isascii() else 1.25
    if letter in "fijlrt '":
        return 0.32
    return 0.57 if letter.isascii() and not letter.isupper() else 0.76
