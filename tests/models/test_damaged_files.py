"""Known kinds of damage, and a short seeded run of fuzzing. FUZZ_ROUNDS makes it longer."""

import copy
import io
import json
import os
import random
import zipfile

import numpy as np
import polars as pl
import pytest
from samples import MONEY, customers

import payoff
from payoff.models import file as model_file
from payoff.models.file import read_model, write_model

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 8))
TABLE = customers(240).with_columns(
    town=pl.format("town {}", pl.int_range(pl.len()) % 70),
    usage=pl.when(pl.col("months") > 5).then("usage"),
    joined=pl.date(2020, 1, 1) + pl.duration(days=pl.col("months") * 7),
)
MAKERS = {
    "blend": lambda: payoff.decide(TABLE, target="left", **MONEY, derive="rate=charge/months", impute="model"),
    "boosting": lambda: payoff.train(TABLE, target="left", model="boosting"),
    "lines": lambda: payoff.train(TABLE, target="left", model="piecewise"),
    "number": lambda: payoff.train(TABLE, target="charge", model="linear", impute="neighbours"),
    "classes": lambda: payoff.train(TABLE, target="plan", model="bayes"),
    "tree": lambda: payoff.train(TABLE, target="left", model="tree"),
    "neighbours": lambda: payoff.train(TABLE, target="left", model="neighbours"),
    "uplift": lambda: payoff.uplift(TABLE, target="left", treatment="plan", control="basic", value=9, cost=1),
}


@pytest.fixture(scope="module")
def parts():
    """Each model as its document, with the arrays in place of their names."""
    made = {}

    def unpacked(name):
        if name not in made:
            write_model(MAKERS[name]().model, file := io.BytesIO())
            archive = zipfile.ZipFile(file)
            made[name] = json.loads(archive.read("model.json"))
            for holder, key in places(made[name]):
                if str(holder[key]).startswith("arrays/"):
                    holder[key] = np.load(io.BytesIO(archive.read(holder[key])))
        return copy.deepcopy(made[name])

    return unpacked


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def packed(document, folder, edit=lambda text: text):
    with zipfile.ZipFile(path := folder / "model.payoff", "w") as archive:

        def store(array):
            if not isinstance(content := array, bytes):
                np.save(file := io.BytesIO(), array)
                content = file.getvalue()
            archive.writestr(name := f"arrays/{len(archive.filelist)}.npy", content)
            return name

        archive.writestr("model.json", edit(json.dumps(document, default=store)))
    return path


def header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


def claiming(shape):
    return lambda _: header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}")


def with_last(value):
    return lambda array: np.append(array.ravel()[:-1], value).reshape(array.shape)


def nested(form):
    for _ in range(100):
        form = {"type": "blend", "parts": [form], "weights": [1]}
    return form


@pytest.mark.parametrize(
    ("name", "field", "change", "cause"),
    [
        ("boosting", "leaves", claiming((10**6, 10**6)), "size that it claims"),
        ("boosting", "leaves", claiming((10**15, 0)), "size that it claims"),
        ("boosting", "leaves", lambda _: header("{'descr': ("), "header"),
        ("boosting", "leaves", lambda array: array[:, :-1], "lacks leaves"),
        ("boosting", "leaves", with_last(1e308), "too large"),
        ("boosting", "covers", np.zeros_like, "no weight"),
        ("boosting", "questions", with_last(-1), "question that it lacks"),
        ("boosting", "split_features", with_last(-1), "feature that it lacks"),
        ("boosting", "rates", lambda rates: [each[:-1] for each in rates], "no rate"),
        ("boosting", "levels", lambda levels: [*levels, "x", "y"], "levels and values differ"),
        ("lines", "knots", np.zeros_like, "out of order"),
        ("tree", "children", lambda array: array.astype(float), "node that it lacks"),
        ("tree", "predictor", nested, "nested over 64"),
        ("tree", "encoder", lambda encoder: {**encoder, "clip": 3}, 'unknown field "clip"'),
        ("tree", "decimal", lambda _: ";", "decimal mark"),
        ("tree", "log_unit", lambda _: 0, "no unit"),
        ("tree", "shares", lambda shares: shares[1:], "profile"),
        ("tree", "format", lambda _: 0, "no format 0"),
        ("classes", "labels", lambda labels: labels[1:], "finite score"),
        ("blend", "amount", lambda _: "1 +", "ends too soon"),
        ("blend", "amounts", lambda amounts: {"cots": "30"}, "unknown amount"),
    ],
)
def test_a_fault_is_refused_on_loading_and_named(parts, tmp_path, name, field, change, cause):
    document = parts(name)
    holder = next(holder for holder, key in places(document) if key == field)
    holder[field] = change(holder[field])
    with pytest.raises(payoff.InputError, match=f"not a whole Payoff model .*{cause}"):
        read_model(packed(document, tmp_path))


def test_a_newer_file_is_called_newer_whatever_it_holds(tmp_path):
    with pytest.raises(payoff.InputError, match=r"has format 99.*Upgrade"):
        read_model(packed({"format": 99, "kind": "forecast"}, tmp_path))


def test_bottomless_nesting_and_a_reused_array_are_refused(parts, tmp_path):
    for edit in (
        lambda text: text.replace('"seed": 0', '"x": ' + "[" * 10**6),
        lambda text: text.replace("arrays/1.npy", "arrays/0.npy"),
    ):
        with pytest.raises(payoff.InputError, match="not a whole"):
            read_model(packed(parts("tree"), tmp_path, edit))


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_DOCUMENT_BYTES"])
def test_an_oversized_file_is_refused(parts, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(model_file, limit, 100)
    with pytest.raises(payoff.InputError, match="the limit"):
        read_model(packed(parts("tree"), tmp_path))


def spoilt(value, chance):
    if isinstance(value, np.ndarray) and value.size and chance.random() < 0.9:
        one = value.astype(float if value.dtype.kind == "f" else np.int64)
        one.flat[chance.randrange(one.size)] = chance.choice([-1, 0, 10**6, *[1e99, 1e-320] * (one.dtype == float)])
        shapes = [value[:-1], value[..., :1], value[None], value[..., None], value[::-1], value.ravel()[0, ...]]
        return chance.choice([one, one, one, *shapes, value.astype(float), value.astype(np.uint8), value * 0, -value])
    if isinstance(value, list):
        return chance.choice([[], value[1:], value + value[:1], value[::-1]])
    if isinstance(value, str):
        return chance.choice(["", "plan", "months", "number", "date", "category", "hour", "\0", "^.*$", "1/0"])
    return chance.choice([None, 0, -1, 1, 10**6, 10**30, 1e99, -1e99, 1e-320, True, False, "months", {}])


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize("name", MAKERS)
def test_a_spoilt_model_is_refused_or_gives_finite_scores(parts, tmp_path, name):
    assert payoff.score(packed(parts(name), tmp_path), TABLE.head(40)).rows.height == 40
    for seed in range(ROUNDS):
        document, chance = parts(name), random.Random(seed)
        fields = [(holder, key) for holder, key in places(document) if isinstance(holder, dict)]
        field = chance.choice(sorted({key for _, key in fields}))
        holder = chance.choice([holder for holder, key in fields if key == field])
        holder[field] = spoilt(holder[field], chance)
        try:
            rows = payoff.score(packed(document, tmp_path), TABLE.head(40)).rows.drop(TABLE.columns)
        except payoff.InputError:
            continue
        assert all(each.is_finite().fill_null(False).all() for each in rows if each.dtype.is_float()), (seed, field)


def test_a_flipped_byte_is_refused_or_harmless(parts, tmp_path):
    path, chance = packed(parts("tree"), tmp_path), random.Random(0)
    whole, expected = path.read_bytes(), read_model(path).predictions
    table = payoff.tables.read.read_table(TABLE.head(20), {})
    for _ in range(5 * ROUNDS):
        content = bytearray(whole)
        # The zip's own directory, at the end, is the part that no checksum covers.
        content[-chance.randrange(1, 700)] ^= 1 << chance.randrange(8)
        path.write_bytes(content)
        try:
            assert read_model(path).predictions(table).equals(expected(table))
        except payoff.InputError as error:
            assert "not a whole" in str(error)
