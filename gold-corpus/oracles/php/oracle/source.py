"""What PHP-Parser finds in a file: declarations, call sites, bases and `use` clauses."""

import bisect
import json
import re
import subprocess
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

Node = dict[str, Any]
Space = Literal["class", "function", "constant"]

USE_SPACES: dict[int, Space] = {1: "class", 2: "function", 3: "constant"}
LAST_NAME = re.compile(rb"[\w\x80-\xff]+$")


class Name(NamedTuple):
    line: int
    column: int
    utf16_offset: int
    text: str


class Symbol(NamedTuple):
    space: Space
    qualified: str


class Site(NamedTuple):
    name: Name
    caller: int
    unjudged: str | None


class Base(NamedTuple):
    subtype: Name
    relation: str
    base: Symbol


class Source:
    def __init__(self, path: Path, tree: list[Node]) -> None:
        self.path = path
        self.content = path.read_bytes()
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.content))]
        self.symbols: list[tuple[Symbol, Name]] = []
        self.functions: list[Name] = []
        self.sites: list[Site] = []
        self.bases: list[Base] = []
        self.uses: list[Symbol] = []
        self._visit(tree, 0)

    def _visit(self, value: object, caller: int) -> None:
        if isinstance(value, list):
            for item in cast(list[object], value):
                self._visit(item, caller)
        elif isinstance(value, dict):
            node = cast(Node, value)
            self._record(node, caller)
            if node.get("nodeType") in ("Stmt_Function", "Stmt_ClassMethod"):
                self.functions.append(self._name(node["name"]))
                caller = self.functions[-1].line
            self._visit(list(node.values()), caller)

    def _record(self, node: Node, caller: int) -> None:
        match node.get("nodeType"):
            case (
                "Expr_FuncCall" | "Expr_MethodCall" | "Expr_NullsafeMethodCall" | "Expr_StaticCall"
            ):
                self._call(node, caller)
            case "Expr_New" if node["class"]["nodeType"].startswith("Name"):
                self.sites.append(Site(self._name(node["class"]), caller, "constructor"))
            case "Stmt_Class" | "Stmt_Interface" | "Stmt_Trait" | "Stmt_Enum" if node["name"]:
                self._type(node)
            case "Stmt_Function":
                self._declare("function", node)
            case "Stmt_Const":
                for constant in node["consts"]:
                    self._declare("constant", constant)
            case "Stmt_Use" | "Stmt_GroupUse":
                prefix: list[str] = node["prefix"]["parts"] if "prefix" in node else []
                for use in node["uses"]:
                    space = USE_SPACES[node["type"] or use["type"]]
                    self.uses.append(_symbol(space, prefix + use["name"]["parts"]))
            case _:
                pass

    def _call(self, node: Node, caller: int) -> None:
        # `f(...)` makes a closure and calls nothing.
        if any(argument["nodeType"] == "VariadicPlaceholder" for argument in node["args"]):
            return
        callee = node["name"]
        if callee["nodeType"].startswith("Name") or callee["nodeType"] == "Identifier":
            name = self._name(callee)
            reason = "constructor" if name.text.lower() == "__construct" else None
            self.sites.append(Site(name, caller, reason))
        elif node["nodeType"] != "Expr_FuncCall":
            return
        elif callee["nodeType"] == "Expr_Variable" and isinstance(callee["name"], str):
            self.sites.append(Site(self._name(callee), caller, "local"))
        elif callee["nodeType"].endswith("PropertyFetch"):
            if callee["name"]["nodeType"].endswith("Identifier"):
                self.sites.append(Site(self._name(callee["name"]), caller, "value"))

    def _type(self, node: Node) -> None:
        self._declare("class", node)
        # A class has one parent or none, and an interface has a list.
        parent: Node | list[Node] = node.get("extends") or []
        parents = parent if isinstance(parent, list) else [parent]
        traits = [trait for member in node["stmts"] for trait in member.get("traits", [])]
        interfaces: list[Node] = node.get("implements", [])
        for relation, bases in (("extends", parents + traits), ("implements", interfaces)):
            for base in bases:
                symbol = _symbol("class", base["parts"])
                self.bases.append(Base(self._name(node["name"]), relation, symbol))

    def _declare(self, space: Space, node: Node) -> None:
        symbol = _symbol(space, node["namespacedName"]["parts"])
        self.symbols.append((symbol, self._name(node["name"])))

    def _name(self, node: Node) -> Name:
        """The last name in a node's text, as it is written."""
        span = node["attributes"]
        match = LAST_NAME.search(self.content, span["startFilePos"], span["endFilePos"] + 1)
        assert match, f"no name at byte {span['startFilePos']} of {self.path}"
        line = bisect.bisect(self._line_starts, match.start())
        before = self.content[self._line_starts[line - 1] : match.start()].decode(errors="replace")
        utf16_offset = len(before.encode("utf-16-le")) // 2
        return Name(line, len(before) + 1, utf16_offset, match[0].decode(errors="replace"))


def _symbol(space: Space, parts: list[str]) -> Symbol:
    qualified = "\\".join(parts)
    return Symbol(space, qualified if space == "constant" else qualified.lower())


def parse(autoloader: Path, paths: list[Path]) -> list[Source]:
    """Leaves out the files that do not parse."""
    script = Path(__file__).with_name("dump.php")
    command = ["php", "-d", "memory_limit=-1", script, autoloader, *paths]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    trees = zip(paths, map(json.loads, lines), strict=True)
    return [Source(path, tree) for path, tree in trees if tree is not None]
