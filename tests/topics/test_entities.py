import os
import re
import sys
from importlib.util import find_spec

import polars as pl
import pytest

import payoff
from payoff.methods.topics.entities import names_in

MET = "Angela Merkel met engineers from Siemens in New York."
NOTES = pl.DataFrame({"note": [MET, None, "The parcel was late.", MET, "It was late. " * 40 + "I flew to Zürich."]})


@pytest.fixture
def extra():
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers"))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the entities extra is not installed")


def test_the_real_model_finds_each_kind(extra):
    result = payoff.text(NOTES, entities=True)
    met, nothing = ("Angela Merkel", "Siemens", "New York"), (None, None, None)
    found = result.rows.select("people", "organisations", "places").rows()
    assert found == [met, nothing, nothing, met, (None, None, "Zürich")]
    assert result.tables["entities"][0] == {"name": "Angela Merkel", "kind": "person", "texts": 2, "mentions": 2}
    assert "Siemens" in result.to_html()


def test_rows_past_the_limit_are_marked(extra):
    result = payoff.text(NOTES, entity_words=20)
    assert "sampled" in {finding.code for finding in result.findings}
    assert result.rows["entities_read"][-1] == 0


def test_a_folder_without_a_model_is_refused(extra, tmp_path):
    with pytest.raises(payoff.InputError, match=r"model\.safetensors"):
        payoff.text(NOTES, entity_model=tmp_path)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(payoff.InputError, match=r'pip install "\.\[entities\]"'):
        payoff.text(NOTES, entities=True)


def test_tags_join_into_names():
    words = list(re.finditer(r"\w+|\S", "So Ann O'Brien left Paris, Rome"))
    tags = ["O", "B-PER", "I-PER", "O", "B-PER", "O", "B-LOC", "O", "I-LOC"]
    assert list(names_in(words, tags)) == [("person", "Ann O'Brien"), ("place", "Paris"), ("place", "Rome")]
