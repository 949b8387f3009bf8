import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
from xlsxwriter import Workbook

import payoff

ITEMS = ["café", "whole milk", "tea", "jam", "rye bread", "eggs"]
_RNG = np.random.default_rng(0)
BASKETS = [[str(item) for item in _RNG.permutation(ITEMS)[: _RNG.integers(1, 5)]] for _ in range(60)] + [["rye bread"]]
PADDED = [basket + [""] * (4 - len(basket)) for basket in BASKETS]
HEADER = ["Item 1", "Item 2", "Item 3", "Item 4"]


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def flags(yes, no):
    return lines(
        [
            ["id", *ITEMS],
            *([at, *(yes if item in each else no for item in ITEMS)] for at, each in enumerate(BASKETS, 1)),
        ]
    )


def mined(source, **options):
    result = payoff.baskets(source, support=0.02, **options)
    return result.figures["baskets"].value, result.rows.rows()


@pytest.fixture(scope="module")
def expected():
    return mined(BASKETS)


FILES = {
    "plain": lines(BASKETS),
    "semicolons and CRLF": lines(BASKETS, "; ", "\r\n"),
    "padded": lines(PADDED),
    "header": lines([HEADER, *PADDED]),
    "pandas header": lines([range(4), *PADDED]),
    "title and total": "Baskets of May\n\n" + lines(BASKETS) + "Total,61\n",
    "quoted": lines([f'"{item}"' for item in basket] for basket in BASKETS),
    "one quoted cell": lines(['"' + ",".join(basket) + '"'] for basket in BASKETS),
    "numbered": lines([["Receipt", *HEADER], *([at, *basket] for at, basket in enumerate(BASKETS))]),
    "dated": lines(["2024-05-01", *basket] for basket in BASKETS),
    "repeats and capitals": lines([[*BASKETS[0], BASKETS[0][0].upper()], *BASKETS[1:]]),
    "rows": lines([["OrderID", "product_name"], *((at, item) for at, basket in enumerate(BASKETS) for item in basket)]),
    "lists": lines([["order", "items"], *((at, "|".join(basket)) for at, basket in enumerate(BASKETS))]),
    "0 and 1": flags(1, 0),
    "true and false": flags(True, False),
    "crosses": flags("x", ""),
    "exponents": flags("1E+00", "0E+00"),
    "code fence": "```csv\n" + lines(BASKETS) + "```\n",
    "quantities": flags(3, 0),
}


@pytest.mark.parametrize("form", FILES)
def test_every_layout_gives_the_same_rules(form, expected, tmp_path):
    (tmp_path / "baskets.csv").write_bytes(FILES[form].encode())
    assert mined(tmp_path / "baskets.csv") == expected


def test_packed_utf16_and_several_files(expected, tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(lines(BASKETS[:30]).encode("utf-16")))
    (tmp_path / "b.csv").write_bytes(lines(BASKETS[30:]).encode())
    assert mined(tmp_path) == expected


@pytest.mark.parametrize("header", [[], [HEADER]])
def test_a_basket_a_row_of_a_workbook(header, expected, tmp_path):
    with Workbook(tmp_path / "baskets.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([*header, *BASKETS]):
            sheet.write_row(place, 0, row)
    assert mined(tmp_path / "baskets.xlsx") == expected


def test_frames(expected):
    assert mined(pd.DataFrame(PADDED)) == expected
    assert mined(pl.DataFrame({"order": range(len(BASKETS)), "items": BASKETS})) == expected


def test_numbered_items_keep_their_first_line_and_their_zeros(tmp_path):
    (tmp_path / "till.dat").write_text("0 1 2 3 \n7 007 \n7 1 \n2 \n")
    figures = payoff.baskets(tmp_path / "till.dat").figures
    assert (figures["baskets"].value, figures["items"].value) == (4, 6)


def test_an_ordinary_table_is_not_taken_for_baskets(tmp_path):
    rows = [["who", "what", "note"], *((at % 9, ITEMS[at % 6], "late" * (at % 2)) for at in range(90))]
    (tmp_path / "sales.csv").write_text(lines(rows), encoding="utf-8")
    with pytest.raises(payoff.InputError, match="--basket and --item"):
        payoff.baskets(tmp_path / "sales.csv")
    assert payoff.baskets(tmp_path / "sales.csv", basket="who", item="what").figures["baskets"].value == 9


def test_an_unclosed_quote_is_named(tmp_path):
    (tmp_path / "baskets.csv").write_text(lines([*BASKETS, ['"tea'], *BASKETS[:5]]), encoding="utf-8")
    with pytest.raises(payoff.InputError, match=r"line 62 .* opens a quote"):
        payoff.baskets(tmp_path / "baskets.csv")


def test_an_ignored_item_leaves_its_baskets_counted():
    figures = payoff.baskets(BASKETS, ignore="Rye Bread").figures
    assert (figures["baskets"].value, figures["items"].value) == (61, 5)


def test_two_columns_can_name_a_basket(expected):
    rows = [(at // 7, at % 7, item) for at, basket in enumerate(BASKETS) for item in basket]
    assert mined(pl.DataFrame(rows, ["member", "day", "item"], orient="row"), basket=["member", "day"]) == expected


def test_a_first_line_that_may_be_a_header_is_pointed_out(expected, tmp_path):
    (tmp_path / "baskets.csv").write_text("Einkauf\n" + lines(BASKETS), encoding="utf-8")
    assert "first-line" in [finding.code for finding in payoff.baskets(tmp_path / "baskets.csv").findings]
    assert mined(tmp_path / "baskets.csv", header=True) == expected


def test_case_and_stray_spaces_make_no_new_item(tmp_path):
    (tmp_path / "till.txt").write_text("Tea, milk\n tea ,MILK,rye  bread\nTEA,Rye Bread\u00a0\nmilk\n" * 10, "utf-8")
    itemsets = payoff.baskets(tmp_path / "till.txt").tables["itemsets"]
    assert sorted(each["baskets"] for each in itemsets if each["size"] == 1) == [20, 30, 30]
