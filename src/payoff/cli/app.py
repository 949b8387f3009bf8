"""Run a command: parse it, ask the question, print the result and choose the exit status."""

import gc
import inspect
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from cyclopts import App, CycloptsError, Group

import payoff
from payoff import words
from payoff.cli.preloading import preload
from payoff.cli.signatures import command_signature, usage
from payoff.errors import InputError
from payoff.results.result import MODEL, REPORT, Result
from payoff.results.terminal import WIDTH, printable, render_text
from payoff.tables.addresses import short_name, without_secrets

# Not by getattr, which would load the estimators, and scikit-learn with them.
QUESTIONS: dict[str, Callable[..., Result]] = {
    name: value for name, value in sorted(vars(payoff).items()) if inspect.isfunction(value) and name[0] != "_"
}
# By the folder of questions/ that a command is in.
_AREAS = {
    "predict": Group("Predict and decide", sort_key=0),
    "cause": Group("Find what an action changes", sort_key=1),
    "discover": Group("Discover patterns", sort_key=2),
    "data": Group("Get and check data", sort_key=3),
    "operate": Group("Put a model to work", sort_key=4),
}
_OVERVIEWS = ((), ("--help",), ("-h",), ("--version",))
_ALWAYS_WRITE = ("decide", "train", "uplift", "demo")
_BOOST = (*_ALWAYS_WRITE, "effect", "tune", "worth")
BAD_INPUT, DRIFT, INTERRUPTED = 2, 3, 130


def main() -> None:
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        # A normal exit would wait for the folds that are still training.
        os._exit(INTERRUPTED)
    except BrokenPipeError:
        os._exit(0)
    # Spares the exit a last collection over everything that was imported.
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    try:
        status = build_app(arguments)(arguments, print_error=False, exit_on_error=False, result_action="return_value")
    except (InputError, CycloptsError) as error:
        command = f" {arguments[0]}" if arguments and arguments[0] in QUESTIONS else ""
        remedy = f" See `payoff{command} --help`." if isinstance(error, CycloptsError) else ""
        # The parser repeats what was typed, which may be an address with a password.
        message = re.sub(r"\w[\w+.-]+://\S*[^\s:.,]", lambda address: without_secrets(address[0]), str(error))
        print(f"Error: {printable(message)}{remedy}", file=sys.stderr)
        return BAD_INPUT
    return status or 0


def build_app(arguments: Sequence[str]) -> App:
    app = App(
        name="payoff",
        help="From a raw business table to whom to act on, what it will earn, and whether to believe it. "
        "Start with `payoff demo`.",
        version=payoff.__version__,
        help_format="plaintext",
        suppress_keyboard_interrupt=False,
    )
    other = Group("Other", sort_key=len(_AREAS))
    app["--help"].group = app["--version"].group = other
    named = [name for name in QUESTIONS if name in arguments[:1]]
    if not named:
        app.register_install_completion_command(help="Set up tab completion for bash, zsh or fish.", group=other)
    typed = arguments[1:] if named or tuple(arguments) in _OVERVIEWS else None
    for name in named or QUESTIONS:
        area = _AREAS[QUESTIONS[name].__module__.split(".")[2]]
        app.command(_command(name, typed), name=name, usage=usage(name, QUESTIONS[name]), group=area)
    return app


def _command(name: str, typed: Sequence[str] | None) -> Callable[..., int]:
    question = QUESTIONS[name]

    def command(*arguments: str, json: bool = False, **options: Any) -> int:
        to_stdout = options.get("rows") == "-"
        if json and to_stdout:
            raise InputError("--json and --rows - both write to standard output. Give --rows a file's name.")
        preload(boosts=name in _BOOST)
        is_guided = (
            name == "decide" and not options.keys() & {"target", "like"} and sys.stdin.isatty() and sys.stderr.isatty()
        )
        if is_guided:
            from payoff.cli import interview

            options = interview.complete_options(arguments[0], options)
        if name in _ALWAYS_WRITE and not options.keys() & {"out", "rows"}:
            options["out"] = _new_folder(name, arguments)
        result = question(*arguments, **options)
        if result.document is not None and not json:
            # As bytes, so that no console's encoding changes a value in it.
            sys.stdout.buffer.write(result.document.encode())
            sys.stdout.buffer.flush()
        stream = sys.stderr if json or to_stdout or result.document is not None else sys.stdout
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
        if json:
            print(result.to_json())
        else:
            colour = stream.isatty() and "NO_COLOR" not in os.environ
            print(
                render_text(
                    _from_here(result, options), min(shutil.get_terminal_size((WIDTH, 0)).columns, WIDTH), colour=colour
                ),
                file=stream,
            )
        for line in _what_was_written(result, options):
            print(line if json else f"\n{line}", file=stream)
        if is_guided and "out" in options:
            interview.offer_report(Path(options["out"]).expanduser() / REPORT)
        return DRIFT if options.get("fail_on_drift") and result.figures["alarms"].value else 0

    # One line a paragraph, for the help to wrap.
    command.__doc__ = re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.getdoc(question) or "")
    command.__signature__ = signature = command_signature(question, typed)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in signature.parameters.values()}
    return command


def _new_folder(name: str, arguments: Sequence[str]) -> Path:
    stem = re.sub(r"\W+", "-", short_name(arguments[0]).partition(".")[0]).strip("-")[:40] if arguments else ""
    base = "-".join(filter(None, ["payoff", name, stem]))
    return next(folder for copy in count(1) if not (folder := Path(base if copy == 1 else f"{base}-{copy}")).exists())


def _from_here(result: Result, options: dict[str, Any]) -> Result:
    """The report lies beside the model, but a command typed here needs its folder."""
    saved = shlex.quote(str(Path(options.get("out", "")) / MODEL))
    return replace(result, next_step=result.next_step.replace(f"`payoff score {MODEL} ", f"`payoff score {saved} "))


def _what_was_written(result: Result, options: dict[str, Any]) -> list[str]:
    lines = [f"Wrote {words.listed(list(result.files()))} to {options['out']}{os.sep}"] if "out" in options else []
    return lines + ([f"Wrote {options['rows']}"] if options.get("rows", "-") != "-" else [])
