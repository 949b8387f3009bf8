"""Reading the parts of a model file, without believing the sizes that they claim."""

import io
import math
import zipfile
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np

MAX_DEPTH = 64
# An empty array takes no bytes whatever its other side, which would still be looped over.
_LONGEST_EMPTY_SIDE = 2**20


class Members:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._unread = archive, {member.filename: member for member in archive.infolist()}

    def read(self, name: str) -> bytes:
        """Each only once, or a small file could name one large array a million times."""
        if (member := self._unread.pop(name, None)) is None:
            raise ValueError(f"{name} is missing, or is used twice")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed in an unknown way")
        with self._archive.open(member) as file:
            return file.read(member.file_size)

    def array(self, _: type, name: str) -> np.ndarray:
        content = self.read(name)
        file = io.BytesIO(content)
        try:
            np.lib.format.read_magic(file)
            shape, _order, dtype = np.lib.format.read_array_header_1_0(file)
        except (SyntaxError, TokenError):
            raise ValueError(f"{name} has a damaged header") from None
        size = math.prod(shape) * dtype.itemsize
        if size != len(content) - file.tell() or not all(0 <= side <= (size or _LONGEST_EMPTY_SIDE) for side in shape):
            raise ValueError(f"{name} is not of the size that it claims")
        array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise ValueError(f"{name} does not hold finite numbers")
        return array


def check_all_read(written: Any, read: Any, depth: int = 0) -> None:
    """A field that this release does not know might change the scores, so it cannot be skipped."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested over {MAX_DEPTH} deep, the limit")
    if isinstance(read, msgspec.Struct):
        for name in written.keys() - {"type"}:
            if name not in read.__struct_fields__:
                raise ValueError(f'it has an unknown field "{name}"')
            check_all_read(written[name], getattr(read, name), depth + 1)
    elif isinstance(read, dict):
        for name, value in read.items():
            check_all_read(written[name], value, depth + 1)
    elif isinstance(read, tuple) and read and isinstance(read[0], msgspec.Struct):
        for one, other in zip(written, read, strict=True):
            check_all_read(one, other, depth + 1)
