"""What `similar` says and shows."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints
from payoff.chance import random_stream
from payoff.findings import Finding
from payoff.learning.unlabelled import Terms, Unlabelled
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.similar.examples import Examples
from payoff.methods.patterns.similar.metrics import ABSENT
from payoff.methods.patterns.similar.search import Found
from payoff.methods.patterns.similar.traits import Trait, shared_traits
from payoff.results import charts
from payoff.results.page import Block, Chart, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.write import Rows

_BACKGROUND, _COLUMNS_SHOWN = 20_000, 4


@dataclass(frozen=True)
class Likeness:
    described: Unlabelled
    identifier: str | None
    examples: Examples
    distance: str
    found: Found
    top: int
    seed: int

    @property
    def has_examples(self) -> bool:
        return len(self.examples.rows) > 0

    @cached_property
    def shown(self) -> Ints:
        order, nearest = self.found.order, self.found.nearest
        if not self.has_examples:
            # Two rows that are each other's nearest are one pair.
            order = order[(nearest[nearest[order]] != order) | (order < nearest[order])]
        return order[: self.top]

    @cached_property
    def traits(self) -> list[Trait]:
        if not self.has_examples or self.distance == "edit":
            return []
        background = random_stream(self.seed, "background").permutation(len(self.described.table))[:_BACKGROUND]
        traits = shared_traits(self.described, self.examples, self.shown, background)
        # What both rows lack plays no part in a Jaccard distance.
        return [each for each in traits if self.distance != "jaccard" or each.value.lower() not in {*ABSENT, "blank"}]

    @cached_property
    def typical(self) -> float:
        """The median distance of the rows shown or, with no examples, of every row from its nearest."""
        return float(np.median(self.found.distance[self.shown] if self.has_examples else self.found.distance))

    @cached_property
    def by_chance(self) -> float:
        return float(np.median(self.found.by_chance))

    def name(self, row: int) -> str:
        name = self.examples.names[int(row)]
        if name is None:
            return self.described.table.locate(np.array([row]))
        return words.shortened(name) if self.identifier or row >= len(self.described.table) else f"row {name}"


def present_similar(likeness: Likeness, notes: list[Finding]) -> Result:
    found, described, names = likeness.found, likeness.described, likeness.examples.names
    ranks = np.zeros(len(found.distance), int)
    ranks[found.order] = np.arange(1, len(found.order) + 1)
    added = {"distance": found.distance, "rank": pl.Series(ranks).replace(0, None), "nearest": names[found.nearest]}
    rows = Rows(pl.DataFrame(added), described.table)
    figures = {"rows": len(ranks), "distance": likeness.typical, "random_distance": likeness.by_chance}
    if not likeness.has_examples:
        figures["duplicates"] = int((found.distance == 0).sum())
    if recovery := found.recovery:
        figures |= {"auc": recovery.auc, "in_nearest_tenth": recovery.in_nearest_tenth}
        if not recovery.beats_chance:
            message = (
                "The examples are not clearly more like each other than like other rows, so being near them may mean "
                "little. Try other columns with --column."
            )
            notes = [Finding("no-signal", message), *notes]
    if chose := [name for name, role in described.roles.items() if role.code == "chose-examples"]:
        message = f"Left out {words.listed(chose)}, which chose the examples. --keep overrules this."
        notes = [*notes, Finding("chose-examples", message, tuple(chose), routine=True)]
    nearest = [
        {"id": names[row], "distance": found.distance[row], "nearest": names[int(found.nearest[row])]}
        for row in likeness.shown.tolist()
    ]
    sheets = [_nearest_sheet(likeness), *([_traits_sheet(likeness)] if likeness.traits else [])]
    return Result(
        _headline(likeness),
        {name: Estimate(value) for name, value in figures.items()},
        {"nearest": nearest, "shared": list(map(asdict, likeness.traits)), "columns": described.column_records()},
        [*notes, *likeness.examples.findings, *described.findings(), *rows.findings()],
        {"inputs": [dict(described.table.source)], "distance": likeness.distance},
        row_table=rows,
        summary=sheets,
        next_step=(
            "Next: where you know an outcome, payoff decide learns which columns matter."
            if likeness.has_examples
            else "Next: add --to ID for the rows most like one."
        ),
        rows_saves="every row's distance and rank" if likeness.has_examples else "every row's nearest",
        page=lambda: _page(likeness, sheets),
        inputs=likeness.examples.files,
    )


def _headline(likeness: Likeness) -> str:
    found, examples, first = likeness.found, likeness.examples.rows, likeness.shown[0]
    typical, chance = words.number(likeness.typical), words.number(likeness.by_chance)
    if not likeness.has_examples:
        twins = int((found.distance == 0).sum())
        closest = f"The closest pair is {likeness.name(first)} and {likeness.name(found.nearest[first])}."
        lead = f"{twins:,} of {len(found.order):,} rows match another in every column compared." if twins else closest
        return f"{lead} A row is typically {typical} from its nearest, against {chance} from a random row."
    whom = likeness.name(examples[0]) if len(examples) == 1 else f"the {len(examples):,} examples"
    headline = (
        f"Most like {whom}: {words.listed([likeness.name(row) for row in likeness.shown[:3]])}. "
        f"The nearest is {words.number(found.distance[first])} away, against {chance} for a random row."
    )
    if found.recovery:
        headline += (
            f" Taken off the list one at a time, {words.percent(found.recovery.in_nearest_tenth)} of the examples "
            "come back in the nearest tenth, where chance would put 10%."
        )
    return headline


def _nearest_sheet(likeness: Likeness) -> Sheet:
    found, table, examples = likeness.found, likeness.described.table, likeness.examples
    names = dict.fromkeys(
        [*(trait.column for trait in likeness.traits), *(each.name for each in likeness.described.fields)]
    )
    columns = [name for name in names if name != likeness.identifier][:_COLUMNS_SHOWN]
    is_one = len(examples.rows) == 1
    rows = [*(examples.inside if is_one else ()), *likeness.shown]
    cells = table.cells[columns][rows].rows() if columns else [()] * len(rows)
    widths = [70 // len(likeness.described.texts) if name in likeness.described.texts else 24 for name in columns]
    lines = [
        [
            likeness.name(row),
            words.number(found.distance[row]),
            *([] if is_one else [likeness.name(found.nearest[row])]),
            *("" if cell is None else words.shortened(str(cell), most) for cell, most in zip(own, widths, strict=True)),
        ]
        for row, own in zip(rows, cells, strict=True)
    ]
    has_name = likeness.identifier and not likeness.identifier.isdigit()
    header = [
        str(likeness.identifier) if has_name else "Row",
        "Distance",
        *([] if is_one else ["Nearest to"]),
        *columns,
    ]
    sentence = f"By {likeness.distance} distance over {words.count(len(likeness.described.fields), 'column')}"
    sentence += f", averaged over each row's {found.averaged} nearest examples." if found.averaged > 1 else "."
    title = "The nearest rows" if likeness.has_examples else "The closest pairs"
    return Sheet(title, sentence, header, lines, 0 if is_one and len(examples.inside) else None)


def _traits_sheet(likeness: Likeness) -> Sheet:
    columns: dict[str, Any] = {
        "They share": lambda trait: f"{trait.column}: {trait.value}",
        **({"Examples": lambda trait: words.percent(trait.examples)} if len(likeness.examples.rows) > 1 else {}),
        f"Nearest {len(likeness.shown)}": lambda trait: words.percent(trait.nearest),
        "All rows": lambda trait: words.percent(trait.everyone),
    }
    return sheet(
        "What they share", "What is common among them and rarer elsewhere.", likeness.traits, columns, wide=False
    )


def _page(likeness: Likeness, sheets: list[Sheet]) -> Page:
    found, with_examples = likeness.found, likeness.has_examples
    label = f"The nearest {len(likeness.shown)}" if with_examples else "To the nearest row"
    tiles = [
        Tile(label, words.number(likeness.typical), "median distance"),
        Tile("A random row", words.number(likeness.by_chance), "median distance"),
        Tile("Rows ranked", f"{len(found.order):,}", f"on {words.count(len(likeness.described.fields), 'column')}"),
    ]
    if found.recovery:
        tiles.append(Tile("Examples found again", words.percent(found.recovery.in_nearest_tenth), "10% by chance"))
    counts, edges = np.histogram(found.distance[found.order], 10)
    labels = [f"{words.number(low)} to {words.number(high)}" for low, high in pairwise(edges)]
    sentence = "Rows by their distance from " + ("the examples." if with_examples else "their nearest.")
    blocks: list[Block] = [
        *sheets[1:],
        Chart("How near is near", sentence, charts.bar_chart(labels, counts, charts.Axis("Rows"))),
    ]
    if with_examples and likeness.distance != "edit":
        blocks.append(_map(likeness))
    return Page(tiles, sheets[:1], [Section("Against the other rows", blocks)], holds_rows=True)


def _map(likeness: Likeness) -> Chart:
    from payoff.methods.patterns.reducing.factoring import leading_axes
    from payoff.methods.patterns.spaces import fit_space
    from payoff.methods.patterns.texts import main_directions
    from payoff.results.row_map import MOST_DOTS, row_map

    table, random = likeness.described.table, random_stream(likeness.seed, "map")
    labels = np.full(len(table), 2)
    labels[likeness.shown], labels[likeness.examples.inside] = 1, 0
    rows = np.union1d(random.permutation(len(table))[:MOST_DOTS], [*likeness.shown, *likeness.examples.inside[:20]])
    texts = {name: Terms(vocabulary, matrix[rows]) for name, (vocabulary, matrix) in likeness.described.texts.items()}
    sample = Unlabelled(table.take(rows), likeness.described.roles, texts)
    directions = [main_directions(sample, name) for name, terms in texts.items() if terms.matrix.nnz]
    points = np.pad(fit_space(sample, texts=directions).points(sample.table), ((0, 0), (0, 1)))
    places = np.column_stack([points @ leading_axes(points, 2)[0].T, np.zeros(len(rows))])
    spec = row_map(places, "Component 1", "Component 2", labels[rows], ["Examples", "Nearest", "Others"], grey="Others")
    return Chart(
        "A map of the rows", "Two components flatten the columns, so near rows may look apart.", spec, wide=True
    )
