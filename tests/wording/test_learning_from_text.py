import io
from datetime import date, timedelta

import msgspec
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss

import payoff
from payoff.deploy.service.schema import openapi
from payoff.deploy.service.scorer import Scorer
from payoff.learning.executors import local_executor
from payoff.learning.learned import lay_course
from payoff.learning.problem import frame_problem, named_target
from payoff.learning.text.scores import learn_text
from payoff.models.file import read_model, write_model
from payoff.tables.read import read_table

FILLER = [first + second for first in ("ba", "de", "fi", "go", "ku", "lo") for second in ("mat", "nip", "rox", "sul")]


def tickets(rows=500, seed=0):
    """Those who write "furious", and those who joined lately, tend to leave."""
    random = np.random.default_rng(seed)
    angry, months = random.random(rows) < 0.35, random.integers(1, 60, rows)
    notes = [f"the {' '.join(random.choice(FILLER, 6))} is {'furious' if each else 'pleased'}" for each in angry]
    left = random.random(rows) < 1 / (1 + np.exp(1.5 - 3 * angry + (months - 30) / 20))
    return pl.DataFrame({"note": notes, "months": months, "left": np.where(left, "yes", "no")})


def codes(result):
    return {finding["code"]: finding for finding in result.to_dict()["findings"]}


def auc(result):
    return result.to_dict()["figures"]["auc"]["value"]


@pytest.fixture(scope="module")
def decided():
    return payoff.decide(tickets(), target="left", benefit=100, cost=40, synonyms="furious=livid", char_ngrams=0)


def test_text_is_used_beside_the_other_columns(decided):
    without = payoff.train(tickets(), target="left", ignore="note", model="linear")
    assert auc(decided) > auc(without) + 0.1
    assert not without.model.encoder.texts
    tables = decided.to_dict()["tables"]
    assert [driver["name"] for driver in tables["drivers"]] == ["note", "months"]
    assert "furious" in tables["terms"][0]["term"]
    assert "The words that move it most" in decided.to_html()


def test_a_saved_model_scores_alike_and_its_reasons_name_the_words(decided, tmp_path):
    decided.save(tmp_path)
    new = pl.DataFrame({"note": ["I am LIVID today", "so pleased", None, "so pleased", "zzz"], "months": [30] * 5})
    rows = payoff.score(tmp_path / "model.payoff", new, reasons=2).rows
    assert rows.equals(payoff.score(decided.model, new, reasons=2).rows)
    assert rows["probability"][0] > 0.6 > 0.45 > rows["probability"][1] == rows["probability"][3]
    assert "note is blank" in rows["reason_1"][2] + rows["reason_2"][2]
    assert rows["reason_1"][0].startswith('note has "livid" (+')
    assert rows["reason_1"][1].startswith('note has "pleased" (-')
    parts = rows.select("starting_point", "contribution_1", "contribution_2", "remainder").sum_horizontal()
    assert parts.to_numpy() == pytest.approx(rows["probability"].to_numpy(), abs=1e-5)


def test_explain_serve_monitor_and_export(decided):
    tables = payoff.explain(decided.model).to_dict()["tables"]
    assert tables["importance"][0]["name"] == "note"
    assert "furious" in tables["terms"][0]["term"]
    assert (
        "pleased" in payoff.explain(decided.model, tickets().filter(pl.col("note").str.ends_with("d")), row=1).to_html()
    )

    scorer, row = Scorer(decided.model), {"note": "furious", "months": 3}
    wanted = payoff.score(decided.model, pl.DataFrame([row])).rows["probability"][0]
    assert scorer.answers([row])[0]["probability"] == pytest.approx(wanted)
    assert "note" in openapi(scorer, needs_token=False)["components"]["schemas"]["Row"]["properties"]

    fresh = tickets(seed=1).drop("left")
    assert not {"drift", "unseen-words"} & {*codes(payoff.monitor(decided.model, fresh))}
    foreign = fresh.with_columns(note=pl.lit("ich bin sehr wütend"))
    assert "unseen-words" in codes(payoff.monitor(decided.model, foreign))
    with pytest.raises(payoff.InputError, match="--ignore note"):
        payoff.export(decided.model, sql="duckdb")


def test_retraining_keeps_the_wording_and_finds_the_old_history(decided):
    again = payoff.decide(pl.concat([tickets(), tickets(200, 2)]), like=decided.model, model="linear")
    assert again.model.encoder.texts[0].vocabulary.analyser == decided.model.encoder.texts[0].vocabulary.analyser
    assert "checksum" in again.to_html()


@pytest.mark.parametrize("options", [{}, {"validation": 25}, {"validation": "25%"}, {"time": "day"}])
def test_no_rows_outcome_reaches_its_own_score(options):
    frame = tickets(160).with_columns(day=pl.Series([date(2024, 1, 1) + timedelta(n) for n in range(160)]))
    table, options = read_table(frame, {}), {"target": "left", "ignore": "months", **options}
    problem = frame_problem(table, named_target(table, options), options, wording={"char_ngrams": 0})

    def scores():
        with local_executor() as executor:
            return learn_text(
                problem.texts[0], problem.wording, lay_course(problem)[1], problem.weights, executor
            ).features[:, -1]

    before = scores()
    for row in problem.splits.folds[0].train[[3, -1]]:
        problem.truth[row] = 1 - problem.truth[row]
        after = scores()
        assert after[row] == before[row]
        assert (after != before).any()
        before = after


def test_words_that_run_out_of_time_stop_early_and_still_rank_the_rows():
    table = read_table(tickets(), {})
    problem = frame_problem(table, named_target(table, {"target": "left"}), {"target": "left"}, wording={})
    with local_executor() as executor:
        given = problem.texts[0], {}, lay_course(problem)[1], problem.weights, executor
        whole, hurried = (learn_text(*given, seconds).features[:, 0] for seconds in (np.inf, 0))
    assert (whole != hurried).any()
    assert np.corrcoef(whole, hurried)[0, 1] > 0.9


def test_noise_earns_no_skill():
    frame = tickets().with_columns(pl.col("left").shuffle(1)).drop("months")
    assert "no-signal" in codes(payoff.train(frame, target="left"))


def test_a_text_that_gives_the_outcome_away_is_left_out_unless_kept():
    frame = tickets().with_columns(pl.col("note") + pl.col("left").replace({"yes": " cancelled", "no": ""}))
    assert '"cancelled"' in codes(payoff.train(frame, target="left", model="linear"))["leak"]["message"]
    assert auc(payoff.train(frame, target="left", model="linear", keep="note")) > 0.99


def test_a_text_that_carries_the_skill_is_priced(decided):
    assert codes(decided)["suspected-leak"]["columns"] == ["note"]


def test_names_and_addresses_are_left_out_unless_called_text():
    frame = tickets().with_columns(
        where=pl.Series([f"{n} {FILLER[n % 24]} road, north {FILLER[n % 7]}" for n in range(500)]),
        who=pl.col("note").str.slice(4, 29).str.to_titlecase() + " de Silva",
    )
    assert codes(payoff.train(frame, target="left", model="linear"))["names"]["columns"] == ["where", "who"]
    called = payoff.train(frame, target="left", model="linear", kind="where=text")
    assert [block.column for block in called.model.encoder.texts] == ["note", "where"]


def test_a_number_is_learned_from_text_with_blanks_beside_an_imputer():
    random, frame = np.random.default_rng(3), tickets().drop("left")
    frame = frame.with_columns(
        frame["note"].scatter([1, 2, 3], None),
        frame["months"].scatter([5, 6, 7], None),
        other=random.normal(size=500),
        spend=1000 + 50 * frame["note"].str.contains("furious").to_numpy() + random.normal(0, 10, 500),
    )
    result = payoff.train(frame, target="spend", model="linear", impute="model")
    assert 9 < result.to_dict()["figures"]["rmse"]["value"] < 13
    rows = payoff.score(result.model, frame.drop("spend")).rows
    assert np.abs(rows["prediction"] - frame["spend"]).mean() < 11


def test_many_classes_give_the_words_for_the_likeliest():
    random, cues = np.random.default_rng(4), {"billing": "invoice", "delivery": "parcel", "login": "password"}
    teams = random.choice([*cues], 300)
    said = np.where(random.random(300) < 0.8, teams, random.choice([*cues], 300))
    notes = [f"my {cues[team]} is {' '.join(random.choice(FILLER, 4))}" for team in said]
    result = payoff.train(pl.DataFrame({"note": notes, "team": teams}), target="team")
    rows = payoff.score(result.model, pl.DataFrame({"note": [*cues.values()]}), reasons=1).rows
    assert rows["prediction"].to_list() == [*cues]
    assert all(cue in reason for cue, reason in zip(cues.values(), rows["reason_1"], strict=True))


def test_a_long_tables_racers_read_the_score_and_its_figures_hold_on_fresh_rows():
    def table(rows, seed):
        """Anger matters only among those who joined lately, which no sum of the two can say."""
        frame, random = tickets(rows, seed), np.random.default_rng(seed + 9)
        at_risk = (frame["note"].str.contains("furious") & (frame["months"] < 30)).to_numpy()
        return frame.with_columns(left=np.where(random.random(rows) < 0.2 + 0.6 * at_risk, "yes", "no"))

    result, fresh = payoff.train(table(5000, 0), target="left", char_ngrams=0, effort="quick"), table(10_000, 1)
    loss = log_loss(fresh["left"] == "yes", payoff.score(result.model, fresh).rows["probability"])
    assert result.figures["log_loss"].low < loss < result.figures["log_loss"].high
    # The entropy of 0.2 is 0.500.
    assert loss < 0.52


def test_the_model_keeps_no_name_that_only_four_texts_use():
    frame = tickets(200)
    frame = frame.with_columns(frame["note"].scatter([0, 1, 2, 3], frame["note"][:4] + " says Quixby"))
    vocabulary = payoff.train(frame, target="left", model="linear").model.encoder.texts[0].vocabulary
    assert not [term for term in (*vocabulary.terms, *vocabulary.pieces) if "qui" in term]


def test_worth_prices_a_text():
    options = {"target": "left", "model": "linear", "char_ngrams": 0}
    (price,) = payoff.worth(tickets(), source="note", **options).tables["sources"]
    assert min(price["low"], price["alone_low"]) > 0


def test_the_estimators_learn_from_text():
    history, fresh = tickets(300), tickets(seed=1)
    fit = payoff.Classifier().fit(history.select("note"), history["left"])
    assert fit.left_out_ == []
    assert (
        np.mean((fit.predict(fresh.select("note")) == "yes") == fresh["note"].str.contains("furious").to_numpy()) > 0.9
    )


def test_other_questions_leave_text_out_and_say_so():
    assert codes(payoff.segment(tickets(), target="left"))["free-text"]["columns"] == ["note"]


def test_a_damaged_text_is_refused(decided, tmp_path):
    replace, encoder, file = msgspec.structs.replace, decided.model.encoder, io.BytesIO()
    blocks = (*encoder.blocks[:-1], replace(encoder.blocks[-1], weights=encoder.blocks[-1].weights[1:]))
    write_model(replace(decided.model, encoder=replace(encoder, blocks=blocks)), file)
    (tmp_path / "model.payoff").write_bytes(file.getvalue())
    with pytest.raises(payoff.InputError, match="terms and weights differ"):
        read_model(tmp_path / "model.payoff")


@pytest.mark.parametrize("length", [7, 20])
def test_texts_that_are_there_twice_earn_no_skill_on_noise(length):
    random, letters = np.random.default_rng(0), list("abcdefghilmnoprstu")
    words = ["".join(random.choice(letters, 4)) for _ in range(300)]
    texts = [" ".join(random.choice(words, length)) for _ in range(400)]
    once = pl.DataFrame({"review": texts, "left": random.choice(["Yes", "No"], 400)})
    result = payoff.train(pl.concat([once, once]), target="left", kind="review=text", model="blend")
    assert result.figures["auc"].low < 0.5
