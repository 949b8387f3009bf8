"""The regions of a shapefile or of GeoJSON."""

import codecs
import hashlib
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.tables import addresses
from payoff.tables.archives import open_archive
from payoff.tables.formats.dbase import read_dbase
from payoff.tables.prose import is_hidden
from payoff.tables.sources import as_utf8, is_archive, read_bytes, unpack

_SHAPEFILE = b"\0\0\x27\x0a"
# Python writes these for a blank property, though JSON forbids them.
_NOT_A_NUMBER = re.compile(rb'":\s*(NaN|-?Infinity)(?=\s*[,}])')
_POLYGONS = (5, 15, 25)
_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


@dataclass(frozen=True)
class Rings:
    """Closed outlines, end to end in `points`. Each belongs to a shape, as its edge or as a hole in it."""

    points: Floats
    sizes: Ints
    shape: Ints
    is_hole: Mask

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def areas(self) -> Floats:
        """Positive for a ring that runs anticlockwise."""
        x, y = self.points.T
        # Measured from each ring's start, so that a small ring far from the origin keeps its sign.
        x = x - np.repeat(x[self.starts], self.sizes)
        rise = np.roll(y, -1)
        rise[self.starts + self.sizes - 1] = y[self.starts]
        rise -= np.roll(y, 1)
        x *= rise
        return np.add.reduceat(x, self.starts) / 2

    def only(self, kept: Mask) -> "Rings":
        return Rings(self.points[np.repeat(kept, self.sizes)], self.sizes[kept], self.shape[kept], self.is_hole[kept])


@dataclass(frozen=True)
class Shapes:
    name: str
    rings: Rings
    # A row a shape.
    fields: pl.DataFrame
    # The coordinate system, as the file states it.
    system: str
    sha256: str = ""

    @property
    def is_in_degrees(self) -> bool:
        east, north = (float(np.abs(axis).max()) for axis in self.rings.points.T)
        is_projected = re.search("PROJCS|PROJCRS|LOCAL_CS", self.system, re.IGNORECASE)
        return not is_projected and east < 361 and north < 91


def read_shapes(source: str) -> Shapes:
    if addresses.scheme(source):
        raise InputError(f"{addresses.without_secrets(source)} is an address, where a file is needed. Download it.")
    source, layer = addresses.split_part(source)
    path = addresses.local_path(source)
    if path.is_dir():
        return _read_among(path.name, addresses.files_within(path), lambda file: read_bytes(path / file), layer)
    data = unpack(path.name, read_bytes(path))
    if is_archive(data):
        archive = open_archive(path.name, data)
        return _read_among(path.name, archive.paths, archive.read, layer)
    if path.suffix.lower() not in _PARTS:
        return _read_geojson(path.name, data)
    beside = [file.name for file in path.parent.iterdir() if file.stem.lower() == path.stem.lower()]
    return _read_among(path.name, beside, lambda file: data if file == path.name else read_bytes(path.parent / file))


def _read_among(name: str, files: list[str], read: Callable[[str], bytes], layer: str | None = None) -> Shapes:
    def ending(*suffixes: str) -> list[str]:
        return sorted(file for file in files if file.lower().endswith(suffixes) and not is_hidden(file))

    layers = ending(".shp", ".geojson") or ending(".json")
    chosen = [file for file in layers if layer is None or re.search(rf"(^|/){re.escape(layer)}(\.\w+)?$", file)]
    if len(chosen) != 1:
        remedy = f"Name one, as in {name}#{layers[0]}." if layers else "Give a .shp file, a zip of one, or GeoJSON."
        raise InputError(f"{name} holds {words.listed(layers) or 'no shapes'}. {remedy}")
    if not chosen[0].lower().endswith(".shp"):
        return _read_geojson(name, read(chosen[0]))
    wanted = {chosen[0][:-4].lower() + suffix: suffix for suffix in _PARTS if suffix != ".shx"}
    return _read_shapefile(name, {wanted[file.lower()]: read(file) for file in files if file.lower() in wanted})


def _read_shapefile(name: str, parts: dict[str, bytes]) -> Shapes:
    if ".dbf" not in parts:
        raise InputError(f"{name} has no .dbf file with it, which names its regions. Put the two side by side.")
    table, is_live = read_dbase(f"the .dbf of {name}", parts[".dbf"], _code_page(parts.get(".cpg", b"")))
    try:
        records = list(_shapefile_records(parts[".shp"]))
    except (struct.error, ValueError):
        raise InputError(f"{name} is a damaged shapefile, or is cut short. Export it again.") from None
    if len(records) != len(is_live):
        raise InputError(f"{name} has {len(records):,} shapes and its .dbf {len(is_live):,} rows. Export both again.")
    live = (record for record, lives in zip(records, is_live, strict=True) if lives)
    rings = _joined(name, [(ring, shape, False) for shape, record in enumerate(live) for ring in record])
    # A hole runs against its edge. The largest ring is an edge, whichever way the writer wound it.
    areas = rings.areas()
    largest = np.lexsort((np.abs(areas), rings.shape))[np.searchsorted(rings.shape, rings.shape, side="right") - 1]
    rings = replace(rings, is_hole=areas * areas[largest] < 0)
    digest = hashlib.sha256(parts[".shp"] + parts[".dbf"]).hexdigest()
    return Shapes(name, rings, table.stored, parts.get(".prj", b"").decode("utf-8-sig", "replace"), digest)


def _code_page(stated: bytes) -> str | None:
    spelt = re.sub(r"^(ANSI|OEM) ?", "", stated.decode("utf-8-sig", "replace").strip())
    try:
        return codecs.lookup(re.sub(r"^8859-?", "iso8859-", spelt).replace("65001", "utf-8")).name
    except (LookupError, ValueError):
        return None


def _shapefile_records(data: bytes) -> Iterator[list[Floats]]:
    if not data.startswith(_SHAPEFILE):
        raise ValueError
    at, end = 100, 2 * struct.unpack_from(">I", data, 24)[0]
    while at < end:
        (length,), (kind,) = struct.unpack_from(">I", data, at + 4), struct.unpack_from("<I", data, at + 8)
        rings = []
        if kind in _POLYGONS:
            parts, size = struct.unpack_from("<II", data, at + 44)
            if 44 + 4 * parts + 16 * size > 2 * length:
                raise ValueError
            points = np.frombuffer(data, "<f8", 2 * size, at + 52 + 4 * parts).reshape(size, 2)
            rings = [
                points[start:stop] for start, stop in pairwise([*struct.unpack_from(f"<{parts}I", data, at + 52), size])
            ]
        yield rings
        at += 8 + 2 * length


class _Feature(msgspec.Struct):
    # Decoded one at a time, since lists of numbers take many times the room of arrays.
    geometry: msgspec.Raw = msgspec.Raw(b"null")
    properties: dict[str, Any] | None = None
    id: str | int | float | None = None


class _Collection(_Feature):
    type: str = ""
    features: list[_Feature] = []
    crs: dict[str, Any] | None = None


def _read_geojson(name: str, data: bytes) -> Shapes:
    try:
        whole = msgspec.json.decode(_NOT_A_NUMBER.sub(b'":null', as_utf8(name, data, None)[0]), type=_Collection)
        features = [whole] if whole.type == "Feature" else whole.features
        rings = [
            (_as_points(ring), shape, place > 0)
            for shape, feature in enumerate(features)
            for polygon in _polygons(msgspec.json.decode(feature.geometry))
            for place, ring in enumerate(polygon)
        ]
        system = str((whole.crs or {}).get("properties", {}).get("name", ""))
    except (msgspec.MsgspecError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        remedy = "Export it again, and give the table first, then its shapes."
        raise InputError(f"{name} is neither GeoJSON nor a shapefile ({error}). {remedy}") from None
    if whole.type == "Topology":
        raise InputError(f"{name} is TopoJSON. Export it as GeoJSON or as a shapefile.")
    records = [feature.properties or {} for feature in features]
    columns = {field: [record.get(field) for record in records] for field in dict.fromkeys(chain(*records))}
    if any(feature.id is not None for feature in features):
        columns["feature id" if "id" in columns else "id"] = [feature.id for feature in features]
    texts = {field: [cell if cell is None else str(cell) for cell in cells] for field, cells in columns.items()}
    fields = pl.DataFrame(texts, schema=dict.fromkeys(texts, pl.String))
    return Shapes(name, _joined(name, rings), fields, system, hashlib.sha256(data).hexdigest())


def _polygons(geometry: Any) -> list[Any]:
    kind = geometry and geometry["type"]
    if kind == "GeometryCollection":
        return [polygon for part in geometry["geometries"] for polygon in _polygons(part)]
    return [geometry["coordinates"]] if kind == "Polygon" else geometry["coordinates"] if kind == "MultiPolygon" else []


def _as_points(ring: list[list[float]]) -> Floats:
    """A position may have a height too."""
    return np.array([[point[0] for point in ring], [point[1] for point in ring]], float).T


def _joined(name: str, found: list[tuple[Floats, int, bool]]) -> Rings:
    if not (found := [ring for ring in found if len(ring[0]) > 2]):
        raise InputError(f"{name} has no areas to shade. Give polygons, rather than points or lines.")
    rings, shapes, holes = zip(*found, strict=True)
    points = np.concatenate(rings)
    if not np.abs(points).max() < 1e12:
        raise InputError(f"{name} has coordinates that are blank or endless. Export it again.")
    return Rings(points, np.array(list(map(len, rings))), np.array(shapes), np.array(holes))
