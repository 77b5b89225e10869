"""The text of one file, addressed in bytes as clang does."""

import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
DIRECTIVE = re.compile(rb"^[ \t]*#(?:.*\\\r?\n)*.*", re.MULTILINE)
# The closing parentheses are those of `(*callee)(...)`.
ARGUMENTS = re.compile(rb"(?:[\s)]|/\*(?:(?!\*/).)*\*/)*\(", re.DOTALL)
ANGLE = re.compile(rb"(?<!-)>|<")


class Position(NamedTuple):
    line: int
    byte: int


class Source:
    def __init__(self, path: Path) -> None:
        self.text = path.read_bytes().decode(errors="replace")
        # A directive is blanked, so that nothing in a macro's body is taken for a site.
        self._code = DIRECTIVE.sub(lambda m: re.sub(rb".", b" ", m[0]), self.text.encode())
        self._starts = [0, *accumulate(len(line) + 1 for line in self._code.split(b"\n"))]

    def word(self, at: Position) -> str:
        match = WORD.match(self._code, self._offset(at))
        return match[0].decode() if match else ""

    def column(self, at: Position) -> int:
        return len(self._code[self._starts[at.line - 1] : self._offset(at)].decode()) + 1

    def is_code(self, at: Position) -> bool:
        return bool(self._code[self._offset(at) : self._offset(at) + 1].strip())

    def has_arguments(self, last: Position, *, directly: bool = False) -> bool:
        """Whether `(` follows the name or the `>` at `last`."""
        end = self._offset(last) + (len(self.word(last).encode()) or 1)
        match = ARGUMENTS.match(self._code, end)
        return match is not None and not (directly and b")" in match[0])

    def last_name(self, last: Position) -> Position | None:
        """The `b` of `a::b` or `a::b<c>`, given any place in the last token of either."""
        end = self._offset(last)
        if self._code[end : end + 1] == b">":
            depth = 0
            for angle in reversed(list(ANGLE.finditer(self._code, max(0, end - 4000), end + 1))):
                depth += 1 if angle[0] == b">" else -1
                if depth == 0:
                    end = angle.start() - 1
                    break
            while self._code[end : end + 1].isspace():
                end -= 1
        line = bisect_right(self._starts, end)
        start = self._starts[line - 1]
        words = WORD.finditer(self._code, start, self._starts[line])
        return next(
            (Position(line, w.start() - start) for w in words if end in range(*w.span())), None
        )

    def _offset(self, at: Position) -> int:
        return self._starts[min(at.line, len(self._starts)) - 1] + at.byte
