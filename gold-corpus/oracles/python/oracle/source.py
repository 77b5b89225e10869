"""What one file says, according to Python's own parser."""

import ast
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Position(NamedTuple):
    line: int
    utf16_offset: int


class Name(NamedTuple):
    line: int
    column: int
    text: str
    position: Position


class Kind(Enum):
    FUNCTION = auto()
    CLASS = auto()
    LOCAL = auto()
    VALUE = auto()


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = self.text.split("\n")
        self.nodes = list(_walk(ast.parse(self.text), None))
        """Each node, with the innermost function around it."""

    def last_name(self, node: ast.expr) -> Name | None:
        """The `c` of `a.b.c`; nothing for `f()` or `a[0]`."""
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        text = node.id if isinstance(node, ast.Name) else node.attr
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self.name_at(node.end_lineno, node.end_col_offset - len(text.encode()), text)

    def name_at(self, line: int, byte_offset: int, text: str) -> Name:
        before = self._lines[line - 1].encode()[:byte_offset].decode()
        position = Position(line, len(before.encode("utf-16-le")) // 2)
        return Name(line, len(before) + 1, text, position)

    def name_after(self, node: ast.stmt | ast.alias, prefix: str, text: str) -> Name:
        """The name that follows a pattern at a node's start, where `ast` gives no position."""
        rest = "\n".join(self._lines[node.lineno - 1 : node.end_lineno]).encode()
        match = re.compile(prefix.encode()).match(rest, node.col_offset)
        assert match, f"line {node.lineno} does not start with {prefix}"
        before = rest[: match.end()].split(b"\n")
        return self.name_at(node.lineno + len(before) - 1, len(before[-1]), text)

    def declared_name(self, node: Function | ast.ClassDef) -> Name:
        return self.name_after(node, r"(async[\s\\]+)?(def|class)[\s\\]+", node.name)

    def kind_at(self, position: Position) -> Kind:
        return self._kinds.get(position, Kind.VALUE)

    @cached_property
    def _kinds(self) -> dict[Position, Kind]:
        kinds: dict[Position, Kind] = {}
        for node, function in self.nodes:
            if isinstance(node, ast.ClassDef):
                kinds[self.declared_name(node).position] = Kind.CLASS
            elif isinstance(node, Function) and not _is_property(node):
                kinds[self.declared_name(node).position] = Kind.FUNCTION
            elif isinstance(node, ast.arg) or (function and isinstance(node, ast.Name)):
                kinds[self.name_at(node.lineno, node.col_offset, "").position] = Kind.LOCAL
        return kinds


def _walk(node: ast.AST, function: Function | None) -> Iterator[tuple[ast.AST, Function | None]]:
    yield node, function
    for child in ast.iter_child_nodes(node):
        if isinstance(node, Function) and child not in node.decorator_list:
            yield from _walk(child, node)
        else:
            yield from _walk(child, function)


def _is_property(function: Function) -> bool:
    names = (ast.unparse(decorator) for decorator in function.decorator_list)
    return any(name.endswith(("property", ".getter", ".setter", ".deleter")) for name in names)
