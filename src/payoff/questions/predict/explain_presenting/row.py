"""The explanation of one row's score as a Result."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.explaining.neighbours import nearest_rows
from payoff.methods.explaining.picking import Picked
from payoff.methods.explaining.probing import Verdicts, verdicts, written
from payoff.methods.explaining.turning import Turn, find_turns
from payoff.models.encoder import read_columns
from payoff.models.limits import Limits
from payoff.models.model import Model
from payoff.models.outcomes import Outcome, Quantity
from payoff.models.reasons.contributions import Explainer
from payoff.models.reasons.wording import NEGLIGIBLE, facts, reason_columns
from payoff.questions.predict.explain_presenting.scores import NOT_CAUSES, score_name, written_move, written_score
from payoff.questions.predict.explain_presenting.workings import neighbour_sheets
from payoff.results.page import Bar, Bars, Page, Prose, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

_MOST_TURNS = 6


def present_row(model: Model, picked: Picked, most: int) -> Result:
    outcome, row = model.outcome, picked.row
    if model.policy:
        read_columns(row, model.policy.stakes.columns)
    now, parts = verdicts(model, row), Explainer(model).contributions(model.encoder.encode(row))
    start, score, name = float(parts.start[0]), float(now.predicted.max()), score_name(outcome, int(now.choices[0]))
    reasons = _reason_records(model, row, parts.shares[:, 0], most)
    remainder = float(parts.shares.sum() - sum(reason["contribution"] for reason in reasons))
    turns = find_turns(model, row, now)
    figures = {
        "prediction" if isinstance(outcome, Quantity) else "probability": Estimate(score),
        "starting_point": Estimate(start),
        "remainder": Estimate(remainder),
    }
    tiles = [
        Tile("This row", written_score(outcome, score), name),
        Tile("A typical row", written_score(outcome, start)),
    ]
    if now.labels:
        tiles.append(Tile("Decision", now.labels[now.choices[0]]))
    if now.expected_value is not None:
        figures["expected_value"] = Estimate(float(now.expected_value[0]))
        tiles.append(Tile("Worth of acting", words.rounded(now.expected_value[0]), "expected, after costs"))

    moves = [(reason["reason"], reason["contribution"]) for reason in reasons]
    moves += [("All other columns", remainder)] * (abs(remainder) > NEGLIGIBLE)
    steps = [[said, written_move(outcome, move)] for said, move in moves]
    ends = [["A typical row", written_score(outcome, start)], ["This row", written_score(outcome, score)]]
    turning = _turning(outcome, now, turns)
    neighbours = nearest_rows(model, row)
    near = neighbour_sheets(outcome, neighbours, [reason["column"] for reason in reasons[:4]])
    rows = Rows(_scored(model, row).hstack(reason_columns(model, row, most)), row)
    result = Result(
        headline=_headline(outcome, picked, now, f"the {name} is {ends[1][1]}, against {ends[0][1]}", reasons),
        figures=figures,
        tables={"reasons": reasons, "turns": [_turn_record(turn) for turn in turns]}
        | ({"neighbours": neighbours} if near else {}),
        findings=[*picked.findings, *model.encoder.surprises(row), *row.all_findings(), *rows.findings()],
        provenance={"inputs": [row.source], "seed": model.seed},
        row_table=rows,
        next_step="Next: `payoff score MODEL TABLE --reasons 3` gives every row's reasons.",
        summary=[
            Sheet("", "", ["Reason", "Score"], [ends[0], *steps, ends[1]]),
            *(block if isinstance(block, Sheet) else block.paragraphs[0] for block in turning),
            *near,
            NOT_CAUSES,
        ],
    )
    bars = [Bar(said, move, written_move(outcome, move), highlight=True) for said, move in moves]
    why = Bars("Why", f"Added to a typical row's {ends[0][1]}, these make this row's {ends[1][1]}.", bars, wide=True)
    sections = [Section("What would turn the decision", turning, NOT_CAUSES)] if turning else []
    sections += [Section("Its neighbours", near)] if near else []
    return replace(result, page=lambda: Page(tiles, [why] if bars else [], sections, holds_rows=True))


def _scored(model: Model, row: Table) -> pl.DataFrame:
    if model.policy is None:
        return model.predictions(row)
    prospects = model.prospects(row)
    return prospects.columns(model.policy.chosen(prospects, Limits()))


def _reason_records(model: Model, row: Table, shares: np.ndarray, most: int) -> list[dict[str, Any]]:
    order = np.argsort(-np.abs(shares), kind="stable")[:most]
    order = order[np.abs(shares[order]) > NEGLIGIBLE]
    return [
        {"column": model.encoder.columns[place].name, "reason": said, "contribution": float(shares[place])}
        for place, said in zip(order, facts(model, row, order, np.zeros_like(order), shares[order]), strict=True)
    ]


def _headline(outcome: Outcome, picked: Picked, now: Verdicts, score: str, reasons: list[dict[str, Any]]) -> str:
    sentences = [f"For {picked.name}, {score} for a typical row."]
    if reasons:
        chief = [f"{each['reason']} ({written_move(outcome, each['contribution'])})" for each in reasons[:2]]
        sentences.append(f"What counts most is that {words.listed(chief)}.")
    if now.labels:
        sentences.append(f'The decision is "{now.labels[now.choices[0]]}".')
    return " ".join(sentences)


def _turn_record(turn: Turn) -> dict[str, Any]:
    before, after = written(turn.column, turn.values)
    return {"column": turn.column.name, "from": before, "to": after, "score": turn.score, "decision": turn.decision}


def _turning(outcome: Outcome, now: Verdicts, turns: list[Turn]) -> list[Sheet | Prose]:
    if not turns:
        unturned = "No one value, within the range seen in training, would turn the decision."
        return [Prose("", [unturned])] if now.labels else []
    return [
        sheet(
            "",
            "Any one of these changes would turn it, with all else as it is. The smallest comes first.",
            map(_turn_record, turns[:_MOST_TURNS]),
            {
                "It turns if": lambda turn: words.shortened(turn["column"]),
                "Goes from": lambda turn: turn["from"],
                "To": lambda turn: turn["to"],
                "Score": lambda turn: written_score(outcome, turn["score"]),
                "Decision": lambda turn: turn["decision"],
            },
        )
    ]
