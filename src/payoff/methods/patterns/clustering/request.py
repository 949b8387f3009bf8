"""What the user asked of `cluster`, checked before any work."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from payoff import words
from payoff.choices import one_of, whole_number
from payoff.errors import InputError
from payoff.options import Learning, names, seed_of

METHODS = ("kmeans", "hierarchical", "dbscan")
_ALSO_CALLED = {"k-means": "kmeans", "ward": "hierarchical", "density": "dbscan"}
MOST_K = 100


@dataclass(frozen=True)
class Request:
    method: str
    k: int | None
    radius: float | None
    min_rows: int | None
    weigh: tuple[str, ...]
    seed: int


def read_request(options: Mapping[str, Any]) -> Request:
    method = one_of(options, "method", METHODS, METHODS[0], _ALSO_CALLED)
    for option in ("radius", "min_rows"):
        if option in options and method != "dbscan":
            raise InputError(f"{words.flag(option)} is for density-based clusters. Add --method dbscan, or drop it.")
    if "radius" in options and "k" in options:
        raise InputError("--radius decides the number of clusters, so --k cannot. Drop one of them.")
    k, min_rows = whole_number(options, "k", 1, MOST_K), whole_number(options, "min_rows", 2, 10**6)
    return Request(method, k, _radius(options), min_rows, names(options, "weigh"), seed_of(cast(Learning, options)))


def _radius(options: Mapping[str, Any]) -> float | None:
    if "radius" not in options:
        return None
    try:
        radius = float(options["radius"])
    except (TypeError, ValueError):
        radius = math.nan
    if not 0 < radius <= 1e6:
        raise InputError(f"--radius is a number of standard deviations above 0, such as 0.5, not {options['radius']}.")
    return radius
