"""Parse an AMOUNT or a CONDITION into a tree. The language has no calls, so it can run nothing."""

import math
import re
from dataclasses import dataclass

from payoff.errors import InputError
from payoff.words import shortened

MAX_TOKENS = 400
MAX_CHARACTERS = 20_000
_MAX_DEPTH = 40
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+|(?=\.[0-9]))(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?%?)(?!\w)
      | \[(?P<bracketed>(?:[^\]]|\]\])+)\]
      | (?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*")
      | (?P<name>\w[\w.]*)
      | (?P<symbol><=|>=|==|!=|<>|[-+*/()<>=])
    )""",
    re.VERBOSE,
)
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
# Loosest first.
_PRECEDENCE = (("or",), ("and",), ("not",), COMPARISONS, ("+", "-"), ("*", "/"))


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Name:
    column: str


@dataclass(frozen=True)
class Operation:
    operator: str
    operands: tuple["Node", ...]


Node = Number | Text | Name | Operation


def parse(source: str, option: str) -> Node:
    try:
        return _Parser(source).whole()
    except _Unreadable as problem:
        shown = shortened(source, 80).encode(errors="replace").decode()
        raise InputError(
            f'cannot read {option} "{shown}": {problem}. Use numbers, + - * /, and column names, '
            'with awkward names in brackets, as in "0.3 * [Monthly Charges]".'
        ) from None


def columns_in(node: Node) -> list[str]:
    if isinstance(node, Operation):
        return list(dict.fromkeys(name for operand in node.operands for name in columns_in(operand)))
    return [node.column] if isinstance(node, Name) else []


def bracketed(column: str) -> str:
    """A column's name as the language needs it written."""
    is_plain = column.isidentifier() and column.lower() not in ("and", "or", "not")
    return column if is_plain else "[" + column.replace("]", "]]") + "]"


class _Unreadable(Exception):
    pass


def _tokens(source: str) -> list[Node | str]:
    if len(source) > MAX_CHARACTERS:
        raise _Unreadable(f"it has over {MAX_CHARACTERS:,} characters")
    if re.search(r"[\ud800-\udfff]", source):
        raise _Unreadable("it has bytes that are not text")
    tokens: list[Node | str] = []
    at, end = 0, len(source.rstrip())
    while at < end:
        match = _TOKEN.match(source, at)
        if not match:
            raise _Unreadable(f'"{shortened(source[at:].strip(), 12)}" is not understood')
        if len(tokens) == MAX_TOKENS:
            raise _Unreadable(f"it has over {MAX_TOKENS} parts")
        kind = str(match.lastgroup)
        tokens.append(_token(kind, match[kind]))
        at = match.end()
    return tokens


def _token(kind: str, typed: str) -> Node | str:
    if kind == "number":
        if re.match("0+,", typed):
            raise _Unreadable("the decimal mark here is a point")
        if math.isinf(value := float(typed.replace(",", "").rstrip("%"))):
            raise _Unreadable(f"{shortened(typed, 12)} is too large")
        return Number(value / (100 if typed.endswith("%") else 1))
    if kind == "bracketed":
        return Name(typed.replace("]]", "]"))
    if kind == "text":
        return Text(typed[1:-1].replace(typed[0] * 2, typed[0]))
    if kind == "name":
        return typed.lower() if typed.lower() in ("and", "or", "not") else Name(typed)
    return {"==": "=", "<>": "!="}.get(typed, typed)


class _Parser:
    def __init__(self, source: str) -> None:
        self.remaining = _tokens(source)[::-1]

    def whole(self) -> Node:
        node = self._level(0, depth=0)
        if self.remaining:
            raise _Unreadable("an operator is missing, or a bracket is unmatched")
        return node

    def _accept(self, *symbols: str) -> str | None:
        return str(self.remaining.pop()) if self.remaining and self.remaining[-1] in symbols else None

    def _level(self, level: int, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            raise _Unreadable("it is nested too deeply")
        if level == len(_PRECEDENCE):
            return self._operand(depth)
        if _PRECEDENCE[level] == ("not",):
            negated = self._accept("not")
            return Operation("not", (self._level(level, depth + 1),)) if negated else self._level(level + 1, depth)
        node = self._level(level + 1, depth)
        while operator := self._accept(*_PRECEDENCE[level]):
            node = Operation(operator, (node, self._level(level + 1, depth)))
        return node

    def _operand(self, depth: int) -> Node:
        if sign := self._accept("-", "+"):
            return Operation(sign, (Number(0), self._level(len(_PRECEDENCE), depth + 1)))
        if self._accept("("):
            node = self._level(0, depth + 1)
            if not self._accept(")"):
                raise _Unreadable("a bracket is not closed")
            return node
        token = self.remaining.pop() if self.remaining else ""
        if isinstance(token, str):
            raise _Unreadable(f'a value is missing before "{token}"' if token else "it ends too soon")
        return token
