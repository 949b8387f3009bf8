"""A question's options as the parameters that cyclopts reads."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

from cyclopts import Group, Parameter, Token

from payoff.options import GROUPS, Names, Output, Place, Source
from payoff.questions.question import option_group

_JSON = Annotated[bool, "", "Print the result as JSON, and nothing else, on standard output."]
_OWN = Group("Options", sort_key=0)
_BY_TITLE = {group.__doc__: Group(group.__doc__ or "", sort_key=place) for place, group in enumerate(GROUPS, 1)}
_HELP_GROUPS = {group: _BY_TITLE[group.__doc__] for group in GROUPS}
# The usage line names the arguments. Hiding each one, and not their group, would hide it from completion too.
_ARGUMENTS = Group("Inputs", show=False)
_NOT_FILES = ("sql", "url")
_FLAG = re.compile(r"--?([^=]+)")


def command_signature(question: Callable[..., Any], typed: Sequence[str] | None) -> inspect.Signature:
    """Each option takes cyclopts a while, so it gets only those typed, unless it has to list them or suggest one."""
    options = {**option_group(question).__annotations__, "json": _JSON}
    flags = {flag[1].replace("-", "_") for word in typed or () if (flag := _FLAG.match(word))}
    if typed is not None and flags <= options.keys():
        options = {name: declared for name, declared in options.items() if name in flags}
    return inspect.Signature([*_arguments(question), *_options(options)])


def usage(name: str, question: Callable[..., Any]) -> str:
    parts = []
    for parameter in _arguments(question):
        part = parameter.name.upper() + ("..." if parameter.kind == parameter.VAR_POSITIONAL else "")
        parts.append(part if parameter.default is parameter.empty else f"[{part}]")
    return " ".join(["Usage: payoff", name, *parts, "[OPTIONS]"])


def _arguments(question: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(question).parameters.values():
        if parameter.kind != parameter.VAR_KEYWORD:
            kind = parameter.kind if parameter.kind == parameter.VAR_POSITIONAL else parameter.POSITIONAL_ONLY
            hint: Any = str if parameter.name in _NOT_FILES else Path
            typed = hint | None if parameter.default is None else hint
            described = Parameter(group=_ARGUMENTS, converter=_as_typed)
            yield parameter.replace(kind=kind, annotation=Annotated[typed, described])


def _as_typed(hint: Any, tokens: Sequence[Token]) -> str:
    """A shell completes file names for a Path, but a real Path would spoil an address: https:// loses a slash."""
    return tokens[0].value


def _options(options: Mapping[str, Any]) -> Iterator[inspect.Parameter]:
    for name, declared in options.items():
        python_type, metavar, description = get_args(declared)
        is_file = python_type in (Source, Place) or metavar in ("FILE", "MODEL", "RUN")
        shared = (_HELP_GROUPS[group] for group in GROUPS if group.__annotations__.get(name) is declared)
        described = Parameter(
            help=description,
            metavar=metavar or None,
            group=_HELP_GROUPS[Output] if name == "json" else next(shared, _OWN),
            # Amounts may be negative, and - is standard output.
            allow_leading_hyphen=python_type is not bool,
            negative=None if "--no-" in description else (),
            show_default=False,
            json_list=False,
            converter=_as_typed if is_file else None,
        )
        typed = list[str] if python_type == Names else python_type if python_type in (bool, int, float) else str
        typed = Path if is_file else typed
        yield inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[typed | None, described]
        )
