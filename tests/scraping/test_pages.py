from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from payoff import InputError
from payoff.tables.pages.document import Document
from payoff.tables.pages.grids import page_table


def test_spans_and_header_rows(read):
    rows = read(
        """<table><tr><th colspan=4>Sales report
        <tr><th rowspan=2>Region<th rowspan=2>Shop<th colspan=2>Units<tr><th>2023<th>2024
        <tr><td rowspan=2>North<td>007<td>1
        <td><b><i><span style="display:none">0009</span></i>2</b><sup class=reference>[1]</sup>
        <tr><td>Mill<br>Lane<td colspan="2;">3
        <tr><td>South<td><img alt="Quay"><td>&nbsp;<td>6<tfoot><tr><td>All<td><td>4<td>11</table>"""
    ).rows
    assert rows.columns == ["Region", "Shop", "Units 2023", "Units 2024"]
    assert rows.rows() == [("North", "007", 1, 2), ("North", "Mill Lane", 3, 3), ("South", "Quay", None, 6)]


@given(st.data())
def test_any_tiling_of_spans_comes_back(data):
    height, width = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 5))
    grid, html = [[None] * width for _ in range(height)], "<table>"
    for line in range(height):
        html += f"<tr><td>row {line}"
        for place in range(width):
            if grid[line][place] is None:
                free = next((step for step, cell in enumerate(grid[line][place:]) if cell), width - place)
                across, down = data.draw(st.integers(1, free)), data.draw(st.integers(1, height - line))
                text = data.draw(st.text("a<&é1", min_size=1, max_size=3))
                html += f"<td colspan={across} rowspan={down}>{escape(text)}"
                for row in grid[line : line + down]:
                    row[place : place + across] = [text] * across
    document = Document("", html.encode())
    assert [row[1:] for row in page_table(document, document.select("table")[0], (), False).rows] == grid


def test_headings_across_a_table_become_a_column(read):
    html = "<table><tr><th>a<th>b<tr><th colspan=2>Tea<tr><td>x<td>1<tr><td colspan=2>Jam<tr><td>y<td>2</table>"
    assert read(html).rows.rows() == [("x", 1, "Tea"), ("y", 2, "Jam")]


def test_headers_that_are_unmarked_or_absent(read):
    assert read("<table><tr><td>name<td>n<tr><td>x<td>1<tr><td>y<td>2</table>").rows.columns == ["name", "n"]
    assert read("<table><tr><td>x<td>1<tr><td>y<td>2</table>").rows.rows() == [("x", 1), ("y", 2)]
    assert read("<table><tr><th>Size<td>big<tr><th>Hue<td>red</table>").rows.height == 2


def test_several_tables(read):
    html = """<table><tr><td><table id=menu><tr><th>menu<tr><td>home</table>
    <h2>May</h2><table><tr><th>a<th>^b$<tr><td>x<td>1<tr class=on><td>y<td>2</table>
    <table><caption>June</caption><tr><th>^b$<th>a<tr><td>3<td>z</table></table>"""
    result = read(html)
    assert result.rows.rows() == [("x", 1, "May"), ("y", 2, "May"), ("z", 3, "June")]
    assert "--table" in result.findings[0].message
    assert read(html, table=2).rows.rows() == read(html, select="#menu").rows.rows() == [("home",)]
    assert read(html, select="tr.on").rows.to_dicts() == [{"a": "y", "^b$": 2}]
    with pytest.raises(InputError, match="4 tables"):
        read(html, table=5)


def test_cards_become_rows(read, site):
    html = """<div class=card data-sku=01><a href=/a><img src=a.png></a><h3><a href=/a>Green <b>tea</b></a></h3>
      <p>Price: <span class="sale price">3.5</span></p><a class=tag>hot</a><a class=tag>new</a>
      <dl><dt>Weight:<dd>50 g</dl><i class="stars four"></i><button>Buy</button></div>
    <div class=card data-sku=02><a href=/b><img src=b.png></a><h3><a href=/b>Jam</a></h3>
      <p>Price: <span class=price>2</span></p><a class=tag>old</a><i class="stars two"></i></div>"""
    assert read(html, select=".card").rows.to_dict(as_series=False) == {
        "sku": ["01", "02"],
        "link": [f"{site.url}/a", f"{site.url}/b"],
        "image": [f"{site.url}/a.png", f"{site.url}/b.png"],
        "title": ["Green tea", "Jam"],
        "price": [3.5, 2],
        "tag": ["hot; new", "old"],
        "Weight": ["50 g", None],
        "stars": ["four", "two"],
    }


def test_like_named_parts_are_told_apart(read):
    html = "<li><s class=was><b class=n>5</b></s><p class=now><b class=n>4</b><li><p class=now><b class=n>9</b>"
    assert read(html, select="li").rows.to_dict(as_series=False) == {"was_n": [5, None], "now_n": [4, 9]}
    assert read("<li>one <em>two</em><li>=1+1", select="li").rows["text"].to_list() == ["one two", "=1+1"]


FRENCH, RUSSIAN = "Crème brûlée à la française, déjà payée 5 €", "Съешь ещё этих мягких французских булок"


@pytest.mark.parametrize(
    ("text", "encoding", "label", "meta"),
    [
        (FRENCH, "utf-8", "iso-8859-1", ""),
        (FRENCH, "utf-8", "utf-16", ""),
        (FRENCH, "utf-16", "utf-8", ""),
        (FRENCH, "cp1252", "utf-8", "utf-8"),
        (FRENCH, "cp1252", "iso-8859-1", ""),
        (RUSSIAN, "cp1251", "iso-8859-1", "windows-1251"),
        (RUSSIAN, "koi8-r", "nonsense", ""),
        ("東京の価格表", "shift_jis", "shift_jis", ""),
    ],
)
def test_a_wrong_charset_label(read, text, encoding, label, meta):
    body = f'<meta charset="{meta}"><table><tr><th>dish<tr><td>{text}</table>'.encode(encoding)
    assert read((200, {"Content-Type": f"text/html; charset={label}"}, body)).rows.item() == text


@pytest.mark.parametrize(
    ("html", "remedy"),
    [
        ("<script></script><table></table>", "--browser"),
        ("", "--select"),
        ("<table><tr><td colspan=1000 rowspan=0>x" + "<tr>" * 5000, "20 times"),
    ],
    ids=["scripts", "empty", "spans"],
)
def test_a_page_that_gives_no_table_names_the_remedy(read, html, remedy):
    with pytest.raises(InputError, match=remedy):
        read(html)
