"""The model file: a zip of one JSON document and NumPy arrays. Loading it runs no code."""

import io
import os
import pkgutil
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import polars as pl

from payoff.errors import InputError
from payoff.models.archive import Members, check_all_read
from payoff.models.checks import check_model
from payoff.models.model import Model
from payoff.models.patterns.pattern import PatternModel
from payoff.models.uplift import UpliftModel
from payoff.tables.sources import read_bytes
from payoff.version import __version__
from payoff.words import shortened

FORMAT = 1
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_DOCUMENT_BYTES = 128 * 2**20
_DOCUMENT = "model.json"
# By name, so that scoring one kind of model imports no other.
_KINDS = {
    "prediction": "payoff.models.model:Model",
    "uplift": "payoff.models.uplift:UpliftModel",
    "cluster": "payoff.models.patterns.clusters:ClusterModel",
    "anomalies": "payoff.models.patterns.anomalies:AnomalyModel",
    "reduce": "payoff.models.patterns.components:ComponentModel",
    "recommend": "payoff.models.patterns.recommender:Recommender",
}
# What a damaged archive, document or array raises on the way to a first prediction.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError, pl.exceptions.PolarsError),
    *(EOFError, LookupError, ValueError, TypeError, RuntimeError, ArithmeticError, MemoryError),
)


Saved = Model | UpliftModel | PatternModel


class _AnyFormat(msgspec.Struct):
    format: int


class _Document(msgspec.Struct, omit_defaults=True):
    format: int
    written_by: str
    model: msgspec.Raw
    kind: str = "prediction"


def can_be_saved(model: Saved) -> bool:
    """A scikit-learn estimator cannot, short of a pickle, which would run code when it was loaded."""
    return not isinstance(model, Model) or model.is_all_ours()


def write_model(model: Saved, file: IO[bytes]) -> None:
    if isinstance(model, Model) and not can_be_saved(model):
        raise InputError(
            f"{model.name} is a Python object, which the plain-data model file cannot hold. "
            "Use the result in Python, or name one of Payoff's own learners with model=."
        )
    with zipfile.ZipFile(file, "w") as archive:

        def add(name: str, content: bytes) -> str:
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
            return name

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            content = io.BytesIO()
            np.save(content, value, allow_pickle=False)
            return add(f"arrays/{len(archive.filelist)}.npy", content.getvalue())

        described = msgspec.Raw(msgspec.json.encode(model, enc_hook=store))
        add(_DOCUMENT, msgspec.json.encode(_Document(FORMAT, f"payoff {__version__}", described, _kind(model))))


def _kind(model: Saved) -> str:
    if isinstance(model, PatternModel):
        return model.command
    return "uplift" if isinstance(model, UpliftModel) else "prediction"


def as_model(source: object) -> Model:
    """For a question that takes only a model of an outcome."""
    if isinstance(model := as_acting_model(source), UpliftModel):
        raise InputError(
            "this is a model of effects, made by uplift, whose report says whom the action moves. "
            "Apply it with score, or pass a model from decide or train."
        )
    return model


def as_acting_model(source: object) -> Model | UpliftModel:
    """For a question that takes a model of an outcome or of effects."""
    if isinstance(model := as_any_model(source), PatternModel):
        raise InputError(
            f"this model was made by {model.command}. Apply it with score, or pass one from decide or train."
        )
    return model


def as_any_model(source: object) -> Saved:
    """A model, from itself, its file, or the folder that holds model.payoff."""
    if isinstance(source, Saved):
        return source
    if not isinstance(source, str | PathLike):
        raise InputError(f"a model is a model.payoff file or a result's .model, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    return read_model(path / "model.payoff" if path.is_dir() else path)


def read_model(path: Path) -> Saved:
    if os.path.isfile(path) and path.stat().st_size > MAX_UNPACKED_BYTES:  # noqa: PTH113
        raise InputError(f"{path.name} is over {MAX_UNPACKED_BYTES // 2**30} GB, the limit. Learn from fewer rows.")
    data = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 2**30} GB, the limit")
            if archive.getinfo(_DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
                raise ValueError(f"{_DOCUMENT} is over {MAX_DOCUMENT_BYTES // 2**20} MB, the limit")
            members = Members(archive)
            text = members.read(_DOCUMENT)
            if (written := msgspec.json.decode(text, type=_AnyFormat).format) <= FORMAT:
                return _decode(msgspec.json.decode(text, type=_Document), members)
    except _DAMAGE as error:
        remedy = (
            "Copy the model.payoff again, or run the command that made it. If a newer Payoff did, upgrade this one."
        )
        if path.suffix != ".payoff":
            remedy = "Name the model.payoff, or the folder that holds it. It comes before the table."
        why = shortened(str(error).rstrip("."), 200)
        raise InputError(f"{path.name} is not a whole Payoff model ({why}). {remedy}") from error
    raise InputError(
        f"{path.name} has format {written}, and this Payoff reads up to {FORMAT}. "
        "Upgrade with `pip install --upgrade .` in a current clone."
    )


def _decode(document: _Document, members: Members) -> Saved:
    if document.format < 1:
        raise ValueError(f"there is no format {document.format}")
    if document.kind not in _KINDS:
        raise ValueError(f'it is of an unknown kind, "{document.kind}"')
    kind = pkgutil.resolve_name(_KINDS[document.kind])
    model: Saved = msgspec.json.decode(document.model, type=kind, dec_hook=members.array)
    check_all_read(msgspec.json.decode(document.model), model)
    check_model(model)
    return model
