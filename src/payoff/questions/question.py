"""What every question shares: checking its options, recording how to repeat it, and writing what was asked for."""

import inspect
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import wraps
from numbers import Number
from pathlib import Path
from typing import Any, ParamSpec, cast, get_args

from payoff import words
from payoff.errors import InputError, suggest
from payoff.options import DEFAULT_SEED, Output, Source
from payoff.results.result import MODEL, REPORT, ROWS, SUMMARY, WORKBOOK, Result
from payoff.tables import addresses
from payoff.version import __version__

_Parameters = ParamSpec("_Parameters")


class UnknownOption(InputError, TypeError):
    """A misspelt keyword is bad input, and is also what Python calls a TypeError."""


def option_group(function: Callable[..., Any]) -> Any:
    """The TypedDict in the function's `**options: Unpack[...]`."""
    return get_args(function.__annotations__["options"])[0]


def question(function: Callable[_Parameters, Result]) -> Callable[_Parameters, Result]:
    signature, known = inspect.signature(function), option_group(function).__annotations__

    @wraps(function)
    def ask(*args: Any, **keywords: Any) -> Result:
        bound = signature.bind(*args, **{name: value for name, value in keywords.items() if value is not None})
        options = bound.kwargs
        for name in options.keys() - known.keys():
            raise UnknownOption(f'{function.__name__} has no option "{name}". {suggest(name, known, "options")}')
        settings = {name: options[name] for name in known if name in options and name not in Output.__annotations__}
        # Only a table's name is a pattern or a folder: `--ignore "*"` is not, nor is the folder of a model.
        models = [bound.arguments.get("model")]
        given = [*bound.args, *(value for name, value in settings.items() if get_args(known[name])[0] is Source)]
        sources = [source for source in _texts(given) if source not in _texts(models)]
        _check_parts(sources, settings)
        inputs = [
            *(file for source in sources for file in addresses.local_files(source)),
            # Path.is_file would raise on an amount too long to be a file's name.
            *filter(os.path.isfile, map(addresses.local_path, _texts([*models, *settings.values()]))),
        ]
        output = cast(Output, options)
        _check_output(output, inputs)
        result = function(*bound.args, **options)
        provenance = {
            "version": __version__,
            "seed": options.get("seed", DEFAULT_SEED),
            "command": command_line(function.__name__, bound.args, settings),
            "inputs": [],
            **result.provenance,
        }
        next_step = f"{_still_to_save(result, output)}\n{result.next_step}".strip()
        result = replace(result, provenance=provenance, inputs=[*result.inputs, *inputs], next_step=next_step)
        _write_output(result, output)
        return result

    return cast(Callable[_Parameters, Result], ask)


def _texts(values: Iterable[Any]) -> list[str]:
    return [os.fspath(value) for value in values if isinstance(value, str | os.PathLike)]


def _check_parts(sources: list[str], settings: Mapping[str, Any]) -> None:
    """A --query or --sheet must not go unused, nor give the same rows for two tables."""
    whole = [source for source in sources if addresses.split_part(source)[1] is None]
    if "query" in settings and not any(map(addresses.is_database, whole)):
        raise InputError("--query reads from a database, and none is named. Drop it, or give a database's address.")
    for option in settings.keys() & {"query", "sheet"}:
        if len(set(whole)) < len(whole):
            raise InputError(f"--{option} would give the same rows twice. End the second table's name with #NAME.")


def command_line(name: str, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> str:
    parts = ["payoff", name, *(shlex.quote(_typed(argument)) for argument in arguments if argument is not None)]
    for option, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, bool) and option != "positive":
                parts.append(words.flag(option if value else f"no_{option}"))
            else:
                parts.append(words.flag(option, _typed(value)))
    return " ".join(parts)


def _typed(value: Any) -> str:
    """A value as it would be typed; a frame or a model in memory has only a placeholder."""
    if isinstance(value, str | Number | date | os.PathLike):
        return addresses.without_secrets(str(value))
    return "TABLE" if hasattr(type(value), "columns") else type(value).__name__.upper()


def _check_output(output: Output, inputs: list[Path]) -> None:
    """Refuse before the work, not after it."""
    from payoff.tables.write import ROW_FORMATS, check_destinations

    paths = (
        [Path(output["out"]).expanduser() / name for name in (REPORT, SUMMARY, ROWS, WORKBOOK)]
        if "out" in output
        else []
    )
    if (rows := output.get("rows", "-")) != "-":
        paths.append(Path(rows).expanduser())
        if Path(rows).suffix.lower() not in ROW_FORMATS:
            raise InputError(f'--rows writes {words.listed([*ROW_FORMATS, "-"], joiner="or")}, not "{rows}".')
    check_destinations(paths, inputs)


def _still_to_save(result: Result, output: Output) -> str:
    """The one place that advises --out or --rows, so that no next step asks for what was just given."""
    if "out" in output:
        return ""
    if result.out_saves or (result.model is not None and MODEL in result.files()):
        return f"Add --out DIR to save {result.out_saves or 'the model'}."
    return f"Add --rows {ROWS} to save {result.rows_saves}." if result.rows_saves and "rows" not in output else ""


def rows_file(output: Output) -> Path:
    """Where the rows are saved, or would be on that advice, for a next step that reads them."""
    is_named = "out" not in output and output.get("rows", "-") != "-"
    return Path(output["rows"]) if is_named else Path(output.get("out", "")) / ROWS


def _write_output(result: Result, output: Output) -> None:
    from payoff.tables.write import print_rows, write_files

    writers = {}
    if "out" in output:
        writers = {Path(output["out"]).expanduser() / name: writer for name, writer in result.files().items()}
    rows = output.get("rows")
    if rows is not None and result.row_table is None:
        raise InputError("this result has no per-row table. Drop --rows; --out writes what there is.")
    if rows not in (None, "-") and result.row_table is not None:
        path = Path(str(rows)).expanduser()
        writers[path] = result.row_table.writer(path.suffix.lower())
    write_files(writers, result.inputs)
    if rows == "-" and result.row_table is not None:
        print_rows(result.row_table)
