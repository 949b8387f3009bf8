"""The headline, figures and page of `baskets`."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.baskets.analysis import Analysis
from payoff.methods.patterns.baskets.evidence import CHANCE, HOLDS, REDUNDANT
from payoff.questions.discover.baskets_presenting import shared
from payoff.questions.discover.baskets_presenting.shared import LISTED, PRINTED, SHOWN, Record, arrow, named, times
from payoff.results.page import Bar, Bars, Block, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.write import Rows


def present_baskets(
    found: Analysis, other: str, findings: list[Finding], inputs: Sequence[Mapping[str, Any]]
) -> Result:
    """`other` words the baskets of --against."""
    lead = shared.leading(found.rules)
    changes = [] if found.changes is None else found.changes.to_dicts()
    figures = {
        "baskets": found.baskets,
        "items": len(found.items),
        "itemsets": len(found.itemsets),
        "rules": len(found.rules),
        "rules_that_hold": _with_verdict(found, HOLDS),
        "support": found.support,
        "confidence": found.asked.confidence,
    }
    tables = {"rules": lead, "itemsets": found.itemsets.head(LISTED).to_dicts()}
    summary: list[str | Sheet] = [_counts(found)]
    if other:
        figures |= {"against_baskets": int(found.sizes[2:].sum()), "changes": len(changes)}
        tables["changes"] = changes
        summary = [_change_sheet(changes[:PRINTED], other), *summary] if changes else summary
    if len(found.rules):
        summary.append(_rule_sheet(lead[:PRINTED], brief=True) if lead else _unproven_sheet(found, PRINTED))
    return Result(
        _change_headline(changes, other) if other else _headline(found, lead),
        {name: Estimate(value) for name, value in figures.items()},
        tables,
        [*findings, *shared.notes_on_choices(found.asked, found.support, found.baskets, found.items)],
        {"inputs": list(inputs)},
        row_table=Rows(found.rules),
        summary=summary,
        next_step=_next_step(lead, changes),
        rows_saves="every rule" if lead or changes else "",
        page=lambda: _page(found, lead, changes, other),
    )


def _with_verdict(found: Analysis, verdict: str) -> int:
    return int((found.rules["verdict"] == verdict).sum())


def _headline(found: Analysis, lead: list[Record]) -> str:
    among = f"in {words.count(found.baskets, 'basket')}"
    if not lead:
        return (
            f"No rule {among} stands out from chance."
            if len(found.rules)
            else f"No rule {among} passes the thresholds."
        )
    best = lead[0]
    return (
        f"{words.percent(best['held_out_confidence'])} of baskets with {named(best['antecedent'])} also hold "
        f"{named(best['consequent'])}, against {words.percent(best['held_out_baseline'])} of all baskets. "
        f"Found {words.count(_with_verdict(found, HOLDS), 'rule')} worth a look {among}."
    )


def _change_headline(changes: list[Record], other: str) -> str:
    if not changes:
        return f"Nothing is in more or fewer baskets than {other}, beyond chance."
    best = next((change for change in changes if change["rises"]), changes[0])
    size = f": {words.rounded(best['ratio'], 2)} times as often" if best["against_support"] and best["support"] else ""
    return (
        f"{named(best['items'])} is in {words.percent(best['support'])} of these baskets and "
        f"{words.percent(best['against_support'])} of those {other}{size}. "
        f"Found {words.count(len(changes), 'difference')} beyond chance."
    )


def _counts(found: Analysis) -> str:
    return (
        f"At a support of {words.percent(found.support)} and a confidence of {words.percent(found.asked.confidence)}: "
        f"{words.count(len(found.itemsets), 'itemset')} and {words.count(len(found.rules), 'rule')}, of which "
        f"{_with_verdict(found, CHANCE):,} could be chance and {_with_verdict(found, REDUNDANT):,} add nothing to "
        f"another. What leads was chosen on {words.count(found.sizes[::2].sum(), 'basket')}, and measured on the other "
        f"{found.sizes[1::2].sum():,}."
    )


def _next_step(lead: list[Record], changes: list[Record]) -> str:
    if changes:
        return "Next: check stock of what rises."
    if not lead:
        return "Next: add more baskets, group the items into categories, or lower --support or --confidence."
    offered, picked = named(lead[0]["consequent"]), named(lead[0]["antecedent"])
    return (
        f"Next: offer {offered} to a random half of those who pick {picked}, and see with "
        "payoff experiment whether it adds sales."
    )


def _rule_sheet(rules: list[Record], *, brief: bool = False) -> Sheet:
    columns = {
        "Rule": lambda rule: words.shortened(arrow(rule), 56) if brief else arrow(rule),
        "Baskets": lambda rule: f"{rule['baskets']:,}",
        "Confidence": lambda rule: words.percent(rule["held_out_confidence"]),
        "95% interval": shared.interval,
        "Baseline": lambda rule: words.percent(rule["held_out_baseline"]),
        "Lift": lambda rule: times(rule["held_out_confidence"] / (rule["held_out_baseline"] or 1)),
    }
    if brief:
        del columns["95% interval"]
    sentence = (
        "Confidence is the share of baskets with the first items that also hold the last, and the baseline is that "
        "share among all baskets. Lift is their ratio. All three come from held-out baskets."
    )
    return sheet("Rules that hold, strongest evidence first", sentence, rules, columns)


def _unproven_sheet(found: Analysis, most: int) -> Sheet:
    columns = {
        "Unproven rule": arrow,
        "Baskets": lambda rule: f"{rule['baskets']:,}",
        "Confidence": lambda rule: words.percent(rule["confidence"]),
        "Lift": lambda rule: times(rule["lift"]),
    }
    sentence = "Counted in these baskets. Other baskets may not bear them out."
    return sheet("Rules that could be chance", sentence, found.rules.head(most).to_dicts(), columns)


def _change_sheet(changes: list[Record], other: str) -> Sheet:
    def if_seen(change: Record, text: str) -> str:
        return text if change["support"] and change["against_support"] else ""

    columns = {
        "Items": lambda change: change["items"],
        "Here": lambda change: words.percent(change["support"]),
        "There": lambda change: words.percent(change["against_support"]),
        "Ratio": lambda change: if_seen(change, times(change["ratio"])),
        "95% interval": lambda change: if_seen(change, Estimate(0, change["low"], change["high"]).span(2)),
    }
    return sheet("What differs", f"The share of held-out baskets, here and {other}.", changes, columns)


def _commonest(title: str, itemsets: pl.DataFrame) -> list[Block]:
    bars = [
        Bar(each["items"], each["support"], words.percent(each["support"]), words.count(each["baskets"], "basket"))
        for each in itemsets.head(10).to_dicts()
    ]
    return [Bars(title, "The share of all baskets.", bars)] if bars else []


def _page(found: Analysis, lead: list[Record], changes: list[Record], other: str) -> Page:
    tiles = [
        Tile("Baskets", f"{found.baskets:,}", words.count(len(found.items), "item")),
        Tile("Itemsets", f"{len(found.itemsets):,}", f"in at least {words.percent(found.support)} of baskets"),
        Tile("Rules", f"{len(found.rules):,}", f"right at least {words.percent(found.asked.confidence)} of the time"),
        Tile("Worth a look", f"{_with_verdict(found, HOLDS):,}", "neither redundant nor chance"),
    ]
    first: list[Block] = [_change_sheet(changes[:SHOWN], other)] if changes else []
    if lead and not changes:
        bars = [
            shared.confidence_bar(rule, f"against {words.percent(rule['held_out_baseline'])}")
            for rule in lead[:PRINTED]
        ]
        sentence = (
            "Of the baskets with the first items, the share that also hold the last, against that of all baskets."
        )
        first = [Bars("What goes together", sentence, bars, wide=True)]
    rules = [_rule_sheet(lead[:SHOWN]) if lead else _unproven_sheet(found, SHOWN)] if len(found.rules) else []
    commonest = [
        *_commonest("Items", found.itemsets.filter(size=1)),
        *_commonest("Combinations", found.itemsets.filter(pl.col("size") > 1)),
    ]
    intro = f"{_counts(found)} A rule shows what is bought together, not that one item sells the other."
    return Page(tiles, first, [Section("The rules", rules, intro), Section("What is bought most", commonest)])
