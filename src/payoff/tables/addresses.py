"""What the name of a source points to, and how to show it. This loads no data library."""

import glob
import os
import re
from pathlib import Path
from urllib.parse import unquote

from payoff.tables.prose import HEAD_BYTES, documents_among, is_about_the_rest, is_hidden, mostly_prose

STANDARD_INPUT = "-"
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".parquet", ".json", ".jsonl", ".ndjson", ".arff"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".zip"),
)
_HIDDEN = "***"
# One slash is enough, since a Path folds the two. One letter is not: that is a Windows drive.
_ADDRESS = re.compile(r"\s*([a-z][a-z0-9+.:-]+):(/{1,2})(.*)", re.IGNORECASE | re.DOTALL)
_LIKE_A_TOKEN = re.compile(r"[;:=]|[\w-]{32}|(?=[^\W_]*(\d|[a-z][A-Z]))[^\W_]{12}")


def scheme(source: str) -> str | None:
    """`https` or `postgresql`, without any +driver; None for a path."""
    found = _ADDRESS.fullmatch(source)
    return found[1].lower().partition("+")[0] if found else None


def without_secrets(source: str) -> str:
    """An address without its login, parameters or token-like folders. Anything else as it is."""
    found = _ADDRESS.fullmatch(source)
    if not found or scheme(source) == "sqlite":
        return source.partition("?")[0] if found else source
    start = f"{found[1]}:{found[2]}"
    if has_unclear_login(source):
        return start + _HIDDEN
    authority, path, parameters, part = _pieces(found[3])
    login, _, host = authority.rpartition("@")
    folders = [_HIDDEN if _LIKE_A_TOKEN.search(folder) else folder for folder in path.split("/")]
    return "".join(
        [
            start,
            f"{_HIDDEN}@" if login else "",
            re.sub(";.*", "", host),
            "/".join(folders),
            f"?{_HIDDEN}" if parameters else "",
            f"#{_HIDDEN}" if part and (parameters or _LIKE_A_TOKEN.search(part)) else part,
        ]
    )


def has_unclear_login(source: str) -> bool:
    """Whether a bare / ? or # may stand inside a password, so that no part of the address is safe to use or show."""
    rest = source.partition(":/")[2].removeprefix("/")
    authority = _pieces(rest)[0]
    if "@" in rest[len(authority) :]:
        return ":" in authority or "@" in authority
    return not re.fullmatch(r"(\[.*\]|[^:]*)(:\d*)?", authority.rpartition("@")[2])


def _pieces(rest: str) -> tuple[str, ...]:
    pieces = re.fullmatch(r"([^/?#]*)([^?#]*)([^#]*)(.*)", rest, re.DOTALL)
    return pieces.groups() if pieces else ()


def short_name(source: str) -> str:
    """What messages call a source: its file's or database's name."""
    if scheme(source) is None:
        return "standard input" if source == STANDARD_INPUT else Path(source).name or source
    shown = re.split("[?#]", without_secrets(source))[0].rpartition("@")[2]
    return unquote(next((name for name in reversed(shown.split("/")) if name not in ("", _HIDDEN)), "the address"))


def split_part(source: str) -> tuple[str, str | None]:
    """`book.xlsx#May` names a sheet, and `shop.db#orders` a table or a query."""
    if scheme(source) in (None, "sqlite"):
        cuts = [len(source), *(mark.start() for mark in reversed(list(re.finditer("#", source))))]
        cut = next((cut for cut in cuts if os.path.exists(local_path(source[:cut]))), len(source))  # noqa: PTH110
        return source[:cut], source[cut + 1 :] or None
    address, _, part = source.partition("#")
    # A web address may carry a token there, which a message about a missing sheet would quote.
    may_be_secret = not is_database(source) and without_secrets(source).endswith(f"#{_HIDDEN}")
    return (source, None) if has_unclear_login(source) or may_be_secret else (address, part or None)


def local_path(source: str) -> Path:
    """The file behind a path or an SQLite address."""
    if scheme(source) == "sqlite":
        source = unquote(re.sub(r"^[^:]*:/{1,3}", "", source).partition("?")[0])
    # Path.expanduser raises on Excel's ~$lock files.
    return Path(os.path.expanduser(source))  # noqa: PTH111


def local_files(source: str) -> list[Path]:
    """The files on this machine that reading the source would open, in the order of their names."""
    if source == STANDARD_INPUT:
        return [Path("/dev/stdin")]
    if not source or scheme(source) not in (None, "sqlite"):
        return []
    path = local_path(split_part(source)[0])
    if documents := documents_in(source):
        return [path / document for document in documents]
    # Path's own tests raise on text too long to be a file's name.
    if os.path.isdir(path):  # noqa: PTH112
        found = [file for file in map(Path, glob.glob(f"{glob.escape(str(path))}/*")) if _is_named_as_table(file)]  # noqa: PTH207
    elif os.path.exists(path):  # noqa: PTH110
        return [path]
    else:
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    return sorted((file for file in found if file.is_file() and not file.name.startswith("~$")), key=as_people_sort)


def documents_in(source: str) -> list[str]:
    """The paths inside a folder of documents. A folder with tables of its own has none, nor has any other source."""
    folder = local_path(source)
    if not source or not os.path.isdir(folder) or not os.access(folder, os.R_OK):  # noqa: PTH112
        return []

    def head(path: str) -> bytes:
        if not os.access(folder / path, os.R_OK):
            return b""
        with (folder / path).open("rb") as file:
            return file.read(HEAD_BYTES)

    own = [file.name for file in folder.iterdir() if file.is_file() and _is_named_as_table(file)]
    own = [name for name in own if not is_hidden(name) and not is_about_the_rest(name)]
    if any(not name.lower().endswith(".txt") for name in own) or (own and not mostly_prose(own, head)):
        return []
    return documents_among(files_within(folder), head)


def files_within(folder: Path) -> list[str]:
    """At any depth, without hidden files."""
    # Links to folders are followed at the top alone, so that none can lead in a circle.
    tops = [top for top in folder.iterdir() if not is_hidden(top.name) and top.resolve() != folder.resolve()]
    files = [*tops, *(Path(root, name) for top in tops for root, _, names in os.walk(top) for name in names)]
    found = (file.relative_to(folder).as_posix() for file in files if file.is_file())
    return sorted((path for path in found if not is_hidden(path)), key=as_people_sort)


def is_side_file(name: str) -> bool:
    return name.lower().startswith((".", "readme", "licen"))


def _is_named_as_table(file: Path) -> bool:
    return file.suffix.lower() in TABLE_SUFFIXES and not is_side_file(file.name)


def as_people_sort(file: Path | str) -> str:
    """week2 before week10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file))


def is_database(source: str) -> bool:
    if scheme(source) is not None:
        return scheme(source) not in ("http", "https")
    path = local_path(split_part(source)[0])
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
