"""Finds the names in a file that code objects and instructions stand for."""

import ast
import dis
from functools import cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

# A line, and an offset in its bytes.
type End = tuple[int | None, int | None]


class Name(NamedTuple):
    line: int
    column: int
    text: str


class Source:
    def __init__(self, path: str) -> None:
        text = Path(path).read_bytes()
        self.lines = text.splitlines()
        self.functions: dict[tuple[int, str], int] = {}
        self.instructions: dict[int, list[dis.Instruction]] = {}
        # Expressions are known by their ends, because Python moves the start of a chained call.
        self.calls: dict[End, ast.expr] = {}
        self.attributes: dict[End, ast.expr] = {}
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call):
                self.calls[end_of(node)] = node.func
            elif isinstance(node, ast.Attribute):
                self.attributes[end_of(node)] = node
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                self.calls.update((end_of(it), it) for it in node.decorator_list)
                if not isinstance(node, ast.ClassDef):
                    first = min(it.lineno for it in [node, *node.decorator_list])
                    self.functions[first, node.name] = node.lineno

    def line_of(self, code: CodeType) -> int | None:
        """The line of a function's name. A lambda, a class's body and a module have none."""
        return self.functions.get((code.co_firstlineno, code.co_name))

    def name_at(self, code: CodeType, offset: int) -> Name | None:
        """The last name of what the instruction calls, or of the attribute that it uses."""
        if id(code) not in self.instructions:
            self.instructions[id(code)] = list(dis.get_instructions(code))
        instruction = [it for it in self.instructions[id(code)] if it.offset <= offset][-1]
        if instruction.positions is None:
            return None
        end = instruction.positions.end_lineno, instruction.positions.end_col_offset
        if instruction.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
            node = self.calls.get(end)
        else:
            node = self.attributes.get(end) if instruction.opname.endswith("_ATTR") else None
        match node:
            case ast.Name(id=text) | ast.Attribute(attr=text) if node.end_lineno is not None:
                before = self.lines[node.end_lineno - 1][: node.end_col_offset].decode()
                return Name(node.end_lineno, len(before) - len(text) + 1, text)
            case _:
                return None


@cache
def source_of(path: str) -> Source:
    return Source(path)


def end_of(node: ast.expr) -> End:
    return node.end_lineno, node.end_col_offset
