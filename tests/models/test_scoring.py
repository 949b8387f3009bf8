import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from samples import MONEY, customers, figure, findings

import payoff


def dated(frame):
    return frame.with_columns(
        joined=pl.Series([date(2024, 12, 28) - timedelta(31 * months) for months in frame["months"]])
    )


NEW = dated(customers(200, seed=1)).drop("left")


@pytest.fixture(scope="module")
def trained():
    return payoff.decide(dated(customers()), target="left", **MONEY, budget=900, apply=NEW)


@pytest.fixture(scope="module")
def probability(trained):
    return lambda table, **options: payoff.score(trained.model, table, **options).rows["probability"].to_list()


def test_score_repeats_what_decide_applied(trained):
    assert payoff.score(trained.model, NEW).rows.equals(trained.rows.sort("customer_id"))


def test_columns_may_be_reordered_added_or_recased(probability):
    changed = NEW.select(reversed(NEW.columns)).with_columns(remarks=pl.lit("x")).rename(str.upper)
    assert probability(changed) == probability(NEW)


def test_a_missing_predictor_is_named(probability):
    with pytest.raises(payoff.InputError, match=r'lacks usage.*Did you mean "usages"'):
        probability(NEW.rename({"usage": "usages"}))


def test_the_batch_does_not_matter(trained, probability):
    whole = payoff.score(trained.model, NEW).rows
    assert all(payoff.score(trained.model, NEW[row]).rows.equals(whole[row]) for row in range(8))
    assert probability(NEW.filter(plan="gold")) == whole.filter(plan="gold")["probability"].to_list()


def test_an_all_blank_column_scores_as_it_does_among_filled_rows(probability):
    blank = NEW.head(5).with_columns(pl.lit(None).alias(name) for name in ("usage", "plan", "joined"))
    assert probability(blank) == probability(pl.concat([NEW, blank], how="vertical_relaxed"))[-5:]


def test_other_spellings_give_the_same_scores(probability, tmp_path):
    NEW.with_columns(pl.col("plan").str.to_uppercase()).write_csv(
        tmp_path / "new.csv", separator=";", decimal_comma=True, date_format="%d.%m.%Y"
    )
    assert probability(tmp_path / "new.csv") == probability(NEW)


def test_new_categories_and_blanks_are_scored_as_unknown_and_counted(trained, probability):
    row = NEW.head(1)
    result = payoff.score(trained.model, pl.concat([row, row]).with_columns(plan=pl.lit("iron"), usage=None))
    assert '2 rows with a value that training never saw ("iron")' in findings(result, "unseen-category")[0].message
    assert findings(result, "unseen-blank")[0].columns == ("usage",)
    known = [probability(row.with_columns(plan=pl.lit(plan), usage=None))[0] for plan in ("basic", "plus", "gold")]
    assert min(known) <= result.rows["probability"][0] <= max(known)


def test_a_limit_given_to_score_replaces_the_stored_one(trained):
    assert figure(payoff.score(trained.model, NEW), "targeted") == 30
    rows = payoff.score(trained.model, NEW, capacity="25%").rows
    assert rows.sort("expected_value", descending=True)["act"].to_list() == [1] * 50 + [0] * 150


def test_huge_numbers_score_like_large_ones(probability):
    assert np.isfinite(probability(NEW.with_columns(usage=pl.lit(1e300)))).all()


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [(["score", ".", "new.csv"], "catboost sklearn scipy pandas"), (["decide", "--help"], "polars numpy minijinja")],
)
def test_light_commands_load_nothing_heavy(trained, tmp_path, arguments, spared):
    trained.save(tmp_path)
    NEW.write_csv(tmp_path / "new.csv")
    program = f"import sys; from payoff.cli.app import run; assert run({arguments}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not set(spared.split()) & set(loaded.stdout.splitlines()[-1].split())
