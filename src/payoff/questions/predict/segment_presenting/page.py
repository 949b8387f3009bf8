"""The tree, its rules and their money, as a page."""

from collections.abc import Callable, Sequence

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.segmenting.money import Returns
from payoff.methods.segmenting.segments import Node, Segments
from payoff.questions.predict.decide_presenting.wording import policy_name
from payoff.questions.predict.presenting.learning import Record, data_section
from payoff.results.charts import Axis, line_chart
from payoff.results.page import Bar, Bars, Branch, Chart, Listing, Page, Section, Sheet, Tile, Tree, sheet
from payoff.results.result import Result

_MEASURES = {"auc": "AUC", "rmse": "RMSE", "accuracy": "Accuracy"}


def in_words(rule: Node) -> str:
    return ", and ".join(map(str, rule.conditions)) or "every row"


def level(segments: Segments, value: float) -> str:
    return words.rounded(value) if segments.problem.is_number else words.percent(value)


def span(segments: Segments, rate: Estimate | None) -> str:
    return " to ".join(level(segments, end) for end in (rate.low, rate.high) if end is not None) if rate else ""


def money_sentences(returns: Returns) -> list[str]:
    paying, lost = [place + 1 for place, acts in enumerate(returns.acts) if acts], returns.given_up
    verdict = "No segment pays as a whole."
    if paying:
        verdict = (
            f"{returns.decision.terms.action} segment{'s' * (len(paying) > 1)} {words.listed(paying, 12)}: "
            f"{words.count(returns.targeted, 'row')}, for a profit of {returns.profit}."
        )
    if lost.is_clearly_positive:
        return [verdict, f"The rules give up {lost} against the full model."]
    if lost.negated().is_clearly_positive:
        return [verdict, f"That is {lost.negated()} more than the full model earns."]
    return [verdict, f"The full model does not clearly earn more: the difference is {lost}."]


def rules_sheet(segments: Segments, returns: Returns | None, rules: Sequence[Record], *, with_words: bool) -> Sheet:
    measure = "mean" if segments.problem.is_number else "rate"
    columns: dict[str, Callable[[Record], object]] = {"Rule": lambda rule: rule["segment"]}
    if with_words:
        columns["If"] = lambda rule: rule["rule"]
    if "class" in rules[0]:
        columns["Then"] = lambda rule: rule["class"]
    columns |= {
        "Rows": lambda rule: f"{rule['rows']:,}",
        measure.title(): lambda rule: None if rule[measure] is None else level(segments, rule[measure]),
        "95% interval": lambda rule: span(segments, Estimate(0, rule["low"], rule["high"])),
        "Lift": lambda rule: None if rule["lift"] is None else f"{rule['lift']:.2f}",
    }
    if returns:
        columns |= {
            "Gain a row (95%)": lambda rule: (
                (gain := returns.gains[rule["segment"] - 1]) and f"{words.rounded(gain.value)} ({gain.span(2)})"
            ),
            "Act": lambda rule: "yes" if rule["act"] else "no",
        }
    sentence = (
        f"Every row meets exactly one rule. Each {measure} comes from the {len(segments.fold.test):,} rows held out, "
        f"which chose nothing, not even the rules' order. Lift is the {measure} over that of all rows."
    )
    return sheet("", sentence, rules, columns)


def segments_page(segments: Segments, returns: Returns | None, result: Result) -> Page:
    rules = result.tables["rules"]
    listing = Listing(
        "",
        "Put one after WHERE. Values are spelt as in the table that was read.",
        [(f"Rule {rule['segment']}", rule["sql"]) for rule in rules],
    )
    sections = [
        Section("The rules", [rules_sheet(segments, returns, rules, with_words=True)]),
        Section("What simplicity costs", [*([_profit_bars(returns)] if returns else []), _size_chart(segments)]),
        Section("The rules in SQL", [listing]),
        data_section([segments.problem.table], result.tables["columns"]),
    ]
    return Page(_tiles(segments, returns, result), [_tree(segments, returns)], sections)


def _tiles(segments: Segments, returns: Returns | None, result: Result) -> list[Tile]:
    measure = next(name for name in _MEASURES if name in result.figures)
    written = words.percent if measure == "accuracy" else words.number
    rival, name = segments.scores(segments.constant), "with no rules"
    tiles = []
    if returns:
        rival, name = returns.decision.learned.scores(), "for the full model"
        tiles = [
            Tile("Profit of the rules", words.rounded(returns.profit.value), returns.profit.span()),
            Tile("Given up for simplicity", words.rounded(returns.given_up.value), returns.given_up.span()),
        ]
    return [
        *tiles,
        Tile("Rules", str(len(segments.rules)), f"of at most {len(segments.losses)}"),
        Tile(_MEASURES[measure], written(result.figures[measure].value), f"{written(rival[measure].value)} {name}"),
        Tile("Rows held out", f"{len(segments.fold.test):,}", f"{len(segments.fold.train):,} grew the tree"),
    ]


def _tree(segments: Segments, returns: Returns | None) -> Tree:
    problem = segments.problem
    many = problem.target.kind == "many classes"

    def branch(node: Node) -> Branch:
        place = None if node.children else segments.rules.index(node)
        acts = bool(returns and place is not None and returns.acts[place])
        rate = node.rate or Estimate(0)
        text = level(segments, rate.value) if node.rate else "not measured"
        bar = Bar(
            str(node.last or "All rows"),
            rate.value,
            f"{text} {problem.target.labels[node.label]}" if many else text,
            words.count(int(node.members.sum()), "row"),
            rate.low,
            rate.high,
            highlight=acts if returns else place is not None,
        )
        tag = "" if place is None else f"Rule {place + 1}" + " · act" * acts
        return Branch(bar, tag, [branch(child) for child in node.children])

    shows = (
        "share of the commonest class" if many else f"{'mean' if problem.is_number else 'rate'} of {problem.outcome}"
    )
    sentence = f"Follow the branches down to a rule. Bars show the {shows} on rows held out, with its 95% interval."
    return Tree("The tree", sentence, branch(segments.root))


def _profit_bars(returns: Returns) -> Bars:
    decision, ours = returns.decision, returns.profit
    bars = [Bar("These rules", ours.value, words.rounded(ours.value), "", ours.low, ours.high, highlight=True)]
    for each in decision.standings:
        name, profit = policy_name(each, decision.terms.action), each.profit
        bars.append(Bar(name, profit.value, words.rounded(profit.value), each.detail or "", profit.low, profit.high))
    sentence = f"Measured on the same held-out rows, and scaled to {words.count(decision.ledger.population, 'row')}."
    return Bars("Profit", sentence, sorted(bars, key=lambda bar: -bar.value))


def _size_chart(segments: Segments) -> Chart:
    losses = segments.losses**0.5 if segments.problem.is_number else segments.losses
    sentence = (
        f"Validation among the rows that grew the tree chose {words.count(len(segments.rules), 'rule')}: "
        "the fewest that are within chance of the best."
    )
    axes = Axis("Rules", "d", zero=False), Axis("RMSE" if segments.problem.is_number else "Log loss", zero=False)
    return Chart(
        "How many rules", sentence, line_chart({"loss": (range(1, len(losses) + 1), losses)}, *axes, dots=True)
    )
