"""A difference between two arms, as cells and as a record."""

from typing import Any

from payoff import words
from payoff.measures.contrasts import Contrast
from payoff.measures.intervals import Estimate


def relative_text(relative: Estimate | None, *, span: bool = True) -> str:
    def written(share: float) -> str:
        return ("+" if share > 0 else "") + words.rounded(100 * share, 2 if abs(share) < 1 else 3) + "%"

    if relative is None:
        return ""
    if not span or relative.low is None or relative.high is None:
        return written(relative.value)
    return f"{written(relative.value)} ({written(relative.low)} to {written(relative.high)})"


def p_cell(p_value: float) -> str:
    return "<0.0001" if p_value < 1e-4 else words.number(p_value, 2)


def contrast_record(contrast: Contrast) -> dict[str, Any]:
    relative = contrast.relative
    return {
        **{part: getattr(contrast, part) for part in ("effect", "low", "high", "p_value", "standard_error")},
        "relative": relative and relative.value,
        "relative_low": relative and relative.low,
        "relative_high": relative and relative.high,
    }
