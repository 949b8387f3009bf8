"""The files inside a zip or tar, read in memory."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from payoff import words
from payoff.errors import InputError
from payoff.tables.addresses import is_side_file
from payoff.tables.limits import check_bytes
from payoff.tables.prose import HEAD_BYTES, is_hidden
from payoff.tables.sources import UNPACKING_ERRORS, is_tar


@dataclass(frozen=True)
class Archive:
    name: str
    openers: dict[str, Callable[[], IO[bytes] | None]]

    @property
    def paths(self) -> list[str]:
        return list(self.openers)

    def read(self, path: str, most: int = -1) -> bytes:
        with _unpacking(self.name):
            file = self.openers[path]()
            return file.read(most) if file else b""

    def head(self, path: str) -> bytes:
        return self.read(path, HEAD_BYTES)

    def only_file(self) -> str:
        paths = [path for path in self.paths if not is_side_file(path.rpartition("/")[2])]
        if len(paths) != 1:
            held = words.listed(paths) or "no table"
            raise InputError(f"{self.name} holds {held}. Unpack it, and name one table or the folder.")
        return paths[0]


def open_archive(name: str, data: bytes) -> Archive:
    """Hidden files and links are passed over."""
    files: list[tuple[str, int, Callable[[], IO[bytes] | None]]]
    with _unpacking(name):
        if is_tar(data):
            tar = tarfile.TarFile(fileobj=io.BytesIO(data))
            files = [(each.name, each.size, partial(tar.extractfile, each)) for each in tar if each.isfile()]
            # A tar that stops between two files raises nothing.
            if data[tar.offset : tar.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it is cut short")
        else:
            zipped = zipfile.ZipFile(io.BytesIO(data))
            members = [each for each in zipped.infolist() if not each.is_dir()]
            files = [(each.filename, each.file_size, partial(zipped.open, each)) for each in members]
    openers = {path.replace("\\", "/").removeprefix("./").lstrip("/"): opener for path, _, opener in files}
    check_bytes(name, sum(size for _, size, _ in files))
    return Archive(name, {path: opener for path, opener in openers.items() if not is_hidden(path)})


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (*UNPACKING_ERRORS, tarfile.TarError) as error:
        raise InputError(f"cannot unpack {name} ({error}). Unpack it yourself, or fetch it again.") from error
