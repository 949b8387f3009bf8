import io
import tarfile
import zipfile

import pytest

from payoff import InputError
from payoff.tables import limits
from payoff.tables.addresses import documents_in
from payoff.tables.pieces import read_pieces, text_size
from payoff.tables.read import read_table

FRENCH = "Le café était fermé, et la crème brûlée coûtait très cher à côté de l'hôtel."
FILES = {
    "set/good/2.txt": FRENCH.encode("cp1252"),
    "set/good/10.txt": "A fine film, and a long one.\r\nWe would see it again.".encode("utf-16"),
    "set/bad/licence_row.txt": b"\xef\xbb\xbfNobody in the room liked it.\n",
    "set/bad/empty.txt": b"",
    "set/bad/poster.png": b"\x89PNG\0\0",
    "set/bad/.DS_Store": b"\0\0",
    "set/README.txt": b"These are some reviews of films.",
    "data.README.2.0": b"These are some reviews of films.",
    "__MACOSX/set/good/2.txt": b"\0\5",
}


def packed(folder, form, files):
    path = folder / f"reviews.{form}"
    if form == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    elif form.startswith("tar"):
        with tarfile.open(path, "w:" + form[4:]) as archive:
            for name, data in files.items():
                member = tarfile.TarInfo("./" + name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    else:
        for name, data in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
    return path


@pytest.mark.parametrize("form", ["folder", "zip", "tar", "tar.gz"])
def test_a_file_is_a_row_and_a_subfolder_its_label(tmp_path, form):
    path = packed(tmp_path, form, FILES)
    table = read_table(path, {})
    assert table.cells.rows() == [
        ("set/bad/empty.txt", "bad", None),
        ("set/bad/licence_row.txt", "bad", "Nobody in the room liked it."),
        ("set/good/2.txt", "good", FRENCH),
        ("set/good/10.txt", "good", "A fine film, and a long one.\nWe would see it again."),
    ]
    assert {each.name: each.kind for each in table.fields()} == {"document": "id", "label": "category", "text": "text"}
    assert any("poster.png" in note.message for note in table.findings)
    assert not text_size(path) or read_pieces(path, {}) is None


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["a.txt", "b.txt"], None),
        (["all/a.txt", "all/b.txt"], None),
        (["test/0/a", "train/0/b", "train/1/c"], ["0", "0", "1"]),
        (["a/2020/x.md", "b/2020/y.md", "loose.txt"], ["a", "b", None]),
    ],
)
def test_labels(tmp_path, paths, labels):
    table = read_table(packed(tmp_path, "folder", dict.fromkeys(paths, b"Good, on the whole")), {})
    assert table.cells.to_dict(as_series=False).get("label") == labels


@pytest.mark.parametrize(
    "text",
    [
        "label\ttext\nham\tSee you at the station at six\nspam\tYou have won a very large prize\n",
        "name, comment\nAnn, it was a very good day\nBo, it was not so good a day\n",
        "colour size shape taste\nred small round sweet\ngreen large long sour\n",
        "Sales of all the shops by day\nday,spend\n1,2\n2,3\n",
        "spend\n1\n2\n",
    ],
)
def test_txt_files_that_are_tables_are_stacked(tmp_path, text):
    table = read_table(packed(tmp_path, "folder", dict.fromkeys(["a.txt", "b.txt"], text.encode())), {})
    assert table.source["files"] == ["a.txt", "b.txt"]


@pytest.mark.parametrize("form", ["folder", "zip", "tar.gz"])
def test_the_size_limit_holds(tmp_path, form, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 30_000)
    with pytest.raises(InputError, match="limit"):
        read_table(packed(tmp_path, form, dict.fromkeys("abcd", b"one more word here " * 500)), {})


def test_a_tar_cut_between_files_is_refused(tmp_path):
    path = packed(tmp_path, "tar", dict.fromkeys("abcd", b"one more word here"))
    path.write_bytes(path.read_bytes()[:3072])
    with pytest.raises(InputError, match="cut short"):
        read_table(path, {})


def test_lists_of_items_are_not_documents(tmp_path):
    baskets = b"whole milk,brown bread,salted butter\nripe fruit,soft cheese\ntea,jam,rolls,bottled water\n"
    assert not documents_in(str(packed(tmp_path, "folder", dict.fromkeys(["a.txt", "b.txt"], baskets))))
