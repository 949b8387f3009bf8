import io
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers

import payoff
from payoff.models.file import FORMAT, write_model

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Their sums may differ in the last bit from one processor to another.
IN_FLOAT32 = ("words", "reduce", "anomalies", "recommend")


@pytest.fixture(scope="module")
def saved(decision):
    file = io.BytesIO()
    write_model(decision.model, file)
    return file.getvalue()


def rewritten(saved, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return file.getvalue()


def score(content, folder):
    (folder / "model.payoff").write_bytes(content)
    return payoff.score(folder / "model.payoff", customers(50, seed=1))


def test_a_saved_model_scores_exactly_as_the_live_one(decision, saved, tmp_path):
    assert score(saved, tmp_path).rows.equals(payoff.score(decision.model, customers(50, seed=1)).rows)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.payoff")), ids=lambda path: path.stem)
def test_stored_models_give_their_stored_scores(path):
    expected = pl.read_csv(path.with_suffix(".csv"), infer_schema=False)
    added = [name for name in expected.columns if name.startswith("expected ")]
    # A recommender answers each user with several rows.
    scored = payoff.score(path, expected.drop(added).unique(maintain_order=True)).rows
    assert added
    for name in added:
        ours = scored[name.removeprefix("expected ")]
        if ours.dtype.is_numeric():
            np.testing.assert_allclose(
                ours, expected[name].cast(float), rtol=1e-6 if path.stem.endswith(IN_FLOAT32) else 1e-9, atol=1e-12
            )
        else:
            assert ours.to_list() == expected[name].to_list()


def test_every_format_has_a_stored_model():
    assert {path.stem.split("-")[1] for path in FIXTURES.glob("format-*.payoff")} == set(map(str, range(1, FORMAT + 1)))


def test_the_model_and_the_report_hold_no_identifier(decision, saved):
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        assert not any(b"c0-0" in archive.read(name).lower() for name in archive.namelist())
    assert "C0-0" not in decision.to_html() + decision.to_json()


@given(st.floats(0, 0.999))
def test_a_cut_off_file_is_refused(saved, tmp_path, share):
    with pytest.raises(payoff.InputError, match="not a whole Payoff model"):
        score(saved[: int(share * len(saved))], tmp_path)


def test_a_newer_format_is_refused(saved, tmp_path):
    def newer(name, content):
        return json.dumps({**json.loads(content), "format": FORMAT + 1}) if name == "model.json" else content

    with pytest.raises(payoff.InputError, match="Upgrade"):
        score(rewritten(saved, newer), tmp_path)


def test_neither_a_pickle_nor_code_in_an_amount_is_run(saved, tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    for change in (
        lambda name, content: pickled.getvalue() if name.endswith(".npy") else content,
        lambda name, content: content.replace(b"2 * charge", b"__import__('os').getpid()"),
    ):
        with pytest.raises(payoff.InputError, match="not a whole Payoff model"):
            score(rewritten(saved, change), tmp_path)
