"""Numbers, lists and commands as a person would write them."""

import math
import shlex
from collections.abc import Sequence


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, with thousands separators and no trailing zeros."""
    if value == 0 or not math.isfinite(value):
        return f"{abs(value):.0f}"
    decimals = min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 10)
    written = f"{value:,.{decimals}f}"
    return written.rstrip("0").rstrip(".") if decimals else written


def rounded(value: float, digits: int = 3) -> str:
    """An estimate, cut to the few digits that it can bear."""
    return number(float(f"{value:.{digits}g}"))


def percent(share: float) -> str:
    return number(100 * share, 3 if share > 0.99 else 2) + "%"


def count(how_many: float, noun: str) -> str:
    whole = round(how_many)
    return f"{whole:,} {noun}{'' if whole == 1 else 's'}"


def listed(items: Sequence[object], most: int = 6, total: int | None = None, joiner: str = "and") -> str:
    """As in "a, b and c", cut short after `most`. Pass `total` when `items` is only the start of the list."""
    shown = [str(item) for item in items[:most]]
    hidden = (len(items) if total is None else total) - len(shown)
    if hidden > 0:
        shown.append(f"{hidden:,} more")
    return f" {joiner} ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def flag(option: str, value: object = None) -> str:
    """An option as it is typed in a shell: `--keep 'my column'`."""
    name = "--" + option.replace("_", "-")
    if value is None:
        return name
    text = str(value)
    # A condition's own quotes read better inside double ones, where nothing else in it means something to a shell.
    typed = f'"{text}"' if "'" in text and not set(text) & set('"$`\\!') else shlex.quote(text)
    return f"{name}={typed}" if text.startswith("--") else f"{name} {typed}"
