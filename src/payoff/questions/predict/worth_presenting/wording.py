"""What a valuation of data says."""

from payoff import words
from payoff.methods.valuing.valuation import Price, Valuation


def measure(valuation: Valuation) -> str:
    return "profit" if valuation.decision else "squared error" if valuation.learned.problem.is_number else "log loss"


def gain_name(valuation: Valuation) -> str:
    return "profit added" if valuation.decision else f"{measure(valuation)} saved"


def verdict(price: Price) -> str:
    if price.on_top.is_clearly_positive:
        return "adds to the rest"
    return "helps only alone" if price.alone.is_clearly_positive else "no clear gain"


def replaceable(valuation: Valuation) -> list[str]:
    return [
        price.source.name for price in valuation.prices if price.alone.is_clearly_positive and not price.most_to_pay
    ]


def headline(valuation: Valuation) -> str:
    best, decision = valuation.prices[0], valuation.decision
    useful = [price.source.name for price in valuation.prices if price.most_to_pay]
    idle = [price.source.name for price in valuation.prices if not price.most_to_pay]
    if not useful:
        none = "Neither source" if len(idle) == 2 else f"None of the {len(idle)} sources"
        subject = f"{idle[0]} adds nothing" if len(idle) == 1 else f"{none} adds anything"
        sentences = [
            f"{subject} clear on top of the rest.",
            f"For {best.source.name}{', the best,' if idle[1:] else ','} the {gain_name(valuation)} is {best.on_top}.",
        ]
        if covered := replaceable(valuation):
            sentences.append(f"{words.listed(covered, 3)} would help alone, without the other data.")
    elif decision:
        rows = decision.ledger.population
        sentences = [
            f"Pay at most {words.rounded(best.most_to_pay)} for {best.source.name}, "
            f"or {words.rounded(best.most_to_pay / rows)} a row.",
            f"On top of the rest it adds {best.on_top} in deciding {words.count(rows, 'row')}.",
        ]
    else:
        sentences = [f"{best.source.name} lowers the {measure(valuation)} by {best.on_top} on top of the rest."]
    if useful[1:]:
        sentences.append(f"{words.listed(useful[1:], 3)} also {'add' if useful[2:] else 'adds'} to the rest.")
    if useful and idle:
        sentences.append(f"{words.listed(idle, 3)} {'add' if idle[1:] else 'adds'} nothing clear.")
    return " ".join([*sentences, more_rows(valuation)])


def more_rows(valuation: Valuation) -> str:
    gain = valuation.curve[-1].gain
    if gain is None:
        return "The history is too short to halve, so it cannot show what more rows would add."
    did = f"added {gain}" if valuation.decision else f"lowered the {measure(valuation)} by {gain}"
    if not gain.is_clearly_positive:
        return f"There is no clear sign that more rows would pay: the last doubling {did}."
    return f"More rows should help: the last doubling {did}, and the next will probably give less."


def next_step(valuation: Valuation) -> str:
    if valuation.decision and valuation.decision.terms.population:
        return "Next: set each price against what the source would cost for that many rows."
    if valuation.decision:
        return "Next: add --population N, the rows that one purchase would cover, to price a contract of that size."
    money = "--value" if valuation.learned.problem.is_number else "--benefit"
    if valuation.learned.problem.target.kind == "many classes":
        money = "--positive, --benefit"
    return f"Next: add {money} and --cost to get these figures in money, and the most to pay for each source."
