"""What every question shares: checking its options, recording how to repeat it, and writing what was asked for."""

import inspect
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from numbers import Number
from pathlib import Path
from typing import Any, ParamSpec, cast, get_args

from payoff import words
from payoff.errors import InputError, suggest
from payoff.options import DEFAULT_SEED, Output
from payoff.results.result import REPORT, ROWS, SUMMARY, Result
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
        inputs = [
            Path(value).expanduser()
            for value in (*bound.args, *settings.values())
            # Path.is_file would raise on an amount too long to be a file's name.
            if isinstance(value, str | os.PathLike) and os.path.isfile(os.path.expanduser(value))  # noqa: PTH111, PTH113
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
        result = replace(result, provenance=provenance, inputs=[*result.inputs, *inputs])
        _write_output(result, output)
        return result

    return cast(Callable[_Parameters, Result], ask)


def command_line(name: str, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> str:
    parts = ["payoff", name, *(shlex.quote(_typed(argument)) for argument in arguments)]
    for option, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, bool) and option != "positive":
                parts.append(words.flag(option if value else f"no_{option}"))
            else:
                parts.append(words.flag(option, _typed(value)))
    return " ".join(parts)


def _typed(value: Any) -> str:
    """A value as it would be typed; a frame or a model in memory has only a placeholder."""
    if isinstance(value, str | Number | os.PathLike):
        return str(value)
    return "TABLE" if hasattr(type(value), "columns") else type(value).__name__.upper()


def _check_output(output: Output, inputs: list[Path]) -> None:
    """Refuse before the work, not after it."""
    from payoff.tables.write import ROW_FORMATS, check_destinations

    paths = [Path(output["out"]).expanduser() / name for name in (REPORT, SUMMARY, ROWS)] if "out" in output else []
    if (rows := output.get("rows", "-")) != "-":
        paths.append(Path(rows).expanduser())
        if Path(rows).suffix.lower() not in ROW_FORMATS:
            raise InputError(f'--rows writes {words.listed([*ROW_FORMATS, "-"], joiner="or")}, not "{rows}".')
    check_destinations(paths, inputs)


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
