"""What `recommend` says and shows."""

from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.recommending.fitting import Fitted
from payoff.methods.recommending.linking import METHODS, POPULARITY
from payoff.methods.recommending.race import Race, RatingRace
from payoff.methods.recommending.rating import AVERAGE
from payoff.models.patterns.recommender import Recommender
from payoff.results.page import Bar, Bars, Block, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.write import Rows

_SHOWN, _USERS_SHOWN, _RANKS_SHOWN = 10, 4, 3


def present_recommendations(
    fitted: Fitted, rows: Rows, findings: list[Finding], inputs: list[dict[str, Any]]
) -> Result:
    model, race, rated = fitted.model, fitted.race, fitted.rating_race
    best = race.standings[race.winner]
    figures = {
        "ndcg": best.ndcg,
        "recall": best.recall,
        "hit_rate": best.hit_rate,
        "tail_coverage": Estimate(best.tail_coverage),
        "popularity_ndcg": race.standings[POPULARITY].ndcg,
        "ndcg_gain": best.gain,
        **({"rmse": rated.rmse[rated.winner]} if rated else {}),
        "users": Estimate(len(model.users)),
        "items": Estimate(len(model.items)),
    }
    new_items = [
        {"item": model.items[item], "title": _shown(model, item), "most_like": _shown(model, alike)}
        for item, alike in fitted.look_alikes.items()
    ]
    models = [
        {"name": name, "chosen": name == race.winner, "tail_coverage": each.tail_coverage}
        | {"ndcg": each.ndcg.value, "recall": each.recall.value, "hit_rate": each.hit_rate.value}
        for name, each in race.standings.items()
    ]
    ratings = (
        [{"name": name, "chosen": name == rated.winner, "rmse": each.value} for name, each in rated.rmse.items()]
        if rated
        else []
    )
    return Result(
        headline=_headline(model, race),
        figures=figures,
        tables={"models": models, "rating_models": ratings, "new_items": new_items},
        findings=list(dict.fromkeys([*_findings(model, race), *findings])),
        provenance={"inputs": inputs},
        model=model,
        row_table=rows,
        summary=[_race_sheet(model, race, brief=True), *_rating_sheets(rated)],
        next_step=(
            "Next: run `payoff score model.payoff users.csv` on a table of users or of their new events. "
            "To learn what the lists add to sales, try them on a random half with payoff assign."
        ),
        out_saves="the lists and the model",
        page=lambda: _page(model, race, rated, rows, new_items),
    )


def _shown(model: Recommender, item: int | None) -> str | None:
    return None if item is None else (model.titles or model.items)[item]


def _is_better(race: Race) -> bool:
    return (race.standings[race.winner].gain.low or 0) > 0


def _headline(model: Recommender, race: Race) -> str:
    hit, usual = (words.percent(race.standings[name].hit_rate.value) for name in (race.winner, POPULARITY))
    verb = "like" if model.ratings else "buy"
    taken = f"something that they went on to {verb}" if race.is_by_time else "one of their items that had been hidden"
    lead = f"Recommended {words.count(model.top, 'item')} to each of {words.count(len(model.users), 'user')}."
    if model.top > len(model.items) - model.histories.lengths().max():
        lead = lead.replace("Recommended", "Recommended up to")
    found = f"For {hit} of users, the list held {taken}"
    if race.winner == POPULARITY:
        return f"{lead} Best sellers won the race, so the lists are of those. {found}."
    doubt = "" if _is_better(race) else " The gap may be chance."
    return f"{lead} {found}, against {usual} for a list of best sellers.{doubt}"


def _findings(model: Recommender, race: Race) -> list[Finding]:
    user = model.columns.user.name
    holds = f"The model file holds users' rows: each {user} and their items. Guard it as you do the table."
    findings = [Finding("holds-rows", holds, (user,))]
    if not _is_better(race):
        message = "Personal lists were not clearly better than best sellers. Longer histories or --items may help."
        findings.append(Finding("no-signal", message))
    if not race.is_by_time:
        message = (
            "No time orders each user's events, so a random fifth was held out. Foreseeing what comes next is harder: "
            "if a column says when, name it with --time."
        )
        findings.append(Finding("no-time", message))
    return findings


def _race_sheet(model: Recommender, race: Race, *, brief: bool = False) -> Sheet:
    scores = race.standings
    sentence = (
        f"{'The latest' if race.is_by_time else 'A random'} fifth of each tested user's items was hidden. Half of "
        f"those users chose {race.winner}; these figures come from the other {race.judges:,}."
    )
    terms = (
        " NDCG is 1 for a perfect list, and rewards hits near the top. Recall is the share of the hidden items that "
        "were listed. Long tail is the share of the less popular four fifths of the items that reached any list."
    )
    return sheet(
        "How the methods compare",
        sentence if brief else sentence + terms,
        scores,
        {
            "Method": lambda name: name,
            **({} if brief else {"What it offers": METHODS.__getitem__}),
            f"NDCG@{model.top}": lambda name: f"{scores[name].ndcg:.3f}",
            "Recall": lambda name: f"{scores[name].recall.value:.1%}",
            "Long tail": lambda name: f"{scores[name].tail_coverage:.1%}",
        },
        highlight=list(scores).index(race.winner),
    )


def _rating_sheets(race: RatingRace | None) -> list[Sheet]:
    if race is None:
        return []
    error, usual = (words.rounded(race.rmse[name].value, 2) for name in (race.winner, AVERAGE))
    return [
        sheet(
            "Predicted ratings",
            f"They are typically off by {error}, against {usual} for the average rating.",
            race.rmse,
            {"Method": lambda name: name, "RMSE": lambda name: f"{race.rmse[name]:.3f}"},
            highlight=list(race.rmse).index(race.winner),
        )
    ]


def _page(
    model: Recommender, race: Race, rated: RatingRace | None, rows: Rows, new_items: list[dict[str, Any]]
) -> Page:
    best, usual = race.standings[race.winner], race.standings[POPULARITY]
    tiles = [
        Tile(
            "Users with a hit",
            words.percent(best.hit_rate.value),
            f"best sellers: {words.percent(usual.hit_rate.value)}",
        ),
        Tile(f"NDCG@{model.top}", f"{best.ndcg.value:.3f}", f"best sellers: {usual.ndcg.value:.3f}"),
        Tile(
            "Long tail reached",
            words.percent(best.tail_coverage),
            f"best sellers: {words.percent(usual.tail_coverage)}",
        ),
        Tile("Method", race.winner.capitalize(), f"chosen from {len(race.standings)}"),
    ]
    hits = [
        Bar(name.capitalize(), rate.value, words.percent(rate.value), "", rate.low, rate.high, name == race.winner)
        for name, rate in ((name, each.hit_rate) for name, each in race.standings.items())
    ]
    lead = Bars("Users with a hit", "The share whose list held one of their hidden items, with 95% intervals.", hits)
    lists: list[Block] = [_examples(model, rows)]
    if new_items:
        sentence = (
            f"With no events yet: {words.count(len(new_items), 'item')}. Offer each to those who chose its look-alike."
        )
        columns = {"New item": lambda each: each["title"], "Most like": lambda each: each["most_like"]}
        lists.append(sheet("New items", sentence, new_items[:_SHOWN], columns))
    sections = [Section("The lists", lists), Section("The test", [_race_sheet(model, race), *_rating_sheets(rated)])]
    return Page(tiles, [lead, _most_listed(model, rows)], sections, holds_rows=True)


def _most_listed(model: Recommender, rows: Rows) -> Bars:
    shown = rows.added.to_series(2 if model.titles else 1).alias("item")
    counts = shown.value_counts(name="lists").sort("lists", "item", descending=[True, False])
    bars = [Bar(str(item), lists, f"{lists:,}") for item, lists in counts.head(len(METHODS)).iter_rows()]
    sentence = f"How many lists each is on. In all, {len(counts):,} of the {len(model.items):,} items are recommended."
    return Bars("Recommended most", sentence, bars)


def _examples(model: Recommender, rows: Rows) -> Sheet:
    shown = 2 if model.titles else 1
    first = rows.added.head(_USERS_SHOWN * model.top).rows()
    return sheet(
        "The top of the first few lists",
        "Each reason names the user's own item that counted most.",
        [row for row in first if row[shown + 1] <= _RANKS_SHOWN],
        {
            model.columns.user.name: lambda row: row[0],
            "Rank": lambda row: row[shown + 1],
            "Recommendation": lambda row: row[shown],
            "Reason": lambda row: row[shown + 2],
        },
    )
