"""Tell the rows of a table from its header, titles, units, totals and notes."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from payoff.arrays import Ints, Mask
from payoff.tables.categories import BLANK_IN_NUMBERS
from payoff.tables.numbers import spell_numbers

MOST_LINES_AROUND = 30
ROWS_TO_JUDGE_BY = 200
_FIGURE = re.compile(r"[-+(\u2212$€£¥'\s]*[.,]?\d[\d.,:/%)$€£'\sTZ+-]*([eE][-+]?\d+)?|\d{1,2}[- ]\w{3}[- ]\d+")
_TOTAL_WORD = r"(grand |sub[- ]?)?(totals?|sum|summe|gesamt|gesamtergebnis|totaal|totale)"
_SUMMARY = re.compile(rf"({_TOTAL_WORD}|average|mean|count)\W*(\(?\d.*)?", re.IGNORECASE)
_MAY_BE_TOTAL = rf"(?i)^\s*{_TOTAL_WORD}\b|\b{_TOTAL_WORD}\W*$"
_PERIOD = re.compile(r"(19|20)\d\d[-/]\d\d?([-/]\d\d?( 00:00:00)?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}")
_YEAR = r"(19|20)\d\d"
_RULE = re.compile(r"[-=+:| ]+")
_UNIT = re.compile(r"[-%$€£¥]|[(\[].*[)\]]|\D{1,12}")

Row = list[str]


def text_rows(cells: pl.DataFrame) -> list[Row]:
    return [[(cell or "").strip() for cell in row] for row in cells.rows()]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_figure(cell: str) -> bool:
    return len(cell) < 60 and bool(_FIGURE.fullmatch(cell))


def _is_word(cell: str) -> bool:
    return cell.lower() not in BLANK_IN_NUMBERS and any(map(str.isalpha, cell[:60])) and not _is_figure(cell)


def _figure_columns(rows: list[Row]) -> list[int]:
    return [
        place
        for place, cells in enumerate(zip(*rows[:40], strict=True))
        if sum(map(_is_figure, cells)) > 4 * sum(map(_is_word, cells))
    ]


def title_rows(top: list[Row], lines: Ints) -> int:
    """How many rows (titles, export details, group names) stand above the header."""
    filled = list(map(_filled, top))
    near = range(min(MOST_LINES_AROUND, len(top) - 1))
    for place in reversed(near[1:]):
        after_gap = lines[place] > lines[place - 1] + 1
        if filled[place] + after_gap > max(filled[:place]) and _outranks_rows_above(top, place, after_gap):
            return place
    first_full = next((place for place in near if filled[place] > max(filled) / 2), 0)
    return first_full if first_full and is_header(top[first_full], top[first_full + 1 :]) else 0


def _outranks_rows_above(top: list[Row], place: int, after_gap: bool) -> bool:
    row, above, below = top[place], top[:place], top[place + 1 :]
    figures = _figure_columns(below)
    if row in above or not _could_be_names(row, figures, below):
        return False
    if not figures:
        return after_gap and place > 1 and _filled(row) > max(map(_filled, above))
    # One word over one column of figures may be a slip in a row, so a full header further up keeps its place.
    has_header = any(all(other) and _could_be_names(other, figures, below) for other in above[:-1])
    return len(figures) > 1 or len(row) == 2 or not has_header


def _could_be_names(row: Row, figures: list[int], others: list[Row]) -> bool:
    """Whether the row has its own word over each column of figures, and no cell that other rows have too."""
    names = {row[place] for place in figures}
    if len(names) < len(figures) or not all(map(_is_word, names)) or any(map(_is_figure, row)):
        return False
    return not any(cell and cell == other[place] for other in others for place, cell in enumerate(row))


def second_table(cells: pl.DataFrame, lines: Ints, headers: list[str]) -> int:
    """Where another header follows an empty line, perhaps under a title; else the end of the rows."""
    if not len(lines) or lines[-1] - lines[0] < len(lines):
        return cells.height
    gaps = np.flatnonzero(np.diff(lines) > 1)[:MOST_LINES_AROUND] + 1
    usual = text_rows(cells[:ROWS_TO_JUDGE_BY]) if len(gaps) else []
    known = {header.strip().lower() for header in headers} - {""}
    for gap in gaps[gaps > 2].tolist():
        row, *after = text_rows(cells[gap : gap + 3])
        row, *after = after if _filled(row) == 1 and after else (row, *after)
        figures = [place for place in _figure_columns(usual[:gap]) if row[place]]
        is_repeat = known <= {cell.lstrip("\ufeff").lower() for cell in row} and bool(known)
        is_followed = bool(after) and any(map(_is_figure, after[0]))
        if len(figures) > 1 and is_followed and not is_repeat and _could_be_names(row, figures, usual[:gap]):
            return gap
    return cells.height


def is_header(row: Row, below: list[Row]) -> bool:
    figures = [place for place in _figure_columns(below) if row[place]]
    if any(_is_word(row[place]) or row[place] in ("#", "%") for place in figures) or _names_periods(
        row, below, figures
    ):
        return True
    if not below:
        return not any(map(_is_figure, row))
    if row in below and not figures and len(row) > 1 and len(set(row)) == len(row):
        # Files joined end to end repeat their header.
        below = [other for other in below if other != row]
    recurring = [any(other[place] == cell for other in below) for place, cell in enumerate(row) if _is_word(cell)]
    if figures:
        # Names such as 2019 or 2024-01 may stand over numbers, but then the other names are not values.
        repeating = [
            place
            for place, cell in enumerate(row)
            if _is_word(cell) and len({other[place] for other in below}) <= len(below) / 10
        ]
        are_years = all(re.fullmatch(_YEAR, row[place]) and len(below[0][place]) != 4 for place in figures)
        return len(repeating) + are_years > 1 and not any(recurring)
    return sum(recurring) <= len(recurring) / 2


def _names_periods(row: Row, below: list[Row], figures: list[int]) -> bool:
    """Years or dates over other figures, or the 0, 1, 2 that pandas gives."""
    names, under = ([each[place] for place in figures] for each in (row, below[0] if below else row))
    if len(names) > 1 and all(map(_PERIOD.fullmatch, names)):
        return not any(map(_PERIOD.fullmatch, under))
    if len(names) < 2 or not all(cell.isascii() and cell.isdigit() for cell in names):
        return False
    numbers = list(map(int, names))
    if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return 1900 <= numbers[0] <= 2100 or (numbers[0] <= 1 and len(numbers) > 3)
    are_years = all(1900 <= one < other <= 2100 for one, other in pairwise(numbers))
    return are_years and not any(re.fullmatch(_YEAR, cell) for cell in under)


def is_units_row(row: Row, below: list[Row]) -> bool:
    """Units under the columns of figures, or a rule of dashes under the header."""
    figures = _figure_columns(below)
    filled = [(place, cell) for place, cell in enumerate(row) if cell]
    if all(cell.lower() in BLANK_IN_NUMBERS for _, cell in filled) or row == ["-"]:
        return False
    return all(_RULE.fullmatch(cell) or (place in figures and _UNIT.fullmatch(cell)) for place, cell in filled)


def end_of_rows(cells: pl.DataFrame, ragged: Mask) -> int:
    """Where the totals and footnotes begin."""
    end, first = cells.height, max(cells.height - MOST_LINES_AROUND, 1)
    usual = text_rows(cells[: min(max(first, end // 2), ROWS_TO_JUDGE_BY)])
    for row in reversed(text_rows(cells[first:])):
        if not (_is_note(row, usual, bool(ragged[end - 1])) or _is_totals(row, cells[: end - 1])):
            break
        end -= 1
    return end


def _is_note(row: Row, usual: list[Row], is_ragged: bool) -> bool:
    """A lone cell unlike those above it. A lone name like the others is a row with blanks."""
    if _filled(row) != 1 or len(row) < 2:
        return False
    place, lone = next((place, cell) for place, cell in enumerate(row) if cell)
    if _is_figure(lone) or not (is_ragged or " " in lone):
        return False
    is_wordier = len(lone.split()) > max(len(other[place].split()) for other in usual)
    return is_wordier or not lone[0].isalnum() or ":" in lone or place in _figure_columns(usual)


def may_need_sums(row: Row) -> bool:
    """Whether only the sums of all the rows above could tell if this one holds their totals."""
    labels = [cell for cell in row if _is_word(cell)]
    return bool(re.search(_MAY_BE_TOTAL, labels[0]) or _SUMMARY.fullmatch(labels[0])) if labels else not row[0]


def _is_totals(row: Row, above: pl.DataFrame) -> bool:
    labels = [cell for cell in row if _is_word(cell)]
    figures = [place for place, cell in enumerate(row) if _is_figure(cell)]
    if not figures:
        return False
    if len(labels) == 1 and _SUMMARY.fullmatch(labels[0]) and _is_new(labels[0], above.to_series(row.index(labels[0]))):
        if _filled(row) < len(row):
            return True
    elif not (re.search(_MAY_BE_TOTAL, labels[0]) if labels else not row[0] and above.height >= 5):
        return False
    # A customer may be called Total, and a row may lack its name: then the sums must bear it out.
    for place in figures[:5]:
        spelt = spell_numbers(above.to_series(place).extend_constant(row[place], 1))
        values = spelt.by_mark[spelt.evident_mark() or "."]
        if values[-1] and (values != 0).sum() > 2 and np.isclose(float(values[:-1].sum()), values[-1], rtol=1e-4):
            return True
    return False


def _is_new(label: str, column: pl.Series) -> bool:
    """`Average` may be an answer, which other rows give too."""
    return bool(re.search(_MAY_BE_TOTAL, label)) or not (column == label).any()


def subtotals(cells: pl.DataFrame) -> Mask:
    """Rows within the table that are labelled as totals, and blank where no other row is."""
    labelled = np.zeros(cells.height, bool)
    gappy = [column for column in cells if 0 < column.null_count() <= cells.height / 2]
    for column in cells.get_columns()[:3] if gappy else ():
        labelled |= column.str.contains(_MAY_BE_TOTAL).fill_null(False).to_numpy()
    found = np.zeros(cells.height, bool)
    for column in gappy if labelled.any() else ():
        blank = column.is_null().to_numpy()
        if not (blank & ~labelled).any() and blank.sum() >= 0.9 * labelled.sum():
            found |= blank
    # One such row may be a customer called Total with a blank.
    if found.sum() == 1:
        found[found] = any(map(_SUMMARY.fullmatch, text_rows(cells.filter(found))[0][:3]))
    return found


def repeated_headers(cells: pl.DataFrame, headers: list[str]) -> Mask:
    repeats = np.full(cells.height, sum(map(bool, headers)) > 1)
    for column, header in zip(cells, headers, strict=True):
        if header and repeats.any():
            spellings = [header, header.upper(), header.lower(), f"\ufeff{header}", f'\ufeff"{header}"']
            found = column.is_in(spellings)
            repeats &= found.any() and found.fill_null(False).to_numpy()
    return repeats
