import base64
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from samples import MONEY, customers

import payoff
from payoff.deploy.service.rows import MAX_BYTES, MAX_ROWS

ROW = customers(1, seed=5).to_dicts()[0]


def dated(table):
    return table.with_columns(joined=(pl.date(2020, 1, 1) + pl.duration(days=pl.col("months") * 9)).cast(pl.String))


def scored(model, rows, **options):
    table = pl.DataFrame(rows)
    return payoff.score(model, table, **options).rows.drop(table.columns).to_dicts()


def numbers(answers):
    return [{key: value for key, value in each.items() if key not in ("customer_id", "notes")} for each in answers]


@pytest.fixture(scope="module")
def with_dates():
    history = dated(customers(300)).drop("months")
    return payoff.decide(history, target="left", **MONEY, model="linear", derive="rate=usage/charge").model


@pytest.mark.parametrize(
    "learn",
    [
        lambda table: payoff.decide(table, target="left", **MONEY, capacity="10%", impute="model"),
        lambda table: payoff.train(table, target="charge", model="linear"),
        lambda table: payoff.train(table, target="plan", model="tree"),
        lambda table: payoff.uplift(table, target="left", treatment="plan", control="basic", value="charge", cost=1),
    ],
    ids=["decide", "number", "classes", "uplift"],
)
def test_rows_get_the_bits_that_score_gives_together_or_alone(start, learn):
    model, rows = learn(dated(customers(300))).model, dated(customers(90, seed=1)).to_dicts()
    rows[0]["plan"], rows[1]["usage"], rows[2]["plan"], rows[3]["charge"] = "new", None, " GOLD", None
    rows[4]["joined"], rows[5]["plan"], rows[6]["plan"] = None, None, "N/A"
    ask, expected = start(model), scored(model, rows)
    assert numbers(ask(rows).json()) == expected
    assert numbers([ask([row]).json()[0] for row in rows[:15]]) == expected[:15]
    schemas = ask(path="/openapi.json").json()["components"]["schemas"]
    assert schemas["Answer"]["required"] == list(expected[0])
    assert ask(schemas["Row"]["examples"]).status == ask(path="/").status == 200


def test_reasons_notes_and_the_identifier(start, decision):
    ask, rows = start(decision.model), [ROW, {**ROW, "plan": "new"}, {**ROW, "charge": None}]
    answers = ask(rows, "/score?reasons=2").json()
    for answer, expected in zip(numbers(answers), scored(decision.model, rows, reasons=2), strict=True):
        assert answer == pytest.approx(expected, abs=1e-12)
    assert answers[0]["customer_id"] == ROW["customer_id"] and "notes" not in answers[0]
    assert 'plan is "new"' in answers[1]["notes"][0] and "not acted on" in answers[2]["notes"][0]
    assert ask([]).json() == []
    assert ask([ROW], "/score?reasons=-1").status == 422


def test_a_value_is_read_as_in_a_file_of_that_row_alone(start, with_dates):
    charges = ["1,200", "2,5", "1.200", 7.5, "$30", "€40", " ", "12%"]
    days = ["25/03/2021", "03/25/2021", "2020-06-01", "1 May 2020", "2020-06-01T10:30:00Z", "NA", 44000, "02.04.2021"]
    rows = [{**ROW, "charge": charge, "joined": day} for charge, day in zip(charges, days, strict=True)]
    rows.append({name.upper(): value for name, value in rows[3].items()})
    assert numbers(start(with_dates)(rows).json()) == [scored(with_dates, [row])[0] for row in rows]


def test_ties_at_the_cut_off_do_not_depend_on_the_other_rows(start):
    model = payoff.decide(customers(300), target="left", model="stump", capacity="10%").model
    ask, rows = start(model), customers(60, seed=1).to_dicts()
    assert model.policy.cutoff.tie_share > 0
    nameless = [{name: value for name, value in row.items() if name != "customer_id"} for row in rows]
    assert numbers(ask(2 * (rows + nameless)).json()) == 2 * (scored(model, rows) + scored(model, nameless))


@pytest.mark.parametrize(
    ("field", "value"),
    [("usage", "much"), ("usage", True), ("usage", "1e999"), ("plan", ["a"]), ("joined", "02/04/2021"), ("joined", 3)],
)
def test_a_bad_value_gets_a_422_that_names_its_row_and_field(start, with_dates, field, value):
    good = {**ROW, "joined": "2020-06-01"}
    response = start(with_dates)([good, {**good, field: value}])
    (fault,) = response.json()["detail"]
    assert (response.status, fault["loc"]) == (422, ["body", 1, field])
    assert f"{field} in row 2" in fault["msg"]


def test_bad_and_oversized_bodies(start, decision):
    ask = start(decision.model)
    assert ask([ROW, {"plan": "gold"}]).json()["detail"][0]["loc"] == ["body", 1, "months"]
    for body in (b"", b"[1]", b'[{"a":"\xff"}]', b'[{"a":' + b"[" * 10**5, b'[{"usage":NaN}]', ROW, [{}]):
        assert ask(body).status == 422
    assert ask([{}] * (MAX_ROWS + 1)).status == 413
    assert ask(b" " * (MAX_BYTES + 1)).status == ask(iter([b" " * MAX_BYTES, b" "])).status == 413


def test_a_token_guards_all_but_health(start, decision):
    ask = start(decision.model, token="s3cret")
    assert [ask(path=path).status for path in ("/", "/docs", "/openapi.json", "/health")] == [401, 401, 401, 200]
    for offered in ("", "Bearer", "Bearer s3cre", "Bearer s3cret!", "Bearer é", "Basic a", "s3cret"):
        assert ask([ROW], Authorization=offered).status == 401
    for offered in ("Bearer s3cret", "Basic " + base64.b64encode(b"me:s3cret").decode()):
        assert ask([ROW], Authorization=offered).status == 200


def test_with_no_token_a_request_under_another_name_is_refused(start, decision):
    ask = start(decision.model)
    assert [ask([ROW], Host=host).status for host in ("site.example", "localhost:1", "[::1]:1")] == [403, 200, 200]


def test_a_new_file_takes_over_and_a_broken_one_does_not(start, decision, tmp_path):
    other, file = payoff.train(customers(200), target="left", model="linear"), decision.save(tmp_path) / "model.payoff"
    old, new = file.read_bytes(), (other.save(tmp_path / "other") / "model.payoff").read_bytes()
    ask, (before, after) = start(tmp_path), (scored(result.model, [ROW]) for result in (decision, other))
    for spoil in (lambda: file.write_bytes(new[:200]), file.unlink):
        spoil()
        assert numbers(ask([ROW]).json()) == before
        assert ask(path="/health").json()["stale"] and "Still serving the old" in ask.told[-1]
    with ThreadPoolExecutor(8) as pool:
        for content in (new, b"broken", old, new):
            answers = pool.map(lambda _: numbers(ask([ROW]).json()), range(16))
            file.write_bytes(content)
            assert all(answer in (before, after) for answer in answers)
    assert numbers(ask([ROW]).json()) == after
    assert not ask(path="/health").json()["stale"]


def test_the_page_decides_and_keeps_text_as_text(start, browser):
    name, level = "<b>\"plan'", "<img src=x onerror=alert(1)>"
    history = customers(400).with_columns(pl.col("plan").replace("basic", level)).rename({"plan": name})
    model = payoff.decide(history, target="left", **MONEY, model="linear", action="<i>Call").model
    ask, page, requested = start(model), browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(ask.address)
    for label, value in ((name, level), ("usage", "3"), ("charge", "100")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button").click()
    page.get_by_text("<i>Call this one").wait_for()
    assert f"{name} is {level}" in page.inner_text("#reasons")
    assert page.locator("img").count() == 0
    page.get_by_label("usage").fill("much")
    page.get_by_role("button").click()
    page.get_by_text("usage in row 1 needs a number").wait_for()
    assert all(url.startswith((ask.address, "data:")) for url in requested)
    page.close()
