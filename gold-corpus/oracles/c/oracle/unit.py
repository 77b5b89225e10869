"""What clangd says about one file, compiled by itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .clangd import Clangd, Json, Place, Symbol
from .source import Position, Source

FUNCTIONS = {"Function", "CXXMethod", "CXXConstructor", "CXXDestructor", "CXXConversion"}
CLASSES = {"CXXRecord", "ClassTemplateSpecialization", "ClassTemplatePartialSpecialization"}
CONSTRUCTIONS = {"CXXTemporaryObject", "CXXFunctionalCast", "CXXUnresolvedConstruct", "CXXNew"}
WRAPPERS = {"ImplicitCast", "Paren", "UnaryOperator"}
NAMES = {
    "DeclRef",
    "Member",
    "UnresolvedLookup",
    "UnresolvedMember",
    "DependentScopeDeclRef",
    "CXXDependentScopeMember",
}

# In clang's dump of a node, a location leaves out what it shares with the one before.
LOCATION = re.compile(r"col:(\d+)|(<[a-z -]+>|[^<>,\s][^<>,]*?):(\d+):(\d+)")
EXTENT = re.compile(r"<((?:<[a-z -]+>|[^<>])*)>(?: (col:\d+|[^']+?:\d+:\d+))?")
FUNCTION_USR = re.compile(r"@FT?@")


class Call(NamedTuple):
    line: int
    column: int
    name: str
    caller: int
    callees: frozenset[Symbol] | str
    """The candidates, or the reason why the call is not judged."""


class Base(NamedTuple):
    line: int
    subtype: str
    symbols: list[Symbol]


class Unit:
    def __init__(self, server: Clangd, path: Path) -> None:
        self.path = path
        self.calls: set[Call] = set()
        self.bases: list[Base] = []
        self.classes: set[Place] = set()
        self.functions: list[tuple[Symbol, Place]] = []

        self._server = server
        self._source = Source(path)
        self.errors = server.open(path, self._source.text)
        self.includes = server.includes()
        self._tokens = server.tokens()
        self._extents: list[tuple[Position, Position, int]] = []
        self._visit(server.tree(), 0)
        self._add_macros()

    def _visit(self, node: Json, caller: int) -> None:
        kind, children = node.get("kind"), _children(node)
        is_declaration = node.get("role") == "declaration"
        if is_declaration and kind in FUNCTIONS:
            caller = self._add_function(node) or caller
        elif is_declaration and kind in CLASSES:
            self._add_class(node)
        elif kind in ("Call", "CXXMemberCall"):
            self._add_call(children[0], caller)
        elif kind == "CXXOperatorCall" and _callee(children[0]).get("detail") == "operator()":
            self._add_call(children[1], caller)
        elif kind in CONSTRUCTIONS or kind in ("BaseInitializer", "DelegatingInitializer"):
            name = self._type_name(node)
            if name:
                self._add(name, caller, "constructor")
        for child in children:
            self._visit(child, caller)

    def _add_function(self, node: Json) -> int | None:
        """Returns the line that stands for the function as a caller."""
        name = self._spelled(node, "name")
        if name and node["kind"] in ("Function", "CXXMethod"):
            place = Place(self.path, name.line)
            self.functions += [(symbol, place) for symbol in self._functions_at(name)]
        # A macro such as `TEST(a, b) { ... }` may make up the name.
        bodies = (_range(child) for child in _children(node) if child["kind"] == "Compound")
        body = next(bodies, None)
        start = name or (body and body[0])
        if start and (extent := _range(node) or body):
            self._extents.append((max(start, extent[0]), extent[1], start.line))
        return start.line if start else None

    def _add_class(self, node: Json) -> None:
        name = self._spelled(node, "name")
        if not name or not node.get("detail"):
            return
        self.classes.add(Place(self.path, name.line))
        for child in _children(node):
            base = self._type_name(child) if child["role"] == "base" else None
            if base and not self._is(base, "typeParameter"):
                symbols = self._server.symbols(base)
                self.bases.append(Base(name.line, self._source.word(name), symbols))

    def _add_call(self, callee: Json, caller: int) -> None:
        callee = _callee(callee)
        if callee["kind"] not in NAMES or re.match(r"~|operator\b", callee.get("detail", "")):
            return
        last = self._spelled(callee, "last")
        name = last and self._source.has_arguments(last) and self._source.last_name(last)
        if not name:
            return
        token = self._tokens.get(name)
        if token and token.kind in ("variable", "parameter", "property"):
            is_local = token.is_local and token.kind != "property"
            self._add(name, caller, "local" if is_local else "value")
            return
        callees = self._functions_at(name)
        # Argument-dependent lookup may yet choose a function that is not among the candidates.
        is_open = len(callees) > 1 and "(ADL)" in callee["arcana"]
        self._add(name, caller, "unresolved" if is_open or not callees else callees)

    def _add_macros(self) -> None:
        for at, token in self._tokens.items():
            is_use = token.kind == "macro" and self._source.word(at)
            if is_use and self._source.has_arguments(at, directly=True):
                around = [(start, line) for start, end, line in self._extents if start < at < end]
                self._add(at, max(around)[1] if around else 0, "macro")

    def _add(self, name: Position, caller: int, callees: frozenset[Symbol] | str) -> None:
        if callees == "macro" or not self._is(name, "macro"):
            column, word = self._source.column(name), self._source.word(name)
            self.calls.add(Call(name.line, column, word, caller, callees))

    def _is(self, name: Position, kind: str) -> bool:
        return name in self._tokens and self._tokens[name].kind == kind

    def _functions_at(self, name: Position) -> frozenset[Symbol]:
        return frozenset(s for s in self._server.symbols(name) if FUNCTION_USR.search(s.usr))

    def _type_name(self, node: Json) -> Position | None:
        extent = next((_range(child) for child in _children(node) if child["role"] == "type"), None)
        return extent and self._source.last_name(Position(extent[1].line, extent[1].byte - 1))

    def _spelled(self, node: Json, part: str) -> Position | None:
        """Where a node's `last` token or its `name` is written, if that is in this file's code.

        Only the dump has the name's place, and a place for a node that a macro's body begins.
        """
        match = EXTENT.search(node.get("arcana", ""))
        if not match or (part == "name" and not match[2]):
            return None
        places = list(_locations(match[1] if part == "last" else f"{match[1]}, {match[2]}"))
        if not places:
            return None
        file, at = places[-1]
        return at if Path(file) == self.path and self._source.is_code(at) else None


def _locations(dump: str) -> Iterator[tuple[str, Position]]:
    file, line = "", 0
    for match in LOCATION.finditer(dump):
        if not match[1]:
            file, line = file if match[2] == "line" else match[2], int(match[3])
        yield file, Position(line, int(match[1] or match[4]) - 1)


def _children(node: Json) -> list[Json]:
    return node.get("children", [])


def _callee(node: Json) -> Json:
    while node["kind"] in WRAPPERS:
        node = _children(node)[0]
    return node


def _range(node: Json) -> tuple[Position, Position] | None:
    if "range" not in node:
        return None
    start, end = node["range"]["start"], node["range"]["end"]
    return (
        Position(start["line"] + 1, start["character"]),
        Position(end["line"] + 1, end["character"]),
    )
